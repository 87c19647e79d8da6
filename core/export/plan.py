"""Files are planned before they are written, so that a caller can ask first."""

from collections.abc import Callable
from pathlib import Path

from core.base.errors import cannot_write

# Each file, and what writes it.
Plan = dict[Path, Callable[[Path], None]]


def carry_out(plan: Plan) -> None:
    for path, write in plan.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path)
        except OSError as error:
            raise cannot_write(error) from error
