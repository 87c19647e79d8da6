"""The plane in parameter space along which some points spread most."""

from dataclasses import dataclass

import numpy as np

from core.compiled import Matrix, Vector


@dataclass(frozen=True, eq=False)
class Plane:
    origin: Vector
    # Two orthonormal rows, and the share of the variance along each.
    directions: Matrix
    shares: Vector

    def project(self, points: Matrix) -> Matrix:
        return np.asarray((points - self.origin) @ self.directions.T)


def principal_plane(points: Matrix, origin: Vector | None = None) -> Plane:
    """Through the points' mean, unless another origin is given."""
    origin = points.mean(axis=0) if origin is None else origin
    # Two rows of zeros make sure of two directions, however few the points.
    centred = np.vstack([points - origin, np.zeros((2, len(origin)))])
    _, lengths, directions = np.linalg.svd(centred, full_matrices=False)
    # The signs are arbitrary; fixing them keeps the picture from flipping as points are added.
    signs = np.sign(directions[[0, 1], np.abs(directions[:2]).argmax(axis=1)])
    return Plane(
        origin, directions[:2] * signs[:, None], lengths[:2] ** 2 / (lengths @ lengths or 1)
    )
