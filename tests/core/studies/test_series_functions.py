"""A forecasting network's exported functions are run, and compared with Ladera's own forecast."""

import json

import numpy as np
import pytest

from core.studies.training.functions import LANGUAGES, write_function
from tests.core.datasets.test_choices import problem_on
from tests.core.datasets.test_series import FORMS, driven, monthly, seasonal, untrained
from tests.core.studies.test_functions import octave, python

STEPS = 15


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder, y = tmp_path_factory.mktemp("series"), seasonal(60, grows=True)
    problems = [monthly(y, **form) for form in FORMS]
    # The last value is under the logarithm's floor.
    problems.append(monthly(np.r_[y, -3], **FORMS[0]))
    for differences in ("yes", "no"):
        keys = {"target_columns": ["y", "idle"], "input_columns": ["u"], "differences": differences}
        problems.append(problem_on(driven(), lags=[1, 3], season=5, seasons_averaged=2, **keys))
    found = {}
    for k, problem in enumerate(problems):
        model, series = untrained(problem).model, problem.dataset
        for suffix in LANGUAGES:
            write_function(model, folder / f"net{k}{suffix}")
        lagging = series.lagging
        for recent in series.values, series.values[-lagging.reach :]:
            z = lagging.ahead(model.respond, lagging.filled(recent), np.array([len(recent)]), STEPS)
            found[f"net{k}", len(recent)] = recent, lagging.decoded(z)[0]
    return folder, found


def compare(printed, found):
    lines = printed.splitlines()
    for line, (_, right) in zip(lines, found.values(), strict=True):
        np.testing.assert_allclose(np.reshape(json.loads(line), right.shape), right, rtol=1e-8)


def test_the_python_function_forecasts_as_ladera_does(cases):
    folder, found = cases
    lines = [
        f"import {name}; {name}.predict({name}.EXAMPLE); "
        f"print({name}.predict({np.squeeze(recent).tolist()}, {STEPS}))"
        for (name, _), (recent, _) in found.items()
    ]
    compare(
        python(folder, "\n".join(["import warnings; warnings.simplefilter('error')", *lines])),
        found,
    )
    script = "import net0\ntry: net0.predict([1, 2])\nexcept ValueError as error: print(error)"
    assert "13 periods" in python(folder, script)


def test_the_matlab_function_forecasts_as_ladera_does(cases):
    folder, found = cases
    lines = [
        f"{name}(); y = {name}([{'; '.join(str(row)[1:-1] for row in recent.tolist())}], {STEPS}); "
        "printf('[%s]\\n', sprintf(',%.17g', y')(2:end));"
        for (name, _), (recent, _) in found.items()
    ]
    compare(octave(folder, "\n".join(lines)), found)
