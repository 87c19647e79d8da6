"""A damaged kernel file is never loaded."""

import ctypes
import math
import random
import sys
from types import SimpleNamespace

import pytest

from core.base.errors import InputError
from core.compiled.backend import store
from tests.core.compiled.test_linking import calling

COSH = SimpleNamespace(symbol="calls_cosh")


def flipped(data):
    place = random.Random(0).randrange(len(data))
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one bit": flipped,
    "another kernel's": lambda data: store.sealed("calls_sin", calling("sin", 1)),
}


@pytest.fixture(params=DAMAGE)
def damaged(request, monkeypatch, tmp_path):
    monkeypatch.setattr(store, "_path", lambda name: tmp_path / f"{name}.o")
    path = tmp_path / "calls_cosh.o"
    path.write_bytes(DAMAGE[request.param](store.sealed("calls_cosh", calling("cosh", 1))))
    return path


def test_it_is_compiled_again_and_stored(damaged, monkeypatch):
    code = calling("cosh", 1)
    compiler = SimpleNamespace(compile_kernel=lambda _, name, levels: dict.fromkeys(levels, code))
    monkeypatch.setitem(sys.modules, "core.compiled.backend.compiler", compiler)
    kernel = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(store.load(COSH))
    assert kernel(2.5) == pytest.approx(math.cosh(2.5))
    assert damaged.read_bytes() == store.sealed("calls_cosh", code)
    assert not store.start_building([COSH])


def test_a_bundle_names_it(damaged, monkeypatch):
    monkeypatch.setattr("sys.frozen", True, raising=False)
    with pytest.raises(InputError, match=r"calls_cosh\.o is missing or damaged"):
        store.load(COSH)
