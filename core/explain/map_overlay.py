"""What a panel under Explore draws on the map, as lines in the view's unit square.

For a lone parameter the second coordinate is F itself.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from core.compiled import Matrix, Vector
from core.explain.step import Step
from core.methods.common.run_state import DAMPING, PROBE, RUNNING, SECTION, WOLFE_TRIAL
from core.problems.map_view import View

# The length of an arrow that shows only a direction.
ARROW = 0.16
# The marks of the Taylor models, by order.
MODEL_MARKS = ("constant", "linear", "model", "cubic", "quartic")
_NOTHING = np.empty((0, 2))
_GAP = np.full((1, 2), np.nan)
_UNIT = np.linspace(0, 1, 121)


@dataclass(frozen=True, eq=False)
class Overlay:
    view: View
    # Arrows, as a tail and a tip.
    downhill: Matrix = field(default_factory=_NOTHING.copy)
    step: Matrix = field(default_factory=_NOTHING.copy)
    gauss_newton: Matrix = field(default_factory=_NOTHING.copy)
    direction: Matrix = field(default_factory=_NOTHING.copy)
    eigenvectors: Matrix = field(default_factory=_NOTHING.copy)
    # The Taylor models, by order. The second is Newton's.
    constant: Matrix = field(default_factory=_NOTHING.copy)
    linear: Matrix = field(default_factory=_NOTHING.copy)
    model: Matrix = field(default_factory=_NOTHING.copy)
    cubic: Matrix = field(default_factory=_NOTHING.copy)
    quartic: Matrix = field(default_factory=_NOTHING.copy)
    # The curve of Levenberg-Marquardt steps.
    damped: Matrix = field(default_factory=_NOTHING.copy)
    # The interval that a line search located, and the points that a step tried.
    interval: Matrix = field(default_factory=_NOTHING.copy)
    trials: Matrix = field(default_factory=_NOTHING.copy)
    # A simplex's w, c, r and t, which lie on one line; and the simplex that the step leaves.
    move: Matrix = field(default_factory=_NOTHING.copy)
    simplex: Matrix = field(default_factory=_NOTHING.copy)
    # A chosen point, and the line through it along which F is cut.
    point: Matrix = field(default_factory=_NOTHING.copy)
    section: Matrix = field(default_factory=_NOTHING.copy)


@np.errstate(all="ignore")
def towards(direction: Vector, view: View, length: float = ARROW) -> Vector:
    """Along a direction of the view's parameters, whatever the scales of its axes."""
    scaled = direction / np.subtract(view.high, view.low) * (1, not view.is_line)
    return np.asarray(length * (scaled / np.hypot(*scaled)))


def eigenvector_lines(here: Vector, vectors: Iterable[Vector], view: View) -> Matrix:
    reaches = (towards(vector, view, 1.2 * ARROW) for vector in vectors)
    return np.vstack([[here - reach, here + reach, _GAP[0]] for reach in reaches])


@np.errstate(all="ignore")
def overlay_of(step: Step, view: View) -> Overlay:
    def placed(points: Matrix) -> Matrix:
        across, up = view.fractions(points)
        return np.column_stack([across, step.problem.values(points) if view.is_line else up])

    x = step.x
    here, gradient = placed(x[None])[0], view.along(step.values["g"])
    marks = {name: placed(points) for name, points in _points_of(step).items()}
    if step.run.method.uses_gradient:
        marks["downhill"] = np.array([here, here + towards(-gradient, view)])
    has_region = bool(step.run.method.footprint.radius)
    is_plain, is_newton = step.problem.size <= 50, step.run.method_key == "newton" or has_region
    hessian = view.restricted(step.problem.hessian(x)) if is_plain else np.full((2, 2), np.nan)
    if view.is_line and is_newton:
        change = np.linspace(view.low[0], view.high[0], 201) - x[0]
        parabola = here[1] + change * (gradient[0] + 0.5 * hessian[0, 0] * change)
        marks["model"] = np.column_stack([np.linspace(0, 1, len(change)), parabola])
    elif not view.is_line and (np.abs(hessian) < 1e90).all():
        marks["eigenvectors"] = eigenvector_lines(here, np.linalg.eigh(hessian)[1].T, view)
        if is_newton and np.abs(x).max() < 1e9 and np.isfinite(gradient).all():
            # The contour through x, and some between it and the model's stationary point.
            change = -0.5 * gradient @ np.linalg.lstsq(hessian, gradient)[0]
            rises = model_rises(gradient, hessian, map_offsets(here) * view_spans(view))
            levels = change * np.array([0, 0.55, 0.9])
            if has_region:
                # The last of these touches the region where the step lands.
                levels = -step.values["predicted"] * np.array([0, 0.5, 1])
            near = rises[np.linalg.norm(map_offsets(here), axis=2) < 1.5 * ARROW]
            if not has_region and len(near) and abs(change) < 0.05 * np.ptp(near):
                # Those of a short step are too small to show the model's shape.
                levels = np.array([0, *np.quantile(near, (0.1, 0.4, 0.8))])
            marks["model"] = contour_lines(rises, levels)
    return Overlay(view, **marks)


def _points_of(step: Step) -> dict[str, Matrix]:
    """The marks that are points of the whole space."""
    x, values = step.x, step.values
    points = {"step": np.array([x, values["x_next"]])}
    if len(lengths := np.vstack([step.noted(PROBE), step.noted(WOLFE_TRIAL)])[:, :1]):
        points["trials"] = x + lengths * values["direction"]
    if len(sections := step.noted(SECTION)):
        ends = np.linspace(sections[0, 0], sections[0, 3], 41)
        points["interval"] = x + ends[:, None] * values["direction"]
    if len(step.dampings):
        points["damped"] = np.vstack([step.ends_at(step.dampings), x])
        points["trials"] = step.ends_at(step.noted(DAMPING)[:, 0])
        if np.linalg.cond(values["jtj"]) < 1e14:
            points["gauss_newton"] = np.array([x, step.ends_at(np.zeros(1))[0]])
    footprint = step.run.method.footprint
    if footprint.trials and step.refusal == RUNNING:
        points["trials"] = np.array([values[name] for name in footprint.trials])
        if footprint.is_simplex:
            points["move"] = points["trials"]
            if len(x) == 2:
                points["simplex"] = values[footprint.points][[0, 1, 2, 0]]
    return points


def view_spans(view: View) -> Vector:
    return np.asarray(np.subtract(view.high, view.low))


def map_offsets(here: Vector) -> Matrix:
    """From a place in the unit square to each node of a grid over it."""
    return np.asarray(np.dstack(np.meshgrid(_UNIT, _UNIT)) - here)


def model_rises(gradient: Vector, hessian: Matrix, changes: Matrix) -> Matrix:
    """gᵀΔ + ½ΔᵀAΔ, for each Δ along the last axis."""
    return np.asarray(((gradient + 0.5 * changes @ hessian) * changes).sum(axis=-1))


def contour_lines(values: Matrix, levels: Iterable[float]) -> Matrix:
    """Of values on the grid of `map_offsets`, as one line with gaps."""
    from contourpy import contour_generator

    contours = contour_generator(_UNIT, _UNIT, np.ma.masked_invalid(values), line_type="Separate")
    lines = (np.asarray(line) for level in levels for line in contours.lines(level))
    return np.vstack([_NOTHING, *(part for line in lines for part in (line, _GAP))])
