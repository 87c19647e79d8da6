"""What the bundle leaves out, and which of the system's libraries it carries."""

import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from core.base.i18n import LANGUAGES

UNUSED_MODULES = [
    # The kernels are already compiled.
    *("numba", "scipy"),
    *("tkinter", "readline", "curses", "sqlite3", "setuptools", "pytest", "IPython"),
    # Ladera uses no network, and hashlib has its own implementations without OpenSSL.
    *("ssl", "_ssl", "_hashlib", "_uuid", "PySide6.QtNetwork"),
    *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL._imagingtk"),
    # ReportLab installs it. Nothing here guesses encodings, but Beautiful Soup would import it.
    "charset_normalizer",
]

# Other system libraries, such as fontconfig, GLib and libX11, must be the desktop's own, to match
# its settings and drivers.
LINUX_LIBRARIES = [
    *("libxcb-*", "libX11-xcb.*"),
    # These two share private structures, so they travel together.
    *("libxkbcommon.*", "libxkbcommon-x11.*"),
    # Python's, whose file names differ between distributions.
    *("libffi.*", "libbz2.*", "liblzma.*"),
]

_UNUSED_FILES = [
    "*/opengl32sw.dll",
    "matplotlib/mpl-data/sample_data/*",
    "matplotlib/mpl-data/images/*",
    # Part of Windows since version 10.
    *("ucrtbase.dll", "api-ms-win-*"),
]


def is_needed(name: str, kind: str) -> bool:
    path = Path(name)
    if kind == "SYMLINK" and sys.platform == "linux":
        # A USB stick cannot hold links, and the wheels' libraries find each other without them.
        return False
    if path.suffix == ".qm":
        return path.stem in {f"qtbase_{code}" for code in LANGUAGES}
    return not any(fnmatch(path.as_posix(), pattern) for pattern in _UNUSED_FILES)


def strip_symbols(contents: Path) -> None:
    """Drop a Linux bundle's debugging symbols, a seventh of its size."""
    # Not from all: strip can corrupt libraries whose paths were patched, as NumPy's were.
    folders = ("python3*", "llvmlite", "kiwisolver", "fontTools")
    patterns = ("libpython*", *(f"{folder}/**/*.so" for folder in folders))
    files = [file for pattern in patterns for file in contents.glob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)
