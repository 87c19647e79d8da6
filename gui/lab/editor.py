"""One tab's hold on the lab: the experiment that it shows, and the run that is selected."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property

from PySide6.QtCore import QObject, Signal

from core.base.errors import InputError
from core.base.i18n import tr
from core.lab import experiment_list
from core.lab.carried_rates import with_safe_rates
from core.lab.guide import Guide
from core.lab.model import Experiment, RunSpec
from core.lab.network_edits import with_usable_run
from core.lab.table_edits import with_ordinary_size
from core.problems import Problem
from core.problems.map_view import View
from gui.lab.document import Document


class Editor(QObject):
    """Where a lab has nothing for a tab, the tab shows an example, which joins it once edited."""

    changed = Signal()
    # Another experiment is shown; `changed` follows.
    switched = Signal()
    refused = Signal(str)
    # Something else was changed along with an edit.
    remarked = Signal(str)
    # The experiment that was shown now belongs in another tab: its position, and its selected run.
    moved = Signal(int, int)

    def __init__(
        self,
        document: Document,
        suits: Callable[[Problem], bool],
        example: Callable[[], Experiment],
        parent: QObject,
        prepare: Callable[[Experiment], Experiment] = lambda experiment: experiment,
    ) -> None:
        """`prepare` adds what the tab needs to an experiment that lacks it."""
        super().__init__(parent)
        self.document, self.suits = document, suits
        self._example, self._prepare = example, prepare
        self._prepared: tuple[Experiment, Experiment] | None = None
        self.index: int | None = None
        self._seen, self._announced = document.lab.experiments, object()
        if self._seen:
            self._restart()
        document.replaced.connect(self._restart)
        document.changed.connect(self._follow)

    @property
    def example(self) -> Experiment:
        return self._example()

    @cached_property
    def _held(self) -> Experiment:
        """Until one is taken, the tab's own example, which a launch need not read."""
        return self._named(self.example)

    @cached_property
    def selected(self) -> int:
        return self._held.first_selection()

    def _named(self, example: Experiment) -> Experiment:
        name = experiment_list.free_name(self.document.lab, example.name)
        return replace(example.reseeded(self.seed), name=name)

    @property
    def experiment(self) -> Experiment:
        # Only when asked, so that a tab out of sight costs an edit nothing.
        if not (self._prepared and self._prepared[0] is self._held):
            self._prepared = self._held, self._prepare(self._held)
        return self._prepared[1]

    @property
    def title(self) -> str:
        title = experiment_list.title_of(self._held)
        return tr("{name} (example)", name=title) if self.index is None else title

    @property
    def choices(self) -> list[int]:
        """Positions in the lab of the experiments that this tab can show."""
        experiments = self.document.lab.experiments
        return [i for i, other in enumerate(experiments) if self.suits(other.problem)]

    @property
    def seed(self) -> int:
        return self.document.lab.seed

    @property
    def view(self) -> View:
        return self.experiment.shown_view(self.seed)

    @property
    def refused_formula(self) -> str | None:
        """While there is one, the results are those of a formula that is no longer on show."""
        return self.document.refused_formulas.get(self._held.problem)

    def set_refused_formula(self, text: str) -> None:
        if self.keep_example():
            self.document.refused_formulas[self._held.problem] = text
            self.document.changed.emit()

    def show_refused_formula(self) -> bool:
        """Turn to an experiment that has one, if any of this tab's has."""
        refused, experiments = self.document.refused_formulas, self.document.lab.experiments
        for index in self.choices:
            if self.refused_formula is None and experiments[index].problem in refused:
                self.show_experiment(index)
        return self.refused_formula is not None

    @property
    def guide(self) -> Guide:
        return self.document.guide

    def is_hidden(self, part: str) -> bool:
        # A rule's constants go together.
        return part.partition(".")[0] in self.guide.hidden

    def is_locked(self, part: str) -> bool:
        """What is hidden cannot be changed in some other way either."""
        return part.partition(".")[0] in self.guide.locked or self.is_hidden(part)

    @property
    def has_fixed_experiments(self) -> bool:
        # Removing an experiment, and adding another, would get round any of these locks.
        return any(map(self.is_locked, ("problem", "runs", "start")))

    def _restart(self) -> None:
        """Begin with an experiment that is ready for this tab, if there is one."""
        experiments = self._seen = self.document.lab.experiments
        ready = (i for i in self.choices if self._prepare(experiments[i]) is experiments[i])
        self._take(next(ready, next(iter(self.choices), None)))

    def _take(self, index: int | None, example: Experiment | None = None) -> None:
        lab, self.index = self.document.lab, index
        self._held = (
            self._named(example or self.example) if index is None else lab.experiments[index]
        )
        self.selected = self._held.first_selection()
        self._announced = None
        self.switched.emit()

    def show_experiment(self, index: int | None, example: Experiment | None = None) -> None:
        """With no index, an example: this one, or else the tab's own."""
        self._take(index, example)
        self._follow()

    def _follow(self) -> None:
        moved = self._find_experiment()
        experiments = self.document.lab.experiments
        self._held = (
            self._held.reseeded(self.seed) if self.index is None else experiments[self.index]
        )
        self.selected = max(0, min(self.selected, len(self._held.runs) - 1))
        listed = [(index, experiments[index].name) for index in self.choices]
        limits = self.guide.locked, self.guide.hidden
        state = self._held, self.seed, self.selected, listed, self.refused_formula, limits
        if state != self._announced:
            self._announced = state
            self.changed.emit()
        if moved:
            self.moved.emit(*moved)

    def _find_experiment(self) -> tuple[int, int] | None:
        """Keep hold of it as others come and go, or turn to one that has just come. Returns what
        `moved` is to say, if it has gone to another tab."""
        before, now, index = self._seen, self.document.lab.experiments, self.index
        self._seen = now
        if len(now) == len(before):
            come = [i for i in self.choices if not self.suits(before[i].problem)]
        else:
            old, new = ([one.name for one in side] for side in (before, now))
            come = [i for i in self.choices if new[i] not in old]
            # An example that has just been edited has its place already.
            if index is not None and index < len(old):
                index = new.index(old[index]) if old[index] in new else None
        moved = None if index is None or index in self.choices else (index, self.selected)
        if come and index not in come:
            self._take(come[0])
        elif moved or (index is None and self.index is not None):
            place = self.index or 0
            self._take(min(self.choices, key=lambda i: abs(i - place), default=None))
        else:
            self.index = index
        return moved

    def select(self, run: int) -> None:
        self.selected = run
        self._follow()

    def edit(self, experiment: Experiment, gesture: Hashable = None) -> None:
        """Its name is not the caller's to change: it stays, or keeps up with the problem."""
        lab = self.document.lab
        name = experiment_list.name_after_edit(lab, self.index, self._held, experiment.problem)
        if (experiment := replace(experiment, name=name)) == self.experiment:
            return
        if self.index is None:
            self._join(experiment, gesture)
        else:
            self.document.edit(lab.with_experiment(self.index, experiment), gesture)

    def use_table(self, experiment: Experiment) -> None:
        """A second table becomes a second experiment, where the lab allows one."""
        is_fixed = self.index is None or self.has_fixed_experiments
        if not is_fixed and (second := experiment_list.beside(self._held, experiment)):
            self._join(second)
        else:
            self.edit(experiment)

    def keep_example(self) -> bool:
        """Put the example in view into the lab. False if there is no room for it."""
        if self.index is None:
            self._join(self.experiment)
        return self.index is not None

    def _join(self, experiment: Experiment, gesture: Hashable = None) -> None:
        try:
            lab = experiment_list.added(self.document.lab, experiment)
        except InputError as error:
            self.refuse(str(error))
            return
        self.index = len(lab.experiments) - 1
        self.document.edit(lab, gesture)

    def add_run(self, run: RunSpec) -> None:
        self.selected = len(self.experiment.runs)
        self.extend(lambda old: old.with_run(len(old.runs), run))

    def extend(self, change: Callable[[Experiment], Experiment]) -> None:
        """Attempt a change that may add runs, to which a table's default size must be suited."""
        old = self.experiment
        self.attempt(
            change if self.is_locked("problem") else lambda one: with_ordinary_size(one, change)
        )
        before, after = old.problem.network, self.experiment.problem.network
        if (
            len(self.experiment.runs) > len(old.runs)
            and before
            and after
            and before.layers != after.layers
        ):
            self.remarked.emit(
                tr(
                    "Every run now has {new} hidden neurons. The {old} were chosen for the default "
                    "method alone.",
                    new=after.layers[1],
                    old=before.layers[1],
                )
            )

    def attempt(self, change: Callable[[Experiment], Experiment], gesture: Hashable = None) -> None:
        """An edit that may be refused, in which case the controls go back to what holds."""
        try:
            self.edit(change(self.experiment), gesture)
        except InputError as error:
            self.refuse(str(error))

    def reshape(self, change: Callable[[Experiment], Experiment], gesture: Hashable = None) -> None:
        """Attempt a change that makes the network another, to which the runs must be suited."""
        unset = False

        def suited(old: Experiment) -> Experiment:
            nonlocal unset
            new = change(old)
            if not self.is_locked("runs"):
                new = with_usable_run(new)
            safe = new if self.is_locked("rate") else with_safe_rates(old, new, self.seed)
            unset, usable = safe != new, safe.active_runs()
            if usable and safe.runs[self.selected].method.obstacle(safe.problem):
                self.selected = min(usable)
            return safe

        self.attempt(suited, gesture)
        if unset:
            self.remarked.emit(tr("A learning rate would have diverged, so it is now automatic."))

    def refuse(self, reason: str) -> None:
        self.changed.emit()
        self.refused.emit(reason)

    def look(self, view: View | None) -> None:
        # Until its results arrive, a map still shows the problem before this one.
        size = self._held.problem.size
        if view and (max(view.axes) >= size or view.is_line != (size == 1)):
            return
        self._held = self._held.looking_at(view)
        if self.index is None:
            self._follow()
        else:
            self.document.look(self.document.lab.with_experiment(self.index, self._held))
