"""A map with little room."""

from matplotlib.figure import Figure

from core.figures import ContourMap
from core.problems.map_view import View


def test_a_label_longer_than_the_map_keeps_clear_of_the_notes():
    labels = "u (componente principal 1)", "v (componente principal 2)"
    for height, expected in ((2, "v"), (5, labels[1])):
        plot = ContourMap(Figure((4, height)))
        plot.frame(View((0, 1), (0, 0), (1, 1)), labels, None, {}, "", notes=["A note"] * 4)
        assert (plot.axes.get_xlabel(), plot.axes.get_ylabel()) == (labels[0], expected)
