"""Tiled products and Cholesky's factor against NumPy, in each shape of tile and as plain Python."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.compiled import Matrix, Vector, kernel
from core.compiled.backend import store
from core.compiled.backend.compiler import compile_kernel
from core.compiled.backend.linking import bind_imports
from core.compiled.kernel import Kernel
from core.compiled.lanes import LANES
from core.compiled.linalg import solve_damped
from core.compiled.products import add_row_products, in_matrix
from core.methods.common.evidence import _inverse_diagonal


@kernel
def add_square(result: Matrix, rows: Matrix, first: int, end: int, width: int, groups: int) -> None:
    add_row_products(result, in_matrix, -0.5, rows, (first, end), rows, (0, width), groups)


@kernel
def invert(a: Matrix, lower: Matrix, columns: Vector, diagonal: Vector, size: int) -> int:
    if not solve_damped(a, 0.25, a[size - 1], diagonal, lower, size):
        return 0
    _inverse_diagonal(lower, columns, diagonal, size)
    return 1


@pytest.fixture(params=[False, True], ids=["compiled", "plain"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(store, "DEBUGGING", store.DEBUGGING or request.param)


def square(function, first, end, width, groups):
    rows, result = (
        np.random.default_rng(end).normal(size=(end, groups * LANES)),
        np.ones((end, end)),
    )
    function(result, rows, first, end, width, groups)
    return rows, result


@pytest.mark.parametrize("end", [1, 3, 4, 5, 11, 24, 25, 53])
def test_row_products_reach_their_entries_and_no_other(end, either_way):
    for first, width, groups in product([0, end // 3], [end, end // 2], [1, 3]):
        rows, result = square(add_square, first, end, width, groups)
        i, j = np.indices(result.shape)
        reached = (i >= first) & (j <= i) & (j < width)
        assert_allclose(result, 1 - 0.5 * reached * (rows @ rows.T), 1e-12, 1e-13)


@pytest.mark.skipif("x86-64-v4" not in store.processor_levels(), reason="needs AVX-512")
def test_the_shape_of_a_tile_changes_no_digit(monkeypatch):
    monkeypatch.setattr(store, "DEBUGGING", False)
    llvm, results = store._llvm(), []
    for level, code in compile_kernel(add_square, "tiles", ["x86-64-v4", "x86-64-v3"]).items():
        loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), store.target_machine(level))
        bind_imports("tiles", code, llvm)
        loader.add_object_file(llvm.ObjectFileRef.from_data(code))
        loader.finalize_object()
        loaded = Kernel(add_square.function)
        loaded.address = loader.get_function_address("tiles")
        results.append(square(loaded, 2, 53, 47, 5)[1])
    assert_array_equal(*results)


@pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 23, 24, 25, 33, 53])
def test_the_factor_and_the_diagonal_of_the_inverse(size, either_way):
    rows = np.random.default_rng(size).normal(size=(size, size))
    a, lower, diagonal = rows @ rows.T, np.full((size, size), np.nan), np.empty(size)
    damped, columns = a + 0.25 * np.eye(size), np.empty((size + 1) * LANES)
    a[np.triu_indices(size, 1)] = np.nan
    assert invert(a, lower, columns, diagonal, size)
    assert_allclose(np.tril(lower), np.linalg.cholesky(damped), 1e-9, 1e-12)
    assert_allclose(diagonal, np.diag(np.linalg.inv(damped)), 1e-9)
    a[-1, -1] -= 1.001 * lower[-1, -1] ** 2
    assert not invert(a, lower, columns, diagonal, size)
