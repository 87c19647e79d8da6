"""How well some weights do on a table, in the table's own units."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.datasets.dataset import Dataset
from core.datasets.series.forecaster import Forecast
from core.datasets.split import PARTS, TRAINING
from core.problems import Problem
from core.problems.network import learning
from core.problems.network.class_scores import ClassScore, class_scores
from core.problems.network.importance import Importance, importance_of
from core.problems.network.saved_model import Model
from core.tables import Note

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
    # Where these weights are from the middle of a run: those that it ends with.
    end: Vector | None = None
    # It takes many passes over the rows, so only `with_importance` gives it.
    importance: Importance | None = None
    # Once worked out, it is shared with the copies that differ only in their focus.
    _forecast: list[Forecast] = field(default_factory=list)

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

    def class_scores(self, part: int) -> list[ClassScore]:
        return class_scores(self.model.targets[0].labels, self.confusion(part))

    def with_importance(self) -> "Assessment":
        found = self.importance or importance_of(self.model, self.dataset, self.actual)
        return replace(self, importance=found)

    @cached_property
    def metrics(self) -> Metrics:
        """By part, for those that have rows. Several targets pool their squared errors for the
        RMSE, and average their R²; each also has its own."""
        return {
            name: self._of(part) for part, name in enumerate(PARTS) if self.dataset.part_sizes[part]
        }

    @cached_property
    def baseline(self) -> Any:
        """What is predicted with no network: the training rows' mean, or their commonest class.
        In a series, it is each row's last value."""
        if series := self.dataset.series:
            return series.earlier(1)
        trained = self.actual[self.dataset.parts == TRAINING]
        return np.bincount(trained).argmax() if self.dataset.classifies else trained.mean(axis=0)

    @property
    def forecast(self) -> Forecast:
        """For a series: its periods after the last."""
        if not self._forecast:
            series, model = self.dataset.series, self.model
            assert series and model.series
            forecaster = model.series.with_band(series, model.respond)
            self._forecast.append(forecaster.forecast(model.respond, series.timeline, series.coded))
        return self._forecast[0]

    @cached_property
    def shortfalls(self) -> list[Note]:
        return learning.shortfalls(self)

    def losses(self, part: int) -> tuple[Matrix, Matrix]:
        """The network's and the baseline's, for each of a part's rows and each target: a squared
        error, or 1 for a wrong class."""
        chosen = self.dataset.parts == part
        actual, outputs = self.actual[chosen], self.outputs[chosen]
        if self.dataset.classifies:
            own, plain = (actual != named for named in (outputs.argmax(axis=1), self.baseline))
            return own[:, None] * 1.0, plain[:, None] * 1.0
        baseline = np.broadcast_to(self.baseline, self.actual.shape)[chosen]
        with np.errstate(all="ignore"):
            return (outputs - actual) ** 2, (baseline - actual) ** 2

    def _of(self, part: int) -> dict[str, float]:
        own, plain = self.losses(part)
        if self.dataset.classifies:
            return {"accuracy": float((1 - own).mean()), "baseline": float((1 - plain).mean())}
        with np.errstate(all="ignore"):
            squares, plain = own.mean(axis=0), plain.mean(axis=0)
            variance = self.actual[self.dataset.parts == part].var(axis=0)
            explained = np.where(variance > 0, 1 - squares / variance, np.nan)
        scores = {
            "rmse": float(np.sqrt(squares.mean())),
            "r2": float(explained.mean()),
            "baseline": float(np.sqrt(plain.mean())),
        }
        for k, target in enumerate(self.model.targets if len(squares) > 1 else ()):
            scores |= {
                f"rmse_{target.name}": float(np.sqrt(squares[k])),
                f"r2_{target.name}": float(explained[k]),
                f"baseline_{target.name}": float(np.sqrt(plain[k])),
            }
        return scores | self._series_scores(part)

    @np.errstate(all="ignore")
    def _series_scores(self, part: int) -> dict[str, float]:
        """MAPE is a percentage, and undefined where a value is 0."""
        if not (series := self.dataset.series):
            return {}
        chosen = series.parts == part
        actual = self.actual[chosen]
        shares = np.where(actual == 0, np.nan, np.abs(self.outputs[chosen] / actual - 1))
        scores = {"mape": 100 * float(shares.mean())}
        for k, target in enumerate(self.model.targets if actual.shape[1] > 1 else ()):
            scores[f"mape_{target.name}"] = 100 * float(shares[:, k].mean())
        if season := series.lagging.season:
            means = np.array([[target.centre for target in self.model.targets]])
            rule = series.in_own_units(means)
            for key, plain in (("last_season", series.earlier(season)), ("without_network", rule)):
                squares = (plain[chosen] - actual) ** 2
                scores[key] = float(np.sqrt(squares.mean()))
                for k, target in enumerate(self.model.targets if actual.shape[1] > 1 else ()):
                    scores[f"{key}_{target.name}"] = float(np.sqrt(squares[:, k].mean()))
        return scores


def assess(problem: Problem, x: Any) -> Assessment:
    model, dataset = Model.of(problem, x, with_band=False), problem.dataset
    assert dataset
    outputs = dataset.in_own_units(model.outputs(dataset.input_columns)[dataset.rows])
    return Assessment(problem, dataset, model, outputs)
