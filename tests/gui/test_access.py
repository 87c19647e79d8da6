"""Every screen can be used by keyboard, is named for screen readers, and is all in one language."""

import pytest
from matplotlib.text import Text
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollBar,
    QTabBar,
    QTextEdit,
    QWidget,
)

from catalogue import FOLDERS, translations
from gui.base.theme import apply_theme
from gui.controls.widgets import Fold
from gui.plots.canvas import Canvas
from tests.gui.driving import pick, settle

CONTROLS = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit, QAbstractSlider, QTabBar,
            QAbstractItemView, QTextEdit)  # fmt: skip
# Parts of another control.
PARTS = (QHeaderView, QScrollBar)


def screens(window):
    """Visit every tab and panel, with every fold open."""
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        for fold in settle(window).findChildren(Fold):
            fold.toggle()
        yield settle(window)
    window.tabs.setCurrentIndex(0)
    tab = settle(window)
    for key in ("inspector", "theory", "sweep"):
        tab.panels.open(key)
        yield settle(window)
    window.tabs.setCurrentIndex(4)
    tab = settle(window)
    for kind in ("quadratic", "formula"):
        pick(tab.problem.kind, kind)
        yield settle(window)


def test_every_control_has_a_name_and_is_in_the_tab_order(window):
    for _ in screens(window):
        for widget in window.findChildren(QWidget):
            is_part = isinstance(widget, PARTS) or isinstance(widget.parent(), CONTROLS)
            if isinstance(widget, CONTROLS) and widget.isVisible() and not is_part:
                name = widget.accessibleName() or (
                    isinstance(widget, QAbstractButton) and widget.text()
                )
                assert name, widget
                assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, name


def texts_in(window):
    for widget in window.findChildren(QWidget):
        yield from (widget.toolTip(), widget.accessibleName())
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        if isinstance(widget, QComboBox):
            yield from map(widget.itemText, range(widget.count()))
        if isinstance(widget, QTextEdit):
            yield from widget.toPlainText().splitlines()
        if isinstance(widget, Canvas) and widget.plot:
            found = widget.plot.figure.findobj(Text)
            yield from (artist.get_text() for artist in found)
    yield from (action.text() for action in window.findChildren(QAction))


def test_no_english_is_left_in_spanish(window):
    known = translations(FOLDERS[0])
    english = {source for (_, source), text in known.items() if text != source} - {*known.values()}
    window.set_language("es")
    for _ in screens(window):
        seen = {text.removeprefix("<qt>").removesuffix("</qt>") for text in texts_in(window)}
        assert not seen & english


def luminance(colour):
    red, green, blue = (((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF()[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("desktop", ["white", "#202020"])
def test_text_stands_out_on_any_desktop(qapp, configured, desktop):
    qapp.setPalette(QPalette(QColor(desktop)))
    apply_theme(qapp)
    role = QPalette.ColorRole
    for pair in (
        (role.Window, role.WindowText), (role.Base, role.Text), (role.Button, role.ButtonText),
        (role.Highlight, role.HighlightedText), (role.ToolTipBase, role.ToolTipText),
    ):  # fmt: skip
        dark, light = sorted(luminance(qapp.palette().color(part)) + 0.05 for part in pair)
        assert light / dark > 4.5
