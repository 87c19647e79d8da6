"""Setting a lab: the editor beside the plots, the view as a student, and the students' copy."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QPushButton

from core.base.errors import InputError
from core.base.files import safe_names
from core.base.i18n import tr, tr_lab
from core.base.palette import MODEL
from core.lab import labfile
from core.lab.model import Lab
from core.lab.variants import as_master, copy_for_class
from gui.app.banner import Banner
from gui.base import dialogs
from gui.base.dialogs import Button
from gui.controls.layouts import discard
from gui.lab.lab_files import commit_typing
from gui.panels.setting.desk import Desk, new_seed

if TYPE_CHECKING:
    from core.grading.checking import KeyCheck
    from gui.app.student_view import StudentView
    from gui.app.window import Window
    from gui.panels.setting.panel import SettingPanel


class Instructor(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.desk = Desk(window.document, lambda: window.tabs.editor, self)
        self.panel: SettingPanel | None = None
        self.view: StudentView | None = None
        self.viewer, self.opener = QPushButton(), QPushButton()
        self.viewer.clicked.connect(self.view_as_student)
        self.opener.clicked.connect(self.toggle)
        self.banner = Banner(MODEL, self.viewer, self.opener)
        self.banner.hide()
        window.strips.insertWidget(0, self.banner)
        window.document.changed.connect(self._follow)
        window.tabs.shown.connect(self._follow_tab)

    @property
    def may_set(self) -> bool:
        """The editor lifts a lab's locks, so a student's own lab does not open in it."""
        lab = self._document.lab
        is_work = lab.questions and lab.student and not lab.has_key
        return self._document.is_setting or not (lab.guide.is_copy or is_work)

    def toggle(self) -> None:
        commit_typing()
        document = self._document
        if document.is_setting and self.desk.mistake and not self._may_leave_mistake():
            return
        if self.may_set:
            document.begin_setting(not document.is_setting)
            # Whatever a lab hid or showed is laid out afresh.
            self._window.tabs.rebuild()
            self._window.place_status()

    def _may_leave_mistake(self) -> bool:
        question = tr("Something that you typed is not in the lab. Close the editor all the same?")
        return dialogs.confirm(self._window, f"{question}\n\n{self.desk.mistake}")

    def _follow_tab(self) -> None:
        if self.panel and self.panel.variables.isVisible():
            self.panel.variables.refresh()

    def _follow(self) -> None:
        lab, is_setting = self._document.lab, self._document.is_setting
        if self.panel and not is_setting:
            self._drop_panel()
        elif is_setting and not self.panel:
            from gui.panels.setting.panel import SettingPanel

            self.panel = SettingPanel(self.desk)
            self.panel.check.copy_wanted.connect(self.write_copy)
            self._window.beside.addWidget(self.panel)
            self.panel.show()
        self.banner.setVisible(is_setting or lab.is_master)
        self.banner.heading.setText(tr("Practice lab") if lab.practice else tr("Master"))
        self.banner.words.setText(
            tr("Its copy keeps the key, so that students can check their answers.")
            if lab.practice
            else tr("This lab holds the key. Hand out its students' copy, never this file.")
        )
        self.viewer.setText(tr("View as a student"))
        self.opener.setText(tr("Close the editor") if is_setting else tr("Edit the lab"))

    def _drop_panel(self) -> None:
        if panel := self.panel:
            self.panel = None
            panel.shut_down()
            discard(panel)

    def follow_language(self, code: str) -> None:
        self._drop_panel()
        if not self.desk.typed:
            self.desk.suit_language()
        self._follow()
        if self.view:
            self.view.follow_language(code)

    def _is_ready(self) -> bool:
        if reason := self._window.refusal():
            self._window.complain(reason)
        elif not self._document.lab.experiments:
            self._window.tabs.editor.keep_example()
        return not reason

    def view_as_student(self) -> None:
        from gui.app.student_view import StudentView

        if not self._is_ready():
            return
        lab, path, window = self._document.lab, self._document.path, self._window
        try:
            copy = copy_for_class(lab)
        except InputError as error:
            window.complain(error)
            return
        view = self.view = self.view or StudentView(window)
        view.show_copy(copy, lab.student, [path] if path else [])
        view.setGeometry(window.geometry())
        view.setWindowState(window.windowState())
        view.show()
        view.activateWindow()

    def check_key(self) -> None:
        if panel := self._checking_panel():
            panel.check.run_check()

    def write_copy(self) -> None:
        if panel := self._checking_panel():
            panel.check.run_check(self._write_checked)

    def _checking_panel(self) -> "SettingPanel | None":
        if not self._document.is_setting:
            self.toggle()
        if not (self.panel and self._is_ready()):
            return None
        self.panel.tabs.setCurrentWidget(self.panel.check)
        return self.panel

    def _write_checked(self, check: "KeyCheck") -> None:
        from core.export.assignment import write_assignment

        window, document = self._window, self._document
        if not check.is_sound:
            question = tr("The key has faults, so some answers would have to be marked by hand. "
                          "Write the copy all the same?")  # fmt: skip
            if not dialogs.confirm(window, question):
                return
        # Marking needs the very master that the copy was made from.
        if document.modified or document.path is None:
            question = tr("The master must be saved first, since marking needs it. Save it?")
            answer = dialogs.ask(window, question, Button.Save | Button.Cancel, Button.Save)
            if answer != Button.Save or not window.files.save():
                return
        lab, path = document.lab, document.path
        assert path
        (name,) = safe_names([tr("{name} - students", name=path.stem)])
        kinds, title = {tr("Ladera labs"): labfile.SUFFIX}, tr("Write the students' copy")
        if chosen := dialogs.choose_new_file(
            window, title, path.parent / name, kinds, inputs=lab.inputs(path)
        ):
            job = partial(write_assignment, lab, path, chosen[0], copy_for_class)
            window.files.job.start(job, partial(self._written, chosen[0]), window.complain)

    def _written(self, path: Path, tables: list[Path]) -> None:
        words = [tr("Wrote {path}.", path=path)]
        if tables:
            names = ", ".join(one.name for one in tables)
            words.append(tr("Hand out with it: {tables}.", tables=names))
        self._window.status.say(words[0])
        if self.panel:
            self.panel.say(" ".join(words), "heading")

    def copy_as_master(self, practice: Path) -> None:
        def read() -> Lab:
            lab = labfile.load(practice)
            return replace(as_master(lab, new_seed(lab.seed)), title=tr_lab(lab.title))

        def take(master: Lab) -> None:
            if self._window.files.may_discard():
                self._document.open(master, None, saved=False)
                self.toggle()

        self._window.files.job.start(read, take, self._window.complain)

    def shut_down(self) -> None:
        self._drop_panel()
        if self.view:
            self.view.close()
