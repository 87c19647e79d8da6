"""Random numbers for compiled code, as a function of a seed and a position (SplitMix64).

With no hidden state, a run repeats exactly, on any thread, however it is paused.
"""

import numpy as np

from core.compiled import helper

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@helper
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@helper
def uniform(seed: int, position: int) -> float:
    """The number at `position` in the seed's sequence, uniform on [0, 1)."""
    bits = _scramble(_scramble(np.uint64(seed) + _GOLDEN) + np.uint64(position) * _GOLDEN)
    return float(bits >> np.uint64(11)) * 2.0**-53
