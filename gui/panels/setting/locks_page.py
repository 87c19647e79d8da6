"""What students cannot change, and what they cannot see."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from core.base.i18n import N_, tr
from core.lab.guide import HIDEABLE, LOCKABLE, hides_panel
from core.lab.model import Lab
from core.lab.sections import SECTIONS
from core.methods import METHODS
from core.methods.rule.method import CONSTANTS, RULE
from gui.controls.layouts import column, holding, replace_widget, sidebar
from gui.controls.widgets import label
from gui.panels.setting.desk import Desk, DeskPage

SET_UP = {
    "problem": N_("The problem and its numbers"),
    "start": N_("Where runs start"),
    "runs": N_("The list of runs"),
    RULE: N_("Typed rules"),
    CONSTANTS: N_("A typed rule's constants"),
    "seed": N_("Seed"),
}
VIEWS = {
    "theory": N_("Theory: limits, eigenvalues and the optimum"),
    "point": N_("At a point, and the reading under the cursor"),
    "inspector": N_("Step inspector"),
    "sweep": N_("Parameter sweep"),
    "compare": N_("Compare"),
    "multistart": N_("Multi-start"),
    "as_rule": N_("Edit as a rule"),
    "table": N_("The table of results"),
    "curves": N_("Learning curves"),
    "surface": N_("The 3D surface"),
    "detail": N_("Signals, response and neurons"),
    "case": N_("Try a case"),
}


def _settings(lab: Lab) -> dict[str, str]:
    """Those of the lab's methods, and any other that it names."""
    users = (user for one in lab.experiments for user in one.method_users.values())
    used = {one.key: one.label for user in users for one in user.method.all_parameters}
    known = {one.key: one.label for method in METHODS.values() for one in method.all_parameters}
    named = (*lab.guide.locked, *lab.guide.hidden)
    return {key: used.get(key, known[key]) for key in (*used, *named) if key in known}


class LocksPage(DeskPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        # By the guide's field and the part.
        self.boxes: dict[tuple[str, str], QCheckBox] = {}
        self._table, self._listed = QWidget(), object()
        note = label(
            tr("They hold for students, not for you while this editor is open. A panel that "
               "would print something hidden is hidden with it."), "note", wrap=True,
        )  # fmt: skip
        self.setLayout(column(sidebar(note, self._table)))

    def _build(self, settings: dict[str, str]) -> QWidget:
        grid, self.boxes, centre = QGridLayout(), {}, Qt.AlignmentFlag.AlignHCenter
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        studies = {
            one.key: one.key for one in SECTIONS if one.repeats_runs and one.key not in VIEWS
        }
        groups = {tr("The set-up"): SET_UP, tr("Views"): VIEWS | studies, tr("Settings"): settings}
        columns = {"locked": tr("Lock"), "hidden": tr("Hide")}
        for heading, parts in groups.items():
            is_view, line = heading == tr("Views"), grid.rowCount()
            grid.setRowMinimumHeight(line, self.fontMetrics().height() + 8)
            grid.addWidget(label(heading, "heading"), line, 0)
            for place, (field, verb) in enumerate(columns.items(), 1):
                if not (is_view and field == "locked"):
                    grid.addWidget(label(verb, "note"), line, place, centre)
            for line, (key, title) in enumerate(parts.items(), grid.rowCount()):
                grid.addWidget(label(tr(title), wrap=True), line, 0)
                for place, (field, verb) in enumerate(columns.items(), 1):
                    is_lock_only = key in LOCKABLE and key not in HIDEABLE
                    if not (is_view if field == "locked" else is_lock_only):
                        box = self.boxes[field, key] = QCheckBox()
                        box.setAccessibleName(f"{verb}: {tr(title)}")
                        box.clicked.connect(partial(self._tick, field, key))
                        grid.addWidget(box, line, place, centre)
        return holding(grid)

    def _tick(self, field: str, key: str, _checked: bool = False) -> None:
        guide = self.desk.lab.guide
        parts = [one for one in getattr(guide, field) if one != key]
        new = (*parts, *([key] if self.boxes[field, key].isChecked() else []))
        guide = replace(guide, locked=new) if field == "locked" else replace(guide, hidden=new)
        self.desk.attempt(lambda lab: replace(lab, guide=guide))

    def refresh(self) -> None:
        guide = self.desk.lab.guide
        if (settings := _settings(self.desk.lab)) != self._listed:
            old, self._table, self._listed = self._table, self._build(settings), settings
            replace_widget(old, self._table)
        for (field, key), box in self.boxes.items():
            is_named = key in getattr(guide, field)
            if field == "locked":
                follows = key in guide.hidden
            else:
                # With their panels gone, these two still hide more when they are ticked.
                follows = key not in ("theory", "point") and hides_panel(guide.hidden, key)
            box.setChecked(is_named or follows)
            box.setEnabled(is_named or not follows)
