"""The inspector's marks on the map."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from core.figures.plot import moving_line
from core.figures.scene import Scene
from core.i18n import tr
from core.palette import DOWNHILL, EIGENVECTORS, INK, MODEL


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

    def show(self, scene: Scene) -> None:
        overlay = scene.overlay if scene.overlay and scene.overlay.view == scene.view else None
        for name, line in self.lines.items():
            line.set_visible(overlay is not None and (name != "eigenvectors" or scene.eigenvectors))
            if overlay:
                line.set_data(*getattr(overlay, name).T)

    def legend_entries(self) -> list[tuple[Artist, str]]:
        names = {"downhill": "−g", "step": tr("Step taken"), "eigenvectors": tr("Eigenvectors")}
        return [
            (self.lines[key], name) for key, name in names.items() if self.lines[key].get_visible()
        ]
