"""Using the window as a person does: keys and mouse on real widgets."""

import time

from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


def run_for(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        run_for(1)


def settle(widget):
    """Wait until the tab in view has computed and drawn everything, and return it."""
    tabs = widget.window().tabs
    QApplication.processEvents()
    wait_until(lambda: not widget.window().files.job.is_busy)
    wait_until(lambda: tabs.current and tabs.current.is_settled)
    return tabs.current


def built(window):
    """The tab in view, which may still be computing."""
    wait_until(lambda: window.tabs.current)
    return window.tabs.current


def click(widget):
    QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))


def type_in(spinner, text, enter=True):
    spinner.setFocus()
    spinner.selectAll()
    QTest.keyClick(spinner, Qt.Key.Key_Delete)
    QTest.keyClicks(spinner, text)
    if enter:
        QTest.keyClick(spinner, Qt.Key.Key_Return)


def pick(picker, key):
    index = picker.findData(key)
    assert index >= 0
    picker.setCurrentIndex(index)
    picker.activated.emit(index)


def trigger(menu, text):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(text)).trigger()


def spot(canvas, x, y):
    """The widget's pixel at a place on its plot."""
    across, up = canvas.plot.axes.transData.transform((x, y)) / canvas.devicePixelRatioF()
    return QPoint(round(across), round(canvas.height() - up))


def drag(canvas, start, end, keys=NO_KEYS):
    QTest.mousePress(canvas, LEFT, keys, start)
    for step in range(1, 5):
        QTest.mouseMove(canvas, start + (end - start) * step / 4)
        QApplication.processEvents()
    QTest.mouseRelease(canvas, LEFT, keys, end)


def results(tab):
    return list(settle(tab).runs.results.values())


def column(table, heading):
    index = list(table.headings).index(heading)
    return [table.item(row, index).text() for row in range(table.rowCount())]


def settings_of(tab, run):
    """Open a run's panel, and return its form's editors."""
    click(tab.run_list.cards[run].title)
    settings = tab.run_list.settings
    if not settings.more.is_open:
        click(settings.more.button)
    return settings.form.editors | settings.stops.editors
