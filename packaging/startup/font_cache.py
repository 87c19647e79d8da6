"""Hands Matplotlib the bundle's font list. It insists on a folder that it can write to."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

# Helper processes use their parent's folder, since they may be ended before they can tidy up.
if "--multiprocessing-fork" not in sys.argv and "-c" not in sys.argv:
    _folder = tempfile.mkdtemp(prefix="ladera-")
    atexit.register(shutil.rmtree, _folder, ignore_errors=True)
    for _file in Path(sys._MEIPASS, "font-cache").iterdir():
        shutil.copyfile(_file, Path(_folder, _file.name))
    os.environ.update(MPLCONFIGDIR=_folder, MPL_IGNORE_SYSTEM_FONTS="1")
