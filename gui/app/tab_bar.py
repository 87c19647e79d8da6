"""The window's tabs. Each is built when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QTabWidget
from shiboken6 import isValid

from core.base.errors import InputError
from core.base.i18n import N_, tr
from core.lab.answers import Pin
from core.lab.examples import example_at, kinds_at
from core.lab.homes import Home, home_of
from core.lab.model import Experiment
from core.lab.variants import pinned
from core.problems import Problem
from gui.base.garbage_collection import take_apart
from gui.base.turns import Steps, Turns
from gui.controls.layouts import column, put_away, scrolling
from gui.lab.answering import Answering
from gui.lab.document import Document
from gui.lab.editor import Editor
from gui.lab.exporter import Exporter

if TYPE_CHECKING:
    from gui.tabs.tab import Tab


@dataclass(frozen=True)
class TabKind:
    title: str
    # None for a tab that takes any experiment.
    home: Home | None
    build: Callable[[Editor, Exporter], "Tab"]
    # Adds what the tab needs to an experiment that lacks it.
    prepare: Callable[[Experiment], Experiment] = lambda experiment: experiment

    def suits(self, document: Document, problem: Problem) -> bool:
        if self.home is None and "theory" in document.guide.hidden and problem.optimum is not None:
            # Opening the tab would print the optimum, so only the lab's author may ask for that.
            lab = document.lab
            return any(one.multistarts for one in lab.experiments if one.problem is problem)
        return self.home in (None, home_of(problem))


def _data_tab(editor: Editor, exporter: Exporter) -> "Tab":
    from gui.tabs.data.tab import DataTab

    return DataTab(editor, exporter)


def _experiment_tab(title: str, home: Home) -> TabKind:
    def build(editor: Editor, exporter: Exporter) -> "Tab":
        # Imported late: Matplotlib loads behind a window that is already showing.
        from gui.tabs.surface.tab import ExperimentTab

        return ExperimentTab(editor, exporter, kinds_at(home))

    return TabKind(title, home, build)


def _multistart_tab(editor: Editor, exporter: Exporter) -> "Tab":
    from gui.tabs.multistart.tab import MultiStartTab

    return MultiStartTab(editor, exporter)


KINDS = (
    _experiment_tab(N_("Single layer"), Home.SINGLE_LAYER),
    _experiment_tab(N_("Multilayer"), Home.MULTILAYER),
    TabKind(N_("Multi-start"), None, _multistart_tab, Experiment.with_some_multistart),
    TabKind(N_("Your data"), Home.TABLES, _data_tab),
    _experiment_tab(N_("Formulas"), Home.FORMULAS),
)
_TAB_OF = {kind.home: index for index, kind in enumerate(KINDS)}
MULTISTART, DATA = _TAB_OF[None], _TAB_OF[Home.TABLES]


def _retire(tab: "Tab", milliseconds: int) -> None:
    def delete() -> None:
        parts = [tab, *tab.findChildren(QObject)]
        tab.destroyed.connect(lambda: take_apart(parts))
        tab.deleteLater()

    tab.shut_down()
    put_away(tab)
    QTimer.singleShot(milliseconds, tab, delete)


class Tabs(QTabWidget):
    # Another tab or experiment may be in view.
    shown = Signal()
    said = Signal(str)

    def __init__(self, document: Document, exporter: Exporter) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setDrawBase(False)
        self._exporter, self._can_build = exporter, False
        self.editors = [
            Editor(
                document,
                partial(kind.suits, document),
                partial(example_at, kind.home or Home.MULTILAYER),
                self,
                kind.prepare,
            )
            for kind in KINDS
        ]
        self.answering = Answering(document, self)
        self.answering.experiment_wanted.connect(self._bring_up)
        self.answering.pin_wanted.connect(self._go_back)
        self.built: dict[int, Tab] = {}
        self._turns, self._has_built = Turns(self), False
        # What is to be done to a tab as soon as it is built.
        self._errands: dict[int, list[Callable[[Tab], object]]] = {}
        self._pages = [column() for _ in KINDS]
        for page in self._pages:
            self.addTab(scrolling(page), "")
        # The tab that the user comes from.
        self._last = 0
        self.currentChanged.connect(self._turn)
        for index, editor in enumerate(self.editors):
            editor.moved.connect(partial(self._follow_move, index))
            editor.changed.connect(self.shown)
        self.editors[MULTISTART].changed.connect(self._follow_multistart)
        document.replaced.connect(self._show_first_experiment)
        document.changed.connect(self._offer_multistart)
        self.rebuild()

    @property
    def current(self) -> "Tab | None":
        """None for the few turns that it takes to build."""
        return self.built.get(self.currentIndex())

    @property
    def editor(self) -> Editor:
        return self.editors[self.currentIndex()]

    def allow_building(self) -> None:
        self._can_build = True
        self._build_current()

    def rebuild(self) -> None:
        """In the current language. What the user has set up is in the editors, and stays."""
        self._put_away()
        for index, kind in enumerate(KINDS):
            self.setTabText(index, tr(kind.title))
        self.tabBar().setAccessibleName(tr("Parts of the laboratory"))
        self._build_current()

    def _offer_multistart(self) -> None:
        is_offered = not self.editor.is_hidden("multistart")
        if is_offered != self.isTabVisible(MULTISTART):
            if not is_offered and self.currentIndex() == MULTISTART:
                self.setCurrentIndex(0)
            self.setTabEnabled(MULTISTART, is_offered)
            self.setTabVisible(MULTISTART, is_offered)

    def _build_current(self) -> None:
        if self._can_build and not self.current:
            if self._has_built:
                # What is on the screen stays there until the new tab is whole.
                self.window().setUpdatesEnabled(False)
            self._turns.add(self._build())

    def _build(self) -> Steps:
        try:
            while self._can_build and not self.current:
                yield from self._build_tab(self.currentIndex())
        finally:
            if isValid(self):
                self.window().setUpdatesEnabled(True)

    def _build_tab(self, index: int) -> Steps:
        built = self.built
        tab = KINDS[index].build(self.editors[index], self._exporter)
        yield
        yield from tab.build()
        yield
        tab.run_opened.connect(self.show_run)
        tab.add_worksheet(self.answering)
        tab.hide()
        self._pages[index].addWidget(tab)
        yield
        yield from tab.prepare()
        if built is not self.built:
            # The lab or the language has changed meanwhile.
            _retire(tab, 0)
            return
        self.built[index], self._has_built = tab, True
        for errand in self._errands.pop(index, []):
            errand(tab)
        tab.show()
        yield

    def once_built(self, errand: Callable[["Tab"], object]) -> None:
        if self.current:
            errand(self.current)
        else:
            self._errands.setdefault(self.currentIndex(), []).append(errand)

    def _turn(self, index: int) -> None:
        source, self._last = self.editors[self._last], index
        if index == MULTISTART and source is not self.editor:
            self._bring_to_multistart(source)
        self._build_current()
        self.shown.emit()

    def _bring_to_multistart(self, source: Editor) -> None:
        editor, example = self.editors[MULTISTART], source.experiment
        lab = editor.document.lab
        if source.index is not None:
            if source.index != editor.index and source.index in editor.choices:
                editor.show_experiment(source.index)
        # An example with one minimum has no basins to show, and a guided lab has its own subject.
        elif example.problem.optimum is None and not (lab.guide.text or lab.questions):
            editor.show_experiment(None, example)

    def _follow_multistart(self) -> None:
        """Its experiment's own tab turns to it too, so that a visit there changes nothing."""
        if self.currentIndex() == MULTISTART and (index := self.editor.index) is not None:
            home = self.editors[self._home_of(index)]
            if home.index != index:
                home.show_experiment(index)

    def _follow_move(self, tab: int, experiment: int, run: int) -> None:
        if tab == self.currentIndex():
            self.show_run(experiment, run)

    def _show_first_experiment(self) -> None:
        """With fresh tabs, so that no panel left open in one lab hides part of the next. A lab
        that has a table in it was most likely saved for that, unless it has questions."""
        self._errands.clear()
        self._put_away()
        lab = self.editor.document.lab
        if (tables := self.editors[DATA].choices) and not lab.questions:
            self._last = self._tab_for(tables[0])
        elif lab.experiments:
            self._last = self._tab_for(0)
        else:
            self._last = DATA if lab.set_aside else 0
        self.setCurrentIndex(self._last)
        self._build_current()

    def _home_of(self, experiment: int) -> int:
        """The tab that shows an experiment's runs."""
        return _TAB_OF[home_of(self.editor.document.lab.experiments[experiment].problem)]

    def _tab_for(self, index: int) -> int:
        experiment = self.editor.document.lab.experiments[index]
        is_its_tab = experiment.multistarts and not experiment.runs
        is_offered = not self.editor.is_hidden("multistart")
        return MULTISTART if is_its_tab and is_offered else self._home_of(index)

    def show_experiment(self, index: int) -> None:
        """In the tab in view, if that one can show it."""
        tab = self.currentIndex() if index in self.editor.choices else self._tab_for(index)
        self.editors[tab].show_experiment(index)
        self._last = tab
        self.setCurrentIndex(tab)

    def show_run(self, experiment: int, run: int = 0) -> None:
        home = self._home_of(experiment)
        self.editors[home].show_experiment(experiment)
        self.editors[home].select(run)
        self.setCurrentIndex(home)

    def _bring_up(self, index: int) -> None:
        """A question's experiment, with the run that was selected in it."""
        if self.editor.index != index:
            tab = self._last = self._tab_for(index)
            if self.editors[tab].index != index:
                self.editors[tab].show_experiment(index)
            self.setCurrentIndex(tab)

    def _go_back(self, pin: Pin) -> None:
        from core.figures.pinned import is_of_multistart

        document = self.editor.document
        try:
            index, experiment = pinned(document.lab, pin)
        except InputError as error:
            self.editor.refuse(str(error))
            return
        document.edit(document.lab.with_experiment(index, experiment))
        if is_of_multistart(pin):
            self._last = MULTISTART
            self.editors[MULTISTART].show_experiment(index)
            self.setCurrentIndex(MULTISTART)
        else:
            self.show_run(index, pin.run)
        self.once_built(lambda tab: setattr(tab, "wanted_pin", pin))

    def take_table(self, path: Path) -> None:
        """In the tab in view if that one takes tables, and otherwise in Your data."""
        keys = {"table": str(path)}
        if not (self.current and self.current.take_table(keys)):
            self.setCurrentIndex(DATA)
            self.once_built(lambda tab: tab.take_table(keys))

    def _put_away(self) -> None:
        tabs, self.built = self.built.values(), {}
        for place, tab in enumerate(tabs):
            # One at a time, since Qt would delete them all in one turn.
            _retire(tab, 100 * place)

    def shut_down(self) -> None:
        self._can_build = False
        self._put_away()
