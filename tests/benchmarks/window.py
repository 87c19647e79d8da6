"""The real window, which needs a display: frames a second, delays and freezes."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from core.base.notation import duration
from core.lab.model import Lab
from gui.app.application import create_application
from gui.app.window import Window
from gui.base.background_job import BackgroundJob
from gui.base.garbage_collection import collect_all
from gui.base.preferences import Preferences
from tests.benchmarks import tour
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
    with (
        times_of(tab.map.drawn) as frames,
        times_of(tab.detail.drawn) as others,
        times_of(tab.surface.drawn) as solids,
    ):
        tab.playback.toggle()
        wait_until(lambda: not tab.playback.is_playing)
    rate = min(len(frames), len(others), len(solids)) / (frames[-1] - frames[0])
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


def is_at_rest(window):
    jobs = window.findChildren(BackgroundJob)
    parts = [window.tabs.current, window.tabs.answering, *window.findChildren(QDialog)]
    if view := window.instructor.view:
        parts.append(view.tabs.current)
    return (
        not (window.exporter.is_busy or any(job.is_busy for job in jobs))
        and all(part and getattr(part, "is_settled", True) for part in parts)
    )  # fmt: skip


def beats_during(window, action, clock=time.perf_counter):
    """Of a 1 ms timer, and how many of them came before the result was drawn."""
    heartbeat, beats = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer), [clock()]
    heartbeat.timeout.connect(lambda: beats.append(clock()))
    heartbeat.start()
    QTimer.singleShot(0, action)
    run_for(3)
    while not is_at_rest(window):
        run_for(3)
    shown = len(beats)
    # What follows from a timer, and collecting the action's garbage, are part of its cost.
    run_for(250)
    wait_until(lambda: is_at_rest(window))
    heartbeat.stop()
    return beats, shown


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


def freezes(window, folder, size, name):
    found, collections = [], []
    for stage in tour.STAGES:
        for what, action in stage(window, folder, size):
            beats, _ = beats_during(window, action)
            found.append((max(np.diff(beats)), f"{stage.__name__}: {what}"))
            print(f"{name} size, {found[-1][1]}: {duration(found[-1][0])}", file=sys.stderr)
        # What the window would do if it were now left alone.
        collections.append(max(np.diff(beats_during(window, collect_all)[0])))
    (longest, worst), gaps = max(found), np.array([gap for gap, _ in found])
    report(
        f"Longest freeze in {len(found)} actions at {name} size ({worst})",
        f"{duration(longest)}; median {duration(np.median(gaps))}; {sum(gaps > 0.05)} over 50 ms",
        target="50 ms",
    )
    report(f"A full collection at {name} size", duration(max(collections)), target="50 ms")


@contextmanager
def launched():
    """A window that has been looked at for a moment, as a user would; and its folder."""
    if not QApplication.instance():
        create_application()
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Preferences(Path(folder)))
        window.show_first()
        window.start()
        settle(window)
        run_for(2000)
        yield window, Path(folder)
        window.shut_down()


def measure():
    with launched() as (window, folder):
        freezes(window, folder, 1, "the usual")
        freezes(window, folder, 10, "ten times the")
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
