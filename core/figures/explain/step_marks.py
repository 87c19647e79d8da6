"""The inspector's marks on the map."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from core.base.i18n import tr
from core.base.palette import DOWNHILL, EIGENVECTORS, INK, MODEL
from core.compiled import Matrix
from core.figures.common.map_coordinates import MapCoordinates
from core.figures.common.plot import framed, moving_line
from core.figures.common.scene import Scene


def _arrow(ends: Matrix) -> Matrix:
    tail, tip = ends
    length = float(np.hypot(*(tip - tail)))
    if not 1e-3 < length < np.inf:
        return ends[:0]
    back = (tip - tail) / length * min(0.03, 0.5 * length)
    side = 0.45 * back[::-1] * (1, -1)
    return np.array([tail, tip, (np.nan, np.nan), tip - back + side, tip, tip - back - side])


class StepMarks:
    def __init__(self, axes: Axes) -> None:
        common = {"transform": axes.transAxes, "solid_capstyle": "round", "zorder": 7}
        self.lines = {
            "eigenvectors": moving_line(axes, color=EIGENVECTORS, linewidth=1.2, **common),
            "model": moving_line(axes, color=MODEL, linewidth=1.3, linestyle=(0, (4, 2)), **common),
            "downhill": moving_line(axes, color=DOWNHILL, linewidth=2.2, **common),
            "step": moving_line(axes, color=INK, linewidth=2.2, **common),
            "trials": moving_line(
                axes, color=MODEL, linestyle="", marker="o", markersize=4, markeredgecolor="white",
                markeredgewidth=0.5, **common,
            ),
        }  # fmt: skip

    @np.errstate(all="ignore")
    def show(self, scene: Scene, ground: MapCoordinates) -> None:
        overlay = scene.overlay if scene.overlay and scene.overlay.view == scene.view else None
        has_axes = scene.eigenvectors and not ground.heights
        for name, line in self.lines.items():
            line.set_visible(overlay is not None and (name != "eigenvectors" or has_axes))
            if overlay is None:
                continue
            points = getattr(overlay, name)
            if ground.heights:
                points = np.column_stack([points[:, 0], ground.heights.fraction(points[:, 1])])
            if name == "trials":
                line.set_data(*points[(np.abs(points - 0.5) <= 0.5).all(axis=1)].T)
            else:
                line.set_data(
                    *framed(*(_arrow(points) if name in ("downhill", "step") else points).T)
                )

    def legend_entries(self) -> list[tuple[Artist, str]]:
        names = {"downhill": "−g", "step": tr("Step taken"), "eigenvectors": tr("Eigenvectors")}
        return [
            (self.lines[key], name) for key, name in names.items() if self.lines[key].get_visible()
        ]
