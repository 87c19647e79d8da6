"""A comparison's plots, read off their own tick labels."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

from core.base.palette import style_of
from core.figures.common.page import page_figure
from core.figures.studies.compare_charts import BoxPlot, MedianCurves, ValidationBySize
from core.studies.runs.results import solve
from tests.core.studies.test_compare import compared, table


def reader(axis, log=False):
    values = [float(label.get_text().replace("−", "-")) for label in axis.get_ticklabels()]
    line = np.polyfit(axis.get_ticklocs(), np.log(values) if log else values, 1)
    return lambda places: (np.exp if log else np.array)(np.polyval(line, places))


def test_a_box_spans_the_quartiles_and_each_dot_is_a_repeat():
    standings = compared(table(True), compare="repeats = 9")
    (axes,) = page_figure(BoxPlot, standings).axes
    read = reader(axes.xaxis)
    fills, boxes, _, medians, dots = axes.collections
    for place, entry in enumerate(standings.entries):
        box, median = boxes.get_segments()[place], medians.get_segments()[place]
        values = 100 * entry.each("value")
        assert read(dots.get_offsets().data[9 * place : 9 * place + 9, 0]) == pytest.approx(values)
        colours = dots.get_facecolor()[9 * place + 8], fills.get_facecolor()[place]
        assert {*map(to_hex, (*colours, boxes.get_color()[place]))} == {
            style_of(place).colour.lower()
        }
        drawn = read([*box[:2, 0], median[0, 0]])
        assert drawn == pytest.approx(np.quantile(values, [0.25, 0.75, 0.5]))
        name = axes.yaxis.get_ticklabels()[place]
        assert name.get_position()[1] == pytest.approx(np.mean(median[:, 1]))
        assert name.get_text() == standings.experiment.run_titles()[place]
    assert read(1) < 102


def test_the_median_curve_is_that_of_single_runs():
    standings = compared(table(keys=", patience = 0"), '{method = "bfgs", max_iterations = 8}')
    logs = [solve(standings.experiment.reseeded(s), s).results[0].trace.values for s in (5, 6, 7)]
    (axes,) = page_figure(MedianCurves, standings).axes
    x, y = axes.lines[0].get_data()
    assert reader(axes.yaxis, log=True)(y) == pytest.approx(np.median(logs, axis=0))
    assert list(x[:2]) == pytest.approx(axes.xaxis.get_ticklocs()[:2])


def test_sizes_are_in_order_of_weights_and_the_star_is_the_chosen_one():
    standings = compared(table(), '{method = "bfgs"}', "repeats = 3, hidden = [6, [], [2, 2]]")
    (axes,) = page_figure(ValidationBySize, standings).axes
    assert [label.get_text() for label in axes.xaxis.get_ticklabels()] == ["0", "2-2", "6"]
    means = [standings.entries[k].spread("validation").mean for k in (1, 2, 0)]
    line, star = (reader(axes.yaxis)(one.get_ydata()) for one in axes.lines)
    assert (*line, *star) == pytest.approx((*means, min(means)))
