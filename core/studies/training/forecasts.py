"""A series' forecast and its one-step predictions, as tables and JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from core.base import notation
from core.base.blocks import Paragraph, Table
from core.base.files import replacing
from core.base.i18n import tr
from core.compiled import Vector
from core.datasets.series.forecaster import COVERAGE, Forecast, time_name
from core.datasets.series.spacing import Spacing
from core.datasets.split import PARTS
from core.lab.model import numbered
from core.problems import Problem
from core.problems.network.metrics import Assessment, assess
from core.tables.csvfile import Block, Dialect, body_lines, header_line, write_blocks

_MOST_SHOWN = 24


def _times(spacing: Spacing, times: Vector) -> Block:
    written: Any = spacing.written(times)
    return (written, np.arange(len(times))) if spacing.has_dates else np.c_[written]


def forecast_lines(forecast: Forecast, dialect: Dialect) -> Iterator[bytes]:
    words = ("predicted", "low", "high")
    headings = [f"{word}_{name}" for name in forecast.names for word in words]
    yield header_line(numbered([forecast.time_name, *headings]), dialect)
    numbers = np.dstack([forecast.values, forecast.lows, forecast.highs])
    blocks = [_times(forecast.past.spacing, forecast.times), numbers.reshape(len(numbers), -1)]
    yield from body_lines(blocks, dialect, gaps=True)


def write_forecast(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    with replacing(path) as file:
        file.writelines(forecast_lines(assess(problem, x).forecast, dialect))


def write_steps(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    """A row for each period, with its prediction from those before it."""
    assessment = assess(problem, x)
    series = assessment.dataset.series
    assert series
    line, names = series.timeline, [one.name for one in series.chosen_targets]
    predicted = np.full((len(line.times), len(names)), np.nan)
    predicted[series.rows] = assessment.outputs
    header = [time_name(series.time_columns), *names, *(f"predicted_{n}" for n in names), "split"]
    actual = line.values[:, : len(names)]
    blocks = [_times(line.spacing, line.times), actual, predicted, (PARTS, series.period_parts)]
    write_blocks(path, numbered(header), blocks, dialect, gaps=True)


def forecast_json(forecast: Forecast) -> dict[str, Any]:
    """With several targets, each step has a list."""
    arrays = {"values": forecast.values, "low": forecast.lows, "high": forecast.highs}
    return {
        "times": forecast.past.spacing.written(forecast.times),
        **{key: (a if a.shape[1] > 1 else a[:, 0]).tolist() for key, a in arrays.items()},
        "coverage": COVERAGE,
    }


def forecast_report(assessment: Assessment, run: str) -> Iterator[Paragraph | Table]:
    forecast = assessment.forecast
    times = forecast.past.spacing.written(forecast.times[:_MOST_SHOWN])
    columns = [(notation.short(forecast.time_name), list(map(str, times)))]
    band = tr("{share} band", share=notation.percent(COVERAGE))
    for k, name in enumerate(forecast.names[:3]):
        values, lows, highs = (
            [notation.number(value) if np.isfinite(value) else "" for value in one[: len(times), k]]
            for one in (forecast.values, forecast.lows, forecast.highs)
        )
        ends = [
            low and tr("{low} to {high}", low=low, high=high)
            for low, high in zip(lows, highs, strict=True)
        ]
        columns += [(notation.short(name), values), (band, ends)]
    yield Paragraph(
        tr("{run}: the forecast, to step {shown} of {count}.",
           run=run, shown=len(times), count=len(forecast.values))
    )  # fmt: skip
    headings, cells = zip(*columns, strict=True)
    yield Table(list(headings), [list(row) for row in zip(*cells, strict=True)])
