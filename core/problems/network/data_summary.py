"""Which rows and columns a network is learning from, in words."""

from collections.abc import Sequence

from core.base import notation
from core.base.i18n import tr
from core.datasets.split import PARTS
from core.problems import Problem, RecordedFilter, TableNetwork
from core.tables import Column


def _names(columns: Sequence[Column]) -> str:
    return ", ".join([*(column.name[:24] for column in columns[:4]), *["…"] * (len(columns) > 4)])


def description(problem: TableNetwork) -> list[str]:
    sizes = dict(zip(PARTS, map(notation.count, problem.part_sizes), strict=True))
    lines = [
        tr("{rows} rows: {training} training, {validation} validation, {test} test.",
           rows=notation.count(len(problem.rows)), **sizes)
    ]  # fmt: skip
    target = tr("Target: {names}.", names=_names(problem.target_columns))
    return [*lines, target, *_left_out(problem)]


def table_remarks(problem: Problem) -> list[str]:
    """Whatever of its table was skipped, guessed or left out; nothing if it has no table."""
    if isinstance(problem, TableNetwork):
        return [*problem.table.remarks(), *_left_out(problem)]
    return problem.table.remarks() if isinstance(problem, RecordedFilter) else []


def _left_out(problem: TableNetwork) -> list[str]:
    lines = []
    if gaps := problem.table.rows - len(problem.rows):
        lines.append(tr("Rows left out for gaps: {count}.", count=notation.count(gaps)))
    used = {*problem.input_columns, *problem.target_columns}
    if unused := [column for column in problem.table.columns if column not in used]:
        lines.append(tr("Not used: {names}.", names=_names(unused)))
    return lines
