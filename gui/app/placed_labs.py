"""The part of the Labs menu that lists the folder beside the program."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu
from shiboken6 import isValid

from core.base import notation
from core.base.i18n import tr
from core.datasets.network_shares import known_shares
from core.lab.lab_folder import Placed, read_placed
from gui.base.background_job import BackgroundJob
from gui.base.preferences import Preferences
from gui.controls.menus import literal


def _plain(text: str) -> str:
    return literal(notation.short(text, 110))


class PlacedLabs(QObject):
    """They are read whenever the menu opens, off the window's thread: the folder may be on a slow
    drive, and its labs may bring large tables."""

    def __init__(
        self, parent: QObject, preferences: Preferences, open_lab: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self._preferences, self._open = preferences, open_lab
        self.job = BackgroundJob(self)
        self._listed: tuple[QMenu, list[Placed]] | None = None
        self._actions: list[QAction] = []

    def list_in(self, menu: QMenu) -> None:
        def read() -> list[Placed]:
            return read_placed(known_shares(self._preferences.state_folder))

        self.job.start(read, partial(self._show, menu), lambda error: None)

    def _show(self, menu: QMenu, labs: list[Placed]) -> None:
        """Above the built-in ones."""
        # A change of language builds the menus again.
        if self._listed == (menu, labs) or not isValid(menu):
            return
        for action in self._actions if self._listed and self._listed[0] is menu else ():
            menu.removeAction(action)
        self._listed, own = (menu, labs), QMenu(menu)
        menus = {PurePosixPath(lab.name).parents[-2]: own for lab in labs}

        def menu_of(folder: PurePosixPath) -> QMenu:
            if folder not in menus:
                menus[folder] = menu_of(folder.parent).addMenu(_plain(folder.name))
            return menus[folder]

        for lab in labs:
            # Choosing one that cannot be read gives the whole reason.
            text = tr("Cannot be opened: {reason}", reason=lab.reason) if lab.reason else lab.title
            opening = partial(self._open, str(lab.path))
            menu_of(PurePosixPath(lab.name).parent).addAction(_plain(text), opening)
        own.addSeparator().setVisible(bool(labs))
        self._actions = own.actions()
        menu.insertActions(menu.actions()[0], self._actions)
