"""Sweeps as a study. A sweep's place is that of its run."""

from collections.abc import Collection, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from core.base import notation
from core.base.blocks import Paragraph
from core.base.i18n import tr, tr_count
from core.compiled import Vector
from core.engine.endings import STOP_WORDS
from core.lab.model import Experiment
from core.lab.sweep_spec import sweepable
from core.settings.parameters import word_of
from core.studies.study import Finding, Output, Study, StudyResult
from core.studies.sweep.results import PENDING, SweepJob, SweepResult
from core.tables.csvfile import Dialect, write_blocks

Sweeps = StudyResult[SweepResult]


class SweepStudy(Study[SweepResult, Sweeps]):
    key = "sweep"
    is_printed = False

    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        runs = experiment.active_runs().items()
        return {i: (experiment.numbers_of(run, seed), run.sweep) for i, run in runs if run.sweep}

    def start(self, experiment: Experiment, seed: int, place: int) -> SweepJob:
        run = experiment.runs[place]
        assert run.sweep is not None
        return SweepJob(experiment, run, run.sweep, seed)

    def result(self, experiment: Experiment, seed: int, parts: dict[int, SweepResult]) -> Sweeps:
        return StudyResult(experiment, seed, parts)

    def add_json(self, result: Sweeps, entry: dict[str, Any]) -> None:
        for index, run in zip(result.experiment.active_runs(), entry["runs"], strict=True):
            if index in result.parts:
                run["sweep"] = sweep_json(result.parts[index])

    def tables(self, experiment: Experiment) -> Iterator[Output]:
        for index in self.jobs(experiment, 0):
            yield Output(f"{experiment.run_names()[index][:48]}-sweep", partial(_write, index))

    def report(self, result: Sweeps, hidden: Collection[str]) -> Iterator[Finding]:
        for index, sweep in result.parts.items():
            yield Paragraph(f"{result.experiment.run_titles()[index]}: {best_text(sweep)}")

    def contents(self, experiment: Experiment, kept: int) -> list[str]:
        count = len(self.jobs(experiment, 0))
        return [tr_count("{n} sweep", "{n} sweeps", count, n=count)] if count else []


STUDY = SWEEPS = SweepStudy()


def best_text(result: SweepResult) -> str:
    if (best := result.best) is None:
        return "" if result.running else tr("No run finished.")
    known = sweepable(result.run.method, result.run.settings)
    where = ", ".join(
        f"{known[key].symbol or tr(known[key].label)} = {notation.number(values[best], 3)}"
        for key, values in result.settings.items()
    )
    if result.sweep.measure == "validation":
        return f"★ {where} · {tr('Validation error')}: {notation.number(result.measured[best], 3)}"
    if result.sweep.measure == "value":
        return f"★ {where}: F = {notation.number(result.values[best], 3)}"
    count = int(result.iterations[best])
    return f"★ {where}: " + tr_count(
        "{count} iteration", "{count} iterations", count, count=notation.count(count)
    )


def _outcomes(result: SweepResult) -> list[str]:
    return ["value", "iterations", "evaluations", *result.names, "stop", *_validation(result)]


def _validation(result: SweepResult) -> dict[str, Vector]:
    return {} if result.validation is None else {"validation": result.validation}


def _named(result: SweepResult) -> dict[str, Vector]:
    """A rule's constant goes by its own name, unless an outcome has that."""
    taken, swept = _outcomes(result), result.settings.items()
    return {key if word_of(key) in taken else word_of(key): values for key, values in swept}


def sweep_json(result: SweepResult) -> dict[str, Any]:
    best = result.best
    return {
        "runs": len(result.status),
        "best": None
        if best is None
        else {
            name: float(values[best])
            for name, values in (_named(result) | _validation(result)).items()
        }
        | {"iterations": int(result.iterations[best]), "value": float(result.values[best])},
    }


def write_sweep(result: SweepResult, dialect: Dialect, path: Path) -> None:
    done = result.status != PENDING
    columns = *result.settings.values(), result.values, result.iterations, result.evaluations
    rows = np.column_stack([*columns, result.ends])[done].astype(float, copy=False)
    header = [*_named(result), *_outcomes(result)]
    last = (values[done, None] for values in _validation(result).values())
    write_blocks(path, header, [rows, (STOP_WORDS, result.stops[done]), *last], dialect)


def _write(index: int, sweeps: Sweeps, dialect: Dialect, path: Path) -> None:
    write_sweep(sweeps.parts[index], dialect, path)
