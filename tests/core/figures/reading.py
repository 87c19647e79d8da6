"""Reading a plot as a student does: from where things are drawn, by the labels on its axes."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from core.figures.common.page import styled
from core.figures.common.scene import scene_of
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.studies.run_study import RUNS

_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--", "≤≥\u00a0 ")


def book(problem, *runs, rest=""):
    text = f"format = 1\n[[experiment]]\n[experiment.problem]\n{problem}\n"
    text += "".join(f"[[experiment.run]]\n{run}\n" for run in runs)
    return LabResults(labfile.loads(text + rest))


def scene(problem, *runs, rest=""):
    return scene_of(book(problem, *runs, rest=rest).of(RUNS, 0))


@styled()
def drawn(kind, shown, cursor=np.inf, size=None):
    """As for the page; or, given a size in points, as in the window."""
    figure = Figure(np.divide(size, 72) if size else kind.page_size, dpi=96)
    canvas = FigureCanvasAgg(figure)
    plot = kind(figure, for_page=size is None)
    plot.show(shown)
    plot.seek(cursor)
    canvas.draw()
    return plot


def value_of(label):
    plain = label.translate(_PLAIN)
    is_power = any(digit in label for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹")
    return 10.0 ** int(plain[2:]) if is_power else float(plain)


def ticks(axes, side):
    """The pixel and the text of each label along x (0) or y (1)."""
    axis = (axes.xaxis, axes.yaxis)[side]
    places = np.column_stack([axis.get_majorticklocs()] * 2)
    texts = [label.get_text() for label in axis.get_majorticklabels()]
    return axes.transData.transform(places)[:, side], texts


def ruler(pixels, labels, log=False):
    """From pixels to values. The labels must agree with each other, and rise along the axis."""
    values = np.array([value_of(label) for label in labels])
    values = np.log10(values) if log else values
    slope, offset = np.polyfit(pixels, values, 1)
    assert slope > 0
    np.testing.assert_allclose((values - offset) / slope, pixels, atol=0.01)
    return lambda at: 10 ** (slope * at + offset) if log else slope * at + offset


def values_at(axes, pixels, log=""):
    """`log` names the logarithmic axes."""
    return [ruler(*ticks(axes, k), name in log)(pixels[:, k]) for k, name in enumerate("xy")]


def pixels_of(line):
    points = line.get_xydata()
    return line.get_transform().transform(points[np.isfinite(points).all(axis=1)])


def read(line, log=""):
    return values_at(line.axes, pixels_of(line), log)


def pixel_at(axes, x, y):
    """Where the labels of linear axes put a point."""
    places = []
    for side, value in enumerate((x, y)):
        first, second = ruler(*ticks(axes, side))(np.array([0.0, 1.0]))
        places.append((value - first) / (second - first))
    return places


def colour_at(plot, x, y):
    """Of a pixel of the background, from 0 to 1."""
    return np.asarray(plot.figure.canvas.buffer_rgba())[-1 - int(y), int(x), :3] / 255


def scale_reading(plot, colour, log=False):
    """The value beside the middle of the stretch of the colour scale that has this colour."""
    box = plot.scale.bbox
    heights = np.arange(int(box.y0) + 1, int(box.y1) - 1)
    gaps = np.array([np.abs(colour_at(plot, box.x0 + 4, y) - colour).sum() for y in heights])
    assert gaps.min() < 0.04
    pixels, labels = ticks(plot.scale, 1)
    at = heights[gaps == gaps.min()].mean() + 0.5
    return ruler(pixels, labels, log)(at)


def texts(plot):
    return [one.get_text() for one in plot.figure.findobj(Text)]
