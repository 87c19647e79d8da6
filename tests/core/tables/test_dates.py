from datetime import datetime, timedelta

import numpy as np
import pytest

from core.tables import parse_table, read_table
from core.tables.dates import DAY_FIRST, MONTH_FIRST, dates_in
from tests.core.datasets.test_choices import problem_on
from tests.core.tables.test_spreadsheet import xlsx

EPOCH = datetime(1970, 1, 1)
MESES = "enero febrero marzo abril mayo junio julio agosto setiembre octubre noviembre diciembre"


def read(texts):
    return dates_in(parse_table("d;y\n" + "\n".join(f"{text};1" for text in texts)).columns[0])


def days(moments):
    return [(moment - EPOCH) / timedelta(1) for moment in moments]


def written(moment, form):
    mes = MESES.split()[moment.month - 1]
    words = {"mes": mes, "abr": mes[:3], "q": (moment.month + 2) // 3, "t": moment}
    return moment.strftime(form.format(**words))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "{t.day}/{t.month}/%y",
        "%d-%m-%y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %B %d, %Y", "%d de {mes} de %Y",
        "lunes, %d de {mes} del %Y", "%d-{abr}.-%Y", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z",
        "%m/%d/%Y %I:%M %p", "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M+00:00", "%d.%m.%Y",
    ],
)  # fmt: skip
def test_days_are_read(form):
    step = timedelta(9, 3660 * ("%M" in form))
    moments = [datetime(1999, 11, 3) + k * step for k in range(50)]
    dates = read(written(moment, form) for moment in moments)
    assert not dates.is_doubtful
    assert dates.readings[dates.likeliest] == pytest.approx(days(moments), abs=1e-9)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m", "%m/%Y", "%Y%m", "%YM%m", "{abr}-%Y", "{abr}-%y", "{mes} de %Y", "%b-%y", "%B %Y",
     "%Y %b", "%Y-Q{q}", "T{q} %Y", "{q}T%y"],
)  # fmt: skip
def test_months_and_quarters_are_read(form):
    moments = [datetime(1997 + k // 4, 1 + 3 * (k % 4), 1) for k in range(24)]
    assert read(written(one, form) for one in moments).readings[DAY_FIRST].tolist() == days(moments)


def test_times_of_day_and_zones():
    times = read(["0:30", "12:15 a. m.", "12:15 PM", "1:00:30 p.m.", "13:00-05:00"])
    assert times.readings[DAY_FIRST] * 1440 == pytest.approx([30, 15, 735, 780.5, 1080])


@pytest.mark.parametrize(
    "texts",
    ["enero febrero marzo", "1-2 3-4 5-6", "10-19 20-29", "1.2.10 1.3.11", "2019-20 2020-21",
     "A-12 B-13", "2019 2020 2021", "1/2 3/4", "31/02/2020 30/02/2020", "mar sol rio"],
)  # fmt: skip
def test_other_things_are_not_dates(texts):
    assert read(texts.split() * 3) is None


def test_a_slip_among_dates_is_a_gap():
    times = read([f"2020-01-{k:02}" for k in range(1, 33)] + ["-", ""]).readings[DAY_FIRST]
    assert np.isnan(times).tolist() == [False] * 31 + [True] * 3


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", DAY_FIRST), ("%m/%d/%Y", MONTH_FIRST)])
def test_a_doubtful_order_is_guessed_from_the_spacing_and_asked(form, order):
    moments = [datetime(2020 + k // 12, 1 + k % 12, 1) for k in range(30)]
    columns = {
        "d": [one.strftime(form) for one in moments],
        "x": np.sin(range(30)),
        "y": np.cos(range(30)),
    }
    dataset = problem_on(columns).dataset
    assert dataset.input_columns[0].times.tolist() == days(moments)
    current, other = dataset.notes[0].answers
    assert current.keys == {"dates": order}
    assert np.ptp(problem_on(columns, **other.keys).dataset.input_columns[0].times[:12]) == 11


def test_a_sheets_dates_are_time(tmp_path):
    cells = "".join(
        f'<row r="{4 + k}"><c r="B{4 + k}" t="d"><v>2021-03-0{k + 1}T06:00:00</v></c>'
        f'<c r="C{4 + k}"><v>1.5</v></c></row>'
        for k in range(5)
    )
    table = read_table(xlsx(tmp_path, cells, data=[["d", "y"]]))
    moments = [datetime(2021, 3, 1 + k, 6) for k in range(5)]
    assert dates_in(table.columns[0]).readings[DAY_FIRST].tolist() == days(moments)
