"""Writes the manual's page of parameters: ./run packaging/tools/reference_page.py"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from core import RESOURCES
from core.base import notation
from core.lab.model import RESTARTS, SEED
from core.lab.multistart_spec import SAMPLING, STARTS
from core.lab.sections import declared_sections
from core.lab.sweep_spec import MEASURE, POINTS
from core.methods import METHODS
from core.methods.common.method import STOP_PARAMETERS
from core.problems import PROBLEMS
from core.problems.network import on_table
from core.settings.parameters import LARGEST, Choice, Listed, Number, Parameter

PAGE = RESOURCES.parent / "docs" / "programmer" / "parameters.md"


def _values(one: Parameter) -> str:
    if isinstance(one, Choice):
        return ", ".join(f"`{word}`" for word in one.options)
    if isinstance(one, Listed):
        return "a list"
    assert isinstance(one, Number)
    low = f"{'above' if one.low_excluded else 'from'} {notation.number(one.low)}"
    high = f"to {notation.number(one.high, 7)}"
    parts = ["whole"] * one.whole + [low] * (one.low > -LARGEST) + [high] * (one.high < LARGEST)
    return " ".join(parts) or "any"


def _default(one: Parameter) -> str:
    if isinstance(one, Number) and one.usual:
        return f"auto; usually `{notation.number(one.usual, 7)}`"
    if isinstance(one, Listed):
        return "none"
    if one.default is None:
        return getattr(one, "blank", "") or "suits the problem"
    return f"`{one.default if isinstance(one, Choice) else notation.number(one.default, 7)}`"


def _table(title: str, parameters: Sequence[Parameter], told: dict[str, str]) -> str:
    """`told` has the title under which each meaning was first given."""
    rows = ""
    for one in parameters:
        first = told.setdefault(one.help, title)
        meaning = one.help if first == title else f"As for {first.rpartition(': ')[2]}."
        rows += f"| `{one.key}` | {_default(one)} | {_values(one)} | {meaning} |\n"
    head = "| Key | Default | Values | Meaning |\n|---|---|---|---|\n"
    return f"\n## {title}\n\n" + (head + rows if parameters else "No settings.\n")


def page() -> str:
    table = partial(_table, told={})
    text = "# Parameters\n\nWritten from the declarations by "
    text += "`./run packaging/tools/reference_page.py`."
    text += " Where each key goes is in [the lab file](lab-file.md).\n"
    text += table("Lab", [SEED]) + table("Stopping, for every method", STOP_PARAMETERS)
    for method in METHODS.values():
        text += table(f"{method.title}: `{method.key}`", method.parameters)
        if method.columns:
            text += "\nIts log adds " + ", ".join(f"`{name}`" for name in method.columns) + ".\n"
    for kind, problem in PROBLEMS.items():
        text += table(f"Problem `{kind}`", problem.parameters) if problem.parameters else ""
    text += table("Problem `network`, on a table", on_table.PARAMETERS)
    text += table("A run on a table", [RESTARTS])
    text += table("Multi-start", [SAMPLING, STARTS]) + table("Sweep", [POINTS, MEASURE])
    return text + "".join(table(one.title, one.parameters) for one in declared_sections())


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
