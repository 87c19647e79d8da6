"""The span of iterations that playback and the learning curves share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.base import notation
from core.base.i18n import tr
from core.studies.runs.results import ExperimentResults

# At normal speed playback takes this long, unless that would be slower than so many steps.
FULL_SECONDS, SLOWEST_STEPS_PER_SECOND = 12.0, 2.0


@dataclass(frozen=True)
class Timeline:
    last: int = 1
    # Logarithmic in 1 + iteration, so that it still starts at 0.
    log: bool = False

    @staticmethod
    def of(runs: ExperimentResults) -> "Timeline":
        lengths = [result.iterations for result in runs.results.values()] or [0]
        longest = max(lengths)
        return Timeline(longest, longest > 20_000 or longest > max(200, 20 * min(lengths)))

    @property
    def seconds(self) -> float:
        """That it takes to play, at normal speed."""
        return min(FULL_SECONDS, max(self.last, 1) / SLOWEST_STEPS_PER_SECOND)

    def caption(self, cursor: float) -> str:
        now, last = notation.count(int(min(cursor, self.last))), notation.count(self.last)
        return tr("Iteration {now} of {last}", now=now, last=last)

    def fraction(self, iterations: Any) -> Any:
        if self.log:
            return np.log1p(iterations) / math.log1p(self.last)
        return iterations / max(self.last, 1)

    def iteration(self, fraction: float) -> float:
        if self.log:
            return math.expm1(fraction * math.log1p(self.last))
        return fraction * max(self.last, 1)

    def rounded_up(self) -> "Timeline":
        """To a round length, so that an axis need not be redrawn for every change."""
        decade = 10 ** (len(str(self.last)) - 1)
        steps = (1, 3, 10) if self.log else (1, 1.5, 2, 3, 4, 5, 6, 8, 10)
        ends = (math.ceil(step * decade) for step in steps)
        return Timeline(next(end for end in ends if end >= self.last), self.log)
