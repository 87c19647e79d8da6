"""The two directions in which F curves most: the Hessian's eigenvectors of largest |λ|.

A large Hessian is never formed. Its product with a vector is a difference of two gradients, and
block Lanczos iteration needs only such products: it finds the best two directions within a small
basis, and extends the basis by what they still lack of being eigenvectors.
"""

import numpy as np

from core.compiled import Matrix, Vector
from core.problems import Problem
from core.problems.plane import signed

# The whole Hessian is formed up to this size, and this many multiplications.
MOST_FORMED, BUDGET = 60, 2e8
MOST_PRODUCTS = 60
# Of ‖Hz − λz‖, as a share of |λ|.
TOLERANCE = 1e-3


@np.errstate(all="ignore")
def strongest_directions(problem: Problem, x: Vector) -> tuple[Vector, Matrix] | None:
    """Two eigenvalues, and their eigenvectors as rows. None where the Hessian is not finite."""
    if problem.size > MOST_FORMED or problem.size * problem.cost > BUDGET:
        return _by_products(problem, x)
    hessian = problem.hessian(x)
    if not _is_finite(hessian):
        return None
    eigenvalues, vectors = _strongest(hessian)
    return eigenvalues, signed(vectors)


def _is_finite(numbers: Matrix) -> bool:
    return bool((np.abs(numbers) < 1e100).all())


def _strongest(matrix: Matrix) -> tuple[Vector, Matrix]:
    eigenvalues, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    order = np.argsort(-np.abs(eigenvalues), kind="stable")[:2]
    return eigenvalues[order], vectors.T[order]


def _by_products(problem: Problem, x: Vector) -> tuple[Vector, Matrix] | None:
    objective = problem.objective()
    # So short a step seldom crosses a kink, such as poslin's.
    step = (1e-4 if objective.is_differenced else 1e-8) * (1 + np.abs(x).max())

    def times(vector: Vector) -> Vector:
        ahead, behind = np.empty((2, len(x)))
        objective.evaluate(objective, x + step * vector, ahead, 1)
        objective.evaluate(objective, x - step * vector, behind, 1)
        return np.asarray((ahead - behind) / (2 * step))

    basis = products = np.empty((0, len(x)))
    wanted = np.random.default_rng(0).standard_normal((2, len(x)))
    while True:
        known = len(basis)
        for vector in wanted:
            # Twice, since once leaves rounding along the basis.
            fresh = vector - basis @ vector @ basis
            fresh -= basis @ fresh @ basis
            if (length := np.linalg.norm(fresh)) > 1e-8 * np.linalg.norm(vector):
                basis = np.vstack([basis, fresh / length])
                products = np.vstack([products, times(basis[-1])])
        if not _is_finite(products):
            return None
        eigenvalues, mixes = _strongest(basis @ products.T)
        vectors = mixes @ basis
        wanted = mixes @ products - eigenvalues[:, None] * vectors
        allowed = TOLERANCE * np.abs(eigenvalues) + 1e-7 * abs(eigenvalues[0])
        is_found = (np.linalg.norm(wanted, axis=1) <= allowed).all()
        if is_found or len(basis) == known or len(basis) >= MOST_PRODUCTS:
            return eigenvalues, signed(vectors)
