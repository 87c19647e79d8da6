"""A plane in the space of the parameters, and the one along which some points spread most."""

from dataclasses import dataclass, field

import numpy as np

from core.base.i18n import N_
from core.compiled import Matrix, Vector

# The planes that a map offers beyond two parameters. All but the last follow the selected run.
PRINCIPAL, SLICE, HESSIAN, FIXED = "principal", "slice", "hessian", "fixed"
PLANES = {
    PRINCIPAL: N_("Principal plane"),
    SLICE: N_("Moving slice"),
    HESSIAN: N_("Hessian's plane"),
    FIXED: N_("Fixed slice"),
}


@dataclass(frozen=True, eq=False)
class Source:
    """How a map's plane was chosen, for the plot to say."""

    kind: str
    # The title of the run whose point it passes through, and which point.
    run: str = ""
    iteration: float = 0
    # Whether it is where the run ended, and whether early stopping went back to it.
    is_end: bool = False
    is_kept: bool = False
    # The share of that run's squared distances from its end that lies in the plane; and the mean
    # of the same for the other runs. None where nothing moved.
    held: float | None = None
    others_held: float | None = None
    # The Hessian's eigenvalues along the two directions.
    curvatures: Vector | None = None


@dataclass(frozen=True, eq=False)
class Plane:
    # A point that it passes through, and two orthonormal rows.
    point: Vector
    directions: Matrix
    # Where the directions are two of the parameters: which. Their own values are then the
    # coordinates; otherwise `point` is at (0, 0).
    axes: tuple[int, int] | None = None
    # Of a principal plane, the share of the points' squared distances that is along each direction.
    shares: Vector = field(default_factory=lambda: np.zeros(2))
    source: Source | None = None

    @staticmethod
    def of_axes(point: Vector, axes: tuple[int, int]) -> "Plane":
        directions = np.zeros((2, len(point)))
        directions[[0, 1], axes] = 1
        return Plane(point, directions, axes)

    @property
    def origin(self) -> Vector:
        """The point at (0, 0)."""
        return self.point * (1 - self.directions.sum(axis=0)) if self.axes else self.point

    def project(self, points: Matrix) -> Matrix:
        """The coordinates of each row. Columns after the parameters are ignored."""
        if self.axes:
            return points[:, self.axes]
        return points[:, : len(self.point)] @ self.directions.T - self.directions @ self.point


def principal_plane(points: Matrix, origin: Vector | None = None) -> Plane:
    """Through the points' mean, unless another origin is given."""
    origin = points.mean(axis=0) if origin is None else origin
    # Two rows of zeros make sure of two directions, however few the points.
    centred = np.vstack([points - origin, np.zeros((2, len(origin)))])
    _, lengths, directions = np.linalg.svd(centred, full_matrices=False)
    return Plane(origin, signed(directions[:2]), shares=lengths[:2] ** 2 / (lengths @ lengths or 1))


def signed(directions: Matrix) -> Matrix:
    """Each with its largest component positive, since a decomposition's signs are arbitrary."""
    largest = directions[[0, 1], np.abs(directions).argmax(axis=1)]
    return np.asarray(directions * np.sign(largest)[:, None])
