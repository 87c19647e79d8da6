"""Lists Matplotlib's own fonts ahead of time, so that no launch has to scan for them."""

import os
import subprocess
import sys
from pathlib import Path


def write_font_cache(folder: Path) -> None:
    # Matplotlib writes the list on import, with its own fonts' paths relative to its folder.
    settings = {"MPLCONFIGDIR": str(folder), "MPL_IGNORE_SYSTEM_FONTS": "1"}
    command = [sys.executable, "-c", "import matplotlib.font_manager"]
    subprocess.run(command, env=os.environ | settings, check=True)
