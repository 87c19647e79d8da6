"""L-BFGS on E_D + E_W: a table's summed error, and the sum of the squared weights.

For a cross-entropy, that finds the most probable weights under a Gaussian prior of variance ½. The
prior counts for less as the rows grow, and keeps a wide network smooth with no early stopping.
"""

from dataclasses import replace

from core.base.i18n import N_, tr
from core.methods import l_bfgs
from core.problems import Problem


def needs_table(problem: Problem) -> str | None:
    return None if problem.dataset else tr("It needs a network that learns a table.")


METHOD = replace(
    l_bfgs.METHOD,
    key="l-bfgs-prior",
    title=N_("L-BFGS with a prior"),
    needs=(needs_table,),
    sees=lambda problem: problem.unvalidated.with_prior,
)
