"""What a student should know about a surface before running anything on it."""

from core.i18n import tr
from core.problems import Problem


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
