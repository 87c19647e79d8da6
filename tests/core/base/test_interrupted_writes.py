"""Whatever interrupts a write, the earlier file survives."""

import os
import subprocess
import sys

import pytest

from core import RESOURCES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-B", "-c", code, *map(str, arguments)], cwd=RESOURCES.parent,
        capture_output=True, text=True, env=os.environ | {"LANGUAGE": "en"},
    )  # fmt: skip


def test_being_killed_during_a_save(tmp_path):
    (path := tmp_path / "lab.ladera").write_text("earlier")
    code = """
import os, signal, sys
from pathlib import Path
from core.lab import labfile
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
labfile.save(labfile.load(labfile.find_lab("paper-filter")), Path(sys.argv[1]))
"""
    assert python(code, path).returncode == -9
    assert path.read_text() == "earlier"


def test_running_out_of_room_during_an_export(tmp_path):
    (log := tmp_path / "Function approximation" / "Route 1.csv").parent.mkdir()
    log.write_text("earlier")
    code = """
import resource, sys
from core.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))
sys.exit(main(["run", "paper-network", "--out", sys.argv[1]]))
"""
    done = python(code, tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Route 1.csv" in done.stderr
    assert [path.read_text() for path in log.parent.iterdir()] == ["earlier"]
