"""The menu bar."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from core.base.i18n import LANGUAGES, tr, tr_lab
from core.lab import labfile
from core.lab.examples import builtin_heading
from gui.app.about import show_about
from gui.app.experiment_menu import ExperimentMenu
from gui.app.instructor_menu import HELP_PAGE, InstructorMenu
from gui.controls import help_pages
from gui.controls.menus import add_command, refill
from gui.lab.answering import NOTES

if TYPE_CHECKING:
    from gui.app.window import Window


def build_menus(window: "Window") -> QMenuBar:
    bar, files, document = QMenuBar(window), window.files, window.document
    menu = bar.addMenu(tr("&File"))
    add_command(menu, tr("&New lab"), files.new, "Ctrl+N")
    add_command(menu, tr("&Open…"), files.choose, "Ctrl+O")
    refill(menu.addMenu(tr("Open &recent")), window.recent.fill)
    add_command(menu, tr("&Save"), files.save, "Ctrl+S")
    add_command(menu, tr("Save &as…"), files.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    export = menu.addMenu(tr("&Export everything"))
    add_command(
        export, tr("With standard CSV…"), partial(window.export_everything, False), "Ctrl+E"
    )
    add_command(
        export,
        tr("With CSV for this computer's spreadsheet…"),
        partial(window.export_everything, True),
        "Ctrl+Shift+E",
    )
    add_command(menu, tr("Export the re&port…"), window.export_report)
    # On macOS, Qt's Ctrl+H is ⌘H, which hides the application.
    add_command(
        menu,
        tr("&Hand in…"),
        window.hand_in,
        "Ctrl+Shift+H" if sys.platform == "darwin" else "Ctrl+H",
    )
    menu.addSeparator()
    add_command(menu, tr("&Quit"), window.close, "Ctrl+Q")

    menu = bar.addMenu(tr("&Edit"))
    undo = add_command(menu, tr("&Undo"), document.undo, "Ctrl+Z")
    redo = add_command(menu, tr("&Redo"), document.redo)
    redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
    window.history_actions = undo, redo
    menu.addSeparator()
    add_command(menu, tr("&Title and random seed…"), window.edit_details)
    add_command(menu, tr("&Notes"), partial(window.tabs.answering.turn_to, NOTES))

    window.lecturing.add_menu(bar)
    bar.addMenu(ExperimentMenu(bar, window.tabs))

    labs = bar.addMenu(tr("&Labs"))
    labs.aboutToShow.connect(partial(_list_labs, labs, window))
    labs.aboutToShow.connect(partial(window.placed.list_in, labs))

    bar.addMenu(InstructorMenu(bar, window))

    menu = bar.addMenu(tr("Lan&guage"))
    group = QActionGroup(menu)
    for code, name in {"": tr("Same as the system"), **LANGUAGES}.items():
        item = group.addAction(add_command(menu, name, partial(window.set_language, code)))
        item.setCheckable(True)
        item.setChecked(code == window.preferences.language)

    menu = bar.addMenu(tr("&Help"))
    for page, title in help_pages.PAGES.items():
        if page != HELP_PAGE:
            keys = "F1" if page == "using" else ""
            add_command(menu, tr(title), partial(help_pages.show, window, page), keys)
    add_command(menu, tr("&About Ladera"), partial(show_about, window))
    return bar


def _list_labs(menu: QMenu, window: "Window") -> None:
    if menu.isEmpty():
        course, family = menu.addMenu(tr("The &course")), ""
        for name, path in labfile.builtin_labs().items():
            where = course if name.startswith("guided-") else menu
            if where is menu and family != (family := name.partition("-")[0]):
                menu.addSeparator()
            title, _ = builtin_heading(path)
            add_command(where, tr_lab(title), partial(window.files.open, str(path)))
