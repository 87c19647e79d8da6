"""Builds the one-folder bundle, and its archive, for the system it runs on.

uv run --isolated --no-dev --group bundle packaging/build.py
"""

import argparse
import os
import platform
import shutil
import sys
from pathlib import Path

import PyInstaller.__main__

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from fonts import write_font_cache  # noqa: E402
from kernels import write_kernels  # noqa: E402
from trimming import strip_symbols  # noqa: E402

from core import VERSION  # noqa: E402

SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
WORK, DIST = ROOT / "build" / SYSTEM, ROOT / "dist" / SYSTEM
MEGABYTES_ALLOWED = 300 if SYSTEM == "windows" else 400


def main() -> None:
    parser = argparse.ArgumentParser(description="Build Ladera's bundle into dist/.")
    parser.add_argument("--no-archive", action="store_true", help="leave only the folder")
    options = parser.parse_args()

    for stale in (WORK, DIST):
        shutil.rmtree(stale, ignore_errors=True)
    data = WORK / "data"
    shutil.copytree(ROOT / "resources", data / "resources")
    write_kernels(data / "resources" / "kernels")
    write_font_cache(data / "font-cache")
    if SYSTEM != "windows":
        # Modules load sooner uncompressed. Windows has no room for that, with two executables.
        os.environ["PYINSTALLER_ZLIB_COMPRESSION_LEVEL"] = "0"
    spec = ROOT / "packaging" / "ladera.spec"
    folders = [f"--workpath={WORK}", f"--distpath={DIST}"]
    PyInstaller.__main__.run([str(spec), *folders, "--log-level=WARN", "--", str(data)])

    bundle = DIST / ("Ladera.app" if SYSTEM == "macos" else "Ladera")
    if SYSTEM == "linux":
        strip_symbols(bundle / "_internal")
        shutil.copy(ROOT / "packaging" / "ladera.desktop", bundle)
    size = sum(path.lstat().st_size for path in bundle.rglob("*") if path.is_file()) / 1e6
    print(f"{bundle}: {size:.0f} MB")
    if size > MEGABYTES_ALLOWED:
        sys.exit(f"The bundle may take {MEGABYTES_ALLOWED} MB at most.")
    if not options.no_archive:
        machine = platform.machine().lower().replace("amd64", "x86_64")
        name = DIST.parent / f"Ladera-{VERSION}-{SYSTEM}-{machine}"
        kind = "zip" if SYSTEM == "windows" else "gztar"
        print(shutil.make_archive(str(name), kind, DIST, bundle.name))


if __name__ == "__main__":
    main()
