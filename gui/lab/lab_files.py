"""Opening and saving the lab, without ever losing work unasked."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from core import labfile
from core.errors import InputError
from core.examples import first_lab
from core.files import safe_names
from core.i18n import tr, tr_lab
from core.lab import Lab
from gui import dialogs
from gui.controls.spinner import Spinner
from gui.dialogs import Button
from gui.errand import Errand
from gui.lab.document import Document
from gui.preferences import Preferences


def commit_typing() -> None:
    """A menu or shortcut leaves the focus where it is, so a number half entered would be missed."""
    if isinstance(focused := QApplication.focusWidget(), Spinner):
        focused.commit()


def _read(name: str) -> tuple[Path, Lab]:
    path = labfile.find_lab(name)
    return path, labfile.load(path)


class LabFiles(QObject):
    said = Signal(str)
    # The user's own file, by its Path.
    opened = Signal(object)

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        # A lab may bring a large table with it.
        self.errand = Errand(self)

    @property
    def name(self) -> str:
        path = self._document.path
        return path.name if path else tr_lab(self._document.lab.title) or tr("Untitled lab")

    def may_discard(self) -> bool:
        commit_typing()
        if not self._document.modified:
            return True
        question = tr("Save the changes to {name}?", name=self.name)
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = dialogs.ask(self._window, question, buttons, Button.Save)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def new(self) -> None:
        if self.may_discard():
            self._document.open(first_lab(), None)

    def choose(self) -> None:
        kinds = f"{tr('Ladera labs')} (*{labfile.SUFFIX} *.toml);;{tr('All files')} (*)"
        folder = str(self._preferences.folder)
        if name := QFileDialog.getOpenFileName(self._window, tr("Open a lab"), folder, kinds)[0]:
            self.open(name)

    def open(self, name: str) -> None:
        """A file, or a built-in lab's name."""
        self.errand.start(partial(_read, name), self._replace_with, self._complain)

    def _complain(self, error: InputError) -> None:
        dialogs.complain(self._window, str(error))

    def _replace_with(self, found: tuple[Path, Lab]) -> None:
        (path, lab), was_modified = found, self._document.modified
        if not self.may_discard():
            return
        # The question may have been answered by saving over this very file.
        if was_modified and not self._document.modified:
            self.open(str(path))
            return
        is_builtin = path in labfile.builtin_labs().values()
        self._document.open(lab, None if is_builtin else path.absolute())
        if not is_builtin:
            self._preferences.folder = path.absolute().parent
            self.opened.emit(path.absolute())

    def save(self) -> bool:
        return self._write(self._document.path) if self._document.path else self.save_as()

    def save_as(self) -> bool:
        suggestion = self._document.path or self._preferences.folder / safe_names([self.name])[0]
        kinds = {tr("Ladera labs"): labfile.SUFFIX, "TOML": ".toml"}
        chosen = dialogs.choose_new_file(
            self._window, tr("Save the lab"), suggestion, kinds, inputs=self._document.lab.inputs()
        )
        return chosen is not None and self._write(chosen[0])

    def _write(self, path: Path) -> bool:
        commit_typing()
        try:
            self._document.save(path)
        except InputError as error:
            dialogs.complain(self._window, str(error))
            return False
        self._preferences.folder = path.parent
        self.said.emit(tr("Wrote {path}", path=path))
        return True
