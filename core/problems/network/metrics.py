"""How well some weights do on a table, in the table's own units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix
from core.datasets.dataset import Dataset
from core.datasets.split import PARTS
from core.problems import Problem
from core.problems.network.saved_model import Model

Metrics = dict[str, dict[str, float]]


@dataclass(frozen=True, eq=False)
class Assessment:
    problem: Problem
    dataset: Dataset
    model: Model
    # For each of the dataset's usable rows.
    outputs: Matrix
    # What a plot shows: a target, or for the confusion matrix a part. None for the usual one.
    focus: int | None = None

    @cached_property
    def actual(self) -> Any:
        """Each row's class, or its targets."""
        dataset, rows = self.dataset, self.dataset.rows
        if dataset.classifies:
            return self.model.targets[0].codes(dataset.target_columns[0])[rows]
        return np.column_stack([column.numbers for column in dataset.target_columns])[rows]  # type: ignore[misc]

    def confusion(self, part: int) -> Indices:
        """Counts: a row per actual class, a column per predicted one."""
        chosen, count = self.dataset.parts == part, self.outputs.shape[1]
        cells = self.actual[chosen] * count + self.outputs[chosen].argmax(axis=1)
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @cached_property
    def metrics(self) -> Metrics:
        """By part, for those that have rows. Several targets pool their squared errors for the
        RMSE, and average their R²; each also has its own."""
        return {
            name: self._of(part) for part, name in enumerate(PARTS) if self.dataset.part_sizes[part]
        }

    def _of(self, part: int) -> dict[str, float]:
        if self.dataset.classifies:
            confusion = self.confusion(part)
            return {"accuracy": float(np.trace(confusion) / confusion.sum())}
        chosen = self.dataset.parts == part
        actual = self.actual[chosen]
        with np.errstate(all="ignore"):
            squares = ((self.outputs[chosen] - actual) ** 2).mean(axis=0)
            explained = np.where(actual.var(axis=0) > 0, 1 - squares / actual.var(axis=0), np.nan)
        scores = {"rmse": float(np.sqrt(squares.mean())), "r2": float(explained.mean())}
        for target, square, share in zip(self.model.targets, squares, explained, strict=True):
            if len(squares) > 1:
                scores |= {
                    f"rmse_{target.name}": float(np.sqrt(square)),
                    f"r2_{target.name}": float(share),
                }
        return scores


def assess(problem: Problem, x: Any) -> Assessment:
    model, dataset = Model.of(problem, x), problem.dataset
    assert dataset
    return Assessment(problem, dataset, model, model.outputs(dataset.input_columns)[dataset.rows])
