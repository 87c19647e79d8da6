"""Fonts in memory.

Left to itself, Matplotlib reads the font's file a hundred times for one label. That is three times
as slow, and each read hands the GIL to any busy worker, and waits to get it back.
"""

import io
from functools import lru_cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.ft2font import FT2Font


@lru_cache(maxsize=16)
def font_in_memory(path: str, user: object) -> FT2Font:
    """A font holds its size and its last text, so each user has one of its own."""
    # A sign for each script that the font lacks, as Matplotlib has it.
    last_resort = FT2Font(str(Path(get_data_path(), "fonts", "ttf", "LastResortHE-Regular.ttf")))
    last_resort.set_charmap(0)
    return FT2Font(io.BytesIO(Path(path).read_bytes()), _fallback_list=[last_resort])
