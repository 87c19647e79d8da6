"""Menus: their commands, and the user's own words in them."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton


def literal(text: str) -> str:
    """In a menu or on a button, Qt takes & for a shortcut's mark and a tab for a new column."""
    return text.replace("&", "&&").replace("\t", " ")


def add_command(menu: QMenu, text: str, act: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: act())
    action.setShortcut(QKeySequence(keys))
    return action


def refill(menu: QMenu, fill: Callable[[QMenu], object]) -> None:
    """Empty it and fill it each time that it opens."""
    # A lambda, since PySide prints a warning on connecting to some menus' own `clear`.
    menu.aboutToShow.connect(lambda: menu.clear())
    menu.aboutToShow.connect(lambda: fill(menu))


def give_menu(button: QToolButton | QPushButton, fill: Callable[[QMenu], object]) -> QMenu:
    button.setMenu(menu := QMenu(button))
    refill(menu, fill)
    return menu
