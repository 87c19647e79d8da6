"""A plane in the space of the parameters, and the one along which some points spread most."""

from dataclasses import dataclass, field

import numpy as np

from core.compiled import Matrix, Vector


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
