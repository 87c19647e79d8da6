"""The clipboard: putting a table of results on it, and taking files from it or from a drop."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QLocale, QMimeData
from PySide6.QtGui import QTextCursor, QTextTable
from PySide6.QtWidgets import QApplication, QMenu

from core.base.i18n import tr
from core.tables.pasting import as_html, as_latex, for_spreadsheet

# The headings first.
Rows = Sequence[Sequence[str]]


def copy_for_spreadsheet(rows: Rows) -> None:
    QApplication.clipboard().setText(for_spreadsheet(rows, QLocale().decimalPoint()))


def _copy_for_word(rows: Rows) -> None:
    decimal, data = QLocale().decimalPoint(), QMimeData()
    data.setHtml(as_html(rows, decimal))
    data.setText(for_spreadsheet(rows, decimal))
    QApplication.clipboard().setMimeData(data)


def add_copy_actions(menu: QMenu, rows: Callable[[], Rows]) -> None:
    clipboard = QApplication.clipboard()
    menu.addAction(tr("Copy for Word"), lambda: _copy_for_word(rows()))
    menu.addAction(tr("Copy for a spreadsheet"), lambda: copy_for_spreadsheet(rows()))
    menu.addAction(tr("Copy as LaTeX"), lambda: clipboard.setText(as_latex(rows())))


def rows_of(table: QTextTable) -> Rows:
    """Of one that is typeset among other text."""

    def text(row: int, column: int) -> str:
        cell = table.cellAt(row, column)
        cursor = cell.firstCursorPosition()
        cursor.setPosition(cell.lastCursorPosition().position(), QTextCursor.MoveMode.KeepAnchor)
        # An exponent has lost its height.
        return cursor.selectedText().replace("×10", "e").replace("−", "-")

    return [[text(r, c) for c in range(table.columns())] for r in range(table.rows())]


def files_in(data: QMimeData | None) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
