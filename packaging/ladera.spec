"""PyInstaller's recipe. build.py runs it, passing the folder of data that it has prepared."""

import sys
from pathlib import Path

from licences import write_licences
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.datastruct import Tree
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_submodules
from trimming import LINUX_LIBRARIES, UNUSED_MODULES, is_needed

from core import RESOURCES, VERSION

ROOT, DATA = RESOURCES.parent, Path(sys.argv[1])
HERE = ROOT / "packaging"
ICON = str(RESOURCES / "icon.png")
STARTUP = ["font_cache", *{"linux": ["x11"], "win32": ["wine"]}.get(sys.platform, [])]

analysis = Analysis(
    [str(ROOT / "main.py")],
    # Methods, among others, are imported by name.
    hiddenimports=[*collect_submodules("core"), *collect_submodules("gui")],
    hookspath=[str(HERE / "hooks")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    runtime_hooks=[str(HERE / "startup" / f"{name}.py") for name in STARTUP],
    excludes=UNUSED_MODULES,
    # Without docstrings, Matplotlib does not spend the launch formatting them.
    optimize=2,
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(LINUX_LIBRARIES)
binaries, datas = (
    [(name, source, kind) for name, source, kind in entries if is_needed(name, kind)]
    for entries in (analysis.binaries, analysis.datas)
)
write_licences(DATA / "resources" / "licences", [Path(source) for _, source, _ in binaries])

# startup/font_cache.py takes the place of PyInstaller's hook, which starts with no font list.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_mplconfig"]
modules = PYZ(analysis.pure)


def program(name: str, **options: object) -> EXE:
    flags = [("O", None, "OPTION")] * 2
    return EXE(modules, scripts, flags, name=name, exclude_binaries=True, upx=False, **options)


if sys.platform == "win32":
    from version_info import version_info

    # The twin cannot be ladera.exe: to Windows that is the same name.
    programs = [
        program(name, console=console, icon=ICON, version=version_info(name, description))
        for name, console, description in (
            ("Ladera", False, "Ladera"),
            ("ladera-cli", True, "Ladera command line"),
        )
    ]
else:
    programs = [program("ladera", console=sys.platform == "linux")]

folder = COLLECT(*programs, binaries, datas, Tree(str(DATA)), name="Ladera", upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, name="Ladera.app", icon=ICON, version=VERSION)
