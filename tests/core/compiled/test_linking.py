import ctypes
import math
from types import SimpleNamespace

import pytest
from llvmlite import binding

from core.base.errors import InputError
from core.compiled.backend import store
from core.compiled.backend.linking import bind_imports, imported_names


def calling(function: str, arguments: int) -> bytes:
    """A kernel with a stack frame so large that Windows has to probe it."""
    values = ", ".join(["double %x", "double 2.0"][:arguments])
    source = f"""
        declare double @{function}({", ".join(["double"] * arguments)})
        define double @calls_{function}(double %x) {{
            %frame = alloca [4096 x double]
            store volatile double %x, ptr %frame
            %y = call double @{function}({values}) nobuiltin
            ret double %y
        }}"""
    machine, module = store.target_machine(store.processor_level()), binding.parse_assembly(source)
    module.triple = machine.triple
    return machine.emit_object(module)


def load(function: str, arguments: int, monkeypatch, tmp_path) -> int:
    name = f"calls_{function}"
    (tmp_path / "kernel.o").write_bytes(store.sealed(name, calling(function, arguments)))
    monkeypatch.setattr(store, "_path", lambda name: tmp_path / "kernel.o")
    return store.load(SimpleNamespace(symbol=name))


@pytest.mark.parametrize("function", ["sin", "cos", "tan", "tanh", "exp", "log", "pow", "fmod"])
def test_a_kernel_reaches_the_c_library(function, monkeypatch, tmp_path):
    values = (2.5, 2.0) if function in ("pow", "fmod") else (2.5,)
    address = load(function, len(values), monkeypatch, tmp_path)
    kernel = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(address)
    assert kernel(2.5) == pytest.approx(getattr(math, function)(*values), rel=1e-15)


def test_a_missing_function_is_an_error_rather_than_a_crash(monkeypatch, tmp_path):
    if not imported_names(calling("sin", 1)):
        pytest.skip("only ELF objects are inspected")
    with pytest.raises(ImportError, match="calls no_such_function"):
        load("no_such_function", 1, monkeypatch, tmp_path)


@pytest.mark.parametrize("function", ["memcpy", "memmove", "memset"])
def test_the_memory_functions_are_found(function):
    bind_imports("kernel", calling(function, 1), binding)


def test_a_bundle_that_lacks_a_kernel_names_the_file(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.frozen", True, raising=False)
    monkeypatch.setattr(store, "_path", lambda name: tmp_path / f"{name}.o")
    with pytest.raises(InputError, match=r"absent\.o"):
        store.load(SimpleNamespace(symbol="absent"))
