"""Questions and messages."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QMessageBox,
    QWidget,
)

from core.base.errors import InputError
from core.base.files import protect
from core.base.i18n import tr

Button = QMessageBox.StandardButton


def message_box(parent: QWidget | None, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, "Ladera", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def complain(parent: QWidget, cause: str | InputError) -> None:
    message_box(parent, QMessageBox.Icon.Warning, str(cause)).exec()


def ask(
    parent: QWidget, text: str, buttons: Button, default: Button, texts: Mapping[Button, str] = {}
) -> Button:
    box = message_box(parent, QMessageBox.Icon.Question, text)
    box.setStandardButtons(buttons)
    for button, words in texts.items():
        box.button(button).setText(words)
    box.setDefaultButton(default)
    return Button(box.exec())


def confirm(parent: QWidget, question: str, default: Button = Button.No) -> bool:
    return ask(parent, question, Button.Yes | Button.No, default) == Button.Yes


def may_overwrite(parent: QWidget, paths: Sequence[Path], inputs: Sequence[Path] = ()) -> bool:
    """The user decides, unless one of them is among the work's `inputs`."""
    try:
        protect(inputs, paths)
    except InputError as error:
        complain(parent, str(error))
        return False
    existing = [path for path in paths if os.path.lexists(path)]
    if not existing:
        return True
    text = tr("{name} already exists. Replace it?", name=existing[0].name)
    if len(existing) > 1:
        text = tr(
            "{count} of these files already exist, {name} among them. Replace them?",
            count=len(existing),
            name=existing[0].name,
        )
    return confirm(parent, text)


def choose_new_file(
    parent: QWidget,
    title: str,
    suggestion: Path,
    kinds: Mapping[str, str],
    first: int = 0,
    inputs: Sequence[Path] = (),
) -> tuple[Path, int] | None:
    """A path to write, and which kind was chosen. `kinds` maps a description to a suffix."""
    filters = [f"{description} (*{suffix})" for description, suffix in kinds.items()]
    suffixes = list(kinds.values())
    # The dialog would take the end of "Ana M. Pérez" for a suffix, and replace it.
    if suggestion.suffix.lower() not in ("", *suffixes):
        suggestion = Path(f"{suggestion}{suffixes[first]}")
    # The suffix may be added below, after which the dialog's own question would be the wrong one.
    name, chosen = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), ";;".join(filters), filters[first],
        QFileDialog.Option.DontConfirmOverwrite,
    )  # fmt: skip
    if not name:
        return None
    kind = filters.index(chosen) if chosen in filters else first
    path = Path(name if Path(name).suffix.lower() in suffixes else name + suffixes[kind])
    return (path, kind) if may_overwrite(parent, [path], inputs) else None


class FormDialog(QDialog):
    """Labelled fields above OK and Cancel."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(380)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._form = QFormLayout(self)
        self._form.addRow(buttons)

    def add_row(self, name: str, field: QWidget) -> None:
        self._form.insertRow(self._form.rowCount() - 1, name, field)
        if name and self.focusWidget() is None:
            field.setFocus()

    def add_wide(self, widget: QWidget) -> None:
        self._form.insertRow(self._form.rowCount() - 1, widget)
