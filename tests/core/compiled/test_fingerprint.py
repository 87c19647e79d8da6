"""A kernel never runs old code after an edit, wherever it is defined."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from core import RESOURCES
from core.all_kernels import all_kernels
from core.compiled.backend import fingerprint, store

SOURCE = """
import numpy as np
from types import ModuleType
from core.compiled import Struct, helper, kernel

settings = ModuleType("settings")
settings.SHIFT = 100.0
SCALE, TABLE, UNUSED = 3.0, np.array([0.25, 0.5]), 7

class Pair(Struct):
    a: float
    b: float

@helper
def inner(x: float) -> float:
    return SCALE * x + TABLE[1]

@helper
def outer(x: float) -> float:
    return inner(x) + settings.SHIFT

@kernel
def mine(pair: Pair, n: int) -> float:
    return outer(pair.a) + n * 1000.0  # remark

@kernel
def another(x: float) -> float:
    return x + 11.0
"""


def defined(source=SOURCE):
    names = {"__name__": "outside"}
    exec(source, names)
    return names


def result(names):
    return names["mine"](names["Pair"](a=2, b=5), 1)


@pytest.fixture(autouse=True)
def own_store(monkeypatch, tmp_path):
    monkeypatch.setattr(store, "_path", lambda name: tmp_path / f"{name}.o")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1000.0", "2000.0", 2106.5),
        ("SCALE * x", "SCALE / x", 1102.0),
        ("3.0", "4.0", 1108.5),
        ("0.5]", "0.75]", 1106.75),
        ("100.0", "200.0", 1206.5),
        ("a: float\n    b: float", "b: float\n    a: float", 1106.5),
        ("a: float", "a: int", 1106.5),
        ("n: int", "n: float", 1106.5),
    ],
)
def test_an_edit_takes_effect(old, new, expected):
    assert result(defined()) == 1106.5
    assert result(defined(SOURCE.replace(old, new))) == expected


@pytest.mark.parametrize("edit", [("remark", "note"), ("11.0", "12.0"), ("7", "8"), ("@", "\n@")])
def test_an_edit_elsewhere_recompiles_nothing(edit):
    assert defined(SOURCE.replace(*edit))["mine"].symbol == defined()["mine"].symbol


def test_a_helper_that_is_out_of_date_is_refused():
    names = defined(SOURCE.replace("1000.0", "5000.0"))
    assert result(names) == 5106.5
    names["SCALE"] = 4.0
    exec(SOURCE[SOURCE.index("@kernel") :], names)
    with pytest.raises(RuntimeError, match="has changed since it was compiled"):
        result(names)


def test_another_numba_recompiles(monkeypatch, tmp_path):
    monkeypatch.setattr(fingerprint, "_compiler", fingerprint._compiler.__wrapped__)
    spec = SimpleNamespace(origin=str(tmp_path / "__init__.py"))
    monkeypatch.setattr(fingerprint, "find_spec", lambda name: spec)
    symbols = []
    for version in ("0.1", "0.2", "0.1"):
        (tmp_path / "_version.py").write_text(version)
        symbols.append(defined()["mine"].symbol)
    assert symbols[0] == symbols[2] != symbols[1]


def in_new_process(code):
    return subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=RESOURCES.parent,
        env=os.environ | {"PYTHONHASHSEED": "random"},
        text=True,
    ).split()


def test_a_launch_finds_the_same_kernels_without_numba():
    code = """
import sys
from core.all_kernels import all_kernels
print(*(kernel.symbol for kernel in all_kernels()))
assert "numba" not in sys.modules"""
    assert set(in_new_process(code)) == {kernel.symbol for kernel in all_kernels()}


def test_every_kernel_in_core_is_found():
    code = """
import importlib, pkgutil, core
from core.all_kernels import KERNELS, all_kernels
found = len(all_kernels())
for module in pkgutil.walk_packages(core.__path__, "core."):
    importlib.import_module(module.name)
print(found, len(KERNELS))"""
    found, defined_anywhere = in_new_process(code)
    assert found == defined_anywhere
