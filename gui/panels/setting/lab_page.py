"""The lab's title, purpose, seed and instructions."""

from dataclasses import replace

from core.base.i18n import tr, tr_lab
from core.lab.braces import in_prose
from core.lab.guide import MAX_INSTRUCTIONS
from core.lab.model import SEED, Lab
from core.lab.question_edits import with_text
from core.settings.toml_section import MAX_TEXT
from gui.controls.help_pages import Page
from gui.controls.layouts import column, row
from gui.controls.spinner import Spinner
from gui.controls.widgets import Picker, label, single_shot, tool_button
from gui.panels.setting.desk import Box, Desk, DeskPage, Field, Line, form, new_seed, within


class Preview(Page):
    """It waits for a pause in the typing, since formulas take a moment to set."""

    def __init__(self) -> None:
        super().__init__(tr("Preview"))
        self.setProperty("card", True)
        self.document().setDocumentMargin(6)
        self._text = ""
        self._timer = single_shot(self, 200, self._show)

    def follow(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._timer.start()

    def _show(self) -> None:
        place = self.verticalScrollBar().value()
        self.show_markdown(self._text)
        self.verticalScrollBar().setValue(place)


class LabPage(DeskPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.title = Field(
            desk, Line(tr("Title"), longest=MAX_TEXT), lambda: "title",
            lambda lab: tr_lab(lab.title), lambda lab, text: replace(lab, title=text),
        )  # fmt: skip
        purposes = (False, tr("Graded: you keep the key")), (True, tr("Practice: checks at once"))
        self.purpose = Picker(tr("Purpose"), purposes)
        self.purpose.activated.connect(
            lambda: desk.attempt(lambda lab: replace(lab, practice=self.purpose.currentData()))
        )
        self.seed = Spinner(SEED)
        self.seed.edited.connect(self._reseed)
        self.draw = tool_button(
            "reset", tr("New seed"), lambda: self._reseed(new_seed(desk.lab.seed)), labelled=True
        )
        hint = tr("Markdown, with $formulas$. {A} shows the student's value of the variable A.")
        self.instructions = Field(
            desk, Box(tr("Instructions"), hint=hint), lambda: f"instructions {desk.language}",
            lambda lab: lab.guide.instructions.get(desk.language, ""), self._instruct,
        )  # fmt: skip
        self.preview = Preview()
        rows, seed = form(), row(self.seed, self.draw)
        seed.setStretch(0, 1)
        rows.addRow(tr("Title"), self.title)
        rows.addRow(tr("Purpose"), self.purpose)
        rows.addRow(tr(SEED.label), seed)
        whole = column(rows, label(tr("Instructions"), "heading"), self.instructions,
                       label(tr("Preview"), "heading"), self.preview)  # fmt: skip
        for part in (self.instructions, self.preview):
            whole.setStretchFactor(part, 1)
        self.setLayout(whole)

    def _reseed(self, seed: float) -> None:
        self.desk.attempt(lambda lab: lab.with_seed(int(seed)), "seed")

    def _instruct(self, lab: Lab, text: str) -> Lab:
        text = within(text, MAX_INSTRUCTIONS)
        texts = with_text(lab.guide.instructions, self.desk.language, text)
        return replace(lab, guide=replace(lab.guide, instructions=texts))

    def refresh(self) -> None:
        lab = self.desk.lab
        self.title.refresh()
        self.instructions.refresh()
        self.purpose.show_value(lab.practice)
        self.seed.show_value(lab.seed)
        own = in_prose(self.instructions.text, lab.values)
        # A lab with one language shows it to everyone.
        self.preview.follow(own or lab.instructions)
