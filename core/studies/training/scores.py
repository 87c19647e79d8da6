"""Each class's scores and each input's importance: as CSV, as JSON and for the report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from core.base import notation
from core.base.blocks import Paragraph, Table
from core.base.i18n import tr
from core.datasets.split import PART_NAMES, PARTS
from core.problems import Problem
from core.problems.network.class_scores import ClassScore, shown
from core.problems.network.metrics import Assessment, assess
from core.tables.csvfile import Dialect, write_rows

_CLASS_KEYS = ("class", *ClassScore._fields[1:])


def _by_part(assessment: Assessment) -> dict[int, list[ClassScore]]:
    sizes = assessment.dataset.part_sizes
    return {part: assessment.class_scores(part) for part, size in enumerate(sizes) if size}


def classes_json(assessment: Assessment) -> dict[str, list[dict[str, Any]]]:
    return {
        PARTS[part]: [dict(zip(_CLASS_KEYS, score, strict=True)) for score in scores]
        for part, scores in _by_part(assessment).items()
    }


def classes_report(assessment: Assessment, run: str) -> Iterator[Paragraph | Table]:
    """On the rows that training had least to do with."""
    part, scores = max(_by_part(assessment).items())
    caption = tr("{run}: each class's scores ({part}).", run=run, part=tr(PART_NAMES[part]))
    is_partial = any(None in score for score in scores)
    note = tr("A dash is undefined: the class is never predicted, or has no rows.")
    yield Paragraph(" ".join([caption, *([note] if is_partial else [])]))
    yield Table(
        [tr("Class"), tr("Precision"), tr("Recall"), "F1", tr("Rows")],
        [[one.label, *map(shown, one[1:4]), notation.count(one.rows)] for one in scores],
    )


def write_classes(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    by_part = _by_part(assess(problem, x)).items()
    rows = ((PARTS[part], *score) for part, scores in by_part for score in scores)
    write_rows(path, [("split", *_CLASS_KEYS), *rows], dialect)


def write_importance(problem: Problem, x: Any, dialect: Dialect, path: Path) -> None:
    assessment = assess(problem, x).with_importance()
    model, found = assessment.model, assessment.importance
    assert found
    means, deviations = found.means, found.deviations
    measure = "accuracy_fall" if model.classifies else "rmse_rise"
    rows = (
        (target.name, model.inputs[i].name, means[i, k], deviations[i, k], PARTS[found.part],
         len(found.rows))
        for k, target in enumerate(model.targets)
        for i in (-means[:, k]).argsort(kind="stable").tolist()
    )  # fmt: skip
    write_rows(path, [("target", "input", measure, "sd", "split", "rows"), *rows], dialect)
