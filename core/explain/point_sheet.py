"""A reading at a point, set out in equations."""

import html
from collections.abc import Sequence

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.base.palette import ACCENT, ORDERS, WARNING
from core.compiled import Vector
from core.explain.derivatives import Derivatives, ShownPlane, discontinuity, has_small_hessian
from core.explain.html import equation, heading, note, number
from core.explain.point_reading import Reading
from core.settings.parameters import LARGEST

_PRIMES = ("", "′", "″", "‴", "<sup>(4)</sup>")


@np.errstate(all="ignore")
def point_sheet(plane: ShownPlane, reading: Reading, whole: str) -> str:
    """`whole` is what is said of the space beyond the map's plane."""
    found, names = reading.found, plane.names
    parts = (
        [f'<p style="color:{WARNING}">{html.escape(found.trouble)}</p>'] if found.trouble else []
    )
    if _is_off(plane, found):
        parts.append(
            note(tr("The point is off the map's plane. This is the parallel one through it."))
        )
    if plane.view.is_line:
        pairs = [f"F{_PRIMES[k]} = {_value(value)}" for k, value in enumerate(reading.along)]
        parts += [_paragraph(pairs, "<br>"), *_models(reading, names)]
        return "".join(parts)
    values = dict(zip(("F", "g", "A"), found.terms, strict=False))
    if found.terms:
        parts.append(_paragraph([f"F = {_value(found.terms[0])}"]))
    if found.order > 0:
        parts += [equation("∇F = {g}", values), *_along(reading), *_models(reading, names)]
    if found.order > 1:
        parts += [heading(tr("Hessian")), equation("∇²F = {A}", values), *_eigen(found)]
    if found.order > 0 and abs(np.log(plane.spans[0] / plane.spans[1])) > 0.02:
        parts.append(note(tr("The axes differ in scale, so right angles do not look right.")))
    return "".join(parts) + whole


def _is_off(plane: ShownPlane, found: Derivatives) -> bool:
    gap = np.abs(found.x - plane.point_at(tuple(found.place))).max()
    return bool(found.terms and gap > 1e-9 * max(plane.spans.min(), np.abs(found.x).max()))


def _value(value: float) -> str:
    return f'<span style="color:{ACCENT}">{number(value)}</span>'


def _paragraph(pieces: Sequence[str], joint: str = " ") -> str:
    """It wraps between the pieces, and not within them."""
    text = joint.join(f"<nobr>{piece}</nobr>" for piece in pieces)
    return f'<p style="margin:0px 0px 4px 0px">{text}</p>'


def _along(reading: Reading) -> list[str]:
    rules = (tr("Slope") + " pᵀ∇F / ‖p‖", tr("Curvature") + " pᵀ∇²Fp / ‖p‖²")
    parts = [
        _paragraph([rule, f"= {_value(value)}"])
        for rule, value in zip(rules, reading.along[1:], strict=False)
    ]
    if not reading.found.terms[1].any():
        parts.append(note(tr("∇F is zero, so the slope is zero in every direction.")))
    if not reading.has_direction:
        parts.append(note(tr("There is no such direction, so p is along the horizontal axis.")))
    return parts


def _models(reading: Reading, names: Sequence[str]) -> list[str]:
    found, changes = reading.found, ["Δ" + html.escape(name) for name in names]
    if found.order < 1:
        return []
    if len(found.place) == 1:
        added = [
            [(value, changes[0] + notation.superscript(k) * (k > 1))]
            for k, value in enumerate(reading.coefficients)
        ][1:]
    else:
        added = [list(zip(found.terms[1], changes, strict=True))]
        if found.order > 1:
            (a, b), (_, c) = found.terms[2]
            # Brackets keep a square apart from the layer in a weight's name.
            one, other = (f"({change})" if "," in change or len(change) > 3 else change
                          for change in changes)  # fmt: skip
            added.append([(a / 2, one + "²"), (b, " ".join(changes)), (c / 2, other + "²")])
    parts = [heading(tr("Taylor models"))]
    for order, terms in enumerate(added, 1):
        before = _model_name(order - 1) if order > 1 else _value(found.terms[0])
        pieces = [f"{'−' if v < 0 else '+'} {_value(abs(v))} {term}" for v, term in terms if v]
        parts.append(_paragraph([f"{_model_name(order)} = {before}", *pieces]))
    shifts = [
        f"{change} = {change[1:]} {'+' if at < 0 else '−'} {_value(abs(at))}"
        for change, at in zip(changes, found.place, strict=False)
    ]
    return [*parts, _paragraph(shifts, ", ")]


def _model_name(order: int) -> str:
    return f'<b style="color:{ORDERS[order]}">F{notation.subscript(order)}</b>'


def _eigen(found: Derivatives) -> list[str]:
    values, vectors = found.eigen
    parts = [
        equation(f"λ{k} = {{value}}    z{k} = {{vector}}", {"value": value, "vector": vector})
        for k, value, vector in zip("₁₂", values, vectors, strict=True)
    ]
    least, most = values
    if least and most:
        place = found.place - vectors.T @ (vectors @ found.terms[1] / values)
        # What is left of the point's own coordinates is rounding.
        place[np.abs(place) < 1e-12 * np.abs(found.place)] = 0
        where = notation.true_minus(notation.point(place))
        if least > 0:
            parts.append(note(tr("F₂ has a minimum at {point}.", point=where)))
        elif most < 0:
            parts.append(note(tr("F₂ has a maximum at {point}.", point=where)))
        else:
            parts.append(note(tr("F₂ has a saddle point at {point}.", point=where)))
    else:
        parts.append(note(tr("F₂ is straight along an eigenvector whose eigenvalue is zero.")))
    if most - least <= 1e-12 * abs(most):
        parts.append(note(tr("The eigenvalues are equal, so every direction is an eigenvector.")))
    if found.is_estimated:
        parts.append(note(tr("The problem is large, so ∇²F comes from differences of ∇F.")))
    return parts


@np.errstate(all="ignore")
def whole_space(plane: ShownPlane, found: Derivatives) -> str:
    """What the plane leaves out, where there are more than two parameters."""
    problem, x = plane.problem, found.x
    if problem.size <= 2 or found.order < 1:
        return ""
    parts = [
        heading(tr("In all the parameters")),
        note(tr("The numbers above are for directions within the map's plane.")),
    ]
    gradient: Vector = problem.gradient(x)
    probe = np.random.default_rng(0).uniform(0.5, 1, len(x)) * np.maximum(plane.spans.max(), abs(x))
    noise = 1e-13 * abs(found.terms[0]) / probe.min()
    is_finite = (np.abs(gradient) < LARGEST).all()
    if not is_finite or discontinuity(problem.gradient, x, gradient, probe, noise):
        return "".join([*parts, note(tr("Across the plane, F is not smooth here."))])
    parts.append(equation("‖∇F‖ = {norm}", {"norm": np.linalg.norm(gradient)}))
    if found.order > 1 and has_small_hessian(problem):
        hessian = problem.hessian(x)
        if (np.abs(hessian) < LARGEST).all():
            values = np.linalg.eigvalsh(hessian)
            values[np.abs(values) < 1e-14 * len(x) * np.abs(values).max()] = 0
            ends = {"least": values[0], "most": values[-1]}
            parts.append(equation("λ[min] = {least}    λ[max] = {most}", ends))
    return "".join(parts)
