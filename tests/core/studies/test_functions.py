"""The exported functions are run, by Python and by Octave, and compared with `ladera predict`."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

from core.base import i18n
from core.cli.main import main
from core.datasets.encoding import Feature
from core.problems.network.network import Network
from core.problems.network.saved_model import Model, save_model
from core.problems.network.transfer import TRANSFERS
from core.problems.network.weight_layout import Layout
from core.studies.training.files import prediction_lines
from core.studies.training.functions import LANGUAGES, write_function
from core.studies.training.functions.language import GAP_WORDS, coding_of
from core.tables import read_table
from core.tables.cells import is_gap
from core.tables.csvfile import Dialect

AWKWARD = (
    "it's", 'say "hi"', "'''", '"""', "100% %s", "a\\n\\", "$inputs ${x}", "{0} ]};",
    "año µ 温度 🙂", "');disp('x", "# ...",
)  # fmt: skip
SIZE = Feature("size", centre=3.0, spread=2.5, gap_values=(-999.0,), fill=0.0, span=(-9.0, 9.0))
KIND = Feature("kind", AWKWARD, fill=2.0)
CODE = Feature("code", ("07", "1.50", "B"), fill=0.0)
DAY = Feature("day", (), 18700.0, 40.0, date_order="day-first", fill=0.0, span=(18630.0, 18790.0))
Y, Z = Feature("y", centre=-40.0, spread=1e3), Feature("z", centre=1e-7, spread=1e-8)
MIXED = [
    *([k - 5.5, label, "B", f"2021-0{k % 6 + 1}-1{k % 10}"] for k, label in enumerate(AWKWARD)),
    [None, "  IT'S ", 7, "03/04/2021"],
    [-999, None, "1.5", "2021-03-04 18:30"],
    ["NA", "# ...", None, "2021-03-04T06:00:30"],
    [1e4, "it's", "b", "2030-01-01"],
    [2, "it's", "07", None],
    [2, "it's", "07", "2021-02"],
    [2, "it's", "07", "20210315"],
    [1, "never seen", "B", "2021-03-01"],
    [None, None, None, None],
]
NUMBERS = np.random.default_rng(1).normal(3, 4, (9, 2)).round(3).tolist()
TWO = [SIZE, replace(SIZE, name="other", centre=-1.0)]


def model_of(inputs, targets, hidden, transfer):
    widths = [sum(one.width for one in side) for side in (inputs, targets)]
    layout = Layout((widths[0], *hidden, widths[1]))
    weights = np.random.default_rng(5).normal(0, 0.8, layout.count)
    network = Network(layout, transfer, np.arange(layout.count), None)
    return Model(network, weights, inputs, targets, [one.name for one in inputs + targets], True)


CLASSES = [Feature("class", (*AWKWARD, "two\nlines\r\x00\u2028"))]
EXAMPLES = {
    **{
        f"with_{f}": (model_of(TWO, [Y, Z], (5, 4), ("tansig", f.replace("softmax", "relu"), f)),
                      NUMBERS)
        for f in TRANSFERS
    },
    "mixed": (model_of([SIZE, KIND, CODE, DAY], [Y], (30,), ("logsig", "purelin")), MIXED),
    "classifier": (model_of([SIZE, KIND, CODE, DAY], CLASSES, (6,), ("tansig", "softmax")), MIXED),
    "coded_classes": (
        model_of(TWO, [Feature("c", ("1", "7"), spellings=("+1", "07"))], (), ("softmax",)),
        NUMBERS,
    ),
    "month_first": (
        model_of([replace(DAY, date_order="month-first")], [Y], (), ("purelin",)),
        [["03/04/2021"], ["4-30-2021"]],
    ),
    "time_of_day": (
        model_of([replace(DAY, centre=0.5, spread=0.2, span=(0.0, 1.0))], [Y], (), ("purelin",)),
        [["8:15"], ["23:59:30"]],
    ),
    "one_input": (model_of([SIZE], [Y], (1,), ("tansig", "purelin")), [[1], [2], [3]]),
    "named": (
        model_of([replace(SIZE, name=name) for name in AWKWARD],
                 [replace(Y, name="\n%}\n1/0\n"), Z], (2,), ("tansig", "purelin")),
        np.random.default_rng(2).normal(3, 9, (3, len(AWKWARD))).tolist(),
    ),
    "first_release": (
        model_of([Feature("a", centre=1.0), Feature("b", ("x", "y"))], [Y], (), ("purelin",)),
        [[1e3, "x"], [None, "y"], [2, None]],
    ),
}  # fmt: skip


def predicted(model, cases, folder):
    """What `ladera predict` prints: the classes if there are any, and the numbers."""
    with (folder / "new.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [[one.name for one in model.inputs], *cases]
        # The last column keeps a row of gaps from being an empty line.
        csv.writer(file).writerows([*row, "n"] for row in rows)
    table = read_table(folder / "new.csv", {"header": "yes", "separator": "comma"})
    text = b"".join(prediction_lines(model, table, Dialect())).decode()
    rows = [row[len(model.inputs) + 1 :] for row in csv.reader(io.StringIO(text, newline=""))][1:]
    first, count = int(model.classifies), model.network.layers[-1]
    numbers = [[float(cell or "nan") for cell in row[first : first + count]] for row in rows]
    return [row[0] for row in rows if first], np.array(numbers)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    for k, (name, (model, _)) in enumerate(EXAMPLES.items()):
        i18n.set_language("es" if k % 2 else "en")
        for suffix in LANGUAGES:
            write_function(model, folder / f"{name}{suffix}")
    i18n.set_language("en")
    cases = {name: cases for name, (_, cases) in EXAMPLES.items()}
    (folder / "cases.json").write_text(json.dumps(cases))
    return folder


def python(folder, script):
    """With no site-packages, so that it could import neither NumPy nor Ladera."""
    command = [sys.executable, "-S", "-E", "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def octave(folder, script):
    if not shutil.which("octave-cli") and not os.environ.get("LADERA_NEEDS_OCTAVE"):
        pytest.skip("Octave is not installed")
    (folder / "script.m").write_text(script, "utf-8")
    command = ["octave-cli", "--norc", "--quiet", "script.m"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def by_python(folder):
    script = """
import json
found = {}
for name, cases in json.load(open("cases.json")).items():
    net = __import__(name)
    many = net.predict(cases)
    named = [dict(zip([one["name"] for one in net.INPUTS], case)) for case in cases]
    for other in ([net.predict(case) for case in cases], net.predict(named)):
        assert repr(other) == repr(many), name
    assert "nan" not in repr(net.predict(net.EXAMPLE)), name
    if hasattr(net, "scores"):
        found[name] = [one or "" for one in many], [list(s.values()) for s in net.scores(cases)]
    else:
        found[name] = [], many
print(json.dumps(found))
"""
    return json.loads(python(folder, script))


def cell(value):
    if isinstance(value, str):
        return f"char({list(value.encode())})"
    return "NaN" if value is None else repr(value)


@pytest.fixture(scope="module")
def by_octave(folder):
    lines = []
    for name, (model, cases) in EXAMPLES.items():
        is_matrix = not any(isinstance(value, str) for case in cases for value in case)
        rows = "; ".join(", ".join(map(cell, case)) for case in cases)
        results = "[classes, numbers]" if model.classifies else "numbers"
        lines += [
            f"cases = [{rows}];" if is_matrix else f"cases = {{{rows}}};",
            f"{results} = {name}(); assert(all(isfinite(numbers)));",
            f"{results} = {name}(cases(1, :)); alone = numbers; classes = {{}};",
            f"{results} = {name}(cases); assert(alone, numbers(1, :), -1e-12);",
            f"printf('{name}|'); printf('%.17g ', numbers');",
            "for k = 1:numel(classes), printf('|'); printf('%02x', double(classes{k})); end",
            "printf('\\n');",
        ]
    found = {}
    for line in octave(folder, "\n".join(lines)).splitlines():
        name, numbers, *classes = line.split("|")
        found[name] = [bytes.fromhex(one).decode() for one in classes], numbers.split()
    return found


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("runner", ["by_python", "by_octave"])
def test_a_function_gives_what_predict_gives(runner, name, request, tmp_path):
    classes, numbers = request.getfixturevalue(runner)[name]
    right_classes, right = predicted(*EXAMPLES[name], tmp_path)
    assert classes == right_classes
    assert np.isfinite(right[0]).all()
    np.testing.assert_allclose(np.array(numbers, float).reshape(right.shape), right, rtol=1e-9)


def test_every_transfer_function_and_coding_is_exported():
    codings = {coding_of(one) for one in (SIZE, KIND, DAY)}
    for language in LANGUAGES.values():
        assert set(language.transfers) == set(TRANSFERS)
        assert set(language.codings) == codings
    # A new field changes how a column is coded: teach it to `input_keys` and to each language.
    assert {one.name for one in fields(Feature)} == {
        "name", "labels", "centre", "spread", "spellings", "heading", "date_order", "gap_values",
        "fill", "span",
    }  # fmt: skip
    assert all(map(is_gap, GAP_WORDS))


def test_the_matlab_files_keep_to_what_matlab_has(folder):
    for name in EXAMPLES:
        text = (folder / f"{name}.m").read_text("utf-8")
        assert re.match(rf"function \[.*\] = {name}\(cases\)\n", text)
        code = re.sub(r"(?m)^ *%.*", "", text)
        assert code.isascii()
        code = re.sub(r"(?<![\w)\]}])'([^'\n]|'')*'", "", code)
        only_octave = r'["#!%\\]|[-+*/^]=|\+\+|\*\*|\)[({]|\bend\w+|\b(printf|rows|columns)\('
        assert re.findall(only_octave, code) == []


def test_doubtful_cases_are_warned_of_and_wrong_ones_refused(folder):
    cases = {
        (99, "it's", "B", "2021-03-01"): "size: outside the training range",
        (1, "new", "B", "2021-03-01"): "kind: unknown label",
        ("big", "it's", "B", "2021-03-01"): "size: expected a number",
        (1, "it's", "B", "soon"): "day: expected a date",
        (1, "it's", "B", "2021-02-30"): "day: expected a date",
        (1, "it's"): "expected 4 values",
    }
    write_function(EXAMPLES["mixed"][0], folder / "english.py")
    write_function(EXAMPLES["mixed"][0], folder / "english.m")
    in_python = f"""
import english, warnings
warnings.simplefilter("error")
for case in {list(cases)}:
    try:
        english.predict(case)
    except (ValueError, UserWarning) as error:
        print(error)
"""
    in_octave = "\n".join(
        f"try, english({{{', '.join(map(cell, case))}}}); disp(lastwarn); "
        "catch error, disp(error.message); end"
        for case in cases
    )
    for said in (python(folder, in_python), octave(folder, in_octave)):
        for line, start in zip(said.splitlines(), cases.values(), strict=True):
            assert line.startswith(start)


def test_dates_may_be_the_languages_own(folder, tmp_path):
    _, ((right,),) = predicted(EXAMPLES["month_first"][0], [["2021-03-04 06:00"]], tmp_path)
    in_python = "import month_first as m; print(m.predict(m.datetime(2021, 3, 4, 6)))"
    in_octave = "printf('%.17g', month_first(datenum(2021, 3, 4, 6, 0, 0)))"
    assert float(python(folder, in_python)) == pytest.approx(right)
    assert float(octave(folder, in_octave)) == pytest.approx(right)


def test_the_command_writes_either_language_under_a_name_that_works(tmp_path, capsys):
    model, cases = EXAMPLES["one_input"]
    save_model(model, saved := tmp_path / "net.json")
    for name, better in {
        "mi red-1.m": "mi_red_1.m", "2año.m": "network_2ano.m", "end.m": "network_end.m",
        "tansig.m": "network_tansig.m", "re.py": "network_re.py", "net.txt": ".py for Python",
    }.items():  # fmt: skip
        assert main(["export", str(saved), "--out", str(tmp_path / name)]) == 2
        assert better in capsys.readouterr().err
        assert not (tmp_path / name).exists()
    for name in ("Red_1.py", "Red_1.m"):
        assert main(["export", str(saved), "--out", str(tmp_path / name)]) == 0
    right = predicted(model, cases, tmp_path)[1].ravel()
    said = python(tmp_path, "import Red_1; print(*Red_1.predict([1, 2]), Red_1.predict(3))")
    np.testing.assert_allclose(np.array(said.split(), float), right)
    said = octave(tmp_path, "printf('%.17g ', Red_1([1 2 3]))")
    np.testing.assert_allclose(np.array(said.split(), float), right)


def test_a_folders_functions_have_different_usable_names():
    runs = ["Adam", "adam", "神经", "网络", "1st try (α = 0.1)", "x" * 200, "x" * 201, "../con"]
    for language in LANGUAGES.values():
        names = language.file_names(runs)
        assert len({name.lower() for name in names}) == len(runs)
        assert all(re.fullmatch(r"[a-z]\w{0,62}\.(py|m)", name, re.ASCII) for name in names)
