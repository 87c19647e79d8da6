"""Asks for the student's name and notes, and shows what goes into the hand-in."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from core.base import notation
from core.base.i18n import tr, tr_lab
from core.base.palette import WARNING
from core.export.contents import Part, only, parts_of
from core.lab.model import MAX_NOTES, Lab
from core.settings.toml_section import MAX_TEXT
from gui.base.dialogs import FormDialog
from gui.controls.widgets import label, tip
from gui.lab.document import Document


class HandInDialog(FormDialog):
    """What is typed goes into the lab at once, so that it is autosaved and survives Cancel."""

    def __init__(self, parent: QWidget, document: Document, in_view: Lab, student: str) -> None:
        super().__init__(parent, tr("Hand in"))
        self._document, self._lab = document, document.stopped.without_their_repeats(in_view)
        self.author = QLineEdit(in_view.author or student, maxLength=MAX_TEXT)
        self.notes = QPlainTextEdit(in_view.notes, tabChangesFocus=True)
        self.too_long = label(role="warning", wrap=True)
        folder = document.path.parent if document.path else None
        parts = parts_of(self._lab, document.lab, folder, document.stopped)
        # A file from outside must not be scrolled out of sight.
        self._parts = sorted(parts, key=lambda part: not part.is_table_outside)
        self.contents = self._list_contents()
        explanation = tr("Writes a PDF report to a folder, with the CSV logs and the lab file.")
        self.add_row("", label(explanation, "note", wrap=True))
        self.add_row(tr("Your name"), self.author)
        self.add_row(tr("Notes and answers"), self.notes)
        self.add_row("", self.too_long)
        self.add_row(tr("What goes in"), self.contents)
        self.notes.textChanged.connect(self._keep_typing)
        self.author.textChanged.connect(self._keep_typing)
        self.contents.itemChanged.connect(self._check)
        self._check()
        self.resize(700, 500)

    def _list_contents(self) -> QListWidget:
        contents = QListWidget()
        contents.setWordWrap(True)
        contents.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        contents.setSpacing(2)
        contents.setAlternatingRowColors(True)
        contents.setFixedHeight(10 * self.fontMetrics().height())
        for part in self._parts:
            item = QListWidgetItem(_described(part), contents)
            item.setToolTip(tip(item.text()))
            item.setCheckState(Qt.CheckState.Checked if part.is_work else Qt.CheckState.Unchecked)
            if part.is_table_outside:
                item.setForeground(QColor(WARNING))
        for waiting in self._lab.set_aside:
            text = tr("{name}: its settings only, since it has no table", name=tr_lab(waiting.name))
            QListWidgetItem(text, contents)
        return contents

    @property
    def _chosen(self) -> list[Part]:
        ticks = (self.contents.item(row).checkState() for row in range(len(self._parts)))
        parts = zip(self._parts, ticks, strict=True)
        return [part for part, tick in parts if tick == Qt.CheckState.Checked]

    def _check(self) -> None:
        extra = len(self.notes.toPlainText()) - MAX_NOTES
        self.too_long.setText(
            tr("Only the first {most} characters are kept. Shorten the notes by {extra}.",
               most=notation.count(MAX_NOTES), extra=notation.count(max(extra, 0)))
        )  # fmt: skip
        self.too_long.setVisible(extra > 0)
        has_contents = bool(self._chosen or self._lab.set_aside)
        self.ok.setEnabled(bool(self.author.text().strip()) and has_contents and extra <= 0)

    def _keep_typing(self) -> None:
        self._check()
        self._document.edit(self._signed(self._document.lab), "notes")

    def _signed(self, lab: Lab) -> Lab:
        return replace(lab, author=self.author.text(), notes=self.notes.toPlainText()[:MAX_NOTES])

    def ask(self) -> Lab | None:
        """The lab to hand in, unless the student cancels."""
        if not self.exec():
            return None
        self._keep_typing()
        return self._signed(only(self._lab, self._chosen))


def _described(part: Part) -> str:
    if part.table is None:
        return part.title
    if part.is_table_outside:
        table = tr("With a copy of this file from outside the lab's folder:") + f"\n{part.table}"
    else:
        table = tr("With a copy of {name}", name=part.table.name)
    return f"{part.title}\n{table}"
