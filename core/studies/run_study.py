"""The study that every experiment has: its runs, side by side."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from core.base.blocks import Paragraph, Table
from core.base.files import safe_names
from core.base.i18n import tr_count
from core.datasets.split import PARTS
from core.engine.trace import RUN_BYTES, Trace
from core.lab.guide import hides_working
from core.lab.model import Experiment, Lab
from core.problems import Problem
from core.problems.network import saved_model
from core.problems.network.metrics import Assessment, assess
from core.studies.runs.comparison_table import comparison
from core.studies.runs.results import (
    ExperimentResults,
    RunJob,
    RunResult,
    log_share,
    run_keys,
    solve,
)
from core.studies.runs.summary import write_summary
from core.studies.study import Finding, Output, Study, stopped_words
from core.studies.training.description import committees, description
from core.studies.training.files import Writer, trained_tables
from core.studies.training.findings import data_json, findings
from core.studies.training.forecasts import forecast_json, forecast_report
from core.studies.training.functions import LANGUAGES, write_function
from core.studies.training.scores import classes_json, classes_report
from core.tables.csvfile import Dialect, write_blocks
from core.tables.notes import as_keys

SUMMARY = "summary.csv"


class RunStudy(Study[RunResult, ExperimentResults]):
    key = "run"

    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        return run_keys(experiment, seed)

    def start(self, experiment: Experiment, seed: int, place: int) -> RunJob:
        return RunJob(experiment, experiment.runs[place], seed, RUN_BYTES)

    def compute(
        self, lab: Lab, experiment: Experiment, places: Collection[int]
    ) -> dict[int, RunResult]:
        """All at once, with the logs of the whole lab in one budget."""
        runs = tuple(replace(run, enabled=i in places) for i, run in enumerate(experiment.runs))
        return solve(replace(experiment, runs=runs), lab.seed, log_share(lab.experiments)).results

    def result(
        self, experiment: Experiment, seed: int, parts: dict[int, RunResult]
    ) -> ExperimentResults:
        return ExperimentResults(experiment, seed, parts)

    def concealing(self, result: ExperimentResults, hidden: tuple[str, ...]) -> ExperimentResults:
        return result.concealing(hidden)

    def is_kept(self, part: RunResult) -> bool:
        return part.stopped

    def add_json(self, result: ExperimentResults, entry: dict[str, Any]) -> None:
        if result.experiment.problem.dataset and "problem" not in result.hidden:
            entry["data"] = data_json(result, as_keys)
        entry["runs"] = [run_json(result, index) for index in result.results]
        if "table" in result.hidden:
            kept = ("name", "method", "settings")
            entry["runs"] = [{key: run[key] for key in kept} for run in entry["runs"]]

    def tables(self, experiment: Experiment) -> Iterator[Output]:
        names, active = experiment.run_names(), experiment.active_runs()
        yield from (Output(names[run], partial(_write_log, run)) for run in active)
        for run in active:
            for key, (_, write) in trained_tables(experiment.problem).items():
                yield Output(f"{names[run][:48]}-{key}", partial(_write_trained, write, run))

    def files(self, experiment: Experiment) -> Iterator[Output]:
        names = safe_names(experiment.run_names())
        for run in experiment.active_runs() if experiment.problem.dataset else ():
            yield Output(f"{names[run]}-network{saved_model.SUFFIX}", partial(_write_model, run))
            for language in LANGUAGES.values():
                yield Output(language.file_names(names)[run], partial(_write_function, run))

    def lab_tables(self, hidden: Collection[str]) -> Iterator[Output]:
        if "table" not in hidden:
            yield Output(SUMMARY, write_summary)

    def report(self, result: ExperimentResults, hidden: Collection[str]) -> Iterator[Finding]:
        if (dataset := result.experiment.problem.dataset) and "problem" not in hidden:
            yield _described(result.experiment)
        if result.results and "table" not in hidden:
            yield Table(*comparison(result, "theory" not in hidden))
        if result.experiment.problem.table:
            # What is said of a run would give a hidden table's scores away.
            shown = replace(result, results={}) if "table" in hidden else result
            yield from map(Paragraph, findings(shown))
            for run in shown.results if dataset and dataset.classifies else ():
                title = result.experiment.run_titles()[run]
                yield from classes_report(assessment_of(result, run), title)
            yield from _forecasts(shown)

    def printed(self, result: ExperimentResults) -> Iterator[Finding]:
        if result.experiment.problem.dataset and "problem" not in result.hidden:
            yield _described(result.experiment)
        if result.results and "table" not in result.hidden:
            yield Table(*comparison(result))
            yield from _forecasts(result)

    def contents(self, experiment: Experiment, kept: int) -> list[str]:
        # With nothing else in it, an experiment is still its problem.
        if experiment.multistarts and not experiment.runs:
            return []
        count = len(experiment.active_runs())
        return [tr_count("{n} run", "{n} runs", count, n=count), *stopped_words(kept)]


STUDY = RUNS = RunStudy()


def run_json(runs: ExperimentResults, index: int) -> dict[str, Any]:
    experiment, run, result = runs.experiment, runs.experiment.runs[index], runs.results[index]
    assert result.ending is not None
    entry = {
        "name": experiment.run_names()[index],
        "method": run.method_key,
        "stop": result.ending.stop,
        "end": result.ending.shape or result.ending.cause or None,
        "message": result.ending.describe(),
        "iterations": result.iterations,
        "paper_iterations": run.paper_iterations,
        **result.counts._asdict(),
        "restarts": run.restarts,
        "settings": run.method.in_force(experiment.problem, result.settings),
        "value": result.value,
        "point": result.end,
        "seconds": result.seconds,
    } | ({"metrics": result.metrics, "best_iteration": result.restored} if result.metrics else {})
    problem = runs.problem_of(index)
    if (dataset := problem.dataset) and problem.network:
        entry["layers"] = list(problem.network.layers)
        entry["rows"] = dict(zip(PARTS, dataset.part_sizes, strict=True))
    if dataset and dataset.classifies:
        entry["classes"] = classes_json(assessment_of(runs, index))
    if dataset and dataset.series:
        entry["forecast"] = forecast_json(assessment_of(runs, index).forecast)
    return entry


def _described(experiment: Experiment) -> Paragraph:
    return Paragraph(" ".join([*description(experiment), *committees(experiment)]))


def _forecasts(runs: ExperimentResults) -> Iterator[Finding]:
    dataset, titles = runs.experiment.problem.dataset, runs.experiment.run_titles()
    for run in runs.results if dataset and dataset.series else ():
        yield from forecast_report(assessment_of(runs, run), titles[run])


def _trained(runs: ExperimentResults, run: int) -> tuple[Problem, list[float]]:
    return runs.problem_of(run), runs.results[run].point


def assessment_of(runs: ExperimentResults, run: int) -> Assessment:
    return assess(*_trained(runs, run))


def write_log(trace: Trace, dialect: Dialect, path: Path, hidden: Collection[str] = ()) -> None:
    """A lab may hide the start, which is the first row, or what the method's own columns tell."""
    columns = [*trace.columns]
    count = len(columns) - len(trace.own_columns) * hides_working(hidden)
    write_blocks(path, columns[:count], [trace.rows[int("start" in hidden) :, :count]], dialect)


def _write_log(run: int, runs: ExperimentResults, dialect: Dialect, path: Path) -> None:
    write_log(runs.results[run].trace, dialect, path, runs.hidden)


def _write_trained(
    write: Writer, run: int, runs: ExperimentResults, dialect: Dialect, path: Path
) -> None:
    write(*_trained(runs, run), dialect, path)


def _write_function(run: int, runs: ExperimentResults, dialect: Dialect, path: Path) -> None:
    write_function(saved_model.Model.of(*_trained(runs, run)), path)


def _write_model(run: int, runs: ExperimentResults, dialect: Dialect, path: Path) -> None:
    saved_model.save_model(saved_model.Model.of(*_trained(runs, run)), path)
