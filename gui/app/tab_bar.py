"""The window's tabs. Each is built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from core.base.i18n import N_, tr
from core.lab.examples import example_experiment
from core.lab.model import Experiment
from core.problems import PROBLEMS
from gui.controls.layouts import column, discard, holding
from gui.lab.document import Document
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter

if TYPE_CHECKING:
    from gui.tabs.tab import Tab


@dataclass(frozen=True)
class TabKind:
    title: str
    # The built-in lab whose first experiment it shows until there is one of its own.
    example: str
    suits: Callable[[Experiment], bool]
    build: Callable[[Editor, Exporter], "Tab"]
    # Adds what the tab needs to an experiment that lacks it.
    prepare: Callable[[Experiment], Experiment] = lambda experiment: experiment


def _learns_a_table(experiment: Experiment) -> bool:
    return bool(experiment.problem.dataset)


def _data_tab(editor: Editor, exporter: Exporter) -> "Tab":
    from gui.tabs.data.tab import DataTab

    return DataTab(editor, exporter)


def _experiment_tab(title: str, example: str, is_multilayer: bool) -> TabKind:
    def kinds() -> list[str]:
        return [kind for kind in PROBLEMS if (kind == "network") == is_multilayer]

    def build(editor: Editor, exporter: Exporter) -> "Tab":
        # Imported late: Matplotlib loads behind a window that is already showing.
        from gui.tabs.surface.tab import ExperimentTab

        return ExperimentTab(editor, exporter, kinds())

    def suits(experiment: Experiment) -> bool:
        return experiment.problem.kind in kinds() and not _learns_a_table(experiment)

    return TabKind(title, example, suits, build)


def _multistart_tab(editor: Editor, exporter: Exporter) -> "Tab":
    from gui.tabs.multistart.tab import MultiStartTab

    return MultiStartTab(editor, exporter)


KINDS = (
    _experiment_tab(N_("Single layer"), "paper-filter", is_multilayer=False),
    _experiment_tab(N_("Multilayer"), "paper-network", is_multilayer=True),
    TabKind(
        N_("Multi-start"),
        "paper-multistart",
        lambda experiment: not _learns_a_table(experiment),
        _multistart_tab,
        Experiment.with_some_multistart,
    ),
    TabKind(N_("Your data"), "table-examples", _learns_a_table, _data_tab),
)


MULTISTART, DATA = 2, 3


class Tabs(QTabWidget):
    def __init__(self, document: Document, exporter: Exporter) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setDrawBase(False)
        self._exporter, self._can_build = exporter, False
        self.editors = [
            Editor(document, kind.suits, example_experiment(kind.example), self, kind.prepare)
            for kind in KINDS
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
        self.tabBar().setAccessibleName(tr("Parts of the laboratory"))
        self._build_current()

    def _build_current(self) -> None:
        index = self.currentIndex()
        if self._can_build and index not in self.built:
            self.built[index] = KINDS[index].build(self.editors[index], self._exporter)
            self.built[index].run_opened.connect(self.show_run)
            self._pages[index].addWidget(self.built[index])

    def _show_first_experiment(self) -> None:
        """With fresh tabs, so that no panel left open in one lab hides part of the next. A lab
        that has a table in it was most likely saved for that."""
        self.shut_down()
        experiments = self.editors[0].document.lab.experiments
        if self.editors[DATA].choices or not experiments:
            home = DATA
        elif experiments[0].multistarts and not experiments[0].runs:
            home = MULTISTART
        else:
            home = self._home_of(0)
        self.setCurrentIndex(home)
        self._build_current()

    def _home_of(self, experiment: int) -> int:
        """The tab that shows an experiment's runs."""
        homes = (i for i, editor in enumerate(self.editors) if experiment in editor.choices)
        return next(home for home in homes if home != MULTISTART)

    def show_run(self, experiment: int, run: int = 0) -> None:
        home = self._home_of(experiment)
        self.editors[home].show_experiment(experiment)
        self.editors[home].select(run)
        self.setCurrentIndex(home)

    def take_table(self, path: Path) -> None:
        """In the tab in view if that one takes tables, and otherwise in Your data."""
        keys = {"table": str(path)}
        if not (self.current and self.current.take_table(keys)):
            self.setCurrentIndex(DATA)
            if self.current:
                self.current.take_table(keys)

    def shut_down(self) -> None:
        while self.built:
            _, tab = self.built.popitem()
            tab.shut_down()
            discard(tab)
