"""Gathers the licence of everything that goes into the bundle, a folder for each."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from core import RESOURCES

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
Texts = Iterator[tuple[str, Path]]


def write_licences(folder: Path, libraries: list[Path]) -> None:
    """Add to the texts already in `folder`. `libraries` are the binaries being bundled."""
    packages = list(_locked_packages())
    sources = (_of_python(), _of_conda(libraries), _of_debian(libraries), *map(_of_wheel, packages))
    for texts in sources:
        for name, text in texts:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / name)
    if missing := [package.name for package in packages if not _is_covered(package, folder)]:
        sys.exit(f"No licence text for {', '.join(missing)}: add it to resources/licences/NAME/.")
    versions = sorted(f"{package.name} {package.version}\n" for package in packages)
    python = f"Python {sys.version.split()[0]}\n"
    (folder / "VERSIONS.txt").write_text(python + "".join(versions), encoding="utf-8")


def _is_covered(package: metadata.Distribution, folder: Path) -> bool:
    is_qt = package.name.lower().startswith(("pyside6", "shiboken6"))
    return (folder / ("Qt" if is_qt else package.name)).is_dir()


def _locked_packages() -> Iterator[metadata.Distribution]:
    lock = tomllib.loads((RESOURCES.parent / "uv.lock").read_text(encoding="utf-8"))
    needs = {entry["name"]: entry.get("dependencies", []) for entry in lock["package"]}
    names = ["ladera"]
    for name in names:
        names += {need["name"] for need in needs[name]}.difference(names)
    # PyInstaller supplies the executables' start-up code.
    for name in [*names[1:], "pyinstaller"]:
        # What is locked only for another system is not installed here.
        yield from list(metadata.distributions(name=name))[:1]


def _of_wheel(package: metadata.Distribution) -> Texts:
    texts = [
        file
        for file in package.files or []
        if _LICENCE.search(file.name) and file.suffix not in (".py", ".pyc")
    ]
    seen: set[bytes] = set()
    for file in texts:
        if (text := file.read_binary()) not in seen:
            seen.add(text)
            # Flat and short: Windows limits a whole path to 260 characters.
            name = "-".join(file.parts[1:][-3:]).removeprefix("licenses-") or file.name
            yield f"{package.name}/{name}", Path(file.locate())


def _of_python() -> Texts:
    folders = (Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    texts = [text for folder in folders for text in folder.glob("LICENSE*.txt")]
    yield "Python/LICENSE.txt", texts[0]


def _of_conda(libraries: list[Path]) -> Texts:
    """A conda Python keeps zlib, libffi and the like in packages of their own."""
    for record in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if {Path(sys.base_prefix, file) for file in package["files"]}.intersection(libraries):
            for text in Path(package["extracted_package_dir"], "info", "licenses").rglob("*"):
                if text.is_file() and text.suffix.lower() not in (".docx", ".rtf"):
                    yield f"system/{package['name']}-{text.name}", text


def _of_debian(libraries: list[Path]) -> Texts:
    if not shutil.which("dpkg-query"):
        return
    system = [path for path in libraries if str(path).startswith(("/lib", "/usr/lib"))]
    patterns = [f"*/{path.name}" for path in system]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    for package in {line.partition(":")[0] for line in owners.stdout.splitlines()}:
        if (text := Path("/usr/share/doc", package, "copyright")).is_file():
            yield f"system/{package}.txt", text
