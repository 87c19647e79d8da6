"""What the inspector draws on the map, as lines in the view's unit square.

For a lone parameter the second coordinate is F itself.
"""

from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector
from core.explain.step import Step
from core.methods.common.run_state import PROBE
from core.problems import Quadratic
from core.problems.map_view import View
from core.problems.surface_grid import surface_grid
from core.settings.toml_section import Section

# The length of an arrow that shows only a direction.
ARROW = 0.16
_NOTHING = np.empty((0, 2))
_GAP = np.full((1, 2), np.nan)


@dataclass(frozen=True, eq=False)
class Overlay:
    view: View
    # Arrows, as a tail and a tip.
    downhill: Matrix
    step: Matrix
    eigenvectors: Matrix
    # Newton's quadratic model, or the curve of Levenberg-Marquardt steps.
    model: Matrix
    trials: Matrix


@np.errstate(all="ignore")
def overlay_of(step: Step, view: View) -> Overlay:
    def placed(points: Matrix) -> Matrix:
        across, up = view.fractions(points)
        return np.column_stack([across, step.problem.values(points) if view.is_line else up])

    x, axes = step.x, list(view.axes)
    here, spans = placed(x[None])[0], np.subtract(view.high, view.low)

    def towards(direction: Vector) -> Vector:
        scaled = direction / spans * (1, not view.is_line)
        return np.asarray(ARROW * scaled / np.hypot(*scaled))

    eigenvectors = model = trials = _NOTHING
    is_plain, is_newton = step.problem.size <= 50, step.run.method_key == "newton"
    hessian = step.problem.hessian(x)[np.ix_(axes, axes)] if is_plain else np.full((2, 2), np.nan)
    if view.is_line and is_newton:
        change = np.linspace(view.low[0], view.high[0], 201) - x[0]
        parabola = here[1] + change * (step.values["g"][0] + 0.5 * hessian[0, 0] * change)
        model = np.column_stack([np.linspace(0, 1, len(change)), parabola])
    elif not view.is_line and (np.abs(hessian) < 1e90).all():
        reaches = (1.2 * towards(vector) for vector in np.linalg.eigh(hessian)[1].T)
        eigenvectors = np.vstack([[here - reach, here + reach, _GAP[0]] for reach in reaches])
        if is_newton and np.abs(x).max() < 1e9:
            model = _model_contours(hessian, step.values["g"][axes], x[axes], view)
    if step.damped_ends is not None:
        model = placed(step.damped_ends)
    if len(probes := step.noted(PROBE)):
        trials = placed(x + probes[:, :1] * step.values["direction"])
    downhill = np.array([here, here + towards(-step.values["g"][axes])])
    taken = placed(np.array([x, step.values["x_next"]]))
    return Overlay(view, downhill, taken, eigenvectors, model, trials)


def _model_contours(hessian: Matrix, gradient: Vector, x: Vector, view: View) -> Matrix:
    """Contours of gᵀΔ + ½ΔᵀAΔ: the one through x, and some between it and the stationary point."""
    from contourpy import contour_generator

    slope = np.clip(gradient - hessian @ x, -1e99, 1e99)
    model = Quadratic(Section({"A": hessian.tolist(), "d": slope.tolist()}))
    relief = surface_grid(model, (0.0, 0.0), View((0, 1), view.low, view.high))
    centre = x - np.linalg.lstsq(hessian, gradient)[0]
    start, end = model.values(np.array([x, centre]))
    unit = np.linspace(0, 1, len(relief.x))
    contours = contour_generator(
        unit, unit, np.ma.masked_invalid(relief.values), line_type="Separate"
    )
    levels = end + (start - end) * np.array([1, 0.45, 0.1])
    lines = (np.asarray(line) for level in levels for line in contours.lines(level))
    return np.vstack([_NOTHING, *(part for line in lines for part in (line, _GAP))])
