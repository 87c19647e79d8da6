"""What a student should know about a surface before running anything on it."""

from core.base import notation
from core.base.i18n import tr
from core.problems import Problem
from core.problems.formula.formula import Formula

# Of a long list of variables, only the ends are named.
MOST_NAMED = 4


def _listed(parts: list[str]) -> str:
    return ", ".join(parts if len(parts) <= MOST_NAMED else [*parts[:2], "…", parts[-1]])


def note_on_variables(formula: Formula) -> str:
    """Which variable is which, unless that is plain; and any that F leaves out."""
    symbols = [notation.symbol(f"x{k + 1}") for k in range(formula.size)]
    spelt = sorted(formula.spellings.items())
    is_plain = all(text in (f"x{k + 1}", f"x({k + 1})", "xyz"[k : k + 1]) for k, text in spelt)
    notes = [] if is_plain else [_listed([f"{symbols[k]} = {text}" for k, text in spelt]) + "."]
    if unused := [symbol for k, symbol in enumerate(symbols) if k not in formula.spellings]:
        notes.append(tr("F does not depend on {variables}.", variables=_listed(unused)))
    return " ".join(notes)


def remark_on(problem: Problem) -> str:
    """Empty unless it is a quadratic without one minimum."""
    if not problem.is_small_quadratic:
        return ""
    eigenvalues = problem.eigenvalues
    if problem.optimum is None:
        if eigenvalues[0] < 0 < eigenvalues[-1] and problem.flat_directions == 0:
            return tr("The eigenvalues differ in sign: a saddle point, and no minimum.")
        return tr("This surface has no minimum: F falls without bound.")
    if problem.flat_directions == 1:
        return tr("The Hessian is singular: there is a whole line of minima.")
    if problem.flat_directions:
        return tr("The Hessian is singular: there is a whole plane of minima, or more.")
    return ""
