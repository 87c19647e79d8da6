"""Which method is best, and which size: the runs, repeated on shared starts and splits."""

import math
from collections.abc import Collection, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from core.base import notation
from core.base.blocks import Paragraph
from core.base.i18n import tr
from core.lab.compare_section import Hidden, resized, size_name
from core.lab.model import Experiment
from core.lab.usual_methods import with_usual_methods
from core.studies.compare import text
from core.studies.compare.cases import Cases
from core.studies.compare.repeats import CompareJob, Repeats
from core.studies.compare.standings import Standings
from core.studies.study import Action, DeclaredStudy, Finding, Output, StudyResult
from core.tables.csvfile import Dialect, write_rows

MOST_TO_OPEN = 40


class CompareStudy(DeclaredStudy[Repeats]):
    key = "compare"

    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        runs = super().jobs(experiment, seed)
        return {0: (*runs.items(), Cases(experiment, seed).box)} if runs else {}

    def runs_at(self, experiment: Experiment, places: Collection[int]) -> Collection[int]:
        return experiment.active_runs() if places else ()

    def start(self, experiment: Experiment, seed: int, place: int) -> CompareJob:
        return CompareJob(Cases(experiment, seed))

    def result(self, experiment: Experiment, seed: int, parts: dict[int, Repeats]) -> Standings:
        return Standings(experiment, seed, parts)

    def add_json(self, result: StudyResult[Repeats], entry: dict[str, Any]) -> None:
        entry["compare"] = compare_json(_standings(result))

    def tables(self, experiment: Experiment) -> Iterator[Output]:
        if experiment.active_runs():
            yield Output("compare", _write_means)
            yield Output("compare-repeats", _write_repeats)

    def report(self, result: StudyResult[Repeats], hidden: Collection[str]) -> Iterator[Finding]:
        standings = _standings(result)
        if not standings.entries:
            yield Paragraph(tr("No run is switched on, so there is nothing to compare."))
            return
        yield text.table(standings)
        if not standings.running and (said := " ".join(text.conclusions(standings))):
            yield Paragraph(said)
        yield Paragraph(text.method(standings))

    def progress(self, result: StudyResult[Repeats]) -> str:
        done, total = map(notation.count, _standings(result).progress)
        return tr("{done} of {total} runs…", done=done, total=total)

    def actions(self, result: StudyResult[Repeats]) -> Iterator[Action]:
        standings, experiment = _standings(result), result.experiment
        cases, network = standings.cases, experiment.problem.network
        if with_usual_methods(experiment) is not experiment:
            yield Action(tr("Add the usual five methods"), with_usual_methods, ("runs",))
        hidden = standings.chosen.hidden if standings.chosen and not standings.running else None
        if network and hidden is not None and hidden != network.layers[1:-1]:
            title = tr("Use size {size}", size=size_name(hidden))
            yield Action(title, partial(_adopt, hidden), ("problem",))
        # A fold is not a split that a lab can state.
        for k in range(0 if cases.has_folds else min(cases.count, MOST_TO_OPEN)):
            seed = cases.seed_of(k)
            title, menu = f"{tr('Seed')} {seed}", tr("Open a repeat")
            yield Action(title, partial(cases.opened, k), ("seed", "start"), menu, seed)


STUDY = COMPARISONS = CompareStudy()


def _standings(result: StudyResult[Repeats]) -> Standings:
    assert isinstance(result, Standings)
    return result


def _adopt(hidden: Hidden, experiment: Experiment) -> Experiment:
    return experiment.with_problem(resized(experiment.problem, hidden))


def compare_json(standings: Standings) -> list[dict[str, Any]]:
    names = standings.experiment.run_names()
    chosen = [contest.best for contest in standings.size_contests.values()]
    chances = {entry: one.p for each in standings.contests for entry, one in each.others.items()}
    return [
        {
            "run": names[entry.run],
            "hidden": None if entry.hidden is None else list(entry.hidden),
            "values": entry.each("value").tolist(),
            **entry.spread()._asdict(),
            "measure": standings.measure,
            "baseline": standings.baseline.mean,
            "validation": entry.spread("validation").mean,
            "chosen": entry in chosen,
            "p": chances.get(entry),
            "failed": entry.failed,
            "iterations": entry.spread("iterations").mean,
            "evaluations": entry.spread("evaluations").mean,
        }
        for entry in standings.entries
    ]


def _write(path: Path, rows: list[dict[str, Any]], dialect: Dialect) -> None:
    """A result that is missing is an empty cell."""
    cells = (
        [None if isinstance(one, float) and math.isnan(one) else one for one in row.values()]
        for row in rows
    )
    write_rows(path, [*map(list, rows[:1]), *cells], dialect)


def _layers(hidden: Hidden | None) -> str | None:
    # A spreadsheet would take 8-8 for a date.
    return None if hidden is None else size_name(hidden).replace("-", "x")


def _write_means(standings: Standings, dialect: Dialect, path: Path) -> None:
    rows = [
        row
        | {"hidden": _layers(entry.hidden), "chosen": int(row["chosen"])}
        | {"repeats": len(entry.repeats), "seconds": entry.seconds}
        for row, entry in zip(compare_json(standings), standings.entries, strict=True)
    ]
    _write(path, [{k: v for k, v in row.items() if k != "values"} for row in rows], dialect)


def _write_repeats(standings: Standings, dialect: Dialect, path: Path) -> None:
    names, cases = standings.experiment.run_names(), standings.cases
    kept = "value", "baseline", "validation", "iterations", "evaluations", "seconds", "stop"
    rows = [
        {
            "run": names[entry.run],
            "hidden": _layers(entry.hidden),
            "fold" if cases.has_folds else "repeat": repeat.number + 1,
            "seed": cases.seed_of(repeat.number),
            "measure": standings.measure,
            **{name: getattr(repeat, name) for name in kept},
        }
        for entry in standings.entries
        for repeat in entry.repeats
    ]
    _write(path, rows, dialect)
