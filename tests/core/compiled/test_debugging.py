"""Kernels as plain Python give what compiled ones give, and refuse to leave an array."""

import math
import os
import subprocess
import sys
import traceback

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import RESOURCES
from core.compiled import LaneMatrix, Matrix, Struct, Vector, helper, kernel
from core.compiled.backend import store
from core.compiled.lanes import exp, lane_matrix, load, maximum, spread, total
from core.compiled.lanes import store as store_lanes


class Arrays(Struct):
    vector: Vector
    matrix: Matrix
    lanes: LaneMatrix
    number: float


@kernel
def reach(arrays: Arrays, way: int, i: int) -> None:
    if way == 0:
        arrays.number = arrays.vector[i]
    elif way == 1:
        arrays.vector[i] = 1.0
    elif way == 2:
        arrays.number = arrays.matrix[0, i]
    elif way == 3:
        arrays.matrix[i, 0] = 1.0
    elif way == 4:
        arrays.matrix[1][i] = 1.0
    elif way == 5:
        arrays.number = total(load(arrays.vector, i))
    elif way == 6:
        store_lanes(arrays.vector, i, spread(1.0))
    elif way == 7:
        arrays.number = total(arrays.lanes[0, i])
    else:
        arrays.lanes[0, i] = spread(1.0)


@pytest.mark.parametrize(("way", "last"), list(enumerate([9, 9, 3, 2, 3, 2, 2, 2, 2])))
def test_every_index_is_checked_at_both_ends(way, last, monkeypatch):
    monkeypatch.setattr(store, "DEBUGGING", True)
    arrays = Arrays(vector=np.zeros(10), matrix=np.zeros((3, 4)), lanes=lane_matrix(2, 24))
    reach(arrays, way, 0)
    reach(arrays, way, last)
    for outside in (-1, last + 1):
        with pytest.raises(IndexError) as caught:
            reach(arrays, way, outside)
        assert "reach" in [frame.name for frame in traceback.extract_tb(caught.tb)]


@helper
def _root(x: float) -> float:
    return math.sqrt(x)


@kernel
def awkward(arrays: Arrays, x: float, out: Vector) -> None:
    out[0], out[1], out[2] = _root(x), math.log(x), math.exp(x)
    out[3], out[4] = 1 / arrays.number, 1 / _root(abs(x))
    first = load(arrays.vector, 1)
    second = first
    second += x
    out[5], out[6], out[7] = total(first), total(exp(second)), total(maximum(second, 0.5))


@pytest.mark.parametrize("x", [-1.0, 0.0, 0.3, 1e3, math.inf, math.nan])
def test_arithmetic_is_that_of_compiled_code(x, monkeypatch):
    arrays, results = Arrays(vector=np.linspace(-2, 3, 10)), np.zeros((2, 8))
    for is_on, out in zip((False, True), results, strict=True):
        monkeypatch.setattr(store, "DEBUGGING", is_on)
        awkward(arrays, x, out)
    assert_allclose(*results, rtol=1e-14)


def test_the_variable_lets_a_kernel_print_and_stop_in_pdb(tmp_path):
    (script := tmp_path / "mine.py").write_text("""
import sys
import numpy as np
from core.compiled import Vector, kernel

@kernel
def double(x: Vector) -> float:
    print("first", x[0])
    breakpoint()
    return 2 * x[0]

print("result", double(np.array([1.5, 4.0])), "numba" in sys.modules)
""")
    variables = {"LADERA_DEBUG_KERNELS": "1", "PYTHONPATH": str(RESOURCES.parent)}
    output = subprocess.check_output(
        [sys.executable, script], input="p x\nc\n", env=os.environ | variables, text=True
    )
    assert "first 1.5" in output
    assert "array([1.5, 4. ])" in output
    assert "result 3.0 False" in output
