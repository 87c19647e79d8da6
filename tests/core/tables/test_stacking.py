"""A monthly series with its years down one side and its months along the other."""

import numpy as np
import pytest

from core.base.errors import InputError
from core.problems import read_problem
from core.problems.network.saved_model import Model
from core.settings.toml_section import Section
from core.tables import parse_table

MONTHS = "Enero feb mar. ABR may jun jul ago Sept oct nov dic"
VALUES = np.random.default_rng(0).uniform(50, 90, (4, 12)).round(2)


def layout(last=None, years=(2020, 2021, 2022, "2023 p/")):
    """The last year is not over."""
    rows = [["Año", *MONTHS.split(), *["Z"] * bool(last)]]
    for k, (year, own) in enumerate(zip(years, VALUES, strict=True)):
        known = own[: 7 if k == 3 else 12]
        rows.append([year, *known, *[""] * (12 - len(known)), *([last(known)] if last else [])])
    return rows


def text_of(rows):
    cells = ([f"{c:.2f}".replace(".", ",") if isinstance(c, float) else c for c in r] for r in rows)
    return "\n".join(["Demanda", *(";".join(map(str, row)) for row in cells), "Fuente: X"])


def problem_on(rows):
    return read_problem(Section({"kind": "network", "table_text": text_of(rows)}))


@pytest.mark.parametrize("last", [None, np.sum, np.mean])
@pytest.mark.parametrize("is_turned", [False, True])
def test_it_is_one_series_whichever_way_it_lies(last, is_turned, tmp_path):
    rows = list(zip(*layout(last), strict=True)) if is_turned else layout(last)
    problem = problem_on(rows)
    series = problem.dataset.series
    assert series.values[:, 0].tolist() == VALUES.ravel()[:43].tolist()
    assert series.timeline.spacing.written(series.timeline.times[-1:]) == ["2023-07"]
    again = parse_table(text_of(rows), series.table.reading)
    assert again.digest == series.table.digest
    (question,) = (note for note in series.notes if "joined" in note())
    assert len(parse_table(text_of(rows), question.answers[1].keys, True).columns) == len(rows[0])
    (path := tmp_path / "recent.csv").write_text(text_of(rows), "utf-8")
    assert Model.of(problem, problem.default_start(0)).read(path, {}).digest == again.digest


@pytest.mark.parametrize(
    "rows", [layout(np.max), *(layout(years=[y, 2021, 2022, 2023]) for y in (2021, "x"))]
)
def test_cases_with_a_column_for_each_month_stay_as_they_are(rows):
    assert problem_on(rows).dataset.table.rows == 4
    with pytest.raises(InputError, match="years on one side"):
        parse_table(text_of(rows), {"transpose": "stack"})
