"""A comparison's repeats are single runs, its folds are folds, and its verdicts are fair."""

import csv
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.base.errors import InputError
from core.datasets import folds
from core.datasets.split import TEST, TRAINING, VALIDATION
from core.lab import labfile
from core.lab.compare_section import COMPARE, HIDDEN, resized
from core.lab.usual_methods import with_usual_methods
from core.methods import Method
from core.studies.compare import text
from core.studies.compare.cases import Cases, divided
from core.studies.compare.repeats import CompareJob
from core.studies.compare.significance import against_the_best, paired_p, t_tail
from core.studies.compare.standings import Spread
from core.studies.compare_study import COMPARISONS, compare_json
from core.studies.lab_results import LabResults
from core.studies.runs.results import solve
from core.tables.csvfile import Dialect

RULE = '{method = "rule", rule = "x = x - 0.05*g", max_iterations = 40}'
TWO = '{method = "bfgs"}, {method = "levenberg-marquardt"}'
VALLEY = 'kind = "formula", formula = "100(y - x^2)^2 + (1 - x)^2"'
SINE = 'kind = "network", layers = [1, 2, 1], target = "sin(2p)", points = 15, noise = 0.1'


def table(classes=False, twins=1, keys=""):
    random = np.random.default_rng(1)
    x = np.tile(random.normal(size=(90 // twins, 2)).round(3), (twins, 1))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + 0.2 * random.normal(size=len(x))
    targets = np.array(list("abc"))[np.digitize(y, [-0.3, 1])] if classes else y.round(3)
    gaps = (np.arange(len(x)) % 9 == 0) & (twins == 1)
    rows = (f"{'' if g else a},{b},{t}" for (a, b), t, g in zip(x, targets, gaps, strict=True))
    return 'kind = "network", hidden = [3], table_text = "u,v,y\\n' + "\\n".join(rows) + f'"{keys}'


def lab_of(problem, runs=TWO, compare="repeats = 3", seed=5):
    return labfile.loads(
        f"format = 1\nseed = {seed}\n[[experiment]]\nproblem = {{{problem}}}\nrun = [{runs}]\n"
        f"compare = {{{compare}}}"
    )


def compared(*parts, **keys):
    return LabResults(lab_of(*parts, **keys)).of(COMPARISONS, 0)


@pytest.mark.parametrize(("classes", "measure"), [(False, "rmse"), (True, "accuracy")])
def test_a_repeat_is_the_lab_with_the_next_seed(classes, measure):
    runs = f'{TWO}, {{method = "adam", restarts = 3, max_iterations = 30}}, {RULE}'
    lab = lab_of(table(classes), runs)
    found = LabResults(lab).as_json(0)["compare"]
    singles = [LabResults(lab.with_seed(5 + k)) for k in range(3)]
    singles = [solve(one.lab.experiments[0], one.lab.seed).results for one in singles]
    for index, entry in enumerate(found):
        values = [one[index].metrics["test"][measure] for one in singles]
        assert (entry["hidden"], entry["values"]) == ([3], values)
        assert (entry["mean"], entry["sd"]) == (np.mean(values), np.std(values, ddof=1))
        assert entry["evaluations"] == np.mean([one[index].evaluations for one in singles])
        assert entry["baseline"] == np.mean([one[0].metrics["test"]["baseline"] for one in singles])


@pytest.mark.parametrize(
    "problem",
    [VALLEY, SINE, 'kind = "filter"', 'kind = "formula", formula = "x^4 + y^2 + (z - x)^2"',
     'kind = "formula", formula = "x^4 - x"', table(keys=", split = [1, 0, 0]")],
    ids=range(6),
)  # fmt: skip
def test_an_opened_repeat_ends_with_its_value(problem):
    method = "lms" if "filter" in problem else "momentum"
    lab = lab_of(problem, f'{{method = "{method}", max_iterations = 9}}')
    standings = LabResults(lab).of(COMPARISONS, 0)
    values, opened = standings.entries[0].each("value"), []
    for action in filter(lambda one: one.menu, COMPARISONS.actions(standings)):
        experiment = action.edit(lab.experiments[0]).reseeded(action.seed)
        opened.append(solve(experiment, action.seed).results[0].value)
    assert values.tolist() == opened
    assert len(set(opened)) == 3


def test_starts_are_shared_and_fill_the_map():
    lab = lab_of(VALLEY, '{method = "bfgs", start = [0, 0]}, {method = "newton"}', "repeats = 200")
    experiment = lab.experiments[0]
    cases, view = Cases(experiment, 5), experiment.shown_view(5)
    one, other = (
        np.array([cases.start_of(experiment.problem, run, k) for k in range(200)])
        for run in experiment.runs
    )
    np.testing.assert_array_equal(one, other)
    shares = (one - view.low) / np.subtract(view.high, view.low)
    assert min(stats.kstest(column, "uniform").pvalue for column in shares.T) > 0.01


def test_threads_change_nothing():
    experiment = lab_of(table(), compare="folds = 4, hidden = [2, [3, 2]]").experiments[0]
    parts = (CompareJob(Cases(experiment, 5), threads).finish() for threads in (1, 5))
    one, other = (compare_json(COMPARISONS.result(experiment, 5, {0: part})) for part in parts)
    assert one == other
    assert [entry["hidden"] for entry in one] == [[2], [3, 2]] * 2


@pytest.mark.parametrize("twins", [1, 3])
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("count", [2, 7, 30])
def test_every_row_is_tested_once(classes, twins, count):
    cases = Cases(lab_of(table(classes, twins), compare=f"folds = {count}").experiments[0], 5)
    datasets = [cases.problem_of(0, k).dataset for k in range(count)]
    tested = np.array([one.parts == TEST for one in datasets])
    assert (tested.sum(axis=0) == 1).all()
    assert np.ptp(tested.sum(axis=1)) <= twins
    for stratum in np.unique(strata := datasets[0].strata) if twins == 1 else ():
        assert np.ptp(tested[:, strata == stratum].sum(axis=1)) <= 1
    for dataset in datasets:
        assert (dataset.parts.reshape(twins, -1) == dataset.parts[: 90 // twins]).all()
        assert dataset.part_sizes[VALIDATION] > 0
        trained = dataset.input_columns[0].numbers[dataset.rows[dataset.parts == TRAINING]]
        assert dataset.features[0][0].centre == pytest.approx(np.nanmean(trained))


@pytest.mark.parametrize("split", ["[0.7, 0.15, 0.15]", "[0.8, 0, 0.2]"])
def test_a_series_is_tested_only_on_what_comes_later(split):
    problem = f'kind = "network", example = "demand", split = {split}'
    standings, tested = compared(problem, compare="folds = 4, hidden = [1, 2]"), []
    assert standings.chosen
    for k in range(4):
        dataset = standings.cases.problem_of(0, k).dataset
        for one in (dataset, standings.cases.validating_problem(0, k).dataset):
            assert (np.diff(one.parts) >= 0).all()
        tested += dataset.rows[dataset.parts == TEST].tolist()
    rows = standings.experiment.problem.dataset.rows
    assert tested == rows[len(rows) // 2 :].tolist()


def test_a_size_is_chosen_by_validation_alone():
    standings = compared(table(), '{method = "bfgs"}', "repeats = 4, hidden = [[], 1, 4, 9]")
    errors = {entry.hidden: entry.spread("validation").mean for entry in standings.entries}
    best = min(errors, key=errors.get)
    assert standings.chosen.hidden == best
    single = resized(standings.experiment.problem, best).reseeded(6)
    metrics = solve(replace(standings.experiment, problem=single), 6).results[0].metrics
    assert standings.chosen.repeats[1].validation == metrics["validation"]["rmse"]
    part = standings.parts[0]
    for (_, size), repeats in part.finished.items():
        repeats[:] = [replace(one, value=float(size > 0)) for one in repeats]
    again = COMPARISONS.result(standings.experiment, 5, {0: part})
    assert again.chosen.hidden == best != ()
    adopt = next(one for one in COMPARISONS.actions(again) if one.title.startswith("Use size"))
    assert adopt.edit(again.experiment).problem.network.layers[1:-1] == best


@pytest.mark.parametrize("count", ["repeats = 3", "folds = 3"])
def test_without_validation_rows_some_training_rows_choose_the_size(count):
    standings = compared(table(keys=", split = [0.8, 0, 0.2]"), compare=f"{count}, hidden=[[], 4]")
    assert standings.chosen.hidden == (4,)
    for k in range(3):
        outer = standings.cases.problem_of(0, k).dataset.parts
        inner = standings.cases.validating_problem(0, k).dataset.parts
        assert set(inner[outer == TEST]) == {folds.UNUSED}
        assert set(inner[outer == TRAINING]) == {TRAINING, TEST}


def test_with_no_rows_to_hold_back_no_size_is_chosen():
    standings = compared(SINE, compare="repeats = 2, hidden = [1, 2]")
    assert standings.chosen is None
    assert [{e.hidden for e in (c.best, *c.others)} for c in standings.contests] == [{(1,)}, {(2,)}]


def test_learning_from_the_validation_rows_flatters_no_size(monkeypatch):
    def greedy(method, problem):
        parts = problem.dataset.parts
        return divided(problem, np.where(parts == VALIDATION, TRAINING, parts))

    keys = table(keys=", patience = 0"), '{method = "bfgs", max_iterations = 60}'
    honest = compared(*keys, "repeats = 2, hidden = [2, 12]").entries
    monkeypatch.setattr(Method, "surface", greedy)
    found = compared(*keys, "repeats = 2, hidden = [2, 12]").entries
    for one, other in zip(honest, found, strict=True):
        assert one.each("validation").tolist() == other.each("validation").tolist()
        assert one.each("value").tolist() != other.each("value").tolist()


def test_diverged_repeats_are_counted_and_cannot_win(tmp_path):
    runs = '{method = "steepest-descent", rate = 0.002}, {method = "adam", max_iterations = 1}'
    standings = compared(VALLEY, runs, "repeats = 30")
    risky, slow = standings.entries
    lost = int(np.isnan(risky.each("value")).sum())
    assert 0 < lost == risky.failed < 30
    assert risky.spread().mean < slow.spread().mean
    assert standings.contests[0].best is slow
    shown = text.table(standings)
    assert shown.rows[0][shown.headings.index("Failed")] == str(lost)
    assert f"leave out: {lost}." in " ".join(text.conclusions(standings))
    list(COMPARISONS.tables(standings.experiment))[1].write(standings, Dialect(), tmp_path / "a")
    rows = list(csv.DictReader((tmp_path / "a").read_text().splitlines()))
    assert [row["stop"] for row in rows if not row["value"]] == ["diverged"] * lost
    assert len(rows) == 60


def test_methods_that_reach_one_minimum_are_the_same():
    standings = compared(VALLEY, '{method = "bfgs"}, {method = "newton"}', "repeats = 20")
    assert {row[-1] for row in text.table(standings).rows} == {"best mean", "the same"}


def test_a_size_too_large_for_a_method_says_so():
    runs = '{method = "levenberg-marquardt", max_iterations = 1}'
    small, large = compared(table(), runs, "repeats = 2, hidden = [2, [90, 90]]").entries
    assert (len(small.repeats), len(large.repeats)) == (2, 0)
    assert "free parameters" in large.obstacle


def test_once_stopped_it_keeps_what_has_finished():
    endless = '{method = "lms", max_iterations = 1000000000000, gradient_tol = 0, rate = 0.01}'
    experiment = lab_of('kind = "filter"', f'{{method = "bfgs"}}, {endless}').experiments[0]
    job = CompareJob(Cases(experiment, 5), 1)
    while not job.result().finished[0, 0]:
        job.work(0.01)
    job.abandon()
    standings = COMPARISONS.result(experiment, 5, {0: job.result()})
    assert job.stopped
    assert standings.progress == (1, 6)
    shown = text.table(standings)
    assert [row[shown.headings.index("Finished")] for row in shown.rows] == ["1", "0"]


@pytest.mark.parametrize(
    ("problem", "keys", "cause"),
    [
        (VALLEY, "folds = 3", "only a table"),
        (VALLEY, "hidden = [3]", "needs a network"),
        (table(), "folds = 3, repeats = 2", "only one of"),
        (table(twins=3), "folds = 31", "limit here is 30"),
        (table(), "hidden = [[0]]", "such as"),
        (table(), "hidden = 3", "such as"),
        (table(), "hidden = [[900, 900]]", "the limit is"),
        (table(), f"repeats = 1000, hidden = {list(range(1, 12))}", "limit here is 909"),
    ],
    ids=range(8),
)
def test_what_cannot_be_run_is_refused(problem, keys, cause):
    with pytest.raises(InputError, match=cause):
        lab_of(problem, '{method = "bfgs"}, {method = "adam"}', keys)


def test_it_is_saved_as_far_as_it_still_suits_the_problem():
    lab = lab_of(table(), '{method = "bfgs"}', "folds = 4, hidden = [[], 5, [2, 2]]")
    settings = {"repeats": None, "folds": 4, "hidden": ((), (5,), (2, 2))}
    assert COMPARE.settings(labfile.loads(labfile.dumps(lab)).experiments[0]) == settings
    assert HIDDEN.check(HIDDEN.parse("0 5; 2 x 2")) == settings["hidden"]
    moved = lab.experiments[0].afresh_on(lab_of(VALLEY, "").experiments[0].problem)
    (again,) = labfile.loads(labfile.dumps(lab.with_experiment(0, moved))).experiments
    assert COMPARE.settings(again) == {"repeats": 20, "folds": None, "hidden": None}


@pytest.mark.parametrize("problem", [VALLEY, SINE, table(True)], ids=range(3))
def test_the_usual_methods_are_five_that_can_run(problem):
    experiment = with_usual_methods(lab_of(problem, '{method = "bfgs"}').experiments[0])
    assert len({run.method_key for run in experiment.active_runs().values()}) == 5
    assert with_usual_methods(experiment) is experiment


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 6, 19, 20, 999])
def test_the_t_distribution_is_scipys(freedom):
    for t in (0, 0.3, -1.7, 2.1, 6, 1e9):
        assert t_tail(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), abs=1e-13)


def test_the_paired_test_and_its_corrections():
    a, b = np.random.default_rng(0).normal([[0], [0.7]], size=(2, 12))
    plain = stats.ttest_rel(a, b)
    assert paired_p(1e200 * (a - b), 0) == pytest.approx(plain.pvalue)
    shrunk = plain.statistic / math.sqrt(1 + 12 * 0.25)
    assert paired_p(a - b, 0.25) == pytest.approx(2 * stats.t.sf(abs(shrunk), 11))
    # Four methods make six pairs.
    assert against_the_best([0.5, 0.01, 0.011]) == pytest.approx([1, 0.06, 0.06])


def test_equal_methods_are_seldom_called_different():
    """Five lines, each fitted on an input as good as the others', over resplits of one table."""
    random, alarms = np.random.default_rng(0), {0.0: 0, 15 / 85: 0}
    for _ in range(1000):
        x = random.normal(size=(5, 100))
        y = x.sum(axis=0) + random.normal(size=100)
        test, train = np.hsplit(random.permuted(np.tile(np.arange(100), (20, 1)), axis=1), [15])
        slopes = (x[:, train] * y[train]).sum(axis=2) / (x[:, train] ** 2).sum(axis=2)
        errors = np.sqrt(((slopes[..., None] * x[:, test] - y[test]) ** 2).mean(axis=2))
        best, *others = sorted(errors, key=np.mean)
        for overlap in alarms:
            chances = against_the_best([paired_p(one - best, overlap) for one in others])
            alarms[overlap] += chances.min() < 0.05
    assert alarms[15 / 85] <= 70
    assert alarms[0.0] > 400


@pytest.mark.parametrize(
    ("mean", "sd", "shown"),
    [(1.2345, 0.0996, "1.23 ± 0.10"), (1234.5, 250, "1234 ± 250"), (2e-16, 9e-16, "2e-16 ± 9e-16"),
     (-0.0001, 0.5, "0.00 ± 0.50"), (3.0, math.nan, "3"), (math.nan, math.nan, "–")],
)  # fmt: skip
def test_a_mean_has_the_digits_that_its_deviation_allows(mean, sd, shown):
    assert text.plus_minus(Spread(mean, sd)) == shown


def with_values(standings, *values):
    """The same comparison, had each entry's repeats come out so."""
    part = standings.parts[0]
    finished = {
        place: [
            replace(repeats[0], number=k, value=one, validation=one) for k, one in enumerate(own)
        ]
        for (place, repeats), own in zip(part.finished.items(), values, strict=True)
    }
    return replace(standings, parts={0: replace(part, finished=finished)})


def test_a_method_that_always_loses_is_not_put_down_to_noise():
    best = 0.8 + 0.01 * np.arange(20)
    standings = with_values(compared(table()), best, best + np.tile([0.2, 0.2, 0.2, 9], 5))
    said, row = " ".join(text.conclusions(standings)), text.table(standings).rows[1]
    assert row[-2] == "0 of 20" and row[-1].startswith("usually behind, not proven (p = 0.")
    assert "in nearly every repeat" in said and "cannot tell" not in said
    standings = with_values(standings, best, best + np.tile([-0.2, 0.2, 0.2, 9], 5))
    assert text.table(standings).rows[1][-1].startswith("within the noise")


@pytest.mark.parametrize("gain", [1, -1])
def test_it_says_when_the_chosen_size_is_the_largest_tried(gain):
    standings = compared(table(), '{method = "bfgs"}', "repeats = 2, hidden = [1, 2]")
    small = 2 + 0.01 * np.arange(20)
    said = " ".join(text.conclusions(with_values(standings, small, small - gain)))
    assert ("largest tried" in said) == (gain > 0)
