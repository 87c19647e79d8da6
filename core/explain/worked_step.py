"""A step set out as a student would work it by hand."""

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.engine.endings import CAUSES, STOP_KEYS, Ending
from core.explain.html import equation, heading, note, table
from core.explain.layer_values import LayerValues
from core.explain.rule_lines import rule_lines
from core.explain.step import Step
from core.methods.common.run_state import (
    DAMPING,
    PAIR,
    PROBE,
    RUNNING,
    SECTION,
    SINGULAR,
    WOLFE_TRIAL,
)
from core.methods.rule.method import RULE
from core.problems.network.network import Network

MOST_TRIALS = 40


def working(step: Step, layer_values: LayerValues | None) -> str:
    values = _with_problem_values(step)
    parts = (
        _forwards_and_backwards(layer_values)
        if layer_values
        else [
            equation(
                "x[k] = {x}    F = {F}" + ("    g[k] = {g}" if step.problem.has_gradient else ""),
                values,
            )
        ]
    )
    parts.append(heading(tr("The update")))
    lines = rule_lines(step, values)
    parts += lines or []
    for line in () if lines else step.run.method.rule(values):
        if "{" not in line:
            parts.append(note(line))
        elif all(name in values for name in _names_in(line)):
            parts.append(equation(line, values))
    if step.refusal == RUNNING:
        parts.append(equation("F(x[k+1]) = {F_next}", values))
    else:
        cause = CAUSES.get(step.refusal, "")
        # The last line has no numbers to show, unless it is the one whose system is singular.
        if not (lines and step.refusal == SINGULAR):
            parts.pop()
        remark = "no-solution" if step.refusal == SINGULAR and RULE in step.run.settings else ""
        parts.append(note(Ending(STOP_KEYS[step.refusal], cause=cause, remark=remark).describe()))
    parts += _pairs(step) + _dampings(step) + _line_search(step) + _wolfe_search(step)
    if "J" in values:
        parts += [
            heading(tr("Errors and their Jacobian")),
            equation("e = {e}   J = ∂e/∂x = {J}", values),
        ]
    return "".join(parts)


def _names_in(line: str) -> list[str]:
    return [piece.partition("}")[0] for piece in line.split("{")[1:]]


def _with_problem_values(step: Step) -> dict[str, object]:
    """What a rule may mention beyond the method's memory, from the problem's own kernels."""
    problem, values = step.problem, dict(step.values)
    if problem.size <= 50:
        values["A"] = problem.hessian(step.x)
    wants_jacobian = "jtj" in values and problem.cost * problem.size < 1e8
    if wants_jacobian and (residuals := problem.residuals(step.x)):
        values["e"], values["J"] = residuals
    if problem.network and "pattern" in values:
        values |= _lone_layer(step, problem.network)
    if problem.signals and values.get("by_pattern") and values["batch_size"] == 1:
        time = int(values["chosen_before"][0]) + 1
        values["z"], values["o"], values["e"] = problem.signals.observation(step.seed, time, step.x)
        values["t"] = time
    return values


def _lone_layer(step: Step, network: Network) -> dict[str, object]:
    """W and b before and after a step, and the pattern that it presented."""
    values: dict[str, object] = {name: _plain(step.values[name]) for name in "tnae"}
    for suffix in ("", "_next"):
        ((w, b),) = network.matrices(step.values["x" + suffix])
        values |= {"W" + suffix: w} | ({"b" + suffix: _plain(b)} if network.biased[0] else {})
    has_fixed = step.problem.size < len(step.problem.all_names)
    row = step.values["p"][None]
    return values | {"p_row": row, "transfer": network.transfer[0], "has_fixed": has_fixed}


def _forwards_and_backwards(layer_values: LayerValues) -> list[str]:
    depth = len(layer_values.network.transfer)
    parts = [heading(tr("Pattern {number}, forwards", number=layer_values.pattern + 1))]
    parts.append(equation("p = {p}", {"p": _plain(layer_values.of_layer(layer_values.a, 0))}))
    for layer in range(1, depth + 1):
        up, below = notation.superscript(layer), "a" + notation.superscript(layer - 1)
        bias = f" + b{up}" if layer_values.network.biased[layer - 1] else ""
        line = f"n{up} = W{up}{'p' if layer == 1 else below}{bias} = {{n}}    "
        line += f"a{up} = {layer_values.network.transfer[layer - 1]}(n{up}) = {{a}}"
        rows = {"n": layer_values.n, "a": layer_values.a}
        parts.append(
            equation(line, {k: _plain(layer_values.of_layer(v, layer)) for k, v in rows.items()})
        )
    errors = {"t": _plain(layer_values.targets), "e": _plain(layer_values.errors)}
    parts.append(equation(f"t = {{t}}    e = t − a{notation.superscript(depth)} = {{e}}", errors))
    parts.append(heading(tr("Sensitivities, backwards")))
    for layer in range(depth, 0, -1):
        up, above = notation.superscript(layer), notation.superscript(layer + 1)
        last = {"cross-entropy": "−e", "half-mean": f"−Ḟ{up}(n{up}) e"}
        rule = last.get(layer_values.loss.name, f"−2 Ḟ{up}(n{up}) e")
        rule = rule if layer == depth else f"Ḟ{up}(n{up}) (W{above})ᵀ s{above}"
        parts.append(
            equation(
                f"s{up} = {rule} = {{s}}",
                {"s": _plain(layer_values.of_layer(layer_values.s, layer))},
            )
        )
    return parts


def _plain(values: np.ndarray) -> object:
    return values if len(values) > 1 else values[0]


def weight_table(step: Step) -> str:
    names = map(notation.symbol, step.problem.names[:MOST_TRIALS])
    rows = zip(names, step.x, step.values["dx"], step.values["x_next"], strict=False)
    return table(["", tr("Before"), tr("Change"), tr("After")], rows)


def _pairs(step: Step) -> list[str]:
    rows = step.noted(PAIR)[::-1][:MOST_TRIALS, :4]
    headings = [tr("Age"), "yᵀs", "a", "b"]
    return [heading(tr("Every pair kept")), table(headings, rows)] if len(rows) else []


def _dampings(step: Step) -> list[str]:
    if not len(tried := step.noted(DAMPING)[:MOST_TRIALS]):
        return []
    parts, before = [heading(tr("Every μ tried"))], step.heights(step.x[None])[0]
    name, accept = "F(x + Δx)", tr("F falls: accept")
    if step.is_penalised:
        name, accept = "M(x + Δx)", tr("M falls: accept")
        numbers = {"decay": step.values["decays"][0], "M": before}
        parts.append(equation("M = F + λ xᵀx = {M}   λ = (α/β) F / E[D] = {decay}", numbers))
    rows = [(mu, at, accept if at < before else tr("reject: μ ← θμ")) for mu, at, *_ in tried]
    return [*parts, table(["μ", name, ""], rows)]


def _wolfe_search(step: Step) -> list[str]:
    if not len(trials := step.noted(WOLFE_TRIAL)[:MOST_TRIALS, :3]):
        return []
    start = 0.0, step.values["F"], step.values["g"] @ step.values["direction"]
    return [
        heading(tr("Every α tried")),
        equation("F(x + αp) ≤ F + c₁ α gᵀp    |∇F(x + αp)ᵀp| ≤ c₂ |gᵀp|", {}),
        table(["α", "F(x + αp)", "∇F(x + αp)ᵀp"], [start, *trials]),
    ]


def _line_search(step: Step) -> list[str]:
    sections = step.noted(SECTION)
    if not len(step.noted(PROBE)):
        return []
    located = [(0.0, step.values["F"]), *step.notes[: step.locating_trials, 1:3][:MOST_TRIALS]]
    parts = [heading(tr("Interval location")), table(["α", "F(x + αp)"], located)]
    if len(sections):
        headings = ["a", "c", "d", "b", "F(c)", "F(d)"]
        parts += [heading(tr("Golden section")), table(headings, sections[:MOST_TRIALS])]
    return parts
