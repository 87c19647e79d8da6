"""The editor that stands beside the plots while a lab is being set."""

from PySide6.QtWidgets import QTabWidget

from core.base.i18n import LANGUAGES, tr
from core.lab.variables import listing
from core.lab.variants import with_student
from core.settings.toml_section import MAX_TEXT
from gui.base.theme import follow_font
from gui.controls.layouts import column, row
from gui.controls.widgets import ElidedLabel, Picker, label, show_message, tip
from gui.panels.setting.check_page import CheckPage
from gui.panels.setting.desk import Desk, DeskPage, Field, Line
from gui.panels.setting.lab_page import LabPage
from gui.panels.setting.locks_page import LocksPage
from gui.panels.setting.questions_page import QuestionsPage
from gui.panels.setting.variables_page import VariablesPage


class SettingPanel(DeskPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.about, self.questions = LabPage(desk), QuestionsPage(desk)
        self.variables, self.locks, self.check = (
            VariablesPage(desk),
            LocksPage(desk),
            CheckPage(desk),
        )
        self._pages: dict[DeskPage, str] = {
            self.about: tr("Lab"), self.variables: tr("Variables"), self.questions: tr("Questions"),
            self.locks: tr("Locks"), self.check: tr("Hand out"),
        }  # fmt: skip
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 4px 6px; }")
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName(tr("Set a lab"))
        for page, title in self._pages.items():
            page.setContentsMargins(0, 5, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.setCurrentIndex(desk.page)
        self.tabs.currentChanged.connect(self._turn)
        self.check.question_chosen.connect(self._show_question)
        self.student = Field(
            desk, Line(tr("Variant of id"), tr("any id"), MAX_TEXT), lambda: "student",
            lambda lab: lab.student, with_student,
        )  # fmt: skip
        self.values = ElidedLabel(role="note")
        self.language = Picker(tr("Language of the texts"), LANGUAGES.items(), fits=True)
        self.language.setToolTip(
            tip(tr("The language of the texts that you are writing. One is enough."))
        )
        self.language.activated.connect(self._choose_language)
        foot = row(label(tr("Variant of id")), self.student, self.values, self.language)
        foot.setStretch(1, 1)
        foot.setStretch(2, 1)
        self.message = label(wrap=True)
        desk.refused.connect(self.say)
        whole = column(self.tabs, self.message, foot, self.student.mistake)
        whole.setContentsMargins(3, 0, 6, 5)
        self.setLayout(whole)
        follow_font(self, self._set_width)

    def _set_width(self) -> None:
        tabs = self.tabs.tabBar().sizeHint().width() + 12
        self.setFixedWidth(max(tabs, 22 * self.fontMetrics().height()))

    def _turn(self, page: int) -> None:
        self.desk.page = page

    def _show_question(self, index: int) -> None:
        self.desk.question = index
        self.tabs.setCurrentWidget(self.questions)

    def _choose_language(self) -> None:
        self.desk.language = self.language.currentData()
        self.desk.changed.emit()

    def say(self, text: str, role: str = "warning") -> None:
        """Until the next edit."""
        show_message(self.message, text, role)

    def refresh(self) -> None:
        self.say("")
        self.student.refresh()
        self.values.setText(listing(self.desk.lab.values))
        self.language.show_value(self.desk.language)

    def shut_down(self) -> None:
        super().shut_down()
        for page in self._pages:
            page.shut_down()
