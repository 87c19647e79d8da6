"""The marking window."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtGui import QCloseEvent, QColor, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFileDialog,
    QListWidget,
    QListWidgetItem,
    QMainWindow,
    QMenu,
    QPushButton,
    QStackedWidget,
)

from core.base import i18n, notation
from core.base.errors import InputError
from core.base.i18n import tr, tr_count, tr_lab
from core.base.palette import INK, MUTED, WARNING
from core.export.marks import plan_marks
from core.grading.judging import Status
from core.grading.marking.gradebook import Cell, Gradebook, Row
from core.grading.marking.marks import HandMark, marks_file
from core.grading.marking.papers import as_lab
from core.lab import labfile
from core.lab.model import Lab
from core.lab.table_changes import change_notices
from core.lab.variants import pinned
from core.tables.csvfile import Dialect
from gui.app.marking.answer_panel import AnswerPanel
from gui.app.marking.grid import Grid, legend
from gui.app.marking.session import Session
from gui.base import dialogs
from gui.controls import help_pages
from gui.controls.copying import files_in
from gui.controls.layouts import column, holding, row, split
from gui.controls.menus import give_menu, literal
from gui.controls.widgets import ElidedLabel, label, set_property, tip

if TYPE_CHECKING:
    from gui.app.window import Window


def open_marking(main: "Window") -> "MarkingWindow":
    """There is one. It never opens a master unasked, since computers are shared."""
    window = main.findChild(MarkingWindow) or MarkingWindow(main)
    window.bring_up()
    return window


class MarkingWindow(QMainWindow):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._main, self._preferences = main, main.preferences
        self.session = Session(self, main.preferences.state_folder)
        # Hand-ins that came before the master, or during a check.
        self._waiting: list[Path] = []
        self._checks_again = False
        self._shown: tuple[str, str] = ("", "")
        self._unsaved = ""
        self.setAcceptDrops(True)
        self.resize(main.size().boundedTo(self.screen().availableSize()))
        self._build()
        self.session.checked.connect(self._take_checked)
        self.session.marked.connect(self._show_marks)
        self.session.refused.connect(self._refuse)
        self.session.saved.connect(self._show_saved)
        self.session.progressed.connect(self._show_progress)
        main.exporter.said.connect(self._say)
        main.leaving.connect(self._shut_down)
        QShortcut(QKeySequence("F1"), self, partial(help_pages.show, self, "marking"))

    def _build(self) -> None:
        self._language = i18n.language()
        self.master_button, self.adder = QPushButton(), QPushButton(tr("&Hand-ins"))
        self.rechecker, self.next_button = QPushButton(tr("Check &again")), QPushButton()
        self.exporter = QPushButton(tr("&Export gradebook and feedback"))
        self.master_button.clicked.connect(self.choose_master)
        self.rechecker.clicked.connect(lambda: self.add([]))
        self.next_button.clicked.connect(self.mark_next)
        give_menu(self.adder, self._list_sources)
        self.exporter.setMenu(menu := QMenu(self.exporter))
        menu.addAction(tr("Without the expected answers…"), partial(self.export, False))
        menu.addAction(tr("With the expected answers…"), partial(self.export, True))
        self.status, self.welcome = ElidedLabel(role="note"), label(role="note", wrap=True)
        self.welcome.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid, self.panel, self.remarks = Grid(), AnswerPanel(), QListWidget()
        self.remarks.setAccessibleName(tr("To look at"))
        self.remarks.setWordWrap(True)
        self.remarks.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remarks.currentItemChanged.connect(self._follow_remark)
        self.remarks_heading = label(role="heading")
        self._listed: list[tuple[str, str, object]] = []
        self.grid.moved.connect(self._show_cell)
        self.grid.typed.connect(self.panel.begin_typing)
        self.panel.marked.connect(self._mark)
        self.panel.finished.connect(self._go_on)
        self.panel.stepped.connect(self._step)
        self.panel.chosen.connect(self._choose_file)
        self.panel.identified.connect(self._identify)
        self.panel.opener.clicked.connect(self.open_work)
        left = split(
            Qt.Orientation.Vertical,
            (holding(column(self.grid, ElidedLabel(legend(), "note"))), 7),
            (holding(column(self.remarks_heading, self.remarks)), 2),
        )
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.pages.addWidget(split(Qt.Orientation.Horizontal, (left, 5), (self.panel, 3)))
        buttons = row(
            self.master_button, self.adder, self.rechecker, None, self.next_button, self.exporter
        )
        self.setCentralWidget(
            holding(column(buttons, self.pages, self.status, margin=8, spacing=6))
        )
        self._show_book()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.LanguageChange:
            self._follow_language()
        super().changeEvent(event)

    def _follow_language(self) -> None:
        if self._language != i18n.language():
            self._build()
            # The judge's reasons are in the language of the check.
            self.add([])

    def bring_up(self) -> None:
        self._follow_language()
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    # The master and the hand-ins.

    def choose_master(self) -> None:
        kinds = f"{tr('Ladera labs')} (*{labfile.SUFFIX} *.toml);;{tr('All files')} (*)"
        title = tr("Choose the master")
        if name := QFileDialog.getOpenFileName(self, title, self._folder, kinds)[0]:
            self.set_master(Path(name).absolute())

    def set_master(self, path: Path) -> None:
        book, before, carry = self.session.book, self.session.master_file, False
        if book and before and any(book.marks.given.values()) and not marks_file(path).exists():
            question = tr(
                "Is {new} a corrected version of {old}? If so, it takes over its hand-ins and the "
                "marks that you gave.", new=path.name, old=before.name,
            )  # fmt: skip
            carry = dialogs.confirm(self, question)
        self.session.check(path, self._waiting, carry)
        self._show_progress(0)

    def add(self, paths: Sequence[Path]) -> None:
        """All the hand-ins are checked again, against the master as it now is."""
        self._waiting += paths
        self._checks_again = self.session.job.is_busy
        if self._checks_again:
            return
        if self.session.master_file:
            self.session.check(self.session.master_file, self._waiting)
            self._show_progress(0)
        elif paths:
            self._say(tr("Now choose the master."))

    def _list_sources(self, menu: QMenu) -> None:
        menu.addAction(tr("Add a folder…"), self._add_folder)
        menu.addAction(tr("Add a zip or files…"), self._add_files)
        menu.addSeparator()
        for source in self.session.book.marks.sources if self.session.book else ():
            name = literal(notation.abridged(Path(source).name, 50))
            menu.addAction(tr("Leave out {name}", name=name), partial(self._leave_out, source))

    def _add_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, tr("Add a folder…"), self._folder):
            self.add([Path(name)])

    def _add_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, tr("Add a zip or files…"), self._folder)[0]:
            self.add(list(map(Path, names)))

    @property
    def _folder(self) -> str:
        master = self.session.master_file
        return str(master.parent if master else self._preferences.folder)

    def _leave_out(self, source: str) -> None:
        self.session.change(
            lambda marks: marks.with_sources(tuple(one for one in marks.sources if one != source))
        )
        self.add([])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = files_in(event.mimeData())
        if not self.session.master_file and [one.suffix for one in paths] == [labfile.SUFFIX]:
            self.set_master(paths[0])
        else:
            self.add(paths)

    def _take_checked(self) -> None:
        self._show_book()
        if self._checks_again:
            self.add([])
        else:
            self._waiting = []

    def _refuse(self, reason: str) -> None:
        self._show_marks()
        dialogs.complain(self, reason)

    # What is shown.

    def _say(self, text: str) -> None:
        self.status.setText(self._unsaved or text)
        set_property(self.status, "role", "warning" if self._unsaved else "note")

    def _show_progress(self, done: int) -> None:
        if self.session.job.is_busy:
            self._say(tr("Checking the hand-ins… {done}", done=done or ""))

    def _show_saved(self, failure: str) -> None:
        was_saved = not self._unsaved
        self._unsaved = failure and f"{tr('The marks are not being saved.')} {failure}"
        if failure or not was_saved:
            self._show_marks()
        if failure and was_saved:
            dialogs.complain(self, self._unsaved)

    def _show_book(self) -> None:
        book, path, (student, question) = self.session.book, self.session.master_file, self._shown
        title = tr_lab(book.pile.master.title).replace("[*]", "") if book else ""
        self.setWindowTitle(" · ".join(filter(None, (tr("Marking"), title))) + " — Ladera")
        name = literal(notation.abridged(path.name, 32)) if path else ""
        self.master_button.setText(
            tr("&Master: {name}", name=name) if path else tr("Choose the &master…")
        )
        self.welcome.setText(
            tr("Drop here the folder of hand-ins, or the zip that Moodle downloads.")
            if book
            else tr("Choose the master: the lab with its key.\n\nThen drop here the folder of "
                    "hand-ins, or the zip that Moodle downloads.")
        )  # fmt: skip
        self.rechecker.setEnabled(bool(book))
        self.exporter.setEnabled(bool(book and book.rows))
        self.panel.setVisible(bool(book and book.rows))
        self.pages.setCurrentIndex(bool(book and book.marks.sources))
        self._shown = ("", "")
        self._show_marks()
        if book and book.rows:
            places = {one.owner: k for k, found in enumerate(book.rows) for one in found.files}
            ids = [one.id for one in book.questions]
            self.grid.go_to(places.get(student, 0), _place(ids, question))
            self._show_cell()

    def _show_marks(self) -> None:
        book = self.session.book
        pending = sum(len(one.pending) for one in book.rows) if book else 0
        self.next_button.setText(tr("Mark by ha&nd ({count})", count=pending))
        self.next_button.setEnabled(bool(pending))
        if not (book and self.session.master_file):
            self._say("")
            return
        self.grid.show_book(book)
        self._list_remarks(book)
        count, kept = len(book.rows), marks_file(self.session.master_file).name
        self._say(
            tr_count("{n} student.", "{n} students.", count, n=count) + " "
            + tr("Marks are saved as you give them, in {name} beside the master.", name=kept)
        )  # fmt: skip
        if (found := self._current()) and self._shown == _names(found[1]):
            self.panel.show_mark(found[1])

    def _list_remarks(self, book: Gradebook) -> None:
        if (listed := list(_remarks(book))) != self._listed:
            self._listed = listed
            self.remarks.blockSignals(True)
            self.remarks.clear()
            for text, colour, place in listed:
                item = QListWidgetItem(text, self.remarks)
                item.setForeground(QColor(colour))
                item.setToolTip(tip(text))
                item.setData(Qt.ItemDataRole.UserRole, place)
            self.remarks.blockSignals(False)
        self.remarks_heading.setText(f"{tr('To look at')} ({len(listed)})")

    def _follow_remark(self, item: QListWidgetItem | None) -> None:
        if item and (place := item.data(Qt.ItemDataRole.UserRole)):
            self.grid.go_to(*place)

    def _current(self) -> tuple[Row, Cell] | None:
        book, (student, question) = self.session.book, self.grid.place
        if not book or student < 0:
            return None
        return book.rows[student], book.rows[student].cells[question]

    def _show_cell(self) -> None:
        if found := self._current():
            self._shown = _names(found[1])
            self.panel.show_cell(*found)

    # Marking by hand.

    def _mark(self, mark: HandMark | None) -> None:
        student, question = self._shown
        self.session.change(lambda marks: marks.with_mark(student, question, mark))

    def _choose_file(self, choice: str) -> None:
        if found := self._current():
            student = found[0].paper.key
            self.session.change(lambda marks: marks.with_choice(student, choice))
            self._show_book()

    def _identify(self, owner: str, student: str) -> None:
        self.session.change(lambda marks: marks.with_id(owner, student))
        self.add([])

    def mark_next(self) -> bool:
        """Down the class, and then on to the next question. False if none is left."""
        rows = self.session.book.rows if self.session.book else []
        pending = sorted(
            (question, student)
            for student, one in enumerate(rows)
            for question, cell in enumerate(one.cells)
            if cell.points is None
        )
        if pending:
            here = self.grid.place[::-1]
            question, student = next((one for one in pending if one > here), pending[0])
            self.grid.go_to(student, question)
            self.panel.begin_typing()
        return bool(pending)

    def _go_on(self) -> None:
        found = self._current()
        if not (found and found[1].judgement.status is Status.BY_HAND and self.mark_next()):
            self._step(1)

    def _step(self, rows: int) -> None:
        student, question = self.grid.place
        if self.session.book and 0 <= student + rows < len(self.session.book.rows):
            self.grid.go_to(student + rows, question)
        self.panel.begin_typing()

    def open_work(self) -> None:
        """As a lab with no file, so that nothing can be saved over the hand-in."""
        if self.session.book and (found := self._current()):
            job = partial(as_lab, self.session.book.pile.master, found[0].paper)
            show = partial(self._show_work, self.grid.place[1])
            self._main.files.job.start(job, show, partial(dialogs.complain, self))

    def _show_work(self, question: int, work: tuple[Lab, list[str]]) -> None:
        lab, left_out = work
        if self._main.files.may_discard():
            if pin := lab.pins.get(lab.questions[question].id):
                # As an edit, it would leave something to be saved.
                with suppress(InputError):
                    lab = lab.with_experiment(*pinned(lab, pin))
            self._main.document.open(lab, None)
            answering = self._main.tabs.answering
            answering.turn_to(question)
            if pin:
                answering.pin_wanted.emit(pin)
            # It would stay in front of the main window.
            self.hide()
            self._main.activateWindow()
            said = tr("To go back to marking, press {keys}.", keys="Ctrl+M")
            if left_out:
                said = tr(
                    "These experiments could not be opened: {names}.", names=", ".join(left_out)
                )
            self._main.status.say(said)

    def export(self, shows_key: bool) -> None:
        book, path = self.session.book, self.session.master_file
        title = tr("A folder for the gradebook and the feedback")
        if book and path and (name := QFileDialog.getExistingDirectory(self, title, self._folder)):
            dialect = Dialect.spreadsheet(QLocale().decimalPoint(), i18n.list_separator())
            plan = plan_marks(Path(name), book, dialect, shows_key)
            inputs = [*book.pile.master.inputs(path), *map(Path, book.marks.sources)]
            if dialogs.may_overwrite(self, list(plan), inputs):
                self._say(tr("Writing the gradebook and the feedback…"))
                self._main.exporter.write(plan, Path(name))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._unsaved:
            self.session.change(lambda marks: marks)

    def _shut_down(self) -> None:
        self.close()
        self.session.shut_down()


def _names(cell: Cell) -> tuple[str, str]:
    return cell.paper.owner, cell.question.id


def _place(names: list[str], name: str) -> int:
    return names.index(name) if name in names else 0


def _remarks(book: Gradebook) -> Iterator[tuple[str, str, object]]:
    """Each one's text, its colour, and the cell that it is about. The gravest come first."""
    pile, ids = book.pile, [one.id for one in book.questions]
    yield from ((notice, WARNING, None) for notice in change_notices(pile.master))
    yield from ((one.sentence, WARNING, None) for one in pile.unreadable)
    found = [(k, remark) for k, one in enumerate(book.rows) for remark in one.remarks()]
    for k, remark in sorted(found, key=lambda pair: pair[1].is_slight):
        text, colour = f"{book.rows[k].paper.name}: {remark}", MUTED if remark.is_slight else INK
        yield text, colour, (k, _place(ids, remark.question))
    yield from ((one.sentence, MUTED, None) for one in pile.ignored)
