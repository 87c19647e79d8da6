"""Multi-starts on a table, against its starts trained one at a time."""

import csv
import json

import numpy as np
import pytest

from core.cli.main import main
from core.engine.run import Run
from core.lab import labfile
from core.lab.examples import example_experiment
from core.studies.multistart.comparison import MultiStartComparison
from core.studies.multistart.results import run_multistart
from core.studies.multistart.sample_paths import sample_paths
from core.studies.multistart.text import advice, outcome_table

LAB = """format = 1
[[experiment]]
name = "t"
[experiment.problem]
kind = "network"
example = "{example}"
hidden = [4]
patience = 6
[[experiment.multistart]]
method = "scaled-conjugate-gradient"
starts = 12
max_iterations = {limit}
"""


def compared(example, limit):
    (experiment,) = labfile.loads(LAB.format(example=example, limit=limit)).experiments
    result = run_multistart(experiment.problem, experiment.multistarts[0], 0)
    return MultiStartComparison(experiment, 0, {0: result}), result


@pytest.mark.parametrize(("example", "limit"), [("moons", 500), ("moons", 14), ("sine", 500)])
def test_starts_are_compared_by_validation_error_and_grouped_by_their_stop(example, limit):
    comparison, result = compared(example, limit)
    problem, spec = result.surface, result.spec
    runs = [Run(problem, spec.method, spec.settings, start, 0).finish() for start in result.starts]
    errors = [run.trace.column("validation").min() for run in runs]
    best, early = int(np.argmin(errors)), sum(run.state.iteration < limit for run in runs)
    assert result.scores == pytest.approx(errors)
    assert comparison.best_start(0) == best
    counts = {one.end_point.kind: one.count for one in result.outcomes}
    assert early <= counts["validation"] == 12 - counts.get("unfinished", 0)
    (starred,) = (one for one in comparison.outcomes if one.is_best)
    assert starred.end_point.point.tolist() == result.ends[best].tolist()
    assert advice(comparison, 0).startswith(f"Start {best + 1} has the lowest validation error")
    assert outcome_table(comparison)[0][1] == "Validation error"
    assert next(iter(sample_paths(problem, result, 0).lines)) == best


def test_with_no_validation_rows_they_are_compared_by_f():
    comparison, result = compared("xor", 500)
    assert comparison.best_start(0) == result.values.argmin()
    assert outcome_table(comparison)[0][1] == "F"


def test_the_command_line_gives_each_starts_validation_error(tmp_path, capsys):
    (lab := tmp_path / "t.ladera").write_text(LAB.format(example="moons", limit=500))
    assert main(["run", str(lab), "--json", "--out", str(tmp_path / "out")]) == 0
    (found,) = json.loads(capsys.readouterr().out)["experiments"][0]["multistarts"]
    with next(tmp_path.rglob("*-starts.csv")).open() as file:
        best = min(csv.DictReader(file), key=lambda row: float(row["validation"]))
    assert (found["validation"], found["best"]["value"]) == (12, float(best["value"]))
    assert "accuracy" in found["best"]["metrics"]["test"]


def test_a_tables_multistart_begins_as_its_first_run_is_set():
    experiment = example_experiment("table-examples")
    run = experiment.runs[0]
    run = run.changed(settings=run.settings | {"max_iterations": 77})
    (one,) = experiment.with_run(0, run).with_some_multistart().multistarts
    assert (one.method, one.settings) == (run.method, run.settings)
    assert (one.starts.sampling, len(one.starts)) == ("nguyen-widrow", 16)
