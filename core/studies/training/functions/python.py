"""A trained network as a Python module that needs only the standard library."""

import keyword
import sys
import textwrap
from pathlib import Path
from typing import Any, ClassVar

from core.base.i18n import tr
from core.problems.network.saved_model import Model
from core.studies.training.functions import series
from core.studies.training.functions.language import (
    WIDTH,
    Code,
    Language,
    example,
    identifier,
    input_keys,
    introduction,
)

_PREDICT = """\
$introduction

import re
import unicodedata
import warnings
from datetime import datetime
from math import exp, inf, isnan, log, nan, tanh


$predict

def network(case):
    $about_layers
    a = coded(case)
    if any(map(isnan, a)):
        return [nan] * $outputs
$layers
    return a


def net_input(W, a, b):
    return [sum(w * x for w, x in zip(row, a)) + bias for row, bias in zip(W, b)]


$transfers


def coded(case):
    if hasattr(case, "keys"):
        case = [case[column["name"]] for column in INPUTS]
    case = list(case) if is_list(case) else [case]
    if len(case) != len(INPUTS):
        raise ValueError($wrong_count)
    parts = [column["coding"](cell, column) for cell, column in zip(case, INPUTS)]
    $about_fill
    if all(part is None for part in parts):
        return [nan]
    return [unit for part, column in zip(parts, INPUTS) for unit in part or column["fill"]]


$codings


def check_range(value, column):
    if not column["range"][0] <= value <= column["range"][1]:
        warnings.warn(column["name"] + ": " + $is_outside)


def plain(cell):
    return " ".join(unicodedata.normalize("NFC", str(cell)).split()).casefold()


def is_gap(cell):
    return plain(cell) in ($gap_words, 'none', 'nat', '<na>')


def as_number(cell):
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return nan


def is_list(value):
    return hasattr(value, "__len__") and not isinstance(value, str)


def for_each(cases, function):
    if hasattr(cases, "columns"):  # pandas
        return [function(case) for case in cases.to_dict("records")]
    if isinstance(cases, dict) or not is_list(cases):
        return function(cases)
    if len(cases) == 0 or is_list(next(iter(cases))) or len(INPUTS) == 1 < len(cases):
        return [function(case) for case in cases]
    return function(cases)


$about_inputs
INPUTS = [
$inputs
]
$targets
$example

$about_weights
$weights

if __name__ == "__main__":
    print(EXAMPLE, "->", predict(EXAMPLE))
"""
_FOR_CASES = """\
def predict(cases):
    return for_each(cases, $answer)
$kind"""
_REGRESSION = """

def targets_of(case):
    values = [a * one["spread"] + one["centre"] for a, one in zip(network(case), TARGETS)]
    return values if len(values) > 1 else values[0]
"""
_CLASSIFICATION = """

def scores(cases):
    return for_each(cases, lambda case: dict(zip(CLASSES, network(case))))


def class_of(case):
    a = network(case)
    return None if any(map(isnan, a)) else CLASSES[a.index(max(a))]
"""
_NUMBER = """\
def code_number(cell, column):
    $about_number
    value = as_number(cell)
    if is_gap(cell) or value in column["gaps"] or abs(value) > 1e100:
        return None
    if isnan(value):
        raise ValueError(column["name"] + ": " + $is_no_number)
    check_range(value, column)
    return [(value - column["centre"]) / column["spread"]]"""
_DATE = r"""def code_date(cell, column):
    $about_date
    if is_gap(cell):
        return None
    text = str(cell).strip()
    if column["day_first"]:
        $day_first
    else:
        $month_first
    $rewritings
    try:
        parts = re.split(r"[-/. T:]", re.match(r"$date", text)[0], maxsplit=5)
        year, month, day, hours, minutes, seconds = (parts + [0, 0, 0])[:6]
        days = (datetime(int(year), int(month), int(day)) - datetime(1970, 1, 1)).days
    except (TypeError, ValueError):
        raise ValueError(column["name"] + ": " + $is_no_date) from None
    days += (3600 * int(hours) + 60 * int(minutes) + float(seconds)) / 86400
    check_range(days, column)
    days = min(max(days, column["range"][0]), column["range"][1])
    return [(days - column["centre"]) / column["spread"]]"""
_LABEL = """\
def code_label(cell, column):
    $about_label
    units = [float(plain(label) == plain(cell)) for label in column["labels"]]
    if cell is None or (sum(units) == 0 and is_gap(cell)):
        return None
    if sum(units) == 0:
        units = [float(value == as_number(cell)) for value in column["values"]]
    if sum(units) != 1:
        warnings.warn(column["name"] + ": " + $is_unknown)
        return [nan]
    return units"""


def _each(formula: str) -> str:
    return f"return [{formula} for n in net]"


class Python(Language):
    title, suffix, comment_mark, continuation = "Python", ".py", "#", ""
    transfers: ClassVar = {
        # Python's exp raises an error where it would overflow.
        "logsig": _each("1 / (1 + exp(min(-n, 700)))"),
        "tansig": _each("tanh(n)"),
        "purelin": "return net",
        "relu": _each("max(n, 0.0)"),
        "softmax": "top = max(net)\n    total = sum(exp(n - top) for n in net)\n    "
        + _each("exp(n - top) / total"),
        "poslin": _each("max(n, 0.0)"),
        "satlin": _each("min(max(n, 0.0), 1.0)"),
        "satlins": _each("min(max(n, -1.0), 1.0)"),
        "hardlim": _each("0.0 if n < 0 else 1.0"),
        "hardlims": _each("-1.0 if n < 0 else 1.0"),
    }
    codings: ClassVar = {"number": _NUMBER, "date": _DATE, "label": _LABEL}
    reserved = frozenset(keyword.kwlist) | sys.stdlib_module_names

    def usable_path(self, path: Path) -> Path:
        is_taken = path.stem in self.reserved
        return path.with_stem(identifier(path.stem, self.reserved)) if is_taken else path

    def text(self, text: str) -> str:
        return repr(text)

    def rewriting(self, pattern: str, replacement: str) -> str:
        return f'text = re.sub(r"{pattern}", r"{replacement}", text)'

    def _value(self, value: Any, indent: str = " " * 8, opening: str = "") -> str:
        if isinstance(value, list):
            return self.wrapped(opening + "[", map(self._value, value), "]", indent)
        return opening + (value.text if isinstance(value, Code) else repr(value))

    def _record(self, keys: dict[str, Any]) -> str:
        items = (self._value(value, opening=f'"{key}": ') for key, value in keys.items())
        return self.wrapped("    {", items, "},", " " * 5)

    def _targets(self, model: Model) -> str:
        if model.classifies:
            return self._value(list(model.class_names), "    ", "CLASSES = ")
        keys = ({"name": t.name, "centre": t.centre, "spread": t.spread} for t in model.targets)
        return "\n".join(["TARGETS = [", *map(self._record, keys), "]"])

    def _weights(self, model: Model) -> str:
        lines = []
        for m, (W, b) in enumerate(model.network.matrices(model.weights), 1):
            rows = (self._value(row, " " * 5, " " * 4) + "," for row in W.tolist())
            lines += [f"W{m} = [", *rows, "]", self._value(b.tolist(), " " * 6, f"b{m} = ")]
        return "\n".join(lines)

    def source(self, model: Model, name: str) -> str:
        transfer = model.network.transfer
        usage = tr(
            "predict(case) takes a list with a value for each of INPUTS, or a dictionary of them "
            "by name, in the table's own units. None is a gap. Give it a list of cases, a NumPy "
            "array or a pandas table for a list of predictions. EXAMPLE, near the end, is a case."
        )
        more = tr("scores(case) gives each class's output: its probability, after softmax.")
        paragraphs = introduction(model, usage, *([more] if model.classifies else []))
        constants: dict[str, Any] = {"EXAMPLE": list(map(example, model.inputs))}
        if ahead := model.series:
            paragraphs = introduction(model, series.usage(ahead, "predict"))
            constants = {key.upper(): value for key, value in series.constants(ahead).items()}
            constants["EXAMPLE"] = [[1.0] * len(ahead.sources)] * ahead.lagging.reach
        about = "\n\n".join(textwrap.fill(paragraph, WIDTH) for paragraph in paragraphs)
        template = _PREDICT.replace("$codings", "\n\n\n".join(self.coding_functions(model)))
        template = template.replace("$predict", series.PYTHON if ahead else _FOR_CASES)
        return self.filled(
            template,
            model,
            introduction=f'"""{about}\n"""',
            answer="class_of" if model.classifies else "targets_of",
            kind=_CLASSIFICATION if model.classifies else _REGRESSION,
            outputs=str(model.network.layers[-1]),
            layers="\n".join(
                f"    a = {f}(net_input(W{m}, a, b{m}))" for m, f in enumerate(transfer, 1)
            ),
            transfers="\n\n\n".join(
                f"def {f}(net):\n    {self.transfers[f]}" for f in dict.fromkeys(transfer)
            ),
            inputs="\n".join(self._record(input_keys(one)) for one in model.inputs),
            targets=self._targets(model),
            example="\n".join(self._value(v, "    ", f"{key} = ") for key, v in constants.items()),
            too_few=self.text(series.too_few(ahead) if ahead else ""),
            weights=self._weights(model),
        )
