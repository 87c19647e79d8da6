"""Opening and saving the lab, without ever losing work unasked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QFileDialog,
    QLineEdit,
    QTableView,
    QWidget,
)

from core.base import hand_in_file
from core.base.errors import InputError
from core.base.files import is_read_only, is_within, safe_names
from core.base.i18n import tr, tr_lab
from core.datasets.network_shares import known_shares, remember_share, share_of
from core.export.plan import carry_out
from core.export.table_copies import plan_tables, tables_beside
from core.lab import lab_folder, labfile
from core.lab.model import Lab
from gui.base import dialogs
from gui.base.background_job import BackgroundJob
from gui.base.dialogs import Button
from gui.base.preferences import Preferences
from gui.lab.document import Document, OnDisk, is_for_a_class


def commit_typing() -> None:
    """A menu or shortcut leaves the focus where it is, so text half entered would be missed."""
    if isinstance(focused := QApplication.focusWidget(), QAbstractSpinBox | QLineEdit):
        focused.editingFinished.emit()
        # A cell's editor sits in its table's viewport.
        if (viewport := focused.parent()) and isinstance(table := viewport.parent(), QTableView):
            table.commitData(focused)


def _read(name: str, state_folder: Path) -> tuple[Path, Lab, OnDisk]:
    path = labfile.find_lab(name)
    stamp, lab = labfile.stamp(path), labfile.load(path, known_shares(state_folder))
    return path, lab, replace(OnDisk.of(lab, path), stamp=stamp)


class LabFiles(QObject):
    said = Signal(str)
    # The user's own file, by its Path.
    opened = Signal(object)
    saved = Signal(object)

    def __init__(
        self,
        window: QWidget,
        document: Document,
        preferences: Preferences,
        refusal: Callable[[], str],
        keep_example: Callable[[], object],
    ) -> None:
        """`refusal` enters what has been typed, and says why if the lab cannot take it.
        `keep_example` puts the example in view into the lab."""
        super().__init__(window)
        self._refusal, self._keep_example = refusal, keep_example
        self._window, self._document, self._preferences = window, document, preferences
        # A lab may bring a large table with it.
        self.job = BackgroundJob(self)
        # Files that no save may replace.
        self.spared: list[Path] = []
        self._shares = {""}
        document.changed.connect(self._remember_shares)

    def _remember_shares(self) -> None:
        """A table that has been read was the user's own choice, so its lab may read it again."""
        for share in set(map(share_of, self._document.lab.tables)) - self._shares:
            self._shares.add(share)
            remember_share(self._preferences.state_folder, share)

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
            self._document.open(Lab(), None)

    def choose(self) -> None:
        patterns = f"*{labfile.SUFFIX} *{hand_in_file.SUFFIX} *.toml"
        kinds = f"{tr('Labs and hand-ins')} ({patterns});;{tr('All files')} (*)"
        folder = str(self._preferences.folder)
        if name := QFileDialog.getOpenFileName(self._window, tr("Open a lab"), folder, kinds)[0]:
            self.open(name)

    def open(self, name: str) -> None:
        """A file, or a built-in lab's name."""
        read = partial(_read, name, self._preferences.state_folder)
        self.job.start(read, self._replace_with, partial(dialogs.complain, self._window))

    def _replace_with(self, found: tuple[Path, Lab, OnDisk]) -> None:
        (path, lab, on_disk), was_modified = found, self._document.modified
        if not self.may_discard():
            return
        # The question may have been answered by saving over this very file.
        if was_modified and not self._document.modified:
            self.open(str(path))
            return
        # Like those that are built in, the labs beside the program belong to the whole class.
        is_builtin = path in labfile.builtin_labs().values() or is_within(path, lab_folder.folder())
        on_disk = replace(on_disk, is_own=self._preferences.is_own(path, lab.author))
        self._document.open(lab, None if is_builtin else path.absolute(), on_disk)
        if not is_builtin:
            self._preferences.folder = path.absolute().parent
            self.opened.emit(path.absolute())

    def _is_typing_refused(self) -> bool:
        if reason := self._refusal():
            dialogs.complain(self._window, f"{tr('The lab was not saved.')}\n\n{reason}")
        return bool(reason)

    def save(self) -> bool:
        if self._is_typing_refused():
            return False
        path, on_disk = self._document.path, self._document.on_disk
        if path is None or self._document.is_handout or is_read_only(path):
            return self.save_as()
        if not on_disk.is_outdated(path):
            return self._write(path, on_disk.is_own)
        question = tr(
            "{name} was changed in another window or program after you opened it. Replacing it "
            "loses those changes.", name=path.name,
        )  # fmt: skip
        texts = {Button.Save: tr("Save a copy…"), Button.Yes: tr("Replace it")}
        buttons = Button.Save | Button.Yes | Button.Cancel
        answer = dialogs.ask(self._window, question, buttons, Button.Save, texts)
        if answer == Button.Save:
            name = safe_names([path.stem], taken=(other.stem for other in path.parent.glob("*")))
            return self._save_elsewhere(tr("Save the lab"), path.with_name(name[0]))
        return answer == Button.Yes and self._write(path, on_disk.is_own)

    def save_as(self) -> bool:
        if self._is_typing_refused():
            return False
        path, lab = self._document.path, self._document.lab
        author = lab.author.strip() or lab.student
        if path and (self._document.is_handout or is_read_only(path)):
            stem = path.stem if author in path.stem else f"{path.stem} - {author}"
            (name,) = safe_names([stem])
            title = tr("Save your own copy of the lab")
            return self._save_elsewhere(title, self._preferences.documents / name)
        suggestion = path or self._preferences.folder / safe_names([self.name])[0]
        return self._save_elsewhere(tr("Save the lab"), suggestion)

    def _save_elsewhere(self, title: str, suggestion: Path) -> bool:
        kinds = {tr("Ladera labs"): labfile.SUFFIX, "TOML": ".toml"}
        document = self._document
        inputs = document.lab.inputs(document.path if document.on_disk.is_hand_in else None)
        inputs += [
            *self.spared,
            *(() if document.is_setting else lab_folder.placed_labs().values()),
        ]
        chosen = dialogs.choose_new_file(self._window, title, suggestion, kinds, inputs=inputs)
        return chosen is not None and self._write(chosen[0], is_own=True)

    def _unpack_tables(self, lab_file: Path) -> None:
        """A lab saved from a hand-in must outlive it."""
        if any(map(hand_in_file.holder_of, self._document.lab.tables)):
            lab, tables = tables_beside(self._document.lab, lab_file, hand_in_file.holder_of)
            carry_out(plan_tables(tables))
            self._document.look(lab)

    def _write(self, path: Path, is_own: bool) -> bool:
        if not (self._document.lab.experiments or self._document.lab.set_aside):
            # With nothing else in the lab, what is on screen is what the user means to save.
            self._keep_example()
        try:
            self._unpack_tables(path)
            self._document.save(path, is_own)
        except InputError as error:
            dialogs.complain(self._window, error)
            return False
        lab = self._document.lab
        # A lab with none of these may yet be handed out, and needs no owner until it has one.
        if is_own and (lab.author or lab.notes or is_for_a_class(lab)):
            self._preferences.note_own(path, lab.author)
        self._preferences.folder = path.parent
        self.saved.emit(path)
        self.said.emit(tr("Wrote {path}", path=path))
        return True
