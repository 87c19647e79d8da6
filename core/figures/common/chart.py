"""A still chart, drawn afresh in the unit square whenever its data change."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from core.base.palette import MUTED
from core.compiled import Vector
from core.figures.common.plot import Entries, Plot, S, label_width, open_frame, set_ticks
from core.figures.common.scales import Scale


class Chart(Plot[S]):
    def __init__(self, figure: Figure, for_page: bool = False) -> None:
        super().__init__(figure, for_page)
        open_frame(self.axes)
        self.axes.set_autoscale_on(False)

    def key_of(self, scene: S) -> object:
        """The part of the scene that it shows."""
        return scene

    @abstractmethod
    def draw(self, scene: S) -> None: ...

    def show(self, scene: S) -> bool:
        self.scene = scene
        if self.background_is(self.key_of(scene)):
            return False
        axes = self.axes
        self.put_above()
        for artist in [*axes.lines, *axes.collections, *axes.texts, *axes.images]:
            artist.remove()
        axes.set_axis_on()
        self.draw(scene)
        return True

    def frame(
        self,
        across: Scale,
        up: Scale,
        x_name: str,
        y_name: str,
        x_ticks: dict[float, str] | None = None,
        y_ticks: dict[float, str] | None = None,
        legend: Entries = (),
        notes: Sequence[str] = (),
    ) -> None:
        width, height = self.size
        top = 6 + self.put_above(legend, notes)
        y_ticks = up.ticks(height - 26 - top) if y_ticks is None else y_ticks
        left = label_width(y_ticks) + 19
        self.place(self.axes, left, 26, 12, top)
        set_ticks(self.axes.xaxis, x_ticks or across.ticks(width - left - 12, across=True))
        set_ticks(self.axes.yaxis, y_ticks)
        self.axes.set(xlabel=x_name, ylabel=y_name)

    def explain(self, text: str) -> None:
        """In place of a chart."""
        self.axes.set_axis_off()
        self.place(self.axes, 0, 0, 0, 0)
        self.axes.text(0.5, 0.5, text, ha="center", va="center", color=MUTED, wrap=True)

    def draw_bars(
        self, lefts: Vector, width: Any, lows: Vector, highs: Vector, colours: Sequence[str]
    ) -> None:
        x = np.column_stack([lefts, lefts + width, lefts + width, lefts])
        y = np.column_stack([lows, lows, highs, highs])
        bars = PolyCollection(list(np.dstack([x, y])), facecolors=colours, linewidths=0)
        self.axes.add_collection(bars, autolim=False)
