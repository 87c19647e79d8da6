"""Gets a table from a file or the clipboard, asking where it is ambiguous."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from core.base import notation
from core.base.errors import InputError
from core.base.i18n import tr
from core.datasets.source import KEYS, MAX_PASTED
from core.problems import Problem, read_problem
from core.settings.toml_section import Context, Section
from core.tables import READING, SUFFIXES, AmbiguousTable
from gui.base import dialogs
from gui.base.background_job import BackgroundJob
from gui.base.preferences import Preferences
from gui.controls.copying import files_in


def choose_table(parent: QWidget, preferences: Preferences, title: str) -> Path | None:
    patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
    kinds = f"{tr('Tables')} ({patterns});;{tr('All files')} (*)"
    if not (name := QFileDialog.getOpenFileName(parent, title, str(preferences.folder), kinds)[0]):
        return None
    preferences.folder = Path(name).parent
    return Path(name)


def settle_ambiguity(parent: QWidget, error: AmbiguousTable) -> dict[str, str] | None:
    """The option that the user chose, if any."""
    (choice,) = (one for one in READING if one.key == error.key)
    box = dialogs.message_box(parent, QMessageBox.Icon.Question, f"{error.doubt}.")
    for word in error.choices:
        box.addButton(tr(choice.options[word]), QMessageBox.ButtonRole.AcceptRole)
    box.addButton(QMessageBox.StandardButton.Cancel)
    chosen: dict[str, str] = {}
    for word, button in zip(
        error.choices,
        (b for b in box.buttons() if box.buttonRole(b) == QMessageBox.ButtonRole.AcceptRole),
        strict=True,
    ):
        button.clicked.connect(partial(chosen.__setitem__, error.key, word))
    box.exec()
    return chosen or None


class TableOpener(BackgroundJob):
    """Builds a problem from lab-file keys that name a table."""

    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent)
        self._parent, self._preferences = parent, preferences

    def open(
        self,
        keys: dict[str, Any],
        seed: int,
        then: Callable[[Problem], object],
        setup: dict[str, Any] | None = None,
    ) -> None:
        """`setup` has further keys, to be kept if the table suits them."""

        def read() -> Problem:
            plain = read_problem(Section(keys, context=Context(seed=seed)))
            with suppress(InputError):
                return plain.edited(**{k: v for k, v in (setup or {}).items() if k not in KEYS})
            return plain

        def ask_or_complain(error: InputError) -> None:
            if not isinstance(error, AmbiguousTable):
                dialogs.complain(self._parent, error)
            elif option := settle_ambiguity(self._parent, error):
                self.open(keys | option, seed, then, setup)

        self.start(read, then, ask_or_complain)

    def from_file(self) -> dict[str, Any] | None:
        path = choose_table(self._parent, self._preferences, tr("Open a table"))
        return None if path is None else {"table": str(path)}

    def from_clipboard(self) -> dict[str, Any] | None:
        if files := files_in(QApplication.clipboard().mimeData()):
            return {"table": str(files[0])}
        text = QApplication.clipboard().text()
        if not text.strip():
            dialogs.complain(self._parent, tr("Copy some cells from a spreadsheet first."))
        elif len(text) > MAX_PASTED:
            limit = notation.count(MAX_PASTED)
            dialogs.complain(
                self._parent,
                tr(
                    "Up to {most} characters can be pasted. Save it as a file, and open that.",
                    most=limit,
                ),
            )
        else:
            return {"table_text": text}
        return None
