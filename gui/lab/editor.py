"""One tab's hold on the lab: the experiment that it shows, and the run that is selected."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from core.base.errors import InputError
from core.lab.model import Experiment, RunSpec
from core.problems.map_view import View
from gui.lab.document import Document


class Editor(QObject):
    """Where a lab has nothing for a tab, the tab shows an example, which joins it once edited."""

    changed = Signal()
    # Another experiment is shown; `changed` follows.
    switched = Signal()
    refused = Signal(str)

    def __init__(
        self,
        document: Document,
        suits: Callable[[Experiment], bool],
        example: Experiment,
        parent: QObject,
        prepare: Callable[[Experiment], Experiment] = lambda experiment: experiment,
    ) -> None:
        super().__init__(parent)
        self.document, self._suits = document, suits
        self._example, self._prepare = example, prepare
        self._restart()
        document.replaced.connect(self._restart)
        document.changed.connect(self._follow)

    @property
    def choices(self) -> list[int]:
        """Positions in the lab of the experiments that this tab can show."""
        return [i for i, other in enumerate(self.document.lab.experiments) if self._suits(other)]

    @property
    def seed(self) -> int:
        return self.document.lab.seed

    @property
    def view(self) -> View:
        return self.experiment.shown_view(self.seed)

    @property
    def refused_formula(self) -> str | None:
        """While there is one, the results are those of a formula that is no longer on show."""
        return self.document.refused_formulas.get(self.experiment.problem)

    def set_refused_formula(self, text: str) -> None:
        self.document.refused_formulas[self.experiment.problem] = text
        self.document.changed.emit()

    def show_refused_formula(self) -> bool:
        """Turn to an experiment that has one, if any of this tab's has."""
        refused, experiments = self.document.refused_formulas, self.document.lab.experiments
        for index in self.choices:
            if self.refused_formula is None and experiments[index].problem in refused:
                self.show_experiment(index)
        return self.refused_formula is not None

    def is_hidden(self, part: str) -> bool:
        return part in self.document.lab.guide.hidden

    def is_locked(self, part: str) -> bool:
        """What is hidden cannot be changed in some other way either."""
        return part in self.document.lab.guide.locked or self.is_hidden(part)

    def _restart(self) -> None:
        """Begin with an experiment that is ready for this tab, if there is one."""
        experiments = self.document.lab.experiments
        ready = (i for i in self.choices if self._prepare(experiments[i]) is experiments[i])
        self._take(next(ready, next(iter(self.choices), None)))

    def _take(self, index: int | None) -> None:
        self.index = index
        self.experiment = (
            self._example.reseeded(self.seed)
            if index is None
            else self.document.lab.experiments[index]
        )
        self.experiment = self._prepare(self.experiment)
        self.selected = self.experiment.first_selection()
        self._announced: object = None
        self.switched.emit()

    def show_experiment(self, index: int) -> None:
        self._take(index)
        self._follow()

    def _follow(self) -> None:
        if self.index not in self.choices and (self.choices or self.index is not None):
            self._restart()
        self.experiment = self.experiment.reseeded(self.seed)
        if self.index is not None:
            self.experiment = self._prepare(self.document.lab.experiments[self.index])
        self.selected = max(0, min(self.selected, len(self.experiment.runs) - 1))
        state = self.experiment, self.seed, self.selected, self.choices, self.refused_formula
        if state != self._announced:
            self._announced = state
            self.changed.emit()

    def select(self, run: int) -> None:
        self.selected = run
        self._follow()

    def edit(self, experiment: Experiment, gesture: Hashable = None) -> None:
        if experiment != self.experiment:
            lab = self.document.lab
            self.index = len(lab.experiments) if self.index is None else self.index
            self.document.edit(lab.with_experiment(self.index, experiment), gesture)

    def add_run(self, run: RunSpec) -> None:
        self.selected = len(self.experiment.runs)
        self.edit(self.experiment.with_run(self.selected, run))

    def attempt(self, change: Callable[[Experiment], Experiment], gesture: Hashable = None) -> None:
        """An edit that may be refused, in which case the controls go back to what holds."""
        try:
            self.edit(change(self.experiment), gesture)
        except InputError as error:
            self.refuse(str(error))

    def refuse(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)

    def look(self, view: View | None) -> None:
        # Until its results arrive, a map still shows the problem before this one.
        if view and max(view.axes) >= self.experiment.problem.size:
            return
        self.experiment = replace(self.experiment, view=view)
        if self.index is None:
            self._follow()
        else:
            self.document.look(self.document.lab.with_experiment(self.index, self.experiment))
