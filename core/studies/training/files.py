"""A trained network's predictions and weights, as CSV."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from core.base import notation
from core.base.files import replacing
from core.base.i18n import N_
from core.compiled import Indices
from core.datasets.encoding import Feature
from core.datasets.split import PARTS
from core.lab.model import numbered
from core.problems import Problem
from core.problems.network.saved_model import Model
from core.studies.training.forecasts import forecast_lines, write_forecast, write_steps
from core.studies.training.scores import write_classes, write_importance
from core.tables import Column, Table
from core.tables.cells import Cell, amount
from core.tables.csvfile import Block, Dialect, body_lines, header_line, write_rows

# It writes a table from a problem and its trained weights.
Writer = Callable[[Problem, Any, Dialect, Path], None]

# The point in S/. belongs to the currency.
_MARK = re.compile(r"(?<!/)[.,]")
_MOST_NAMED = 8


def prediction_lines(
    model: Model, table: Table, dialect: Dialect, parts: Indices | None = None
) -> Iterator[bytes]:
    """The table as it was written, with its predictions added, some rows at a time. For a
    series, the periods that follow it."""
    if model.series:
        yield from forecast_lines(model.forecast_from(table)[0], dialect)
        return
    headings, inputs = model.headings_of(table), model.columns_in(table)
    headings += [f"predicted_{target.name}" for target in model.targets]
    if model.classifies:
        word = "probability" if model.network.transfer[-1] == "softmax" else "score"
        headings += [f"{word}_{label}" for label in model.targets[0].labels]
    marks = model.marks(inputs)
    yield header_line(
        numbered([*headings, *(["split"] if parts is not None else []), *marks]), dialect
    )
    classes = _classes(model.targets[0], dialect)
    used = model.numbers_in(table)
    own = [_as_written(column, dialect, column in used) for column in table.columns]
    for rows, outputs in model.chunks(inputs, len(headings)):
        places = np.arange(len(outputs))
        blocks: list[Block] = [(list(islice(cells, len(places))), places) for cells in own]
        if classes:
            is_missing = np.isnan(outputs).any(axis=1)
            blocks.append((classes, np.where(is_missing, -1, outputs.argmax(axis=1))))
        blocks.append(outputs)
        if parts is not None:
            blocks.append((PARTS, parts[rows]))
        blocks += [_named(model.inputs, marked[:, rows]) for marked in marks.values()]
        yield from body_lines(blocks, dialect, gaps=True)


def _named(inputs: list[Feature], marked: Any) -> Block:
    """For each row, the first few inputs that are marked in it."""
    rows = np.flatnonzero(marked.any(axis=0))
    texts, codes = [], np.full(marked.shape[1], -1)
    for row in rows.tolist():
        names = (inputs[k].name for k in np.flatnonzero(marked[:, row]))
        texts.append(notation.first_few(names, _MOST_NAMED, " | "))
    codes[rows] = np.arange(len(rows))
    return texts, codes


def _as_written(column: Column, dialect: Dialect, is_used: bool) -> Iterator[str]:
    """Only a spreadsheet's file changes a decimal mark: Excel would take 0.275 for 275.

    In a column that the network does not use, 1.10 may as well be a version.
    """
    mark = column.written.decimal if column.written else ""
    swaps = is_used and dialect.is_for_spreadsheet and mark not in ("", dialect.decimal)

    def text(cell: Cell) -> str:
        if not isinstance(cell, str):
            return repr(cell).removesuffix(".0").replace(".", dialect.decimal)
        return _swapped(cell) if swaps and amount(cell, mark) else cell

    return map(text, column.cells())


def _classes(target: Feature, dialect: Dialect) -> list[str]:
    """Spelt as in the target's own column, so that the two can be compared."""

    def spelt(label: str, text: str) -> str:
        read = amount(text, dialect.decimal)
        is_misread = not read or f"{read.value:.14g}" != f"{notation.parse_number(label):.14g}"
        return _swapped(text) if dialect.is_for_spreadsheet and is_misread else text

    return list(map(spelt, target.labels, target.spellings)) or list(target.labels)


def _swapped(number: str) -> str:
    return _MARK.sub(lambda mark: "," if mark[0] == "." else ".", number)


def write_predictions(
    model: Model, table: Table, dialect: Dialect, path: Path, parts: Indices | None = None
) -> None:
    with replacing(path) as file:
        file.writelines(prediction_lines(model, table, dialect, parts))


def write_own_predictions(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    """For the table that it learned from, saying which part each row was in."""
    dataset = problem.dataset
    assert dataset
    parts = np.full(dataset.table.rows, -1)
    parts[dataset.rows] = dataset.parts
    write_predictions(Model.of(problem, x), dataset.table, dialect, path, parts)


def write_weights(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    rows = zip(
        problem.all_names, Model.of(problem, x, with_band=False).weights.tolist(), strict=True
    )
    write_rows(path, [("name", "value"), *rows], dialect)


def trained_tables(problem: Problem) -> dict[str, tuple[str, Writer]]:
    """By the word that ends its file's name: each one's title, and what writes it."""
    if not (dataset := problem.dataset):
        return {}
    tables: dict[str, tuple[str, Writer]] = {
        "predictions": (N_("Predictions"), write_own_predictions),
        "weights": (N_("Weights"), write_weights),
    }
    if dataset.series:
        tables["predictions"] = N_("Predictions"), write_steps
        tables = {"forecast": (N_("Forecast"), write_forecast), **tables}
    if len(dataset.input_columns) > 1:
        tables["importance"] = N_("Which inputs matter"), write_importance
    if dataset.classifies:
        tables["classes"] = N_("Precision and recall"), write_classes
    return tables
