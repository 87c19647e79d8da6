"""Finds room for labels on a drawing, so that none covers another."""

import numpy as np

from core.compiled import Matrix

Place = tuple[float, float]


class Layout:
    def __init__(self, width: float, height: float) -> None:
        self._size = np.array([width, height])
        # The middle and the size of each box that is taken.
        self._taken: list[tuple[float, float, float, float]] = []

    def take(self, at: Place, width: float, height: float) -> None:
        self._taken.append((*at, width, height))

    def room_along(
        self, start: Place, end: Place, wanted: Place, width: float, height: float
    ) -> Place | None:
        places = np.vstack([wanted, np.linspace(start, end, 41)[4:-4]])
        return self._nearest_free(places, wanted, np.array([width, height]))

    def room_near(self, wanted: Place, width: float, height: float) -> Place | None:
        shifts = 2.5 * np.indices((57, 57)).reshape(2, -1).T - 70
        return self._nearest_free(shifts + wanted, wanted, np.array([width, height]))

    def _nearest_free(self, places: Matrix, wanted: Place, size: Matrix) -> Place | None:
        taken = np.reshape(self._taken, (-1, 4))
        hits = (np.abs(places[:, None] - taken[:, :2]) < (size + taken[:, 2:]) / 2).all(axis=2)
        inside = (np.abs(places - self._size / 2) <= (self._size - size) / 2).all(axis=1)
        free = places[inside & ~hits.any(axis=1)]
        if not len(free):
            return None
        x, y = free[np.hypot(*(free - wanted).T).argmin()].tolist()
        return x, y
