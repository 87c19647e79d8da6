"""The package as the wheel lays it out, in a process of its own."""

import os
import re
import runpy
import subprocess
import sys

import pytest

from core import RESOURCES
from core.all_kernels import all_kernels

ROOT = RESOURCES.parent
LAYOUT = runpy.run_path(str(ROOT / "packaging" / "wheel_layout.py"))

BEFORE = """
import os, sys
import matplotlib

def state():
    return list(sys.path), dict(os.environ), dict(dict.items(matplotlib.rcParams))

matplotlib.rcParams["font.size"] = 23
before = state()
import ladera
"""
AFTER = """
assert run.plot("curves")._repr_png_().startswith(b"\\x89PNG")
assert state() == before
assert not {"PySide6", "shiboken6", "matplotlib.pyplot"} & set(sys.modules)
assert all(getattr(ladera, name).__doc__ for name in ladera.__all__)
print("done")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    LAYOUT["write_package"](ROOT, folder / "ladera")
    return folder


def python(code, path, folder):
    """As a script with no `__main__` guard."""
    (folder / "script.py").write_text(code, "utf-8")
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=folder, env=os.environ | {"PYTHONPATH": str(path)},
        capture_output=True, text=True, check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_examples_run_in_a_clone_and_change_nothing(tmp_path):
    page = (ROOT / "docs" / "programmer" / "python.md").read_text("utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.S)
    assert python("".join([BEFORE, *examples, AFTER]), ROOT, tmp_path).count("done") == 1
    assert (tmp_path / "rosenbrock.png").stat().st_size > 10_000


def test_installed_it_leaves_a_users_own_core_and_gui_alone(site, tmp_path):
    for name in ("core", "gui", "main"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the user module was imported')")
    code = """
import importlib, pickle, pkgutil, sys
import ladera
assert "numpy" not in sys.modules
for module in pkgutil.walk_packages(ladera.__path__, "ladera."):
    importlib.import_module(module.name)
from ladera.core.all_kernels import all_kernels
assert pickle.loads(pickle.dumps(all_kernels())) == all_kernels()
from ladera.core.figures.studies.study_plots import plots_of
from ladera.core.lab.examples import example_experiment
from ladera.core.studies.study import studies
for study in studies().values():
    plots_of(study, example_experiment("paper-network"), ())
print(len(all_kernels()), ladera.quadratic([[2]], [1]).gradient([3]))
"""
    assert python(code, site, tmp_path).split() == [str(len(all_kernels())), "[7.]"]


def test_only_modules_are_qualified():
    source = 'from core import X\n    from gui.app import y\nf("core.figures", "core.po", "core")\n'
    assert LAYOUT["qualified"](source, ROOT) == (
        "from ladera.core import X\n    from ladera.gui.app import y\n"
        'f("ladera.core.figures", "core.po", "core")\n'
    )
    assert LAYOUT["qualified"]('f"core.{a}" f"core.lab.{a}_b"', ROOT) == (
        'f"ladera.core.{a}" f"ladera.core.lab.{a}_b"'
    )
    with pytest.raises(ValueError, match=r"import core\.lab"):
        LAYOUT["qualified"]("import core.lab\n", ROOT)
