"""What the inspector draws on the map, as lines in the view's unit square."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector
from core.explain.step import Step
from core.methods.run_state import PROBE
from core.problems import Quadratic
from core.relief import relief_of
from core.section import Section
from core.view import View

# The length of an arrow that shows only a direction.
ARROW = 0.16
_NOTHING = np.empty((0, 2))
_GAP = np.full((1, 2), np.nan)


@dataclass(frozen=True, eq=False)
class Overlay:
    view: View
    downhill: Matrix
    step: Matrix
    eigenvectors: Matrix
    # Newton's quadratic model, or the curve of Levenberg-Marquardt steps.
    model: Matrix
    trials: Matrix


def _arrow(tail: Vector, tip: Vector) -> Matrix:
    along = tip - tail
    length = float(np.hypot(*along))
    if not 1e-3 < length < np.inf:
        return _NOTHING
    back = along / length * min(0.03, 0.5 * length)
    side = 0.45 * back[::-1] * (1, -1)
    return np.array([tail, tip, _GAP[0], tip - back + side, tip, tip - back - side])


def overlay_of(step: Step, view: View) -> Overlay:
    def placed(points: Matrix) -> Matrix:
        with np.errstate(all="ignore"):
            return np.asarray(np.clip(np.column_stack(view.fractions(points)), -1e3, 1e3))

    x, axes = step.x, list(view.axes)
    here, spans = placed(x[None])[0], np.subtract(view.high, view.low)

    def towards(direction: Vector) -> Vector:
        with np.errstate(all="ignore"):
            scaled = direction / spans * (1, axes[0] != axes[1])
            return np.asarray(ARROW * scaled / np.hypot(*scaled))

    eigenvectors = model = trials = _NOTHING
    is_plain = step.problem.size <= 50 and axes[0] != axes[1]
    hessian = step.problem.hessian(x)[np.ix_(axes, axes)] if is_plain else np.full((2, 2), np.nan)
    if (np.abs(hessian) < 1e90).all():
        reaches = (1.2 * towards(vector) for vector in np.linalg.eigh(hessian)[1].T)
        eigenvectors = np.vstack([[here - reach, here + reach, _GAP[0]] for reach in reaches])
        if step.run.method_key == "newton" and np.abs(x).max() < 1e9:
            model = _model_contours(hessian, step.values["g"][axes], x[axes], view)
    if step.damped_ends is not None:
        model = placed(step.damped_ends)
    if len(probes := step.noted(PROBE)):
        trials = placed(x + probes[:, :1] * step.values["direction"])
    downhill = _arrow(here, here + towards(-step.values["g"][axes]))
    taken = _arrow(here, placed(step.values["x_next"][None])[0])
    return Overlay(view, downhill, taken, eigenvectors, model, trials)


def _model_contours(hessian: Matrix, gradient: Vector, x: Vector, view: View) -> Matrix:
    """Contours of gᵀΔ + ½ΔᵀAΔ: the one through x, and some between it and the stationary point."""
    from contourpy import contour_generator

    slope = np.clip(gradient - hessian @ x, -1e99, 1e99)
    model = Quadratic(Section({"A": hessian.tolist(), "d": slope.tolist()}))
    relief = relief_of(model, (0.0, 0.0), View((0, 1), view.low, view.high))
    centre = x - np.linalg.lstsq(hessian, gradient)[0]
    start, end = model.values(np.array([x, centre]))
    unit = np.linspace(0, 1, len(relief.x))
    contours = contour_generator(
        unit, unit, np.ma.masked_invalid(relief.values), line_type="Separate"
    )
    levels = end + (start - end) * np.array([1, 0.45, 0.1])
    lines = (np.asarray(line) for level in levels for line in contours.lines(level))
    return np.vstack([_NOTHING, *(part for line in lines for part in (line, _GAP))])
