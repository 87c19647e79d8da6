"""Draws resources/icon.png: a hillside's contours, and a path that descends them.

uv run packaging/icon.py
"""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from numpy.typing import NDArray
from PIL import Image

BANDS = ("#0a3565", "#0d5596", "#2379b9", "#4ea3cf", "#8bcbd9", "#c8e8d8", "#f6f1cf")
LEVELS = (0, 0.17, 0.33, 0.50, 0.68, 0.87, 1.07, 3)
PATH = np.array([(0.19, 0.81), (0.25, 0.47), (0.50, 0.58), (0.50, 0.36), (0.68, 0.31)])
ORANGE = "#f0690a"


def height(x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.float64]:
    """A tilted bowl around the end of the path, with spurs that grow away from it."""
    z = ((x - PATH[-1, 0]) + 1j * (y - PATH[-1, 1])) * np.exp(0.55j)
    spurs = 0.13 * np.sin(3 * np.angle(z) + 0.4) + 0.06 * np.sin(5 * np.angle(z) + 2)
    return np.hypot(1.3 * z.real, 1.75 * z.imag) * (1 + spurs * np.abs(z) * 1.5)


def main() -> None:
    figure = Figure(figsize=(1, 1), dpi=1024, facecolor="none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    tile = FancyBboxPatch((0.22, 0.22), 0.56, 0.56, "round,pad=0.19", fill=False, zorder=3)
    tile.set(edgecolor=BANDS[0], linewidth=1.1)
    axes.add_patch(tile)
    x, y = np.meshgrid(*[np.linspace(0, 1, 400)] * 2)
    axes.contourf(x, y, height(x, y), LEVELS, colors=BANDS).set_clip_path(tile)
    lines = axes.contour(x, y, height(x, y), LEVELS[1:], colors="white", linewidths=0.5, alpha=0.6)
    lines.set_clip_path(tile)
    for colour, rim in (("white", 2.4), (ORANGE, 0)):
        style = {"color": colour, "zorder": 4, "markeredgewidth": 0}
        axes.plot(*PATH.T, linewidth=3.6 + rim, solid_capstyle="round", **style)
        axes.plot(*PATH[0], "o", markersize=7 + rim, **style)
        axes.plot(*PATH[-1], "o", markersize=10 + rim, **style)
    axes.plot(*PATH[-1], "o", color="white", markersize=4, markeredgewidth=0, zorder=5)

    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    icon = Image.frombytes("RGBA", size, pixels).resize((256, 256), Image.Resampling.LANCZOS)
    icon.save(Path(__file__).resolve().parents[1] / "resources" / "icon.png", optimize=True)


if __name__ == "__main__":
    main()
