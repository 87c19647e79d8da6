import csv
import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from core.base.errors import InputError
from core.base.hand_in_file import REPORT, unpack
from core.cli.main import main
from core.datasets.builtin import EXAMPLES
from core.datasets.split import TEST, TRAINING, VALIDATION, split_rows
from core.engine.run import Run
from core.export.hand_in import write_hand_in
from core.lab import labfile
from core.lab.model import Experiment, Lab, RunSpec
from core.lab.table_defaults import default_run, with_defaults
from core.methods import METHODS
from core.problems import read_problem
from core.problems.network.metrics import assess
from core.problems.network.saved_model import Model, load_model, save_model
from core.settings.toml_section import Context, Section
from core.studies.lab_results import LabResults
from core.studies.runs.results import RunJob, solve
from core.tables import parse_table
from tests.oracles import PENALISING, SMOOTH_METHODS


def leaves(count=240):
    """Made-up leaves: an identifier, two measures, soil, mass and a class. One row has a gap."""
    random = np.random.default_rng(0)
    length, width = random.uniform(2, 9, (2, count))
    soil = random.choice(["clay", "=sand"], count)
    mass = 1000 + 30 * length * width + 200 * (soil == "clay") + random.normal(0, 10, count)
    kind = np.where(length > 1.2 * width, "crop", "weed")
    rows = [["id", "length $a$", "width", "soil", "mass", "kind"]]
    rows += zip(
        range(1, count + 1), length.round(2), width.round(2), soil, mass.round(1), kind, strict=True
    )
    rows[5] = (*rows[5][:2], "NA", *rows[5][3:])
    return rows


def as_text(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


def network(rows=None, seed=0, **keys):
    keys = {"kind": "network", "table_text": as_text(rows or leaves())} | keys
    return read_problem(Section(keys, context=Context(seed=seed)))


def train(problem, key="scaled-conjugate-gradient", seed=0, restarts=1, **settings):
    run = RunSpec(key, METHODS[key].defaults() | settings, restarts=restarts)
    return solve(Experiment("", problem, (run,)), seed).results[0]


def test_the_defaults_drop_the_identifier_fill_the_gap_and_code_text():
    problem = network()
    assert [column.name for column in problem.dataset.input_columns] == [
        "length $a$",
        "width",
        "soil",
        "mass",
    ]
    assert (problem.network.layers, problem.network.transfer) == ((5, 10, 2), ("tansig", "softmax"))
    assert (len(problem.dataset.rows), problem.loss.name) == (240, "cross-entropy")


@pytest.mark.parametrize("seed", range(10))
def test_the_split_is_stratified_and_has_the_sizes_asked_for(seed):
    strata = np.repeat([0, 1, 2, 3], [400, 60, 20, 1])
    parts = split_rows(strata, (0.7, 0.15, 0.15), seed)
    assert np.bincount(parts).tolist() == [337, 72, 72]
    for stratum, size in enumerate((400, 60, 20)):
        assert np.bincount(parts[strata == stratum]) == pytest.approx(
            np.array([0.7, 0.15, 0.15]) * size, abs=2
        )
    assert parts[-1] == TRAINING


def test_nothing_in_the_test_rows_reaches_the_weights():
    rows, first = leaves(), network(target_columns=["mass"])
    for row in first.dataset.rows[first.dataset.parts == TEST] + 1:
        rows[row] = (rows[row][0], 1e4 + row / 8, -50 - row / 8, *rows[row][3:])
    second = network(rows, target_columns=["mass"])
    assert first.dataset.features == second.dataset.features
    assert train(first, restarts=4).point == train(second, restarts=4).point
    assert first.patterns.inputs[:, 0].mean() == pytest.approx(0, abs=1e-12)
    assert first.patterns.inputs[:, 0].std() == pytest.approx(1)


def test_results_are_in_the_tables_units():
    problem = network(target_columns=["mass"], input_columns=[2, 3, "SOIL"])
    result = train(problem, "levenberg-marquardt")
    tested = problem.dataset.parts == TEST
    actual = problem.dataset.target_columns[0].numbers[problem.dataset.rows][tested]
    errors = assess(problem, result.point).outputs[tested, 0] - actual
    assert result.metrics["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.metrics["test"]["r2"] == pytest.approx(1 - np.mean(errors**2) / actual.var())
    assert 7 < result.metrics["test"]["rmse"] < 20


@pytest.mark.parametrize(
    "key", [key for key in SMOOTH_METHODS if key not in ("newton", "lms", *PENALISING)]
)
def test_early_stopping_ends_with_the_best_weights(key):
    problem = network(patience=3)
    result = train(problem, key, max_iterations=60)
    validation = result.trace.column("validation")
    assert result.validation == validation.min() == validation[result.row]
    assert result.point == result.trace.points[result.row].tolist()
    if result.ending.stop == "validation" and key != "nelder-mead":
        assert result.iterations - result.restored == 3


def test_a_simplex_uses_up_patience_only_when_its_best_vertex_changes():
    result = train(network(patience=3), "nelder-mead", max_iterations=5000)
    assert result.ending.stop == "validation"
    assert np.count_nonzero(np.diff(result.trace.values[result.row :])) == 3
    assert result.iterations - result.restored > 3


def test_the_validation_error_is_the_plain_cross_entropy_of_those_rows():
    problem = network()
    result = train(problem)
    found, held = assess(problem, result.point), problem.dataset.parts == VALIDATION
    assert result.validation == pytest.approx(
        -np.log(found.outputs[held, found.actual[held]]).mean()
    )


def test_restarts_keep_the_lowest_validation_error():
    problem, method = network(hidden=[2]), METHODS["scaled-conjugate-gradient"]
    starts = [problem.default_start(0), *(problem.network.fresh_start([0, k]) for k in range(1, 6))]
    each = [Run(problem, method, method.defaults(), start).finish().state for start in starts]
    assert train(problem, restarts=6).validation == min(state.best_validation for state in each)


@pytest.mark.parametrize("keys", [{"patience": 0}, {"split": [1, 0, 0]}, {"patience": 10**4}])
def test_stopped_restarts_keep_the_best_that_was_trained(keys, monkeypatch):
    monkeypatch.setattr("core.engine.logged_batch.core_count", lambda: 2)
    problem, method = network(hidden=[2], **keys), METHODS["steepest-descent"]
    settings = method.defaults() | {"rate": 1e-6, "max_iterations": 10**9}
    starts = [problem.default_start(0), problem.network.fresh_start([0, 1])]
    spec = RunSpec(method.key, settings, restarts=5)
    job = RunJob(Experiment("", problem, (spec,)), spec, 0, 2**20)
    job.begin()
    under_way = job._restarts.batch.under_way
    while sum(one.state.iteration > 20 for one in under_way.copy()) < 2:
        job.work(0)
    rivals = under_way.copy()
    job.halt()
    result = job.finish()
    trace = result.trace
    assert (result.ending.stop, result.restarts_done) == ("cancelled", 2)
    assert result.evaluations > trace.last_iteration >= 20
    measure = "validation" if problem.validation else "value"
    assert trace.column(measure)[-1] == min(one.trace.column(measure)[-1] for one in rivals)
    assert trace.points[0].tolist() in [start.tolist() for start in starts]
    limited = settings | {"max_iterations": trace.last_iteration}
    again = Run(problem, method, limited, trace.points[0]).finish()
    assert again.trace.rows[-1].tolist() == trace.rows[-1].tolist()


@pytest.mark.parametrize("target", ["kind", "mass"])
def test_weight_decay_is_in_the_gradient_and_the_hessian(target):
    problem = network(target_columns=[target], hidden=[3], weight_decay=0.3)
    x, steps = problem.default_start(1), 1e-6 * np.eye(problem.size)
    slopes = (problem.values(x + steps) - problem.values(x - steps)) / 2e-6
    assert problem.gradient(x) == pytest.approx(slopes, abs=1e-7)
    bends = [(problem.gradient(x + step) - problem.gradient(x - step)) / 2e-6 for step in steps]
    assert problem.hessian(x) == pytest.approx(np.array(bends), abs=1e-6)
    weights = np.array([name[0] == "w" for name in problem.names])
    plain = problem.edited(weight_decay=0).values(x[None])
    assert problem.values(x[None]) - plain == pytest.approx(0.3 * x[weights] @ x[weights])


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_example_is_learned_with_the_defaults_on_any_seed(example):
    for seed in range(5):
        keys = {"kind": "network", "example": example} | EXAMPLES[example].keys
        problem = read_problem(Section(keys, context=Context(seed=seed)))
        *_, scores = solve(with_defaults(Experiment("", problem)), seed).results[0].metrics.values()
        assert scores.get("accuracy", scores.get("r2")) > 0.92


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target_columns": ["masa"]}, 'nearest is "mass"'),
        ({"target_columns": ["kind", "mass"]}, "one target"),
        ({"input_columns": ["kind"], "target_columns": ["kind"]}, "both"),
        ({"layers": [4, 3, 2]}, r"\[5, …, 2\]"),
        ({"hidden": [3000, 1000]}, "limit"),
        ({"split": [0.5, 0.5, 0.5]}, "add up"),
        ({"target_columns": ["mass"], "task": "classification"}, "2 to 200"),
    ],
)
def test_bad_settings_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        network(**keys)


def test_a_network_too_big_for_a_matrix_names_a_method_that_fits():
    assert "conjugate-gradient" in METHODS["levenberg-marquardt"].obstacle(network(hidden=[60, 60]))


@pytest.fixture
def saved_lab(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "hojas.csv").write_text(as_text(leaves()))
    problem = read_problem(
        Section({"kind": "network", "table": str(tmp_path / "data" / "hojas.csv")})
    )
    lab = Lab(
        experiments=(Experiment("leaves", problem, (default_run(problem),)),), author="Ana $x$"
    )
    (tmp_path / "labs").mkdir()
    labfile.save(lab, tmp_path / "labs" / "lab.ladera")
    return tmp_path / "labs" / "lab.ladera"


def run_json(path, capsys, *more):
    assert main(["run", str(path), "--json", *more]) == 0
    return json.loads(capsys.readouterr().out)["experiments"][0]["runs"][0] | {"seconds": 0}


def test_a_lab_works_when_handed_over_with_its_table(saved_lab, tmp_path, capsys):
    assert 'table = "../data/hojas.csv"' in saved_lab.read_text()
    before, other = run_json(saved_lab, capsys), tmp_path / "elsewhere" / "deep"
    assert before["metrics"]["test"]["accuracy"] > 0.9
    other.mkdir(parents=True)
    shutil.copy(saved_lab, other)
    assert main(["run", str(other / "lab.ladera")]) == 2
    assert "hojas.csv" in capsys.readouterr().err
    shutil.copy(tmp_path / "data" / "hojas.csv", other)
    assert run_json(other / "lab.ladera", capsys) == before


def test_a_hand_in_reproduces_its_numbers_on_its_own(saved_lab, tmp_path, capsys):
    lab = replace(labfile.load(saved_lab), notes="línea\n" * 90)
    before = run_json(saved_lab, capsys)
    write_hand_in(LabResults(lab), tmp_path / "a.handin")
    shutil.rmtree(tmp_path / "data")
    assert run_json(tmp_path / "a.handin", capsys) == before
    report = unpack((tmp_path / "a.handin").read_bytes(), REPORT, 2**21)
    assert len(PdfReader(io.BytesIO(report)).pages) >= 2


def test_predict_matches_columns_by_name_and_keeps_text_as_text(saved_lab, tmp_path, capsys):
    run_json(saved_lab, capsys, "--out", str(tmp_path), "--figures", "svg")
    stem = tmp_path / "leaves" / "bayesian-committee"
    with open(f"{stem}-predictions.csv") as file:  # noqa: PTH123
        own = list(csv.DictReader(file))
    assert [own[4][key] for key in ("width", "predicted_kind", "filled")] == ["NA", "weed", "width"]
    assert {row["soil"] for row in own} == {"clay", "'=sand"}
    rows = [row[-2:0:-1] for row in leaves()[:4]] + [(2000, "peat", 3, 3)]
    (tmp_path / "new.csv").write_text(as_text(rows).upper())
    assert main(["predict", f"{stem}-network.json", str(tmp_path / "new.csv")]) == 0
    printed = capsys.readouterr()
    new = list(csv.DictReader(printed.out.splitlines()))
    assert [row["probability_crop"] for row in new] == [
        *(row["probability_crop"] for row in own[:3]),
        "",
    ]
    assert printed.err.endswith("no prediction: 1.\n")


@pytest.mark.parametrize(
    "key", ["layers", "transfer", "weights", "inputs", "targets", "ladera_model"]
)
@pytest.mark.parametrize("junk", [None, [], [0], "x", [{}], 10**15])
def test_a_damaged_model_is_refused(tmp_path, key, junk):
    problem, path = network(), tmp_path / "network.json"
    save_model(Model.of(problem, problem.default_start(0)), path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: junk}))
    with pytest.raises(InputError):
        load_model(path)


def test_the_filter_learns_recorded_signals():
    random = np.random.default_rng(0)
    v = random.normal(size=3000)
    o = np.convolve(v, [0.5, -0.3, 0.1])[:3000] + random.normal(0, 0.05, 3000)
    text = as_text([("t", "v", "o"), *zip(np.arange(3000) / 100, v, o, strict=True)])
    problem = read_problem(Section({"kind": "filter", "table_text": text, "taps": 4}))
    z = np.column_stack([np.r_[np.zeros(delay), v[: 3000 - delay]] for delay in range(4)])
    assert problem.signals.r == pytest.approx(z.T @ z / 3000)
    assert problem.optimum == pytest.approx(np.linalg.lstsq(z, o)[0])
    w = np.zeros(4)
    for row, target in zip(z, o, strict=True):
        w += 2 * 0.01 * (target - w @ row) * row
    assert train(problem, "lms", rate=0.01, max_iterations=3000).point == pytest.approx(w)


@pytest.mark.parametrize("count", [8, 10, 12, 25])
def test_a_small_regression_does_not_always_hold_out_its_largest_targets(count):
    rows = [("v", "i"), *((k / 7, k * k) for k in range(count))]
    kept = [
        network(rows, seed, split=[0.7, 0.15, 0.15]).dataset.parts[-1] == TRAINING
        for seed in range(40)
    ]
    assert 20 < sum(kept) < 38


def test_a_slip_of_the_keyboard_costs_only_its_row():
    rows = leaves()
    rows[9] = (*rows[9][:4], "12x0", rows[9][5])
    problem = network([row[:5] for row in rows])
    assert (problem.dataset.target_columns[0].name, len(problem.dataset.rows)) == ("mass", 239)
    assert '"12x0" on line 10' in " ".join(problem.table.remarks())


def test_a_clock_is_an_input_and_a_constant_is_not():
    problem = network([("t", "g", "y"), *((k, 9.8, k * k / 3) for k in range(1, 30))])
    assert [column.name for column in problem.dataset.input_columns] == ["t"]


def test_each_of_several_targets_has_its_own_error():
    scores = train(network(target_columns=["mass", "width"])).metrics["test"]
    assert scores["rmse_mass"] > 20 * scores["rmse_width"]
    assert scores["rmse"] ** 2 == pytest.approx(
        (scores["rmse_mass"] ** 2 + scores["rmse_width"] ** 2) / 2
    )


def test_with_no_header_columns_go_by_place_or_are_refused():
    rows = [(row[4], row[1], row[2]) for row in leaves()[6:]]
    problem = network(rows, target_columns=[1])
    model = Model.of(problem, train(problem).point)
    whole = model.outputs(model.columns_in(problem.table))
    inputs = [row[1:] for row in rows]
    for table in (inputs, [("a", "b"), *inputs]):
        assert (
            model.outputs(model.columns_in(parse_table(as_text(table)))).tolist() == whole.tolist()
        )
    with pytest.raises(InputError, match="it has 4"):
        model.columns_in(parse_table(as_text([(7, *row) for row in rows])))
