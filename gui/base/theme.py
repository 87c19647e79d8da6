"""The window's look. It is light on every desktop, like the plots that it frames."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QTableView,
    QWidget,
)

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


ZOOMS = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)


@dataclass
class _Zoom:
    wanted: float = 1.0
    interface: float = 1.0
    # The desktop's font size, noted before it is first changed.
    points: float = 0.0


_zoom = _Zoom()


def wanted_zoom() -> float:
    return _zoom.wanted


def interface_zoom() -> float:
    return _zoom.interface


def fitting_zoom(size: QSize, room: tuple[int, int]) -> float:
    """The one wanted, or as near as lets something that needs `room` at normal size fit."""
    most = min(_zoom.wanted, max(1.0, min(size.width() / room[0], size.height() / room[1])))
    return max(step for step in ZOOMS if step <= most)


def _points(zoom: float) -> float:
    _zoom.points = _zoom.points or QApplication.font().pointSizeF()
    return zoom * _zoom.points


def size_icon(widget: QAbstractButton | QAbstractItemView, zoom: float = 0.0) -> None:
    """For the window's zoom, if no other is given. A check box or a table shows a run's line."""
    size = QSize(28, 12) if isinstance(widget, QCheckBox | QTableView) else QSize(14, 14)
    widget.setIconSize(size * (zoom or _zoom.interface))


def _size_icons(within: QWidget, zoom: float) -> None:
    for button in within.findChildren(QAbstractButton):
        size_icon(button, zoom)
    for table in within.findChildren(QTableView):
        size_icon(table, zoom)


def set_zoom(wanted: float, size: QSize, room: tuple[int, int]) -> bool:
    """For a window of this size. True if anything changed."""
    before, _zoom.wanted = (_zoom.wanted, _zoom.interface), wanted
    _zoom.interface = fitting_zoom(size, room)
    application = QApplication.instance()
    if _zoom.interface != before[1] and isinstance(application, QApplication):
        font = application.font()
        font.setPointSizeF(_points(_zoom.interface))
        # Under a style sheet a font reaches no widget, and setting the sheet again takes ten times
        # as long as this. Left on, it would pass a frame's colour down to its buttons.
        inheriting = Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles
        application.setAttribute(inheriting, True)
        application.setFont(font)
        application.sendPostedEvents(None, QEvent.Type.ApplicationFontChange)
        application.setAttribute(inheriting, False)
        for window in application.topLevelWidgets():
            if not window.parentWidget():
                _size_icons(window, _zoom.interface)
    return before != (wanted, _zoom.interface)


def zoom_within(widget: QWidget, zoom: float) -> None:
    """Another zoom for what is in one widget."""
    sheet = f"QWidget {{ font-size: {_points(zoom):g}pt; }}"
    if sheet != widget.styleSheet():
        widget.setStyleSheet(sheet)
    _size_icons(widget, zoom)


class _FontWatch(QObject):
    def __init__(self, widget: QWidget, measure: Callable[[], object]) -> None:
        super().__init__(widget)
        self._measure = measure
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._measure()
        return False


def follow_font(widget: QWidget, measure: Callable[[], object]) -> None:
    """Set some sizes now, and again whenever the zoom changes the widget's font."""
    measure()
    _FontWatch(widget, measure)
