"""What is chosen for a table, on made-up tables of each kind."""

from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest

from core.base.errors import InputError
from core.datasets.split import DEFAULT_SPLIT, TEST, TRAINING, bands_of, split_rows
from core.lab import labfile
from core.lab.model import Lab
from core.lab.table_edits import answered, renamed, table_experiment, with_role
from core.problems import read_problem
from core.problems.network.metrics import Assessment, assess
from core.settings.toml_section import Context, Section
from core.tables.notes import Level

N = 90


def problem_on(columns, seed=0, header=True, **keys):
    rows = [list(columns)] * header + list(zip(*columns.values(), strict=True))
    text = "\n".join(",".join(map(str, row)) for row in rows)
    keys = {"kind": "network", "table_text": text} | keys
    return read_problem(Section(keys, context=Context(seed=seed)))


def dataset(columns, **keys):
    return problem_on(columns, **keys).dataset


def names(columns):
    return " ".join(column.name for column in columns)


def said(notes):
    return " ".join(note() for note in notes)


@pytest.fixture(params=range(3))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def free(random):
    return random.uniform(1, 9, (4, N)).round(2)


def test_targets_are_found_wherever_they_stand(random, free):
    a, b, c, d = free
    y, kind = (3 * a + 2 * b + 2 * c + random.normal(0, 0.5, N)).round(2), np.arange(N) % 3
    hot = np.eye(3, dtype=int)[kind].T
    apart = [
        (one / 4 + shift[kind]).round(2) for one, shift in zip(free, np.eye(4, 3) * 3, strict=True)
    ]
    for wanted, columns in [
        ("precio", {"precio": y, "area": a, "edad": b, "pisos": c}),
        ("precio", {"area": a, "edad": b, "pisos": c, "precio": y}),
        ("ruido", {"area": a, "edad": b, "pisos": c, "ruido": d}),
        ("Y", {"Y": d, "a": a, "b": b}),
        ("z", {"x": a, "y": b, "z": y}),
        ("T", {"T": d, "p1": a, "p2": b, "p3": c}),
        ("t1 t2", {"p1": a, "p2": b, "t1": c, "t2": d}),
        ("ch2", {"s": np.arange(N) / 10, "ch1": a, "ch2": b}),
        ("gato perro ave", {"a": a, "b": b, "gato": hot[0], "perro": hot[1], "ave": hot[2]}),
        ("u v w", {"a": a, "u": 2 * hot[0] - 1, "v": 2 * hot[1] - 1, "w": 2 * hot[2] - 1}),
        ("b", {"u": hot[0], "v": hot[1], "w": hot[2], "a": a, "b": b}),
        ("cultivar", {"cultivar": kind + 1, **dict(zip("abcd", apart, strict=True))}),
        ("b", {"a": a, "b": b, "fecha": [date(2020, 1, 1) + timedelta(k) for k in range(N)]}),
        ("volts", {"volts": a, "s": np.arange(N) / 10}),
        ("c", {"a": a, "b": b, "c": y, "t": np.arange(N)}),
    ]:
        assert names(dataset(columns).chosen_targets) == wanted, list(columns)


def test_a_doubtful_target_is_asked_about_and_one_answer_changes_it(free):
    problem = problem_on(dict(zip("abcd", free, strict=True)))
    (question,) = (note for note in problem.dataset.notes if note.level == Level.QUESTION)
    kept, other = (answered(problem, answer).dataset for answer in question.answers)
    assert (names(kept.chosen_targets), kept.notes) == ("d", [])
    assert (names(other.chosen_targets), names(other.input_columns)) == ("a", "b c d")


def test_identifiers_are_told_from_measurements(random, free):
    a, b, c, _ = free
    current = (40 * a**2 + b).round().astype(int)
    for name, values in [
        ("id", np.arange(N) + 1),
        ("N", np.arange(N) + 1001),
        ("muestra", random.permutation(N)),
        ("DNI", random.choice(80_000_000, N, replace=False) + 10_000_000),
        ("patient_id", np.arange(N) // 3),
        ("ID", np.sort(random.choice(900, N, replace=False))),
        ("alumno", [f"A{k}x" for k in range(N)]),
    ]:
        assert names(dataset({name: values, "a": a, "b": b, "y": c}).input_columns) == "a b", name
    assert names(dataset({"Vgs": a, "Id": current, "y": c}).input_columns) == "Vgs Id"
    years = {"año": np.arange(N) + 1901, "y": c}
    assert names(dataset(years, task="regression").input_columns) == "año"
    assert names(dataset({"Vgs": a, "Vds": b, "ID": current}).chosen_targets) == "ID"
    assert (
        names(dataset({"Id": current + (40 * b).astype(int), "Vgs": a, "Vds": b}).chosen_targets)
        == "Id"
    )


def test_whole_numbers_are_classes_or_amounts(random):
    count = 300
    a, b = random.normal(size=(2, count)).round(3)

    def task(target, shift=0):
        return dataset({"a": (a + shift).round(3), "b": b, "r": target}).task

    three, ten, many = (np.arange(count) % k for k in (3, 10, 26))
    for target, shift in [
        (a > 0, 0), (2 * (a > 0) - 1, 0), (2 + 2 * (b > 1), 0), (three, 3 * three),
        (10 * three + 10, 0), (ten, random.permutation(10)[ten]), (1 + np.arange(count) % 5, 0),
        (many + 1, random.permutation(26)[many]),
    ]:  # fmt: skip
        assert task(np.asarray(target, int), shift) == "classification", set(target)
    for target in [
        (5.5 + a).round(), (11 + 3 * a).round(), random.poisson(np.exp(0.5 + a / 2)),
        (100 * a).round(), np.argsort(np.argsort(a)) // 15, three / 2 + 0.25,
    ]:  # fmt: skip
        assert task(target) == "regression", set(target)


@pytest.mark.parametrize("code", [-200, -999, -9999, 999, 9999, -99.9, -1, 999.9])
def test_a_code_for_gaps_is_found(code, random):
    a, b = random.normal(25, 4, (2, N)).round(1)
    found = dataset({"a": np.where(np.arange(N) % 11, a, code), "y": b})
    assert (len(found.rows), found.notes[0].level) == (N - 9, Level.QUESTION)


def test_ordinary_extremes_are_not_codes(random):
    for values in [
        random.lognormal(3, 1.5, N).round(), random.integers(-1, 20, N), random.integers(0, 100, N),
        random.choice([1, 2, 5, 10, 100, 1000], N),
        random.exponential(5, N).round(1) * (np.arange(N) % 2),
        np.minimum(random.normal(90, 10, N).round(), 99), random.integers(-1, 2, N),
    ]:  # fmt: skip
        found = dataset({"a": values, "y": random.random(N)})
        assert "stands apart" not in said(found.notes), sorted(set(values))


def test_a_zero_that_cannot_be_is_asked_about_in_its_column_alone(random):
    glucose = np.where(np.arange(N) % 15, random.normal(120, 20, N).round(), 0)
    problem = problem_on({"children": np.arange(N) % 4, "glucose": glucose, "y": random.random(N)})
    assert problem.dataset.incomplete == 0
    taken = answered(problem, problem.dataset.notes[0].answers[1]).dataset
    assert [int(column.missing.sum()) for column in taken.input_columns] == [0, 6]


def test_a_plain_table_is_split_as_it_always_was(free):
    found = dataset({"a": free[0], "b": free[1], "y": free[2]}, seed=5)
    assert found.parts.tolist() == split_rows(bands_of(free[2]), DEFAULT_SPLIT, 5).tolist()


@pytest.mark.parametrize(("bits", "copies"), [(2, 1), (2, 25), (3, 1), (5, 1), (6, 2)])
def test_a_truth_table_is_never_split(bits, copies):
    points = np.array(list(product((-1, 1), repeat=bits)) * copies)
    found = dataset({f"x{k}": points[:, k] for k in range(bits)} | {"y": points.prod(axis=1)})
    assert found.part_sizes == (len(points), 0, 0)


def test_a_truth_table_may_have_several_outputs():
    a, b, c = np.array(list(product((0, 1), repeat=3))).T
    found = dataset({"a": a, "b": b, "c": c, "suma": a ^ b ^ c, "acarreo": (a + b + c) // 2})
    assert (names(found.chosen_targets), names(found.input_columns)) == ("suma acarreo", "a b c")


def test_one_row_is_refused():
    with pytest.raises(InputError, match="fewer than two rows"):
        dataset({"a": [1.5], "b": [2.5], "c": [3]})


def test_a_few_settings_measured_many_times_are_split_by_rows(random):
    dose = np.repeat([1, 2, 5, 10, 20], 20)
    found = dataset({"dose": dose, "y": np.log(dose) + random.normal(0, 0.1, 100)})
    assert found.part_sizes == (70, 15, 15)
    assert len(set(dose[found.parts == TRAINING])) == 5
    assert "new measurements" in said(found.notes)


def test_equal_rows_stay_together_whatever_their_targets_identifiers_and_gaps(random):
    twin = np.r_[random.integers(0, 60, 200), [0] * 90]
    a, b = random.random((2, 60)).round(3).astype(str)
    b[:20] = ""
    found = dataset({"id": range(290), "a": a[twin], "b": b[twin], "y": random.random(290)})
    assert len(set(zip(twin, found.parts, strict=True))) == len(set(twin))
    assert found.parts[-1] == TRAINING
    assert found.part_sizes == tuple(np.bincount(found.parts))
    assert min(found.part_sizes) > 10


def test_gaps_and_ranges_come_from_the_training_rows(free):
    a, b, y, _ = free
    soil = np.where(np.arange(N) % 9, np.where(b > 3, "sand", "clay"), "")
    found = dataset({"a": np.where(np.arange(N) % 7 == 1, np.nan, a), "soil": soil, "y": y})
    training = found.rows[found.parts == TRAINING]
    known, (number, _) = a[training[training % 7 != 1]], found.features[0]
    assert (number.centre, *number.span) == pytest.approx((known.mean(), known.min(), known.max()))
    assert (found.inputs[training % 7 == 1, 0] == 0).all()
    assert (found.inputs[training % 9 == 0, 1:] == [0, 1]).all()


def test_inputs_that_give_the_target_away_are_named(random, free):
    a, b, c, d = free
    passed = np.where(d > 5, "aprobado", "reprobado")
    for culprits, more, target in [
        ("e", {"e": 100 * d}, d),
        ("e", {"e": np.exp(d).round(3)}, d),
        ("e", {"e": d}, passed),
        ("e", {"e": 1 * (d > 5)}, passed),
        ("e", {"e": np.where(d > 5, "sí", "no")}, passed),
        ("e", {"e": (d > 5) + random.normal(0, 0.01, N)}, passed),
        ("a, b", {"e": d}, (a + b).round(2)),
    ]:
        found = dataset({"a": a, "b": b, "c": c, **more, "y": target})
        assert f"given away by {culprits}." in said(found.giveaways)
    for target in (a + b + c, d, a + random.normal(0, 0.5, N), np.where(a > b, "u", "v")):
        assert not dataset({"a": a, "b": b, "c": c, "y": target}).giveaways


@pytest.mark.parametrize("classifies", [False, True])
@pytest.mark.parametrize("count", [40, 400])
def test_luck_seldom_passes_for_learning_and_learning_is_seen(count, classifies):
    random = np.random.default_rng(0)
    y = np.arange(count) % 2 if classifies else random.normal(size=count)
    problem = problem_on({"x": random.random(count), "y": y})
    model, truth = (
        assess(problem, problem.default_start(0)).model,
        np.eye(2)[y] if classifies else y[:, None],
    )

    def is_learned(outputs):
        return not Assessment(problem, problem.dataset, model, outputs).shortfalls

    assert sum(is_learned(random.normal(0, 0.2, truth.shape)) for _ in range(300)) < 24
    assert all(is_learned(truth + random.normal(0, 0.1, truth.shape)) for _ in range(20))
    # Only the test rows have a say.
    is_test = problem.dataset.parts[:, None] == TEST
    assert not is_learned(np.where(is_test, -truth, truth))


def test_a_saved_lab_states_every_choice_and_asks_nothing_again(free):
    a, b, _, _ = free
    days = [f"{1 + k % 9}/{1 + k % 11}/2021" for k in range(N)]
    columns = {"a": np.where(np.arange(N) % 9, a, -999), "d": days, "b": b, "k": np.arange(N) % 4}
    problem = problem_on(columns, header=False)
    assert sum(note.level == Level.QUESTION for note in problem.dataset.notes) == 4
    for place, name in ((0, "señal"), (3, 'tipo "A"')):
        problem = renamed(problem, problem.dataset.table.columns[place], name)
    text = labfile.dumps(Lab(experiments=(table_experiment(problem),)))
    again = labfile.loads(text)
    opened = again.experiments[0].problem
    assert labfile.dumps(again) == text
    assert opened.dataset.features == problem.dataset.features
    assert not any(note.level == Level.QUESTION for note in opened.dataset.notes)
    back = renamed(opened, opened.dataset.table.columns[3], "")
    assert names(back.dataset.chosen_targets) == "column 4"


def test_one_hot_targets_can_be_ticked_one_by_one(free):
    hot = dict(zip("uvw", np.eye(3, dtype=int)[np.arange(N) % 3].T, strict=True))
    problem = problem_on({"a": free[0], "b": free[1], **hot}, target_columns=["u"])
    for place in (3, 4):
        problem = with_role(problem, problem.dataset.table.columns[place], True, True)
    assert (names(problem.dataset.chosen_targets), problem.dataset.widths) == ("u v w", (2, 3))
