"""Lays out the wheel, with everything under the one name `ladera`.

The source says `core` and `gui`. Installed under those names they would collide with a user's own
modules, so the wheel's copy says `ladera.core` and `ladera.gui`, on the same lines.
"""

import re
import shutil
import tempfile
from pathlib import Path

PACKAGES = ("core", "gui")
_NAME = rf"(?:{'|'.join(PACKAGES)})(?:\.\w+)*"


def qualified(source: str, root: Path) -> str:
    if found := re.search(rf"^ *import {_NAME}\b", source, re.MULTILINE):
        raise ValueError(f"write `from … import …` in place of `{found[0].strip()}`")

    def in_string(match: re.Match[str]) -> str:
        path = root.joinpath(*match[1].split("."))
        is_dotted = "." in match[1] or match.string[match.end()] == "."
        is_module = is_dotted and (path.is_dir() or path.with_suffix(".py").is_file())
        return f'"ladera.{match[1]}' if is_module else match[0]

    source = re.sub(rf"^( *from )({_NAME} import)", r"\1ladera.\2", source, flags=re.MULTILINE)
    # A module's name in a string, whole or with its last part still to be filled in.
    return re.sub(rf'"({_NAME})(?="|\.\{{)', in_string, source)


def write_package(root: Path, package: Path) -> None:
    for name in (*PACKAGES, "resources"):
        shutil.copytree(root / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(root / "ladera.py", package / "__init__.py")
    shutil.copy(root / "main.py", package)
    for file in package.rglob("*.py"):
        file.write_text(qualified(file.read_text("utf-8"), root), "utf-8", newline="\n")
    (package / "py.typed").touch()


def get_build_hook() -> type:
    """Hatchling calls this. The tests use the functions above without it."""
    from hatchling.builders.hooks.plugin.interface import BuildHookInterface

    class Hook(BuildHookInterface):
        def initialize(self, version: str, build_data: dict) -> None:
            self.folder = tempfile.TemporaryDirectory()
            write_package(Path(self.root), Path(self.folder.name))
            build_data["force_include"][self.folder.name] = "ladera"

        def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
            self.folder.cleanup()

    return Hook
