"""`[experiment.view]`: the plane that the map shows, and how much of it."""

from dataclasses import replace
from typing import Any

from core.base.i18n import tr
from core.lab.model import Experiment
from core.problems import Problem
from core.problems.map_view import RANGE_RULE, View
from core.problems.plane import FIXED
from core.settings.toml_section import Section


def read_view(section: Section, experiment: Experiment) -> Experiment:
    section.allow(["plane", "axes", "low", "high"])
    problem = experiment.problem
    names = section.words("axes", problem.names) if "axes" in section else problem.names[:2]
    if len(set(names)) != min(2, problem.size) or len(names) > 2:
        section.reject("axes", tr("expected two different free parameters"))
    axes = problem.names.index(names[0]), problem.names.index(names[-1])
    if "plane" not in section:
        # Its axes and ranges alone describe a fixed slice.
        plane = FIXED if FIXED in experiment.planes else ""
        return replace(experiment, plane=plane, view=_ranges(section, problem, axes))
    plane = section.word("plane", experiment.planes or [FIXED])
    ranges = _ranges(section, problem, axes) if "low" in section or "high" in section else None
    view = experiment.home_view(section.context.seed, axes) if "axes" in section else None
    if plane == FIXED:
        return replace(experiment, plane=plane, view=ranges or view)
    return replace(experiment, plane=plane, view=view, zoom=ranges)


def _ranges(section: Section, problem: Problem, axes: tuple[int, int]) -> View:
    # A curve has one range, which may be written once.
    given = section.values.get("low")
    count = 1 if problem.size == 1 and isinstance(given, list) and len(given) == 1 else 2
    corners = (section.vector(key, count).tolist() * (2 // count) for key in ("low", "high"))
    view = View.checked(axes, *corners)
    if view is None:
        section.reject("high", tr(RANGE_RULE))
    return view


def view_keys(experiment: Experiment) -> dict[str, Any]:
    keys: dict[str, Any] = {"plane": experiment.shown_plane} if experiment.planes else {}
    if experiment.view:
        keys["axes"] = [experiment.problem.names[i] for i in experiment.view.axes]
    if ranges := experiment.view if experiment.shown_plane == FIXED else experiment.zoom:
        keys |= {"low": ranges.low, "high": ranges.high}
    return keys
