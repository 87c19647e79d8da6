"""`[[experiment.multistart]]`."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab.model import MAX_MULTISTARTS, Experiment
from core.lab.multistart_spec import MAX_POINTS, SAMPLING, STARTS, MultiStart, Starts
from core.lab.rule_section import DRAFT, read_draft
from core.lab.run_section import method_keys, read_method
from core.lab.study_section import StudySection
from core.lab.toml_text import Stated
from core.problems import Problem
from core.settings.toml_section import Section

START_KEYS = ("sampling", "starts", "low", "high", "points")


class MultiStartSection(StudySection):
    key = "multistart"

    def read(self, section: Section, experiment: Experiment) -> Experiment:
        sections = section.tables(self.key, MAX_MULTISTARTS)
        multistarts = tuple(read_multistart(one, experiment.problem) for one in sections)
        return replace(experiment, multistarts=multistarts)

    def write(self, experiment: Experiment) -> Iterator[Stated]:
        for one in experiment.multistarts:
            yield "[[experiment.multistart]]", _multistart_keys(one)

    def describe(self, experiment: Experiment, hidden: Collection[str]) -> Iterator[Stated]:
        left_out = dict.fromkeys(
            ["name", DRAFT, *hidden, *(START_KEYS if "start" in hidden else ())]
        )
        titles, is_hidden = experiment.multistart_titles(), {"runs", self.key} & {*hidden}
        for place, one in enumerate(() if is_hidden else experiment.multistarts):
            yield titles[place], _multistart_keys(one) | left_out

    def without(self, experiment: Experiment) -> Experiment:
        return replace(experiment, multistarts=())


def read_multistart(section: Section, problem: Problem) -> MultiStart:
    method_key, settings = read_method(section, problem, ["name", *START_KEYS])
    usual, size = Starts.default(problem), problem.size
    low, high = (
        tuple(section.vector(key, size).tolist()) if key in section else default
        for key, default in (("low", usual.low), ("high", usual.high))
    )
    sampling = section.setting(SAMPLING) or ("points" if "points" in section else usual.sampling)
    if "sampling" not in section and sampling == "nguyen-widrow" and "low" in section:
        sampling = "latin-hypercube"
    rows = section.values.get("points")
    points = (
        section.matrix("points", size).tolist()
        if rows or (rows is None and sampling == "points")
        else []
    )
    if len(points) > MAX_POINTS:
        section.reject("points", tr("the limit for this problem is {most}", most=MAX_POINTS))
    starts = Starts(
        sampling, section.setting(STARTS) or usual.count, low, high, tuple(map(tuple, points))
    )
    try:
        starts = (starts if "starts" in section else starts.fitted(problem)).checked(problem)
    except InputError as error:
        section.fail(str(error))
    return MultiStart(method_key, settings, starts, section.text("name"), read_draft(section))


def _multistart_keys(multistart: MultiStart) -> dict[str, Any]:
    starts = multistart.starts
    return {
        "name": multistart.name or None,
        **method_keys(multistart.method, multistart.settings),
        DRAFT: multistart.draft,
        "sampling": starts.sampling,
        "starts": starts.count,
        "low": starts.low,
        "high": starts.high,
        "points": starts.points if starts.points or starts.sampling == "points" else None,
    }
