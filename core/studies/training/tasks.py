"""What the Your data tab asks of its workers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.problems import Problem
from core.problems.network.metrics import Assessment, assess
from core.problems.network.saved_model import Model
from core.problems.network.typed_case import Field, Prediction, fields_of, predict_case
from core.problems.network.typed_series import predict_next, recent_fields
from core.studies.runs.results import RunResult
from core.studies.tasks import OneShot


@dataclass(frozen=True)
class Moment:
    problem: Problem
    result: RunResult
    # None for the weights that the run ended with.
    row: int | None
    needs_importance: bool = False


class Assessor(OneShot):
    def answer(self, moment: Moment) -> Assessment:
        result = moment.result
        x = result.point if moment.row is None else result.trace.points[moment.row]
        assessment = replace(assess(moment.problem, x), end=result.end)
        if moment.needs_importance:
            assessment = assessment.with_importance()
        # Worked out here, so that the window's thread only reads them.
        _ = assessment.metrics, assessment.shortfalls, assessment.dataset.giveaways
        _ = assessment.dataset.series and assessment.forecast
        return assessment


def assessment_at(moment: Moment, focus: int | None, cursor: float) -> Assessment:
    """The same run at another iteration."""
    result = moment.result
    row = None if cursor >= result.iterations else result.trace.row_at(cursor)
    return replace(Assessor().answer(replace(moment, row=row)), focus=focus)


@dataclass(frozen=True)
class Case:
    problem: Problem
    result: RunResult
    # By input's name. The others keep the typical row's values.
    typed: Mapping[str, str]
    decimal: str


class CaseAnswer(NamedTuple):
    fields: list[Field]
    prediction: Prediction


class CasePredictor(OneShot):
    def __init__(self) -> None:
        self._fields_of: object = None

    def answer(self, case: Case) -> CaseAnswer:
        dataset = case.problem.dataset
        assert dataset
        if self._fields_of != (dataset, case.decimal):
            self._fields = (
                recent_fields(dataset.series, case.decimal)
                if dataset.series
                else fields_of(dataset, case.decimal)
            )
            self._fields_of = dataset, case.decimal
        texts = [field.text(case.typed) for field in self._fields]
        model = Model.of(case.problem, case.result.point, with_band=False)
        predict = predict_next if model.series else predict_case
        return CaseAnswer(self._fields, predict(model, texts, case.decimal))
