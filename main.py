"""Ladera. With no arguments or a lab file it opens the window; a command runs without one."""

import multiprocessing
import os
import sys
from pathlib import Path

COMMANDS = ("run", "labs", "table")


def main() -> int:
    multiprocessing.freeze_support()
    # Installed, this folder is the package `ladera`, and `core` and `gui` are found inside it.
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    # NumPy's matrices here are tiny; its thread pool would only slow the launch and take cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if not arguments or (len(arguments) == 1 and _is_lab(arguments[0])):
        from gui.application import open_window

        return open_window(arguments[0] if arguments else None)
    from core.cli import main as run_command

    return run_command(arguments)


def _is_lab(argument: str) -> bool:
    if argument in COMMANDS or argument.startswith("-"):
        return False
    # Any other bare word is a mistyped command, unless it is a file or a built-in lab.
    builtin = Path(__file__).parent / "resources" / "labs" / f"{argument}.ladera"
    return "." in argument or os.path.isfile(argument) or os.path.isfile(builtin)


if __name__ == "__main__":
    sys.exit(main())
