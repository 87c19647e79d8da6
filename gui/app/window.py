"""The main window."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow

from core.base.errors import InputError
from core.base.i18n import tr, tr_lab
from core.export.folder import PICTURE_FORMATS, plan_folder
from core.lab.model import SEED, Lab
from core.settings.toml_section import MAX_TEXT
from core.studies.lab_results import LabResults
from core.tables import SUFFIXES
from gui.app.error_reporter import ErrorReporter
from gui.app.instructor import Instructor
from gui.app.lecturing import Lecturing
from gui.app.menus import build_menus
from gui.app.placed_labs import PlacedLabs
from gui.app.recent_files import RecentFiles
from gui.app.startup import Preparation
from gui.app.status import Status
from gui.app.tab_bar import MULTISTART, Tabs
from gui.base import dialogs
from gui.base.dialogs import Button
from gui.base.garbage_collection import spare_the_modules
from gui.base.preferences import Preferences
from gui.controls.copying import files_in
from gui.controls.layouts import column, holding, row
from gui.controls.spinner import Spinner
from gui.lab.document import Document
from gui.lab.exporter import Exporter
from gui.lab.hand_in import HandInDialog, write_where_chosen
from gui.lab.lab_files import LabFiles, commit_typing
from gui.lab.recovery import Recovery
from gui.lab.student import IdNotice
from gui.panels.table_notices import TableNotices


class Window(QMainWindow):
    # The user's work is put away, and only computations are left to end.
    leaving = Signal()
    history_actions: tuple[QAction, QAction]

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        preferences.apply_language()
        self.document = Document(Lab())
        self.files = LabFiles(
            self, self.document, preferences, self.refusal, lambda: self.tabs.editor.keep_example()
        )
        self.recovery = Recovery(self, self.document, preferences.state_folder, self.files.job)
        self.reporter = ErrorReporter(self, preferences.state_folder)
        self.exporter = Exporter(self, self.document, preferences)
        self.preparation = Preparation(self)
        self.tabs, self.status = Tabs(self.document, self.exporter), Status()
        self.tabs.setCornerWidget(self.status)
        self.notices = TableNotices(self.document, preferences, self.files.job)
        self.recent = RecentFiles(
            self, self.document, preferences, self.files, self.tabs.take_table
        )
        self.id_notice = IdNotice(self.document)
        self.beside = row(self.tabs, spacing=0)
        self.strips = column(self.id_notice, self.notices, self.beside, spacing=0)
        self.strips.setStretchFactor(self.beside, 1)
        self.setCentralWidget(holding(self.strips))
        self.instructor = Instructor(self)
        self.placed = PlacedLabs(self, preferences, self.files.open)
        self.lecturing = Lecturing(self)
        self.setMenuBar(build_menus(self))
        self.setAcceptDrops(True)
        self._closing = self._closes_after_export = False

        self.document.changed.connect(self._describe_document)
        self.document.written.connect(self._describe_document)
        self.tabs.answering.hand_in_wanted.connect(self.hand_in)
        self.tabs.shown.connect(self._show_title)
        self.tabs.said.connect(self.status.say)
        self.files.said.connect(self.status.say)
        self.files.job.busy_changed.connect(self.status.show_opening)
        self.files.opened.connect(self.recovery.offer)
        self.notices.located.connect(self.tabs.show_run)
        self.reporter.happened.connect(self.recovery.write)
        self.exporter.failed.connect(self.complain)
        self.exporter.said.connect(self.status.say)
        self.exporter.busy_changed.connect(self._follow_export)
        self.status.cancelled.connect(self.exporter.cancel)
        self.preparation.progressed.connect(self.status.show_compiling)
        self.preparation.ready.connect(self._build_tabs)
        for editor in self.tabs.editors:
            editor.refused.connect(self.status.warn)
            editor.remarked.connect(self.status.say)
        self._describe_document()

    def show_first(self) -> None:
        # Sized first, so that the plots are not drawn twice while a window manager catches up.
        self.resize(self.screen().availableSize())
        self.showMaximized()

    def start(self, lab: str | None = None) -> None:
        """Load what the plots need, and open a lab file if there is one."""
        self.status.say(tr("Starting…"))
        self.preparation.start()
        if lab:
            self._open_soon(lab)
        else:
            QTimer.singleShot(0, self, self.recovery.offer)

    def _open_soon(self, lab: str) -> None:
        QTimer.singleShot(0, self, lambda: self.files.open(lab))

    def complain(self, cause: str | InputError) -> None:
        self._closes_after_export = False
        dialogs.complain(self, cause)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if files_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = files_in(event.mimeData())[0]
        if path.suffix.lower() in SUFFIXES:
            self.tabs.take_table(path)
        else:
            # Later, since the program that the file came from is frozen until this returns.
            self._open_soon(str(path))

    def _build_tabs(self) -> None:
        if not self._closing:
            if self.status.bar.isHidden():
                self.status.say("")
            spare_the_modules()
            self.tabs.allow_building()

    def set_language(self, code: str) -> None:
        commit_typing()
        self.preferences.language = code
        self.preferences.apply_language()
        self.setMenuBar(build_menus(self))
        self.tabs.rebuild()
        self.notices.refresh()
        self.id_notice.refresh()
        self.instructor.follow_language(code)
        self.status.say("")
        self._describe_document()

    def _lab_in_view(self) -> Lab:
        """The whole lab, with the example in view if it is not part of the lab yet."""
        lab, editor = self.document.lab, self.tabs.editor
        place = len(lab.experiments) if editor.index is None else editor.index
        return lab.with_experiment(place, editor.experiment)

    def refusal(self) -> str:
        """Enter what has been typed. If the lab does not hold what is on screen, say why."""
        reasons: list[str] = []
        signals, note = [editor.refused for editor in self.tabs.editors], reasons.append
        if isinstance(field := QApplication.focusWidget(), Spinner):
            signals.append(field.refused)
        for signal in signals:
            signal.connect(note)
        commit_typing()
        for signal in signals:
            signal.disconnect(note)
        if reason := next(iter(reasons), self.instructor.desk.mistake):
            return reason
        for index in (self.tabs.currentIndex(), *range(self.tabs.count())):
            # Multi-start can show any experiment, but a formula's own tab is its place.
            is_place = index != MULTISTART or index == self.tabs.currentIndex()
            if is_place and self.tabs.editors[index].show_refused_formula():
                self.tabs.setCurrentIndex(index)
                return tr("The formula has a mistake, so it has no results. Mend it first.")
        return ""

    def _refusal_of_results(self) -> str:
        """A rule with a mistake can be saved, but its results are those of an earlier text."""
        for experiment in self.document.lab.experiments:
            drafts = [run.draft for run in experiment.active_runs().values()]
            drafts += [one.draft for one in experiment.multistarts]
            if any(draft is not None for draft in drafts):
                return tr(
                    "A rule in “{experiment}” has a mistake, so it has no results. Mend it first.",
                    experiment=tr_lab(experiment.name),
                )
        return self.refusal()

    def export_everything(self, spreadsheet: bool) -> None:
        if reason := self._refusal_of_results():
            self.complain(reason)
            return
        self.preferences.spreadsheet_csv = spreadsheet
        plan = partial(plan_folder, formats=PICTURE_FORMATS, hidden=self.document.lab.guide.hidden)
        self.exporter.save_folder(tr("Export everything to a folder"), self._lab_in_view(), plan)

    def export_report(self) -> None:
        """As a hand-in would hold it."""
        from core.export.report import write_report

        if reason := self._refusal_of_results():
            self.complain(reason)
        elif chosen := self.exporter.choose(tr("Lab report"), tr("Lab report"), {"PDF": ".pdf"}):
            lab = self.document.lab if self.document.lab.experiments else self._lab_in_view()
            write = partial(write_report, LabResults(lab, self.document.stopped))
            self.exporter.write({chosen[0]: write}, chosen[0])

    def hand_in(self) -> None:
        if reason := self._refusal_of_results():
            self.complain(reason)
            return
        dialog = HandInDialog(self, self.tabs.answering, self._lab_in_view())
        lab = dialog.ask()
        dialog.deleteLater()
        if lab:
            write_where_chosen(self, self.exporter, self.document, lab)

    def edit_details(self) -> None:
        commit_typing()
        dialog, lab = dialogs.FormDialog(self, tr("Title and random seed")), self.document.lab
        title, seed = QLineEdit(tr_lab(lab.title), maxLength=MAX_TEXT), Spinner(SEED)
        seed.show_value(lab.seed)
        seed.setEnabled(not self.tabs.editor.is_locked("seed"))
        dialog.add_row(tr("Title"), title)
        dialog.add_row(tr(SEED.label), seed)
        if dialog.exec():
            seed.commit()
            text = title.text() if title.isModified() else lab.title
            try:
                self.document.edit(replace(lab, title=text).with_seed(int(seed.value or 0)))
            except InputError as error:
                dialogs.complain(self, error)
        dialog.deleteLater()

    def _show_title(self) -> None:
        names = self.files.name, self.tabs.editor.title
        lab, experiment = (name.replace("[*]", "[*][*]") for name in names)
        self.setWindowTitle(f"{lab}[*] · {experiment} — Ladera")

    def _describe_document(self) -> None:
        self._show_title()
        self.status.clear_warning()
        self.setWindowModified(self.document.modified)
        undo, redo = self.history_actions
        undo.setEnabled(self.document.can_undo)
        redo.setEnabled(self.document.can_redo)

    def _follow_export(self, busy: bool) -> None:
        self.status.show_exporting(busy)
        if self._closes_after_export and not busy:
            self._closes_after_export = False
            QTimer.singleShot(0, self, self.close)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.place_status()

    def place_status(self) -> None:
        tabs = self.tabs.tabBar().sizeHint()
        width = self.width() - (panel.width() if (panel := self.instructor.panel) else 0)
        self.status.room = QSize(max(0, width - tabs.width() - 60), tabs.height())
        self.status.updateGeometry()

    def _may_leave_export(self) -> bool:
        self._closes_after_export = False
        if not self.exporter.is_busy:
            return True
        question = tr("An export is still being written. If you quit now, it will be incomplete.")
        texts = {Button.Yes: tr("Quit when it ends"), Button.Abort: tr("Quit now")}
        buttons = Button.Yes | Button.Abort | Button.Cancel
        answer = dialogs.ask(self, question, buttons, Button.Yes, texts)
        # It may have ended while the question was open.
        if answer == Button.Yes and self.exporter.is_busy:
            self._closes_after_export = True
            self.status.say(tr("Ladera will close when the export ends."))
        return answer != Button.Cancel and not self._closes_after_export

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closing or (self._may_leave_export() and self.files.may_discard()):
            # A long step may take a moment to give up, and nobody should watch that.
            self.hide()
            self.shut_down()
        else:
            event.ignore()

    def shut_down(self) -> None:
        self._closing = True
        self.instructor.shut_down()
        self.recovery.shut_down()
        # Before the process may end, since this clears away half-written files.
        self.exporter.shut_down()
        self.leaving.emit()
        self.files.job.shut_down()
        self.placed.job.shut_down()
        self.preparation.shut_down()
        self.tabs.answering.shut_down()
        self.tabs.shut_down()
