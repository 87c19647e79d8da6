"""A first step that would take very long: it shows, it stops, and it does not hold up Quit."""

import subprocess
import sys
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest

from core import RESOURCES
from core.compiled.interruption import Interruption
from core.problems import read_problem
from core.settings.toml_section import Section
from core.studies.multistart.scene import LiveMultiStarts
from core.studies.tasks import LiveRuns
from tests.gui.driving import built, click, results, settle, wait_until


def for_hours():
    """One call of one kernel."""
    keys = {"layers": [1, 300, 300, 1], "transfer": ["tansig", "tansig", "purelin"]}
    inputs = np.linspace(-1, 1, 400)[:, None].tolist()
    problem = read_problem(Section({"kind": "network", "inputs": inputs, "targets": inputs} | keys))
    patterns = np.zeros((1, 2 * 10**7))
    objective = problem.network.objective(patterns, patterns, problem.loss)
    x = np.zeros(problem.size)
    return objective.evaluate(objective, x, x.copy(), 1)


def test_an_interrupted_kernel_gives_no_result():
    interruption, outcome = Interruption(), []

    def work():
        interruption.adopt_this_thread()
        try:
            outcome.append(for_hours())
        except CancelledError as error:
            outcome.append(error)

    (thread := threading.Thread(target=work, daemon=True)).start()
    thread.join(0.5)
    interruption.set()
    thread.join(60)
    assert [type(one) for one in outcome] == [CancelledError]


@pytest.mark.parametrize(("place", "task"), [(0, LiveRuns), (2, LiveMultiStarts), (3, LiveRuns)])
def test_a_slow_first_step_shows_progress_and_stops(window, monkeypatch, place, task):
    with monkeypatch.context() as patch:
        patch.setattr(task, "take", lambda self, request: for_hours())
        window.tabs.setCurrentIndex(place)
        built(window).compute()
        waiting = window.tabs.current.waiting
        wait_until(lambda: waiting.stop.isVisible() and waiting.bar.isVisible())
        click(waiting.stop)
        wait_until(waiting.again.isVisible)
        assert waiting.message.text() == "Stopped before the first step."
    click(waiting.again)
    assert settle(window).waiting.isHidden()


def test_opening_another_lab_does_not_wait_for_it(window, single, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(LiveRuns, "take", lambda self, request: for_hours())
        single.compute()
        wait_until(single.waiting.isVisible)
    window.files.open("paper-filter")
    assert results(settle(window))[0].iterations == 70


def test_quit_does_not_wait_for_work_that_cannot_be_interrupted(tmp_path):
    code = """
import sys, threading
from pathlib import Path
from PySide6.QtCore import QTimer
from gui.app import application
from gui.base import preferences

def start(window, lab):
    window.files.job.start(threading.Event().wait, print, print)
    QTimer.singleShot(200, window.close)

application.Window.start = start
application.Preferences = lambda: preferences.Preferences(Path(sys.argv[1]))
application.open_window(None)
"""
    command = [sys.executable, "-c", code, tmp_path]
    subprocess.run(command, cwd=RESOURCES.parent, check=True, timeout=120)
