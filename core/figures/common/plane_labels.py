"""What a plot says of the plane that it shows."""

import math
import textwrap
from collections.abc import Collection, Sequence

from core.base import notation
from core.base.i18n import tr
from core.figures.common.plot import SMALL
from core.problems import Problem
from core.problems.map_view import View
from core.problems.plane import FIXED, HESSIAN, PLANES, PRINCIPAL, Plane, Source

LONGEST_TITLE, MOST_LISTED = 40, 7


def axis_labels(problem: Problem, view: View, hidden: Collection[str] = ()) -> tuple[str, str]:
    """With what the symbols stand for, where they are not parameters."""
    across, up = view.symbols(problem.names)
    if not (view.is_oblique and view.plane and (source := view.plane.source)):
        return across, "F" if view.is_line else up
    if source.curvatures is None:
        notes = [tr("principal component {n}", n=n) for n in (1, 2)]
    elif "theory" in hidden:
        return across, up
    else:
        notes = ["λ = " + notation.true_minus(notation.number(one, 3)) for one in source.curvatures]
    return f"{across} ({notes[0]})", f"{up} ({notes[1]})"


def component_labels(plane: Plane | None) -> tuple[str, str]:
    if plane is None:
        return "", ""
    name = tr("Principal component")
    first, second = (f"{name} {k + 1} ({notation.percent(plane.shares[k])})" for k in (0, 1))
    return first, second


def plane_notes(
    problem: Problem, view: View, hidden: Collection[str] = (), brief: bool = False
) -> list[str]:
    """Which plane it is and through which point; then, of a principal plane, what it holds."""
    if not (view.plane and (source := view.plane.source)):
        return []
    if source.kind == FIXED:
        if problem.optimum is not None:
            return [tr("Fixed slice through the nearest minimum")]
        if "start" in hidden or "problem" in hidden:
            return [tr(PLANES[FIXED])]
        return [tr("Fixed slice through {point}", point=_listed(view.plane))]
    run = source.run[:LONGEST_TITLE] + ("…" if len(source.run) > LONGEST_TITLE else "")
    if source.is_kept:
        point = tr("the kept weights of {run}", run=run)
    elif source.is_end:
        point = tr("the end of {run}", run=run)
    else:
        k = source.iteration
        count = f"{k:.1f}" if k % 1 and k < 100 else notation.count(round(k))
        point = tr("iteration {k} of {run}", k=count, run=run)
    if source.kind == PRINCIPAL:
        return [tr("Principal plane through {point}", point=point), *_shares(source, brief)]
    if source.curvatures is not None:
        return [tr("Hessian's strongest directions at {point}", point=point)]
    reasons = [tr("The Hessian is not finite there")] if source.kind == HESSIAN else []
    return [tr("Slice through {point}", point=point), *reasons]


def _listed(plane: Plane) -> str:
    """Its point, with a dot for each coordinate that the map varies."""
    texts = [
        "·" if axis in (plane.axes or ()) else notation.true_minus(notation.number(value, 3))
        for axis, value in enumerate(plane.point[: MOST_LISTED + 1])
    ]
    return f"({notation.first_few(texts, MOST_LISTED)})"


def _shares(source: Source, brief: bool) -> list[str]:
    if source.held is None:
        return []
    if brief or source.others_held is None:
        return [tr("Holds {share} of its motion", share=_percent(source.held))]
    share, others = _percent(source.held), _percent(source.others_held)
    return [tr("Holds {share} of its motion, {others} of the others'", share=share, others=others)]


def _percent(share: float) -> str:
    """Rounded down, so that 100% is all of it."""
    return notation.percent(math.floor(1000 * share + 1e-6) / 1000)


def wrapped(notes: Sequence[str], width: float) -> list[str]:
    """As lines of small lettering, no wider than so many points. Those after the first, which
    changes during playback, share a line where they fit."""
    letters = max(12, int(width / (0.55 * SMALL)))
    joined = list(notes[:2])
    for note in notes[2:]:
        both = f"{joined[-1]} · {note}"
        joined[-1:] = [both] if len(both) <= letters else [joined[-1], note]
    return [
        line for note in joined for line in textwrap.wrap(note, letters, break_on_hyphens=False)
    ]
