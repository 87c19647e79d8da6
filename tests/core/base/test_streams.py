"""A reader that stops reading is no error."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from core import RESOURCES
from core.cli.main import main

CASES = Path(__file__).parents[2] / "cases" / "files"


def ladera(arguments, **streams):
    command = [sys.executable, RESOURCES.parent / "main.py", *arguments.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, cwd=CASES, env=os.environ | {"LANGUAGE": "en"}, **pipes)


@pytest.fixture
def closed():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("arguments", ["--help", "labs", "table minus.csv"])
def test_closed_output(arguments, closed):
    done = ladera(arguments, stdout=closed)
    assert (done.returncode, done.stderr) == (0, b"")


def test_closed_remarks_cost_neither_the_output_nor_the_status(closed):
    done = ladera("predict network.json new-rows.csv", stderr=closed)
    assert (done.returncode, done.stdout.count(b"\n")) == (0, 11)
    assert ladera("run absent", stderr=closed).returncode == 2


def test_a_closed_pipe_as_windows_reports_it(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", Closed())
    assert main(["labs"]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full:
        done = ladera("labs", stdout=full)
    assert (done.returncode, done.stderr) == (2, b"Cannot write <stdout>: the disk is full.\n")
