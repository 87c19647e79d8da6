"""The plots of a series, read by their own date ticks."""

from datetime import date

import numpy as np
import pytest

from core.base import i18n
from core.figures.common.scales import Scale
from core.figures.common.time_ticks import time_ticks
from core.figures.studies.fit import fit_plots
from core.figures.studies.series import RecentForecast, SeriesInTime
from core.problems.network.metrics import assess
from tests.core.datasets.test_series import FORMS, monthly, seasonal, untrained
from tests.core.figures.reading import drawn, pixels_of, ruler, texts, ticks


def day(year, month=1, number=1):
    return (date(year, month, number) - date(1970, 1, 1)).days


def month_days(months):
    return [day(2015 + k // 12, k % 12 + 1) for k in months]


@pytest.mark.parametrize(("kind", "first"), [(SeriesInTime, 0), (RecentForecast, 52)])
def test_each_line_and_band_is_at_its_dates_and_values(kind, first):
    y = seasonal(100)
    found = untrained(monthly(y, **FORMS[0]))
    plot, forecast = drawn(kind, found, size=(330, 220)), found.forecast
    pixels, labels = ticks(plot.axes, 0)
    across, up = (
        ruler(pixels, [str(day(int(year))) for year in labels]),
        ruler(*ticks(plot.axes, 1)),
    )
    start = max(first, 13)
    wanted = [
        (range(first, 100), y[first:]),
        (range(start, 100), found.outputs[start - 13 :, 0]),
        (range(99, 112), [y[-1], *forecast.values[:, 0]]),
    ]
    for line, (months, values) in zip(plot.axes.lines, wanted, strict=True):
        x, heights = pixels_of(line).T
        assert across(x) == pytest.approx(month_days(months), abs=0.1)
        assert up(heights) == pytest.approx(values, abs=0.01)
    band, validation, test = (
        plot.axes.transData.transform(one.get_paths()[0].vertices) for one in plot.axes.collections
    )
    ends = up(band[np.isclose(across(band[:, 0]), day(2024, 4), atol=0.1), 1])
    assert [ends.min(), ends.max()] == pytest.approx([forecast.lows[-1, 0], forecast.highs[-1, 0]])
    for shade, months in (validation, range(70, 85)), (test, range(85, 100)):
        left, right = across(shade[:, 0].min()) - 1, across(shade[:, 0].max()) + 1
        assert [k for k in range(112) if left < month_days([k])[0] < right] == list(months)
    assert {"One step ahead", "90% band", "Test"} <= set(texts(plot))


def test_every_plot_of_a_series_draws_even_if_the_weights_blew_up():
    problem = monthly(seasonal(40), split=[1, 0, 0], hidden_transfer="relu")
    assert fit_plots(problem)[0] is RecentForecast
    for size in (1, 1e200, np.nan):
        found = assess(problem, size * problem.default_start(0)).with_importance()
        assert all(drawn(kind, found) for kind in fit_plots(problem))
        assert "90% band" not in texts(drawn(RecentForecast, found))


def marks(low, high):
    scale = Scale(low, high, log=False)
    return {text: low + at * (high - low) for at, text in time_ticks(scale, 220).items()}


def test_ticks_fall_on_the_calendar_in_the_users_language():
    wanted = {
        "Oct 2023": day(2023, 10),
        "Jan 2024": day(2024),
        "Apr": day(2024, 4),
        "Jul": day(2024, 7),
    }
    assert marks(day(2023, 8, 20), day(2024, 8, 20)) == pytest.approx(wanted)
    assert marks(day(2024, 2, 20), day(2024, 3, 20))["4 Mar"] == pytest.approx(day(2024, 3, 4))
    assert marks(day(2024) - 0.4, day(2024) + 0.6)["1 Jan 00:00"] == pytest.approx(day(2024))
    assert marks(day(1700), day(1990))["1800"] == pytest.approx(day(1800))
    i18n.set_language("es")
    try:
        assert {"ene 2024", "abr"} < set(marks(day(2023, 8, 20), day(2024, 8, 20)))
    finally:
        i18n.set_language("en")
