"""Ladera. With no arguments or a lab file it opens the window; a command runs without one."""

import atexit
import gc
import io
import multiprocessing
import os
import sys
from pathlib import Path

COMMANDS = ("run", "labs", "table", "train", "predict", "export", "assign", "mark", "self-test")


def main() -> int:
    _prepare_streams()
    multiprocessing.freeze_support()
    # NumPy's matrices here are tiny; its thread pool would only slow the launch and take cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    if not arguments or (len(arguments) == 1 and _is_lab(arguments[0])):
        # The window collects garbage in its own time. Python would do so all through the imports.
        gc.disable()
        _load_before_threads()
        from gui.app.application import open_window

        return open_window(arguments[0] if arguments else None)
    if arguments[0] == "self-test":
        _load_before_threads()
        from gui.app.self_test import main as self_test

        return self_test(arguments[1:])
    # Going through what imports have made, as they go and again on exit, is a fifth of a command.
    gc.set_threshold(50_000, 1, 1)
    atexit.register(gc.freeze)
    from core.cli.main import main as run_command

    return run_command(arguments)


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            # A windowed executable has none. This one stays open until the process ends.
            stream = Path(os.devnull).open("w")  # noqa: SIM115
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            # Redirected on Windows, a stream would take a code page that has no Greek.
            stream.reconfigure(encoding="utf-8", errors="replace")


def _load_before_threads() -> None:
    if sys.platform == "win32":
        # This library asks for the GIL while Windows holds its loader lock. Imported by a worker,
        # it deadlocks with the window's thread, which may hold the GIL and be loading another.
        import matplotlib.ft2font  # noqa: F401


def _is_lab(argument: str) -> bool:
    if argument in COMMANDS or argument.startswith("-"):
        return False
    # Any other bare word is a mistyped command, unless it is a file or a built-in lab.
    builtin = Path(__file__).parent / "resources" / "labs" / f"{argument}.ladera"
    return "." in argument or os.path.isfile(argument) or os.path.isfile(builtin)


if __name__ == "__main__":
    sys.exit(main())
