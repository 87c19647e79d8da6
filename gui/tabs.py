"""The window's tabs. Each is built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from core.examples import example_experiment
from core.i18n import later, tr
from core.lab import Experiment
from gui.document import Document
from gui.editor import Editor
from gui.exporter import Exporter
from gui.widgets import column, discard, holding

if TYPE_CHECKING:
    from gui.tab import Tab


@dataclass(frozen=True)
class TabKind:
    title: str
    # The built-in lab whose first experiment it shows until there is one of its own.
    example: str
    suits: Callable[[Experiment], bool]
    build: Callable[[Editor, Exporter], "Tab"]


def _experiment_tab(title: str, example: str, kinds: list[str]) -> TabKind:
    def build(editor: Editor, exporter: Exporter) -> "Tab":
        # Imported late: Matplotlib loads behind a window that is already showing.
        from gui.experiment_tab import ExperimentTab

        return ExperimentTab(editor, exporter, kinds)

    return TabKind(title, example, lambda experiment: experiment.problem.kind in kinds, build)


KINDS = (
    _experiment_tab(later("Single layer"), "paper-filter", ["filter", "quadratic"]),
    _experiment_tab(later("Multilayer"), "paper-network", ["network"]),
)


class Tabs(QTabWidget):
    def __init__(self, document: Document, exporter: Exporter) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setDrawBase(False)
        self._exporter, self._can_build = exporter, False
        self.editors = [
            Editor(document, kind.suits, example_experiment(kind.example), self) for kind in KINDS
        ]
        self.built: dict[int, Tab] = {}
        self._pages = [column() for _ in KINDS]
        for page in self._pages:
            self.addTab(holding(page), "")
        self.currentChanged.connect(self._build_current)
        document.replaced.connect(self._show_first_experiment)
        self.rebuild()

    @property
    def current(self) -> "Tab | None":
        return self.built.get(self.currentIndex())

    def allow_building(self) -> None:
        self._can_build = True
        self._build_current()

    def rebuild(self) -> None:
        """In the current language. What the user has set up is in the editors, and stays."""
        self.shut_down()
        for index, kind in enumerate(KINDS):
            self.setTabText(index, tr(kind.title))
        self._build_current()

    def _build_current(self) -> None:
        index = self.currentIndex()
        if self._can_build and index not in self.built:
            self.built[index] = KINDS[index].build(self.editors[index], self._exporter)
            self._pages[index].addWidget(self.built[index])

    def _show_first_experiment(self) -> None:
        self.setCurrentIndex(
            next((i for i, editor in enumerate(self.editors) if 0 in editor.choices), 0)
        )

    def shut_down(self) -> None:
        while self.built:
            _, tab = self.built.popitem()
            tab.shut_down()
            discard(tab)
