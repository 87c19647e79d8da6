"""The real window, which needs a display: frames a second, delays and freezes."""

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from core.base.notation import duration
from core.lab.model import Lab
from gui.app.application import create_application
from gui.app.window import Window
from gui.base.preferences import Preferences
from tests.benchmarks.timing import report
from tests.gui.driving import LEFT, pick, run_for, settle, spot, wait_until


@contextmanager
def times_of(signal):
    times = []
    connection = signal.connect(lambda: times.append(time.perf_counter()))
    yield times
    signal.disconnect(connection)


def playback(tab, name):
    tab.playback.go_to(0)
    tab.playback.speed.show_value(4.0)
    with times_of(tab.map.drawn) as frames, times_of(tab.detail.drawn) as others:
        tab.playback.toggle()
        wait_until(lambda: not tab.playback.is_playing)
    rate = min(len(frames), len(others)) / (frames[-1] - frames[0])
    report(f"Playback of all four plots, {name}", f"{rate:.0f} frames/s", target="60")
    settle(tab)


def dragging(tab, name, run, towards):
    """From a move of the mouse until the map shows the path from the new start."""
    tab.editor.select(run)
    start = spot(settle(tab).map, *tab.editor.experiment.runs[run].start)
    end, delays = spot(tab.map, *towards), []
    QTest.mousePress(tab.map, LEFT, pos=start)
    for step in range(1, 61):
        with times_of(tab.map.drawn) as frames:
            began = time.perf_counter()
            QTest.mouseMove(tab.map, start + (end - start) * step / 60)
            wait_until(lambda: tab.worker.is_current and tab.map.is_up_to_date)
        delays += [frames[-1] - began] if frames else []
        run_for(8)
    QTest.mouseRelease(tab.map, LEFT, pos=end)
    middle, slow = map(duration, np.percentile(delays, [50, 95]))
    report(f"A dragged start's path, {name}", f"{middle} (95%: {slow})", target="33 ms")
    settle(tab).editor.document.undo()
    settle(tab)


def turning(tab):
    QTest.mousePress(tab.surface, LEFT, pos=QPoint(20, 50))
    with times_of(tab.surface.drawn) as frames:
        for step in range(1, 100):
            QTest.mouseMove(tab.surface, QPoint(20 + 2 * step, 50))
            wait_until(lambda: tab.surface.is_up_to_date)
    QTest.mouseRelease(tab.surface, LEFT)
    report("Turning the 3D surface", f"{99 / (frames[-1] - frames[0]):.0f} frames/s", target="45")


def longest_freeze(window, action):
    heartbeat = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    with times_of(heartbeat.timeout) as beats:
        heartbeat.start()
        run_for(20)
        QTimer.singleShot(0, action)
        run_for(20)
        wait_until(lambda: not (window.files.job.is_busy or window.exporter.is_busy))
        wait_until(lambda: window.tabs.current.is_settled)
        # Long enough for the action's garbage to be collected, which is part of its cost.
        run_for(1100)
    return max(np.diff(beats))


def first_basins(tab):
    """From a change of setting until the map shows its first picture."""
    delays = []
    for theta in (6, 7, 8, 9, 5):
        began = time.perf_counter()
        tab.methods.cards[0].forms[0].edited.emit("theta", theta)
        wait_until(lambda: tab.worker.is_current and tab.maps[0].is_up_to_date)
        delays.append(time.perf_counter() - began)
        settle(tab)
    report("The first picture of a basin map", duration(max(delays)), target="150 ms")


def usual_actions(window):
    tabs = window.tabs
    for index in (3, 2, 1):
        yield f"opening {tabs.tabText(index)}", partial(tabs.setCurrentIndex, index)
    tab = settle(window)
    yield "zooming", lambda: tab.editor.look(tab.editor.view.zoomed(0.7, (0, 0)))
    yield "resizing", lambda: window.resize(window.size() * 0.97)
    for key in ("inspector", "theory", "sweep"):
        yield f"opening the {key}", partial(tab.panels.open, key)
    yield (
        "exporting a plot",
        partial(tab.exporter.copy_plot, tab.map.kind, tab.map.scene, tab.map.position),
    )
    yield "opening a lab", partial(window.files.open, "paper-filter")
    for code in ("es", "en"):
        yield "switching language", partial(window.set_language, code)


def large_actions(window, folder):
    tabs, tab = window.tabs, settle(window)
    experiment = tab.editor.experiment
    endless = experiment.runs[5].changed(
        settings=experiment.runs[5].settings | {"max_iterations": 3 * 10**6, "gradient_tol": 0}
    )
    yield "3 million LMS steps", partial(tab.editor.edit, experiment.with_run(5, endless))
    yield "zooming on them", lambda: tab.editor.look(tab.editor.view.zoomed(0.1, (-0.05, -0.1)))
    yield "60 runs", partial(tab.editor.edit, replace(experiment, runs=experiment.runs * 10))
    yield "switching language with them", partial(window.set_language, "en")
    window.document.open(Lab(), None)
    tabs.setCurrentIndex(2)
    yield "a million starts", partial(settle(window).starts.change, count=2**20)
    rows = np.random.default_rng(0).normal(size=(100_000, 20))
    rows[:, -1] = np.sin(rows[:, :3].sum(axis=1))
    np.savetxt(folder / "large.csv", rows, "%.6f", ",")
    tabs.setCurrentIndex(3)
    settle(window)
    yield "reading and training on 100 000 × 20", partial(tabs.take_table, folder / "large.csv")


def freezes(window, actions, name):
    found = {what: longest_freeze(window, action) for what, action in actions}
    worst = max(found, key=found.get)
    report(
        f"Longest freeze in {len(found)} {name} actions ({worst})",
        duration(found[worst]),
        target="100 ms",
    )
    print({what: duration(seconds) for what, seconds in found.items()}, file=sys.stderr)


def measure():
    create_application()
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Preferences(Path(folder)))
        window.show_first()
        window.start()
        settle(window)
        freezes(window, usual_actions(window), "usual")
        freezes(window, large_actions(window, Path(folder)), "large")
        window.document.open(Lab(), None)
        playback(settle(window), "filter")
        dragging(settle(window), "six methods on the filter", 0, (-1.7, 0.6))
        window.tabs.setCurrentIndex(1)
        playback(settle(window), "route 3 included")
        dragging(settle(window), "route 3", 2, (6, 13))
        turning(tab := settle(window))
        tab.problem.all_free.click()
        pick(settle(window).planes.picker, "slice")
        playback(settle(window), "a moving slice")
        window.document.open(Lab(), None)
        window.tabs.setCurrentIndex(2)
        first_basins(settle(window))
        window.shut_down()
