"""A formula in x alone may be meant as a surface in x1 and x2, level along x2."""

from collections.abc import Iterator, Mapping
from typing import Any

from core.problems import Problem


def with_stated_variables(problem: Problem, experiment: Mapping[str, Any]) -> Problem:
    """It has two variables if the rest of its experiment says so, as every lab saved by 0.1.0
    does. Whatever is malformed there is left for its own reader to refuse."""
    if not problem.formula or "variables" in problem.source:
        return problem
    if problem.size == 2 or problem.formula.least_size > 2:
        return problem
    sizes = {len(point) for point in _points(experiment) if isinstance(point, list)}
    if not sizes and isinstance(view := experiment.get("view"), dict):
        axes, low = view.get("axes"), view.get("low")
        if isinstance(axes, list):
            sizes = {2} if "x2" in axes and problem.size == 1 else set()
        elif isinstance(low, list) and problem.size == 1:
            sizes = {len(low)}
    return problem.edited(variables=2) if sizes == {2} else problem


def _points(experiment: Mapping[str, Any]) -> Iterator[object]:
    for heading, keys in (("run", ["start"]), ("multistart", ["low", "high"])):
        sections = experiment.get(heading)
        for section in sections if isinstance(sections, list) else []:
            if isinstance(section, dict):
                yield from map(section.get, keys)
                if isinstance(rows := section.get("points"), list):
                    yield from rows
