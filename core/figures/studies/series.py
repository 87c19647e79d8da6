"""A series against time: its one-step predictions, and its forecast."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Patch

from core.base import notation
from core.base.i18n import N_, tr
from core.base.notation import short
from core.base.palette import INK, PART_COLOURS
from core.compiled import Vector
from core.datasets.series.forecaster import COVERAGE
from core.datasets.split import PART_NAMES, TEST, VALIDATION
from core.figures.common.chart import Chart
from core.figures.common.plot import framed
from core.figures.common.scales import Scale
from core.figures.common.time_ticks import time_ticks
from core.problems import Problem
from core.problems.network.metrics import Assessment

_MOST_POINTS = 4000
_ONE_STEP, _FORECAST = "#2b8fe0", "#b0338a"


class SeriesInTime(Chart[Assessment]):
    key = "series"
    title = N_("The whole series")
    page_size = (7.5, 4.0)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return bool(problem.dataset and problem.dataset.series)

    def first_period(self, scene: Assessment) -> int:
        return 0

    def draw(self, scene: Assessment) -> None:
        series, forecast, k = scene.dataset.series, scene.forecast, scene.focus or 0
        assert series
        line, shown = series.timeline, slice(self.first_period(scene), None)
        predicted = np.full(len(line.times), np.nan)
        predicted[series.rows] = scene.outputs[:, k]
        times, actual, predicted = line.times[shown], line.values[shown, k], predicted[shown]
        # The forecast sets out from the last value.
        future = np.r_[times[-1], forecast.times]
        values, lows, highs = (
            np.r_[actual[-1], one[:, k]] for one in (forecast.values, forecast.lows, forecast.highs)
        )
        margin = 0.02 * (future[-1] - times[0])
        across = Scale(times[0] - margin, future[-1] + margin, log=False)
        up = _up(actual, predicted, values, lows, highs)
        x, later = across.fraction(times), across.fraction(future)
        legend = [
            (self._line(x, up.fraction(actual), INK, 1.1), tr("Actual")),
            (self._line(x, up.fraction(predicted), _ONE_STEP, 1.2, False), tr("One step ahead")),
            (self._line(later, up.fraction(values), _FORECAST, 1.8), tr("Forecast")),
        ]
        if (known := np.isfinite(lows) & np.isfinite(highs))[1:].any():
            low, high = (np.clip(up.fraction(one[known]), 0, 1) for one in (lows, highs))
            band = self.axes.fill_between(later[known], low, high, color=_FORECAST, alpha=0.2, lw=0)
            legend.append((band, tr("{share} band", share=notation.percent(COVERAGE))))
        legend += self._mark_parts(x, series.period_parts[shown])
        has_days = line.spacing.style != "clock"
        ticks = time_ticks(across, self.size[0] - 60, has_days) if line.spacing.has_dates else None
        name = short(forecast.time_name) if series.time_columns else tr("Period")
        self.frame(across, up, name, short(forecast.names[k]), ticks, legend=legend)

    def _line(self, x: Vector, y: Vector, colour: str, width: float, dots: bool = True) -> Artist:
        marker = "o" if dots and np.ptp(x) * self.size[0] > 4 * len(x) else ""
        (line,) = self.axes.plot(
            *framed(*_thinned(x, y)), color=colour, linewidth=width, marker=marker, markersize=2.2
        )
        return line

    def _mark_parts(self, x: Vector, parts: Any) -> list[tuple[Artist, str]]:
        legend: list[tuple[Artist, str]] = []
        for part in (VALIDATION, TEST):
            if len(inside := np.flatnonzero(parts == part)):
                left, right = (x[max(inside[0] - 1, 0)] + x[inside[0]]) / 2, x[inside[-1]]
                right = (right + x[min(inside[-1] + 1, len(x) - 1)]) / 2
                style: dict[str, Any] = {"color": PART_COLOURS[part], "alpha": 0.13, "lw": 0}
                self.axes.fill_between([left, right], 0, 1, zorder=0, **style)
                legend.append((Patch(**style), tr(PART_NAMES[part])))
        return legend


class RecentForecast(SeriesInTime):
    key = "forecast"
    title = N_("Forecast")

    def first_period(self, scene: Assessment) -> int:
        """Enough of the past to judge the forecast by, and not so much as to dwarf it."""
        series = scene.dataset.series
        assert series
        return max(0, len(series.coded) - max(4 * series.horizon, 2 * series.lagging.season, 40))


def _up(actual: Vector, *others: Vector) -> Scale:
    """Poor forecasts are shown too, but not those of a run that blew up."""
    rest = np.concatenate(others)
    is_near = np.abs(Scale.spanning(actual).fraction(rest) - 0.5) < 10
    return Scale.spanning(np.r_[actual, rest[is_near]])


def _thinned(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """The lowest and the highest of each stretch, so that no peak is lost."""
    if len(x) <= _MOST_POINTS:
        return x, y
    starts = np.arange(0, len(x), 2 * len(x) // _MOST_POINTS)
    ends = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return np.repeat(x[starts], 2), ends.ravel()
