"""Time series, against plain loops over their values."""

import csv
import io
import json
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from core.base.errors import InputError
from core.datasets.folds import fold_parts
from core.datasets.series import settings
from core.datasets.split import TEST, TRAINING
from core.lab import labfile
from core.lab.model import Lab
from core.lab.table_edits import answered, renamed, reshaped, table_experiment, with_role
from core.problems.network.metrics import assess
from core.problems.network.saved_model import Model, load_model, save_model
from core.problems.network.typed_series import predict_next, recent_fields
from core.studies.compare.cases import divided
from core.studies.run_study import run_json
from core.studies.runs.results import solve
from core.studies.training.files import prediction_lines
from core.studies.training.findings import data_json
from core.tables import parse_table
from core.tables.csvfile import Dialect
from core.tables.notes import Level, as_keys
from tests.core.datasets.test_choices import problem_on, said


def months(count, first=0):
    return [f"{2015 + k // 12}-{k % 12 + 1:02}" for k in range(first, first + count)]


def seasonal(count, seed=0, grows=False):
    t, random = np.arange(count), np.random.default_rng(seed)
    season = np.sin(2 * np.pi * t / 12 + seed) + 0.4 * np.sin(4 * np.pi * t / 12)
    if grows:
        return (100 * 1.015**t * (1 + 0.25 * season + random.normal(0, 0.015, count))).round(3)
    return (100 + t + 20 * season + random.normal(0, 1.5, count)).round(3)


def monthly(values, **keys):
    return problem_on({"month": months(len(values)), "y": values}, **keys)


def trained(problem):
    runs = solve(table_experiment(problem), 0)
    return assess(runs.problem_of(0), runs.results[0].point)


def untrained(problem):
    return assess(problem, problem.default_start(1))


def future(problem):
    forecast = untrained(problem).forecast
    return forecast.past.spacing.written(forecast.times)


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def next_value(model, past):
    """For one series, from the manual's formulas."""
    how = model.series.lagging
    z = np.log(past) if how.floors else np.array(past, float)
    w = {t: z[t] - z[t - 1] for t in range(1, len(z))} if how.differences else dict(enumerate(z))

    def usual(t):
        earlier = [t - how.season * k for k in range(1, how.seasons + 1)]
        known = [w[one] for one in earlier if one in w]
        return 0 if not how.season else np.mean(known) if known else w[t]

    now = len(z)
    u = [w[now - lag] - usual(now - lag) for lag in how.lags]
    a = np.array([(v - one.centre) / one.spread for v, one in zip(u, model.inputs, strict=True)])
    (W1, b1), (W2, b2) = model.network.matrices(model.weights)
    (output,), (target,) = W2 @ np.tanh(W1 @ a + b1) + b2, model.targets
    value = output * target.spread + target.centre + usual(now) + z[-1] * how.differences
    return np.exp(value) if how.floors else value


def carried_on(model, past, steps):
    path = list(past)
    for _ in range(steps):
        path.append(next_value(model, path))
    return np.array(path[len(past) :])


FORMS = [
    {"lags": [1, 2, 12], "season": 12, "seasons_averaged": 3,
     "differences": "yes", "logarithm": "yes"},
    {"lags": 2, "season": 12, "seasons_averaged": 2, "differences": "no", "logarithm": "no"},
    {"lags": [3], "season": 0, "differences": "yes", "logarithm": "no"},
    {"lags": 4, "season": 0, "differences": "no", "logarithm": "no"},
]  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_predictions_scores_forecast_and_band_follow_the_formulas(form):
    y = seasonal(80, grows=True)
    found = untrained(monthly(y, horizon=5, **form))
    rows, model, test = found.dataset.rows, found.model, np.arange(68, 80)
    assert rows[found.dataset.parts == TEST].tolist() == test.tolist()
    assert found.outputs[:, 0] == pytest.approx([next_value(model, y[:t]) for t in rows])
    errors, scores = found.outputs[-12:, 0] - y[test], found.metrics["test"]
    assert scores["rmse"] == pytest.approx(rms(errors))
    assert scores["baseline"] == pytest.approx(rms(y[test] - y[test - 1]))
    assert scores["mape"] == pytest.approx(100 * np.mean(np.abs(errors) / y[test]))
    if form["season"]:
        assert scores["last_season"] == pytest.approx(rms(y[test] - y[test - 12]))
    assert found.forecast.values[:, 0] == pytest.approx(carried_on(model, y, 5))
    code, widest = np.log if form["logarithm"] == "yes" else np.array, 0
    for step in range(5):
        misses = [code(y[t]) - code(carried_on(model, y[: t - step], step + 1)[-1]) for t in test]
        widest = max(widest, rms(misses) * (1.645 + 6.0964 / 4 * (1 + step / 3) / 12))
        band = code(found.forecast.highs[step, 0]) - code(found.forecast.values[step, 0])
        assert band == pytest.approx(widest, rel=1e-4)


@pytest.mark.parametrize("later", [lambda y: -y, lambda y: 0 * y, lambda y: 50 * y[::-1]])
def test_the_test_rows_change_no_choice_and_no_weight(later):
    y, other = seasonal(80, grows=True), np.random.default_rng(1).normal(size=80).round(3)
    # The last of these gaps is beside the test.
    y[[20, 55, 67]] = np.nan
    ends = []
    for change in (np.copy, later):
        columns = {"y": np.r_[y[:68], change(y[68:])], "u": np.r_[other[:68], change(other[68:])]}
        problem = problem_on({"month": months(80), **columns}, task="forecast", target_columns="y")
        ends.append((problem.dataset.lagging, trained(problem).model.weights.tolist()))
    assert ends[0] == ends[1] and ends[0][0].floors


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize("years", [4, 10])
def test_defaults_beat_the_last_value_and_the_last_season(years, grows):
    for seed in range(3):
        y = seasonal(12 * years + 12, seed, grows)
        found = trained(monthly(y[:-12]))
        scores = found.metrics["test"]
        assert scores["rmse"] < 0.6 * min(scores["baseline"], scores["last_season"])
        assert rms(found.forecast.values[:, 0] - y[-12:]) < 0.6 * rms(y[-24:-12] - y[-12:])


def test_nothing_is_learned_of_a_random_walk():
    for seed in range(12):
        y = 100 + np.random.default_rng(seed).normal(size=150).cumsum()
        warning = said(trained(monthly(y.round(3))).shortfalls)
        assert warning.startswith("Nothing") and "repeating the last value" in warning


def test_a_curved_rule_and_an_unmarked_season_are_found_in_a_single_column():
    y = [0.3]
    for _ in range(200):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    scores = trained(problem_on({"y": y}, header=False)).metrics["test"]
    assert scores["rmse"] < 0.1 * scores["baseline"]
    y = np.tile([5, 9, 1, 7, 3, 3, 12, 0, 4], 9) + np.random.default_rng(0).normal(0, 0.2, 81)
    problem = problem_on({"y": y + 0.3 * np.arange(81)})
    assert problem.dataset.lagging.season == 9 and future(problem) == list(range(82, 91))


def days(first, count, step=1):
    return [first + timedelta(step * k) for k in range(count)]


ENDS = [date(2021 + k // 12, k % 12 + 1, 1) - timedelta(1) for k in range(1, 37)]
WORKING = [day for day in days(date(2024, 1, 1), 47) if day.weekday() < 5]
CALENDARS = [
    (months(30), ["2017-07", "2017-08"], 12),
    (ENDS, ["2024-01-31", "2024-02-29", "2024-03-31"], 12),
    ([f"{day:%d/%m/%Y}" for day in ENDS], ["2024-01-31", "2024-02-29"], 12),
    ([f"15/{k % 12 + 1}/{2020 + k // 12}" for k in range(30)], ["2022-07-15"], 12),
    ([f"{2015 + k // 4}-Q{k % 4 + 1}" for k in range(19)], ["2019-Q4", "2020-Q1"], 4),
    ([round(1949 + k / 12, 3) for k in range(30)], ["1951-07"], 12),
    (range(1990, 2020), [2020, 2021], 10),
    ([f"{1990 + k}-12-31" for k in range(20)], ["2010-12-31", "2011-12-31"], 10),
    (days(date(2024, 1, 30), 30), ["2024-02-29", "2024-03-01"], 7),
    (days(date(2024, 1, 1), 20, 7), ["2024-05-20"], 52),
    (days(date(2024, 1, 1), 20, 28), ["2025-07-14"], 13),
    (WORKING, ["2024-02-19", "2024-02-20"], 5),
    ([datetime(2024, 1, 1) + timedelta(hours=k) for k in range(47)], ["2024-01-02 23:00"], 24),
    ([f"{k % 24}:00" for k in range(50)], ["02:00:00"], 24),
    ([f"9:00:{k / 4:05.2f}" for k in range(41)], ["09:00:10.250"], 10),
]


@pytest.mark.parametrize(("times", "following", "horizon"), CALENDARS)
@pytest.mark.parametrize("order", [1, -1])
def test_the_forecast_keeps_to_the_calendar(times, following, horizon, order):
    y = 50 + np.random.default_rng(0).normal(size=len(times)).cumsum().round(2)
    problem = problem_on({"when": list(times)[::order], "y": y[::order]})
    series = problem.dataset.series
    assert series.values[:, 0].tolist() == y.tolist()
    assert future(problem)[: len(following)] == following and series.horizon == horizon
    assert all(note.level == Level.REMARK for note in series.notes)
    assert ("time order" in said(series.notes)) == (order < 0)


def test_years_and_months_may_be_in_two_columns_or_have_no_year():
    names, y = (
        ["ene", "feb", "mar", "abr", "may", "jun", "jul", "ago", "sep", "oct", "nov", "dic"] * 4,
        seasonal(48),
    )
    for month in names, [*range(1, 13)] * 4:
        problem = problem_on({"año": np.repeat(range(2020, 2024), 12), "mes": month, "y": y})
        assert future(problem)[0] == "2024-01" and problem.dataset.lagging.season == 12
    assert problem_on({"mes": names, "y": y}).dataset.values[:, 0].tolist() == y.tolist()


@pytest.mark.parametrize(
    "quarters",
    ["I,II,III,IV", "T1,T2,T3,T4", "1T,2T,3T,4T", "Trim. I,Trim. II,Trim. III,Trim. IV",
     "1er trimestre,2do trimestre,3er trimestre,4to trimestre", "Qtr1,Qtr2,Qtr3,Qtr4"],
)  # fmt: skip
@pytest.mark.parametrize("once", [False, True])
def test_quarters_are_read_as_people_write_them(quarters, once):
    y = (100 + 2 * np.arange(24) + np.tile([-8, 3, -2, 9], 6)).tolist()
    years = ["" if once and k % 4 else 2018 + k // 4 for k in range(24)]
    problem = problem_on({"year": years, "part": quarters.split(",") * 6, "y": y})
    assert problem.dataset.values[:, 0].tolist() == y and future(problem)[0] == "2024-Q1"


def test_roman_numerals_with_no_year_are_groups():
    problem = problem_on({"stage": ["I", "II", "III", "IV"] * 10, "y": seasonal(40)})
    assert problem.dataset.task == "regression" and "series" not in said(problem.dataset.notes)


@pytest.mark.parametrize("count", [24, 30])
def test_two_years_show_a_season_and_its_trend(count):
    ratios = []
    for seed in range(10):
        found = trained(monthly(seasonal(count, seed)))
        lagging, scores = found.dataset.lagging, found.metrics["test"]
        # A mean of earlier seasons would fall ever further behind the trend.
        assert lagging.season == 12 and (lagging.differences or lagging.seasons == 1)
        ratios.append(scores["rmse"] / scores["baseline"])
    assert max(ratios) < 1 and np.median(ratios) < 0.5


def test_a_week_does_not_displace_the_day_that_explains_it():
    hours = [datetime(2024, 3, 1) + timedelta(hours=k) for k in range(400)]
    for seed in range(8):
        t, noise = np.arange(400), np.random.default_rng(seed).normal(size=400)
        y = (50 + 0.02 * t + 10 * np.sin(np.pi * t / 12) + noise).round(2)
        assert problem_on({"when": hours, "y": y}).dataset.lagging.season == 24


def test_missing_periods_are_filled_from_the_past_and_never_scored():
    y, kept = seasonal(60), np.delete(np.arange(60), [30, 55])
    columns = {"month": np.array(months(60))[kept], "y": y[kept]}
    problem = problem_on(
        columns, lags=1, season=12, seasons_averaged=1, differences="yes", logarithm="no"
    )
    series = problem.dataset
    assert series.coded[30, 0] == pytest.approx(y[29] + y[18] - y[17])
    assert not {30, 55} & {*series.rows} and series.rows_used == 58
    assert series.earlier(1)[series.rows == 56, 0] == y[54]
    (note,) = (note for note in series.notes if "2017-07" in note())
    assert answered(problem, note.answers[0]).dataset.values[:, 0].tolist() == y[kept].tolist()


def test_repeated_dates_are_asked_about_and_uneven_ones_warned_of():
    y = seasonal(60)
    problem = problem_on({"month": np.repeat(months(30), 2), "y": y})
    question = problem.dataset.notes[0]
    assert question.level == Level.QUESTION
    assert problem.dataset.values[:, 0] == pytest.approx((y[::2] + y[1::2]) / 2)
    assert answered(problem, question.answers[1]).dataset.values[:, 0] == pytest.approx(
        y[::2] + y[1::2]
    )
    steps = np.random.default_rng(0).integers(1, 40, 60).cumsum().tolist()
    problem = problem_on({"day": [date(2020, 1, 1) + timedelta(k) for k in steps], "y": y})
    warning = problem.dataset.notes[0]
    assert warning.level == Level.WARNING and "unevenly" in warning()
    assert answered(problem, warning.answers[0]).dataset.task == "regression"


def test_only_time_and_one_value_is_a_series_unasked():
    y, u = seasonal(40), seasonal(40, 5)
    for columns in ({"x": range(40), "y": y}, {"month": months(40), "u": u, "y": y}):
        problem = problem_on(columns)
        assert problem.dataset.task == "regression"
        series = problem.edited(lags=3)
        assert series.dataset.task == "forecast" and series.dataset.lagging.lags == (1, 2, 3)
        assert reshaped(series, task="regression").choices == problem.choices
    assert "could be a series" in said(problem.dataset.notes)
    assert monthly([5] * 30).dataset.task == monthly(range(30)).dataset.task == "forecast"
    assert monthly(y, task="regression").dataset.task == "regression"


def driven():
    random = np.random.default_rng(0)
    u, idle, noise = random.normal(size=(3, 200)).round(3)
    return {"u": u, "idle": idle, "y": (2 * np.roll(u, 2) + 0.1 * noise).round(3)}


def test_another_column_is_an_input_if_its_past_helps():
    problem = problem_on(driven(), task="forecast")
    series, scores = problem.dataset, trained(problem).metrics["test"]
    assert "u[t-2]" in [one.name for one in series.input_columns] and scores["rmse"] < 0.3
    assert "Not used: idle" in said(series.notes)
    u = series.table.columns[0]
    assert with_role(problem, u, False, False).dataset.other_inputs == []
    both = with_role(problem, u, True, True)
    assert both.dataset.task == "forecast" and untrained(both).forecast.values.shape == (10, 2)


def test_the_json_and_a_saved_lab_state_the_choices():
    y = seasonal(60)
    y[-1] = 0
    problem = monthly(y, lags=[1, 12])
    problem = renamed(problem, problem.dataset.table.columns[0], "when")
    runs = solve(table_experiment(problem), 0)
    data, run = data_json(runs, as_keys), run_json(runs, 0)
    assert (data["task"], data["rows"], data["inputs"]) == ("forecast", 60, ["y[t-1]", "y[t-12]"])
    assert np.isnan(run["metrics"]["test"]["mape"]) and "MAPE is undefined" in " ".join(
        data["notes"]
    )
    assert run["forecast"]["times"] == months(12, 60)
    for given in problem, problem_on(driven(), task="forecast"), problem_on({"y": y}):
        experiment = table_experiment(given)
        before, text = experiment.problem, labfile.dumps(Lab(experiments=(experiment,)))
        after = labfile.loads(text).experiments[0].problem
        assert "lags = [" in text and after.choices == before.choices
        assert (
            untrained(after).forecast.values.tolist() == untrained(before).forecast.values.tolist()
        )


def predicted(model, text):
    lines = b"".join(prediction_lines(model, parse_table(text, {}), Dialect()))
    return list(csv.DictReader(io.StringIO(lines.decode())))


def test_a_saved_network_carries_on_a_new_table(tmp_path):
    y = seasonal(100, grows=True)
    problem = monthly(y[:70], **FORMS[0])
    save_model(Model.of(problem, problem.default_start(0)), tmp_path / "n.json")
    model = load_model(tmp_path / "n.json")
    lines = [f"{month},{value}" for month, value in zip(months(100), y, strict=True)][70:]
    wanted = carried_on(model, y[70:], 12)
    for text in (
        "\n".join(["month,y", *lines[::-1]]),
        "\n".join(lines),
        "\n".join(map(str, y[70:])),
    ):
        rows = predicted(model, text)
        assert [float(row["predicted_y"]) for row in rows] == pytest.approx(wanted)
        assert all(
            float(row["low_y"]) < float(row["predicted_y"]) < float(row["high_y"]) for row in rows
        )
    assert [row["month"] for row in predicted(model, "\n".join(lines))] == months(12, 100)
    with pytest.raises(InputError, match="last 13 periods"):
        predicted(model, "\n".join(["month,y", *lines[:12]]))
    with pytest.raises(InputError, match="not spaced"):
        predicted(model, "month,y\n" + "\n".join(f"{day},5" for day in days(date(2024, 1, 1), 90)))


def test_a_network_that_learned_with_no_names_goes_by_place():
    y = seasonal(60)
    problem = problem_on({"month": months(60), "y": y}, header=False, **FORMS[2])
    model = Model.of(problem, problem.default_start(0))
    lines = [f"{month}-28,{value}" for month, value in zip(months(60), y, strict=True)]
    when, value, *_ = predicted(model, "\n".join(["day,sales", *lines]))[0].values()
    assert (when, float(value)) == ("2020-01-28", pytest.approx(next_value(model, y)))
    with pytest.raises(InputError, match="not spaced"):
        predicted(model, "\n".join(lines[::3]))
    with pytest.raises(InputError, match="does not tell the time"):
        predicted(model, "\n".join(f"{k},{k % 7}.5" for k in range(30)))


def test_a_damaged_network_is_refused_or_still_forecasts(tmp_path):
    problem, path = monthly(seasonal(50), **FORMS[0]), tmp_path / "n.json"
    save_model(Model.of(problem, problem.default_start(0)), path)
    whole, refused = path.read_text(), 0
    series = json.loads(whole)["series"]
    places = [(part, key) for part in ("lagging", "spacing") for key in series[part]]
    for part, key in [*places, *(("", key) for key in series)]:
        for value in (None, -1, 0, 1e99, "x", [], [0], {}):
            keys = json.loads(whole)
            (keys["series"][part] if part else keys["series"])[key] = value
            path.write_text(json.dumps(keys))
            try:
                assert predicted(load_model(path), problem.source["table_text"])
            except InputError:
                refused += 1
    assert refused > 100


def test_a_typed_case_is_the_latest_values():
    y = seasonal(60)
    found = untrained(monthly(y, **FORMS[0]))
    texts = [field.typical for field in recent_fields(found.dataset, ",")]
    texts[0], y[-1] = "150,5", 150.5
    ((name, value),) = predict_next(found.model, texts, ",").values
    assert name == "y[t]" and float(value.replace(",", ".")) == pytest.approx(
        next_value(found.model, y), rel=1e-5
    )
    assert "last 13" in predict_next(found.model, texts[:5] + [""] * 20, ".").obstacle


def test_importance_is_in_the_series_own_units():
    found = trained(problem_on(driven(), task="forecast", differences="no")).with_importance()
    rises = dict(
        zip((one.name for one in found.model.inputs), found.importance.means[:, 0], strict=True)
    )
    # Two unrelated values of 2u differ by 2√2.
    assert rises.pop("u[t-2]") == pytest.approx(2.8, abs=0.7) and max(rises.values()) < 0.5


def test_a_fold_is_forecast_from_the_periods_before_it_alone():
    y, found = seasonal(120), []
    for values in y, np.r_[y[:90], -y[90:]]:
        problem = monthly(values, lags=2, season=12, differences="yes")
        fold = divided(problem, fold_parts(problem.dataset, 4, 0, 0))
        assert (np.diff(fold.dataset.parts) >= 0).all() and fold.dataset.part_sizes[TEST] == 13
        found.append(trained(fold).metrics)
    assert found[0] == found[1]


def test_the_split_ignores_the_seed():
    problem = monthly(seasonal(60))
    parts = problem.dataset.parts
    assert (np.diff(parts) >= 0).all() and parts[0] == TRAINING
    assert problem.reseeded(7).dataset.parts.tolist() == parts.tolist()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"lags": 0}, "expected a count"),
        ({"lags": [1, -2]}, "expected a count"),
        ({"lags": 40}, "periods back"),
        ({"season": 100}, "periods back"),
        ({"horizon": 0}, "whole number"),
        ({"lags": 2, "task": "classification"}, "no classes"),
        ({"time_columns": ["y"], "target_columns": ["y"]}, "both the time"),
        ({"split": [0.02, 0.49, 0.49]}, "too few"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        monthly(seasonal(40), **keys)


@pytest.mark.parametrize("lags", [(1,), (12,), (1, 2), (1, 2, 3, 12, 13), (2, 3, 4)])
def test_lags_are_read_as_they_are_shown(lags):
    typed = settings.typed_lags(settings.spelt_lags(lags))
    assert monthly(seasonal(60), lags=typed).dataset.lagging.lags == lags
