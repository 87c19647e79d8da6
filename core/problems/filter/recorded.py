"""Recorded signals: a reference column v and a contaminated one o.

R, h and c are means over the recording, with v taken as 0 before it begins. LMS goes round it again
when it reaches the end.
"""

from typing import Any

import numpy as np

from core.base.i18n import N_, tr
from core.compiled import Matrix, Vector
from core.datasets import source
from core.datasets.source import SIGNAL_KEYS
from core.problems.filter.source import SignalSource
from core.settings.toml_section import Section, quoted
from core.tables import Column, Note, Table

# LMS's stability limit is worked out on the loudest stretch of this many samples.
LIMIT_SAMPLES = 2048
LARGEST_SAMPLE = 1e40


class Recording(SignalSource):
    title = N_("Recorded signals")
    keys = (*source.KEYS, *SIGNAL_KEYS)

    def __init__(self, section: Section, table: Table, taps: int, delays: Vector) -> None:
        self._table, self._taps = table, taps
        self.delays, self.start = delays, np.zeros(len(delays))
        candidates = [column for column in table.columns if _may_be_signal(column)]
        if len(candidates) < 2 and not all(key in section for key in SIGNAL_KEYS):
            section.fail(tr("it takes two columns of numbers: a reference and a contaminated one"))
        self.columns = [
            source.read_columns(section, key, table)[0] if key in section else candidates[place]
            for place, key in enumerate(SIGNAL_KEYS)
        ]
        signals = []
        for column in self.columns:
            if column.numbers is None or not (np.abs(column.numbers) < LARGEST_SAMPLE).all():
                bad = (
                    0
                    if column.numbers is None
                    else np.argmin(np.abs(column.numbers) < LARGEST_SAMPLE)
                )
                section.fail(
                    tr("a signal needs a number in every row, but {name} has {text} in row {row}",
                       name=quoted(column.name), text=quoted(column.text(int(bad))), row=bad + 1)
                )  # fmt: skip
            signals.append(np.ascontiguousarray(column.numbers))
        self.reference, self.measured = signals
        if (count := len(self.measured)) <= taps:
            section.fail(tr("the recording must be longer than the filter"))
        self.count, lags = count, delays.astype(int)
        self.r = _lagged_products(self.reference, lags) / count
        self.h = np.array([self.measured[d:] @ self.reference[: count - d] for d in lags]) / count
        self.c = float(self.measured @ self.measured) / count
        self.reach = float(np.abs(self.measured).max())

    @property
    def choices(self) -> dict[str, Any]:
        return dict(zip(SIGNAL_KEYS, (column.name for column in self.columns), strict=True))

    @property
    def notes(self) -> list[Note]:
        return list(self._table.notes)

    def _fields(self) -> dict[str, Any]:
        return {
            "reference": self.reference,
            "measured": self.measured,
            "recorded": self.count,
            "patterns": self.count,
        }

    def pattern_inputs(self) -> Matrix:
        count = min(len(self.measured), LIMIT_SAMPLES)
        power = np.convolve(self.reference**2, np.ones(self._taps), "same")
        first = np.clip(power.argmax() - count // 2, 0, len(power) - count)
        times = first + np.arange(count)[:, None] - self.delays.astype(int)
        return np.where(times < 0, 0.0, 2**0.5 * self.reference[times])


def _may_be_signal(column: Column) -> bool:
    """Not times, which only rise; nor an instrument's settings, which stop after some rows."""
    if column.numbers is None or len(column.distinct) < 2:
        return False
    gaps, steps = column.missing, np.diff(column.numbers)
    is_clock = (steps >= 0).all() and 4 * len(column.distinct) > len(gaps) + 8
    stops_early = gaps[-max(2, len(gaps) // 10) :].all()
    return not (is_clock or (steps > 0).all() or stops_early or gaps.mean() > 0.5)


def _lagged_products(v: Vector, delays: Any) -> Matrix:
    """Σ v(t − i) v(t − j): one pass per lag, less the last few products that a delay cuts off."""
    longest, count = int(delays.max()), len(v)
    sums = np.zeros((longest + 1, longest + 1))
    for lag in range(longest + 1):
        later_part, earlier_part = v[lag:], v[: count - lag]
        cut = np.cumsum((later_part[::-1][: longest - lag]) * (earlier_part[::-1][: longest - lag]))
        sums[lag, : longest - lag + 1] = later_part @ earlier_part - np.r_[0, cut]
    return np.asarray(sums[np.abs(delays[:, None] - delays), np.minimum(delays[:, None], delays)])
