"""The window's look. It is light on every desktop, like the plots that it frames."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from core.base.palette import ACCENT, INK, MUTED, RULE, WARNING

BACKDROP = "#f1f4f7"
SELECTED = "#e3eef8"
NOTICE = "#fff3d6"
# Behind a weight that training changes.
FREE = "#dcebf9"

_SHEET = f"""
QMenuBar {{ background: {BACKDROP}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {RULE}; }}
QTabBar::tab {{
    padding: 4px 14px; border: 0; border-bottom: 2px solid transparent; color: {MUTED};
    font-weight: 600;
}}
QTabBar::tab:selected {{ color: {ACCENT}; border-bottom-color: {ACCENT}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ background: {SELECTED}; }}
QFrame[card="true"] {{ background: white; border: 1px solid {RULE}; border-radius: 5px; }}
QFrame[card="true"][selected="true"] {{ border-color: {ACCENT}; }}
QFrame[notice="true"] {{ background: {NOTICE}; border-bottom: 1px solid {RULE}; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="note"] {{ color: {MUTED}; }}
QLabel[role="warning"] {{ color: {WARNING}; }}
QAbstractSpinBox[free="true"] {{ background: {FREE}; color: {ACCENT}; }}
QTableView {{
    border: 1px solid {RULE}; border-radius: 5px; selection-background-color: {SELECTED};
    selection-color: {INK};
}}
QHeaderView {{ background: transparent; }}
QHeaderView::section {{
    background: transparent; color: {MUTED}; border: 0; border-bottom: 1px solid {RULE};
    padding: 1px 3px;
}}
QSplitter::handle {{ background: transparent; }}
QToolButton::menu-indicator {{ image: none; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().setColorScheme(Qt.ColorScheme.Light)
    palette = QPalette(QColor("#f8fafb"), QColor(BACKDROP))
    role = QPalette.ColorRole
    for part in (role.WindowText, role.Text, role.ButtonText, role.ToolTipText):
        palette.setColor(part, QColor(INK))
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#8b969f"))
    for part in (role.Highlight, role.Accent, role.Link):
        palette.setColor(part, QColor(ACCENT))
    for part in (role.Base, role.HighlightedText, role.ToolTipBase):
        palette.setColor(part, QColor("white"))
    palette.setColor(role.PlaceholderText, QColor(MUTED))
    application.setPalette(palette)
    application.setStyleSheet(_SHEET)
