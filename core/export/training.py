"""A trained network's predictions and weights, as CSV."""

from pathlib import Path
from typing import Any

import numpy as np

from core.compiled import Indices
from core.data.model import Model
from core.data.split import PARTS
from core.export.csvfile import Block, Dialect, write_blocks, write_rows
from core.lab import numbered
from core.problems import TableNetwork
from core.tables import Table


def prediction_blocks(model: Model, table: Table) -> tuple[list[str], list[Block]]:
    """The table with its predictions added: its headings and its columns."""
    outputs = model.outputs(model.columns_in(table))
    is_missing = np.isnan(outputs).any(axis=1)
    headings = [column.name for column in table.columns]
    blocks: list[Block] = [
        column.numbers[:, None] if column.numbers is not None else (column.labels, column.codes)  # type: ignore[misc]
        for column in table.columns
    ]
    headings += [f"predicted_{target.name}" for target in model.targets]
    if model.classifies:
        labels = model.targets[0].labels
        word = "probability" if model.network.transfer[-1] == "softmax" else "score"
        headings += [f"{word}_{label}" for label in labels]
        blocks.append((labels, np.where(is_missing, -1, outputs.argmax(axis=1))))
    return numbered(headings), [*blocks, outputs]


def write_predictions(
    model: Model, table: Table, dialect: Dialect, path: Path, parts: Indices | None = None
) -> None:
    headings, blocks = prediction_blocks(model, table)
    if parts is not None:
        headings, blocks = [*headings, "split"], [*blocks, (PARTS, parts)]
    write_blocks(path, numbered(headings), blocks, dialect, gaps=True)


def write_own_predictions(problem: TableNetwork, x: Any, dialect: Dialect, path: Path) -> None:
    """For the table that it learned from, saying which part each row was in."""
    parts = np.full(problem.table.rows, -1)
    parts[problem.rows] = problem.parts
    write_predictions(Model.of(problem, x), problem.table, dialect, path, parts)


def write_weights(problem: TableNetwork, x: Any, dialect: Dialect, path: Path) -> None:
    rows = zip(problem.all_names, Model.of(problem, x).weights.tolist(), strict=True)
    write_rows(path, [("name", "value"), *rows], dialect)
