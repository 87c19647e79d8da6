import csv
import json

import numpy as np
import pytest

from core.base.errors import InputError
from core.cli.main import main
from core.engine.run import Run
from core.lab import labfile
from core.lab.examples import example_experiment
from core.lab.sweep_spec import sweepable
from core.methods import METHODS
from core.studies.sweep.results import DIVERGED
from core.studies.sweep_study import SWEEPS
from tests.oracles import PENALISING, SMOOTH_METHODS


def lab(method, keys):
    problem = 'kind = "network"\nexample = "xor"' if method in PENALISING else 'kind = "filter"'
    return (
        f"format = 1\n[[experiment]]\n[experiment.problem]\n{problem}\n"
        f'[[experiment.run]]\nmethod = "{method}"\n[experiment.run.sweep]\n{keys}'
    )


def swept(method, keys):
    experiment = labfile.loads(lab(method, keys)).experiments[0]
    return experiment, SWEEPS.start(experiment, 0, 0).finish()


def test_the_edge_is_at_two_over_lambda_max_and_the_best_rate_between_the_eigenvalues():
    _, result = swept("steepest-descent", 'vary = ["rate"]')
    rates = result.settings["rate"]
    assert ((result.status == DIVERGED) == (rates > 2 / 2.16)).all()
    assert rates[result.best] == pytest.approx(2 / (0.72 + 2.16), abs=0.02)


def test_the_best_momentum_is_polyaks():
    result = SWEEPS.start(example_experiment("guided-07-momentum"), seed=0, place=1).finish()
    assert result.settings["gamma"][result.best] == pytest.approx((4 / 6) ** 2, abs=0.05)


@pytest.mark.parametrize(
    "key", [k for k in SMOOTH_METHODS if sweepable(METHODS[k], METHODS[k].defaults())]
)
def test_each_cell_is_the_run_with_those_settings(key):
    method = METHODS[key]
    for name in sweepable(method, method.defaults()):
        experiment, result = swept(key, f'vary = ["{name}"]\npoints = 3')
        problem = experiment.problem
        for cell, value in enumerate(result.settings[name]):
            settings = {**result.chosen, name: value}
            run = Run(problem, method, settings, problem.default_start(0))
            np.testing.assert_array_equal(run.finish().state.x, result.ends[cell])


@pytest.mark.parametrize(
    "keys",
    ['vary = ["decay"]', 'vary = ["rate"]\nlow = [2]\nhigh = [1]', 'vary = ["rate"]\nlow = [-1]',
     'vary = ["rate"]\nlow = [0]\nlog = ["rate"]', 'vary = ["rate"]\npoints = 99999'],
)  # fmt: skip
def test_bad_sweeps_are_refused(keys):
    with pytest.raises(InputError, match="sweep"):
        labfile.loads(lab("steepest-descent", keys))


def test_a_sweep_is_saved_and_exported(tmp_path, capsys):
    first = labfile.loads(lab("momentum", 'vary = ["gamma", "rate"]\npoints = 5\nlog = ["rate"]'))
    labfile.save(first, tmp_path / "lab.ladera")
    assert labfile.load(tmp_path / "lab.ladera").experiments[0].runs == first.experiments[0].runs
    arguments = ["run", str(tmp_path / "lab.ladera"), "--out", str(tmp_path), "--figures", "png"]
    assert main([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["experiments"][0]["runs"][0]["sweep"]["runs"] == 25
    table = (tmp_path / "experiment-1" / "momentum-sweep.csv").read_text()
    assert len(list(csv.DictReader(table.splitlines()))) == 25
