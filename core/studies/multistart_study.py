"""Multi-starts as a study."""

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from core.base import notation
from core.base.blocks import Paragraph, Table
from core.base.i18n import tr_count
from core.lab.model import Experiment
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.files import multistart_json, write_outcomes, write_starts
from core.studies.multistart.results import MultiStartJob, MultiStartResult
from core.studies.multistart.text import advice, letters, outcome_table
from core.studies.study import Finding, Output, Study, stopped_words
from core.tables.csvfile import Dialect


class MultiStartStudy(Study[MultiStartResult, MultiStartComparison]):
    key = "multistart"

    def jobs(self, experiment: Experiment, seed: int) -> dict[int, Hashable]:
        return {
            place: (experiment.problem, seed, one.method_key, one.starts, *one.settings.items())
            for place, one in enumerate(experiment.multistarts)
        }

    def start(self, experiment: Experiment, seed: int, place: int) -> MultiStartJob:
        return MultiStartJob(experiment.problem, experiment.multistarts[place], seed)

    def result(
        self, experiment: Experiment, seed: int, parts: dict[int, MultiStartResult]
    ) -> MultiStartComparison:
        return MultiStartComparison(experiment, seed, parts)

    def is_kept(self, part: MultiStartResult) -> bool:
        return part.stopped

    def add_json(self, result: MultiStartComparison, entry: dict[str, Any]) -> None:
        entry["multistarts"] = [multistart_json(result, place) for place in result.results]

    def tables(self, experiment: Experiment) -> Iterator[Output]:
        for place, name in enumerate(experiment.multistart_names()):
            for suffix, write in (("starts", write_starts), ("outcomes", write_outcomes)):
                yield Output(f"{name[:48]}-{suffix}", partial(_write, write, place))

    def report(self, result: MultiStartComparison, hidden: Collection[str]) -> Iterator[Finding]:
        return _blocks(result, _if_stopped)

    def printed(self, result: MultiStartComparison) -> Iterator[Finding]:
        return _blocks(result, _time_taken)

    def contents(self, experiment: Experiment, kept: int) -> list[str]:
        count = len(experiment.multistarts)
        words = tr_count("{n} multi-start", "{n} multi-starts", count, n=count)
        return [words, *stopped_words(kept)] if count else []


STUDY = MULTISTARTS = MultiStartStudy()


def _write(
    write: Callable[[MultiStartComparison, int, Dialect, Path], None],
    place: int,
    comparison: MultiStartComparison,
    dialect: Dialect,
    path: Path,
) -> None:
    write(comparison, place, dialect, path)


def _blocks(
    comparison: MultiStartComparison, opening: Callable[[MultiStartResult], str]
) -> Iterator[Finding]:
    titles = comparison.experiment.multistart_titles()
    for place, letter in letters(comparison).items():
        text = f"{opening(comparison.results[place])} {advice(comparison, place)}".strip()
        yield Paragraph(f"{letter} {titles[place]}: {text}".strip())
    if comparison.results:
        yield Table(*outcome_table(comparison))


def _if_stopped(result: MultiStartResult) -> str:
    if not result.stopped:
        return ""
    return tr_count(
        "Stopped after {done} of {total} start.", "Stopped after {done} of {total} starts.",
        len(result.starts), done=notation.count(result.finished),
        total=notation.count(len(result.starts)),
    )  # fmt: skip


def _time_taken(result: MultiStartResult) -> str:
    count, spent = notation.count(result.finished), notation.duration(result.seconds)
    return tr_count(
        "{done} of {total} start in {time}", "{done} of {total} starts in {time}",
        result.finished, done=count, total=count, time=spent,
    ) + "."  # fmt: skip
