"""The real window, which needs a display: frames a second, delays and freezes."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from core.notation import duration
from gui.application import create_application
from gui.preferences import Preferences
from gui.window import Window
from tests.benchmarks.timing import report
from tests.gui.driving import LEFT, settle, spot, wait_until


def run_for(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


@contextmanager
def times_of(signal):
    times = []
    connection = signal.connect(lambda: times.append(time.perf_counter()))
    yield times
    signal.disconnect(connection)


def playback(tab, name):
    tab.transport.go_to(0)
    tab.transport.speed.show_value(4.0)
    with times_of(tab.map.drawn) as frames, times_of(tab.detail.drawn) as others:
        tab.transport.toggle()
        wait_until(lambda: not tab.transport.is_playing)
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
        run_for(0.008)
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
        run_for(0.02)
        QTimer.singleShot(0, action)
        run_for(0.02)
        wait_until(lambda: window.tabs.current.is_settled)
        run_for(0.02)
    return max(np.diff(beats))


def measure():
    create_application()
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Preferences(Path(folder)))
        window.resize(window.screen().size())
        window.show()
        window.start()
        single = settle(window)
        playback(single, "filter")
        dragging(single, "six methods on the filter", 0, (-1.7, 0.6))
        tabs = window.tabs
        actions = {
            f"opening {tabs.tabText(i)}": lambda i=i: tabs.setCurrentIndex(i)
            for i in reversed(range(tabs.count()))
        }
        freezes = {name: longest_freeze(window, action) for name, action in actions.items()}
        tabs.setCurrentIndex(1)
        multi = settle(window)
        playback(multi, "route 3 included")
        dragging(multi, "route 3", 2, (6, 13))
        turning(multi)
        for name, action in {
            "zooming": lambda: multi.editor.look(multi.editor.view.zoomed(0.7, (0, 0))),
            "resizing": lambda: window.resize(window.size() * 0.97),
            "opening a lab": lambda: window.files.open("paper-filter"),
            "switching language": lambda: window.set_language("es"),
        }.items():
            freezes[name] = longest_freeze(window, action)
        for name, seconds in freezes.items():
            report(f"Longest freeze, {name}", duration(seconds), target="100 ms")
        window.shut_down()
