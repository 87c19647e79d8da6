"""Uses the real window at random: uv run python -m tests.gui.monkey [ACTIONS [SEED]]"""

import os
import random
import sys
import tempfile
import threading
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QScrollBar,
    QSlider,
    QTabBar,
    QTableWidget,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from core import RESOURCES
from core.base.i18n import tr
from core.figures.common.plot import Plot
from core.figures.runs.input_plane import InputPlane
from core.lab import labfile
from core.lab.model import Lab
from core.lab.variants import copy_for_class
from gui.app.experiment_menu import ExperimentMenu
from gui.app.marking.window import MarkingWindow, open_marking
from gui.base.garbage_collection import collect_all
from gui.controls.code_box import CodeBox
from gui.controls.spinner import Spinner
from gui.panels.network.pattern_grid import PatternGrid
from gui.panels.setting.desk import Box
from gui.panels.worksheet.strip import Chip
from tests.core.grading import simulated_class
from tests.core.grading.class_lab import MASTER
from tests.core.studies.test_training import as_text, leaves
from tests.gui.driving import LEFT, NO_KEYS, built, pick, run_for, settle, spot, type_in, wait_until

NUMBERS = ["0", "1", "2", "3", "-1", "0,5", "1e-9", "7.5", "40", "1e6", "-1e90", "1e100", "x", ""]
TEXTS = ["t^4-3t^2+t", "x1^2+|x4|", "(x-90)^2+y^4+z^2", "x50",
         "x^2+y^2", "log(x)+y", "sqrt(x*y)", "1/x", "x", "0", "abs(x)+abs(y)", "exp(exp(x))", "((",
         "4 3", "2", "$a$ <b>", "../x", "sin(3p)", "p1 p2", "1/p", "1e99 p"]  # fmt: skip
DATES = ["2021-03-05", "31/02/2021", "12:30", "1600-01-01", "20210301", "NA", "inf"]
PASTED = ["0,5\t1", "1 2 0\n-1 2 1", "p;t1;t2\n1;0;1\n2;1;0", "7", "", "1 2\n3",
          "1e100 -1e100 1e-300", "x", "[1 1 1 1 0; 1 0 1 0 1]"]  # fmt: skip
GAPPY = "day,y\n" + "".join(
    f"2021-03-{k % 27 + 1},{k * k % 11}\n" for k in range(33) if k % 27 != 9
)
RULES = ["x -= solve(H + mu*I, g)", "; v = b*v + g; x -= a*v", "/norm(g)", "*H", " # <b>{x}", "(",
         "y = x - a*g; x = if(value(y) < F, y, x)", "x = 0/0",
         "x = x", "*rate", "'", ""]  # fmt: skip
KEYS = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Plus]


def pause(milliseconds):
    run_for(milliseconds)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def views_in(top, is_shown=True):
    widgets = [top, *top.findChildren(QWidget)] if isValid(top) else []
    shown = [one for one in widgets if one.isVisible() or not is_shown]
    return {*map(type, shown), *(type(getattr(one, "plot", None)) for one in shown)}


def every_view():
    """Each class of widget or plot that Ladera defines."""
    for folder in ("gui", "core/figures"):
        for path in (RESOURCES.parent / folder).rglob("[a-z]*.py"):
            name = ".".join(path.relative_to(RESOURCES.parent).with_suffix("").parts)
            for kind in vars(import_module(name)).values():
                is_own = isinstance(kind, type) and kind.__module__ == name
                if is_own and issubclass(kind, QWidget | Plot):
                    yield kind


class Monkey:
    @property
    def needs_a_tab(self):
        """The plain monkey acts while one is still being built, too."""
        return type(self).act is not Monkey.act

    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.history = []
        # How often each kind of widget or plot has been in view.
        self.visits = Counter()
        (folder / "table.csv").write_text(as_text(leaves()))
        dated = (f"2021-03-{k % 9 + 10},{k % 7},{'ab'[k % 2]},{k * k % 11}.5" for k in range(40))
        (folder / "dated.csv").write_text("\n".join(["day,dose,soil,y", *dated]))
        (folder / "junk.ladera").write_bytes(b"\x00\xff[[")

    def answering_dialogs(self):
        def file(*arguments):
            names = ["table.csv", "junk.ladera", "work.ladera", "a.png", "gone/b", "net.json", ""]
            names.append("work.handin")
            name = self.random.choice(names)
            return name and str(self.folder / name), ""

        def several(*arguments):
            return [*filter(None, file()[:1])], ""

        def answer(box):
            box.deleteLater()
            chosen = self.random.choice(box.buttons()) if box.buttons() else None
            return box.standardButton(chosen) if chosen else 0

        def fill_in(dialog):
            for line in dialog.findChildren(QLineEdit)[:1]:
                line.setText(self.random.choice([*TEXTS, "", "R&D", "Formula"]))
            self.visits.update(views_in(dialog, is_shown=False))
            ok = getattr(dialog, "ok", None)
            return self.random.random() < 0.6 and (ok is None or ok.isEnabled())

        def folder(*arguments):
            return self.random.choice(["", "", str(self.folder / "out")])

        return (
            patch.multiple(
                QFileDialog,
                getSaveFileName=file,
                getOpenFileName=file,
                getOpenFileNames=several,
                getExistingDirectory=folder,
            ),
            patch.object(QMessageBox, "exec", answer),
            patch.object(QDialog, "exec", fill_in),
        )

    def play(self, actions):
        files, boxes, dialogs = self.answering_dialogs()
        with files, boxes, dialogs:
            for _ in range(actions):
                if self.needs_a_tab:
                    built(self.window)
                self.act()
                pause(self.random.choice([0, 0, 2, 10, 40]))
                self.visits.update(views_in(self.window))
            if not isValid(self.window):
                return
            if panel := self.window.instructor.panel:
                # A check that ends may ask where to write the students' copy.
                panel.check.stop.click()
            self.window.exporter.cancel()
            wait_until(lambda: not self.window.files.job.is_busy)

    def act(self):
        window, choose, chance = self.window, self.random.choice, self.random.random()
        if chance < 0.05:
            window.tabs.setCurrentIndex(self.random.randrange(window.tabs.count()))
        elif chance < 0.065:
            window.files.open(choose(list(labfile.builtin_labs())))
        elif chance < 0.085:
            choose([window.document.undo, window.document.redo])()
        elif chance < 0.1:
            self.choose_from(choose(window.menuBar().findChildren(QMenu)))
        elif chance < 0.105:
            window.resize(self.random.randint(1000, 1700), self.random.randint(560, 950))
        elif chance < 0.12:
            window.exporter.cancel()
        elif chance < 0.15:
            self.choose_from(window.menuBar().findChild(ExperimentMenu))
        elif controls := self.controls():
            self.use(choose(controls))
        self.close_dialogs()

    def close_dialogs(self):
        for dialog in self.window.findChildren(QDialog):
            self.visits.update(views_in(dialog))
            dialog.close()

    def controls(self):
        from gui.plots.canvas import Canvas

        kinds = (
            QAbstractButton,
            QComboBox,
            Spinner,
            QLineEdit,
            QSlider,
            QTabBar,
            QScrollBar,
            QTableWidget,
            PatternGrid,
            CodeBox,
            Canvas,
        )
        return [
            widget
            for widget in self.window.findChildren(QWidget)
            if isinstance(widget, kinds) and widget.isVisible() and widget.isEnabled()
            and not isinstance(widget.parent(), Spinner)
        ]  # fmt: skip

    def place(self, widget):
        return QPoint(*(self.random.randint(0, side) for side in widget.size().toTuple()))

    def choose_from(self, menu):
        self.visits[type(menu)] += 1
        menu.aboutToShow.emit()
        if actions := [
            a for a in menu.actions() if a.isEnabled() and a.isVisible() and not a.isSeparator()
        ]:
            action = self.random.choice(actions)
            self.history.append(action.text())
            if action.shortcut().toString() != "Ctrl+Q":
                action.trigger()

    def use(self, widget):
        choose = self.random.choice
        self.history.append(f"{type(widget).__name__} {widget.accessibleName()}")
        QApplication.clipboard().setText(choose(PASTED))
        if isinstance(widget, PatternGrid):
            self.use_grid(widget)
        elif isinstance(widget, CodeBox):
            self.type_rule(widget)
        elif isinstance(widget, QToolButton | QPushButton) and widget.menu():
            self.choose_from(widget.menu())
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            widget.setCurrentIndex(self.random.randrange(max(1, widget.count())))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, Spinner | QLineEdit) and self.random.random() < 0.7:
            self.history.append(text := choose(NUMBERS if isinstance(widget, Spinner) else TEXTS))
            type_in(widget, text)
        elif isinstance(widget, QTableWidget | QTabBar | QSlider | QScrollBar):
            target = widget.viewport() if isinstance(widget, QTableWidget) else widget
            QTest.mouseClick(target, LEFT, pos=self.place(target))
        else:
            choose([self.press_key, self.turn_wheel, self.drag, self.point_and_click])(widget)

    def use_grid(self, grid):
        """Text may be left half typed, for whatever comes next to commit."""
        QTest.mouseClick(grid.viewport(), LEFT, pos=self.place(grid.viewport()))
        if self.random.random() < 0.5:
            keys = QKeySequence.StandardKey
            QTest.keySequence(grid, self.random.choice([keys.Paste, keys.Copy, keys.Delete]))
            return
        QTest.keyClick(grid, Qt.Key.Key_F2)
        if line := grid.indexWidget(grid.currentIndex()):
            type_in(line, self.random.choice(NUMBERS), enter=self.random.random() < 0.7)

    def type_rule(self, box):
        """In place of its text, or wherever the cursor is."""
        self.history.append(text := self.random.choice(RULES))
        if text.startswith(("x", "y")):
            type_in(box, text, enter=self.random.random() < 0.3)
        else:
            QTest.keyClicks(box, text)
            QTest.keyClick(box, self.random.choice([*KEYS[:4], Qt.Key.Key_Backspace]))

    def press_key(self, widget):
        QTest.keyClick(widget, self.random.choice(KEYS))

    def turn_wheel(self, widget):
        at, turn = (
            QPointF(self.place(widget)),
            QPoint(0, self.random.choice([-2400, -240, 240, 2400])),
        )
        event = QWheelEvent(
            at,
            at,
            QPoint(),
            turn,
            Qt.MouseButton.NoButton,
            NO_KEYS,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(widget, event)

    def handles(self, canvas):
        """The pixels of a boundary's diamonds, which a random press would hardly ever meet."""
        is_plane = isinstance(canvas.plot, InputPlane)
        return (
            [spot(canvas, *at) for at in canvas.plot.marks.handles.get_xydata()] if is_plane else []
        )

    def drag(self, widget, start=None):
        # The press may commit something typed elsewhere, and so rebuild the widget.
        QTest.mousePress(widget, LEFT, pos=start or self.place(widget))
        for _ in range(4):
            if isValid(widget):
                QTest.mouseMove(widget, self.place(widget))
                pause(2)
        target = widget if isValid(widget) else self.window
        QTest.mouseRelease(target, LEFT, pos=self.place(target))

    def point_and_click(self, widget):
        QTest.mouseMove(widget, at := self.place(widget))
        pause(5)
        if isValid(widget):
            button = self.random.choice([LEFT, LEFT, LEFT, Qt.MouseButton.RightButton])
            QTest.mouseClick(widget, button, pos=at)


class NetworkMonkey(Monkey):
    """Keeps to the network editor and the plot of the patterns, which the other seldom reaches."""

    def act(self):
        tab, chance = self.window.tabs.current, self.random.random()
        if not tab.editor.experiment.problem.network:
            self.window.tabs.setCurrentIndex(1)
        elif not tab.problem.network_fold.is_open:
            tab.problem.network_fold.button.click()
        elif chance < 0.06:
            self.random.choice([self.window.document.undo, self.window.document.redo])()
        elif chance < 0.16:
            tab.problem.network.bar.setCurrentIndex(self.random.randrange(3))
        elif chance < 0.23 and (handles := self.handles(tab.detail)):
            self.history.append("boundary")
            self.drag(tab.detail, self.random.choice(handles))
        elif chance < 0.3:
            self.random.choice([self.drag, self.point_and_click])(tab.detail)
        elif chance < 0.65 and tab.problem.network.target.grid.isVisible():
            self.use(tab.problem.network.target.grid)
        elif chance < 0.35:
            tab.problem.network.bar.setCurrentIndex(2)
            pick(tab.problem.network.target.kind, "typed")
        else:
            within = [one for one in self.controls() if tab.problem.network.isAncestorOf(one)]
            self.use(self.random.choice([*within, tab.problem.all_free]))


class RuleMonkey(Monkey):
    """It keeps a typed rule in view, with any panel under Explore."""

    def act(self):
        tab = self.window.tabs.current
        boxes = [one for one in self.controls() if isinstance(one, CodeBox)]
        if boxes and self.random.random() < 0.4:
            self.use(boxes[0])
        elif tab and not boxes and self.random.random() < 0.5:
            menu = (tab.methods if hasattr(tab, "methods") else tab.run_list).menu
            menu.aboutToShow.emit()
            menu.actions()[-1].trigger()
        elif hasattr(tab, "panels") and self.random.random() < 0.1:
            self.choose_from(tab.panels.button.menu())
        else:
            super().act()


class CompareMonkey(Monkey):
    """Keeps to a comparison and to what it depends on, and edits them while it runs."""

    def act(self):
        tab, chance = self.window.tabs.current, self.random.random()
        if tab.panels.key != "compare":
            tab.panels.open("compare")
        elif chance < 0.08:
            self.random.choice([self.window.document.undo, self.window.document.redo])()
        elif chance < 0.16:
            type_in(tab.panels.current.form.editors["hidden"], self.random.choice(TEXTS))
        elif chance < 0.3:
            pause(100)
        else:
            part = tab.run_list if chance < 0.4 else tab.panels.current
            self.use(self.random.choice([one for one in self.controls() if part.isAncestorOf(one)]))


class CaseMonkey(Monkey):
    """Keeps to using the network in Your data: a typed case, the plots of the fit, the exports."""

    def act(self):
        tab, chance = self.window.tabs.current, self.random.random()
        fields = [one for one in self.controls() if tab.panels.isAncestorOf(one)]
        if chance < 0.15:
            tab.panels.open(self.random.choice(["", "case", "case"]))
        elif chance < 0.2:
            tab.take_table(
                {"table": str(self.folder / self.random.choice(["table.csv", "dated.csv"]))}
            )
        elif chance < 0.25:
            self.choose_from(tab.exports)
        elif chance < 0.4:
            self.use(self.random.choice([one for one in self.controls() if tab.isAncestorOf(one)]))
        elif isinstance(field := self.random.choice(fields or [tab.fit.picker]), QLineEdit):
            self.history.append(text := self.random.choice([*NUMBERS, *DATES]))
            type_in(field, text, enter=False)
        else:
            self.use(field)


class SeriesMonkey(CaseMonkey):
    """Keeps to a time series: its own controls, and whatever uses its network."""

    def act(self):
        tab, chance = self.window.tabs.current, self.random.random()
        own = [one for one in self.controls() if tab.network.isAncestorOf(one)]
        if chance < 0.08 or not own:
            tab.take_table(self.random.choice([{"example": "demand"}, {"table_text": GAPPY}]))
        elif chance < 0.55:
            self.use(self.random.choice(own))
        else:
            super().act()


class LectureMonkey(Monkey):
    """It fills the window with plots, zooms, and uses the export's preview."""

    def act(self):
        from gui.plots.stage import stage_of

        window, chance = self.window, self.random.random()
        if chance < 0.15:
            self.choose_from(window.menuBar().findChild(QMenu, "view"))
        elif chance < 0.3 and (plots := window.lecturing.plots()):
            self.random.choice(plots).fill.click()
        elif chance < 0.35 and (plots := window.lecturing.plots()):
            self.random.choice(plots).export.menu().actions()[1].trigger()
            for dialog in window.findChildren(QDialog):
                within = [one for one in self.controls() if dialog.isAncestorOf(one)]
                for widget in self.random.sample(within, min(5, len(within))):
                    if isValid(widget):
                        self.use(widget)
                        pause(30)
        elif chance < 0.7 and (stage := stage_of(window)):
            self.use(self.random.choice([w for w in self.controls() if stage.isAncestorOf(w)]))
        else:
            super().act()
        self.close_dialogs()


class StudentMonkey(Monkey):
    """Keeps to a practice lab's worksheet: ids, answers, pins and hints, among edits and undos."""

    def act(self):
        window, chance = self.window, self.random.random()
        sheet = window.tabs.current.worksheet
        own = [one for one in self.controls() if sheet.isAncestorOf(one)]
        boxes = [one for one in sheet.findChildren(QPlainTextEdit) if one.isVisible()]
        if not window.document.lab.questions:
            window.document.open(labfile.loads(f"practice = true\n{MASTER}"), None)
        elif window.id_notice.isVisible() and chance < 0.5:
            type_in(window.id_notice.student, self.random.choice([*NUMBERS, *TEXTS]))
            window.id_notice.ok.click()
        elif chance < 0.1 and boxes:
            QTest.keyClicks(boxes[0], self.random.choice(TEXTS))
        elif chance < 0.2:
            self.random.choice([window.document.undo, window.document.redo])()
        elif chance < 0.5 and (on_page := [one for one in own if not isinstance(one, Chip)]):
            self.use(self.random.choice(on_page))
        elif chance < 0.7 and own:
            self.use(self.random.choice(own))
        else:
            super().act()


class SettingMonkey(Monkey):
    """Keeps to the editor of a lab, and now and then changes the experiment under it."""

    def act(self):
        window, choose, chance = self.window, self.random.choice, self.random.random()
        if not (panel := window.instructor.panel):
            window.instructor.toggle()
        elif chance < 0.12:
            panel.tabs.setCurrentIndex(choose([0, 1, 1, 2, 2, 2, 3, 4]))
        elif chance < 0.2:
            choose([window.document.undo, window.document.redo])()
        elif chance < 0.27:
            self.use(choose(self.controls()))
        elif chance < 0.4 and (
            boxes := [one for one in panel.findChildren(Box) if one.isVisible()]
        ):
            choose(boxes).insertPlainText(choose([*TEXTS, "{A}", "\n", "$x^2$"]))
        else:
            self.use(choose([one for one in self.controls() if panel.isAncestorOf(one)]))


class CheckingMonkey(SettingMonkey):
    """It begins with the findings of a check of the key."""

    def act(self):
        if self.visits:
            super().act()
        else:
            self.window.instructor.check_key()
            wait_until(lambda: not self.window.instructor.panel.check.job.is_busy)


class ExploringMonkey(Monkey):
    """It goes through the panels and the lists of plots, and waits to see them."""

    seen = frozenset()

    def act(self):
        tab, chance = self.window.tabs.current, self.random.random()
        panels, controls = getattr(tab, "panels", None), self.controls()
        lists = [one for one in controls if one.accessibleName() == tr("Plot")]
        inside = [one for one in controls if panels and panels.current in lineage(one)]
        # By the tab's panel, the list and the choice.
        unseen = [
            (key, one, place)
            for number, one in enumerate(lists)
            for place in range(one.count())
            if (key := (panels and panels.key, number, one.itemText(place))) not in self.seen
        ]
        if unseen:
            key, picker, place = self.random.choice(unseen)
            self.seen |= {key}
            pick(picker, picker.itemData(place))
        elif panels and (new := sorted(panels.offers.keys() - self.seen)):
            self.seen |= {key := self.random.choice(new)}
            panels.open(key)
        elif chance < 0.25 and panels:
            self.choose_from(panels.button.menu())
        elif chance < 0.32 and panels:
            panels.open("")
        elif chance < 0.55 and lists:
            self.use(self.random.choice(lists))
        elif chance < 0.9 and inside:
            self.use(self.random.choice(inside))
        else:
            self.use(self.random.choice(controls))
        self.close_dialogs()
        for _ in range(60):
            if not (self.window.tabs.current and self.window.tabs.current.is_settled):
                pause(10)


class MarkingMonkey(Monkey):
    """Keeps to the marking window, with a master and a few hand-ins."""

    def act(self):
        marker, chance = self.window.findChild(MarkingWindow), self.random.random()
        master, pile = self.folder / "master.ladera", self.folder / "class"
        if not (marker and marker.isVisible()):
            open_marking(self.window)
        elif not (marker.session.book and marker.session.book.rows) or chance < 0.03:
            master.write_text(simulated_class.MASTER, "utf-8")
            files = simulated_class.sent(labfile.dumps(copy_for_class(labfile.load(master))))
            simulated_class.written(pile, dict([*files.items()][-6:]))
            marker.set_master(master)
            marker.add([pile])
            wait_until(lambda: not marker.session.job.is_busy)
        elif chance < 0.25:
            QTest.mouseClick(marker.grid.viewport(), LEFT, pos=self.place(marker.grid.viewport()))
        elif chance < 0.4:
            type_in(marker.panel.points, self.random.choice(NUMBERS))
        elif chance < 0.95:
            self.use(self.random.choice([w for w in self.controls() if marker in lineage(w)]))
        else:
            super().act()


class TrialMonkey(StudentMonkey):
    """An instructor in the view as a student."""

    def play(self, actions):
        main = self.window
        main.document.open(labfile.loads(MASTER), None)
        for _ in range(actions):
            if not main.instructor.view:
                main.instructor.view_as_student()
            self.window = main.instructor.view
            super().play(1)
        self.window = main
        close_other_windows(main)


def close_other_windows(main):
    if view := main.instructor.view:
        view.document.open(Lab(), None)
        view.close()
    if marker := main.findChild(MarkingWindow):
        marker.hide()


def lineage(widget):
    while widget:
        yield widget
        widget = widget.parentWidget()


def _experiment(problem, run='method = "adam"', more=""):
    return f'[[experiment]]\nname = "a"\nproblem = {{{problem}}}\nrun = [{{{run}}}]\n{more}'


_SWEPT = 'method = "momentum", sweep = {vary = ["rate", "gamma"], points = 8}'
# As if its table had been edited since the lab was saved.
_RECORDED = 'kind = "filter", table = "signals.csv", table_digest = "0"'
_SIZES = "compare = {repeats = 2, hidden = [2, 3]}"
# Who is let loose; on which lab, built in or typed; and in which experiment of it, or which tab.
OUTINGS = [
    *((ExploringMonkey, "", tab) for tab in range(5)),
    (ExploringMonkey, "book-10-widrow-hoff", 2),
    (ExploringMonkey, "table-examples", 1),
    (ExploringMonkey, _experiment('kind = "formula", formula = "x^4 - 3x^2 + x"', _SWEPT), 4),
    (ExploringMonkey, _experiment('kind = "network", example = "moons"', more=_SIZES), 3),
    (ExploringMonkey, _experiment('kind = "formula", formula = "x^2+y^4+z^2"'), 4),
    (ExploringMonkey, _experiment('kind = "filter"', 'method = "lms", order = "random"'), 0),
    (ExploringMonkey, _experiment('kind = "network", example = "sine"', 'method = "bayesian"'), 3),
    (ExploringMonkey, _experiment(_RECORDED), 0),
    (ExploringMonkey, _experiment('kind = "network", example = "moons"'), 2),
    (NetworkMonkey, "", 1),
    (NetworkMonkey, "book-04-perceptron", 1),
    (RuleMonkey, "", 2),
    (RuleMonkey, "", 4),
    (CompareMonkey, "", 3),
    (CompareMonkey, "", 4),
    (CaseMonkey, "", 3),
    (SeriesMonkey, "", 3),
    (LectureMonkey, "", 1),
    (StudentMonkey, "", 0),
    (StudentMonkey, "guided-07-momentum", 0),
    (SettingMonkey, "guided-01-stable-rate", 0),
    (SettingMonkey, "", 4),
    (CheckingMonkey, simulated_class.MASTER.replace("format = 1", ""), 4),
    (MarkingMonkey, "", 0),
    (TrialMonkey, "", 0),
]  # fmt: skip


def roam(window, folder, seed):
    """Monkeys of every kind in turn, for ever. The plain one takes over what each has left."""
    chance = random.Random(seed)
    signals = (f"{k % 5 - 2},{k * k % 7 - 3}" for k in range(60))
    (folder / "signals.csv").write_text("\n".join(["noise,heard", *signals]))
    while True:
        for kind, lab, tab in chance.sample(OUTINGS, len(OUTINGS)):
            close_other_windows(window)
            if lab in labfile.builtin_labs():
                window.document.open(labfile.load(labfile.builtin_labs()[lab]), None)
                window.tabs.show_experiment(tab)
            else:
                typed = labfile.loads(f"format = 1\n{lab}", folder) if lab else Lab()
                window.document.open(typed, None)
                window.tabs.setCurrentIndex(tab)
            settle(window)
            yield kind(window, folder, chance.random()), 70
            yield Monkey(window, folder, chance.random()), 30


def megabytes():
    # At rest, once the window has let go of what it dropped.
    pause(1500)
    collect_all()
    pause(200)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def main(actions=10_000, seed=0):
    from gui.app.application import create_application
    from gui.app.window import Window
    from gui.base.preferences import Preferences

    create_application()
    errors = []

    def note(*error):
        text = "".join(traceback.format_exception(*error))
        if text not in errors:
            print(monkey.history[-6:], text, flush=True)
        errors.append(text)

    sys.excepthook = note
    sys.unraisablehook = lambda lost: note(lost.exc_type, lost.exc_value, lost.exc_traceback)
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Preferences(Path(folder)))
        monkeys, visits, done = roam(window, Path(folder), seed), Counter(), 0
        monkey = Monkey(window, Path(folder), seed)
        window.show_first()
        window.start()
        built(window)
        while done < actions:
            monkey, count = next(monkeys)
            monkey.play(count)
            visits, done = visits + monkey.visits, done + count
            if done % 500:
                continue
            # Back to a new lab, so that what is measured is what cannot be let go of.
            close_other_windows(window)
            window.document.open(Lab(), None)
            settle(window)
            pause(100)
            widgets = len(QApplication.allWidgets())
            print(
                f"{done} actions: {megabytes()} MB, {widgets} widgets, {len(errors)} errors",
                flush=True,
            )
        window.shut_down()
    pause(200)
    seen = {
        kind: sum(visits[one] for one in visits if issubclass(one, kind)) for kind in every_view()
    }
    rarest = sorted(seen, key=seen.get)[:20]
    print(f"{sum(map(bool, seen.values()))} of {len(seen)} kinds of view were seen. The rarest:")
    print(", ".join(f"{kind.__name__} {seen[kind]}" for kind in rarest))
    print(
        "threads left:", [thread.name for thread in threading.enumerate() if thread.name == "batch"]
    )
    return len(errors)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])) > 0)
