"""Getting a trained network's results out, and applying one to a new table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from core.base.errors import InputError
from core.base.i18n import tr
from core.problems.network import saved_model
from core.problems.network.saved_model import Model
from core.studies.run_study import write_log
from core.studies.runs.results import ExperimentResults, RunResult
from core.studies.runs.summary import write_summary
from core.studies.training.files import trained_tables, write_predictions
from core.studies.training.functions import LANGUAGES, write_function
from core.studies.training.functions.language import Language
from core.tables import AmbiguousTable, Table
from gui.base import dialogs
from gui.base.background_job import BackgroundJob
from gui.lab.exporter import Exporter
from gui.panels.table_opener import choose_table, settle_ambiguity

# All the runs, and the selected run's result, if it has ended.
Selection = Callable[[], tuple[ExperimentResults, RunResult] | None]


class DataExports(QMenu):
    def __init__(self, parent: QWidget, exporter: Exporter, selection: Selection) -> None:
        super().__init__(parent)
        self._parent, self._exporter, self._selection = parent, exporter, selection
        self._complain = partial(dialogs.complain, parent)
        self.job = BackgroundJob(self)
        self.aboutToShow.connect(self._fill)

    def _fill(self) -> None:
        self.clear()
        if selected := self._selection():
            runs, result = selected
            index = next(index for index, one in runs.results.items() if one is result)
            problem, save = runs.problem_of(index), self._exporter.save_table
            writers = {
                tr(title): partial(write, problem, result.point)
                for title, write in trained_tables(problem).values()
            }
            writers[tr("Training log")] = partial(write_log, result.trace, hidden=runs.hidden)
            if "table" not in runs.hidden:
                writers[tr("Comparison table")] = partial(write_summary, [runs])
            for name, write in writers.items():
                self.addAction(f"{name}…", partial(save, name, write))
            self.addSeparator()
            if not result.diverged or result.restored is not None:
                trained = Model.of(problem, result.point)
                self.addAction(tr("Save the trained network…"), partial(self._save, trained))
                for language in LANGUAGES.values():
                    title = tr("Save it as a {language} function", language=language.title)
                    write_it = partial(self._save_function, trained, language, title)
                    self.addAction(f"{title}…", write_it)
                self.addAction(tr("Apply it to a new table…"), partial(self._apply, [], trained))
        self.addAction(tr("Apply a saved network to a table…"), self._apply_saved)

    def _save(self, trained: Model) -> None:
        kinds = {tr("Trained networks"): saved_model.SUFFIX}
        if chosen := self._exporter.choose(tr("Save the trained network"), tr("Network"), kinds):
            self._exporter.write({chosen[0]: partial(saved_model.save_model, trained)}, chosen[0])

    def _save_function(self, trained: Model, language: Language, title: str) -> None:
        kinds = {language.title: language.suffix}
        if chosen := self._exporter.choose(title, tr("trained_network"), kinds):
            path = language.usable_path(chosen[0].with_suffix(language.suffix))
            if path == chosen[0] or dialogs.may_overwrite(self._parent, [path]):
                self._exporter.write({path: partial(write_function, trained)}, path)

    def _apply_saved(self) -> None:
        kinds = f"{tr('Trained networks')} (*{saved_model.SUFFIX})"
        title, folder = tr("Open a trained network"), str(self._exporter.preferences.folder)
        if name := QFileDialog.getOpenFileName(self._parent, title, folder, kinds)[0]:
            apply = partial(self._apply, [Path(name)])
            self.job.start(partial(saved_model.load_model, Path(name)), apply, self._complain)

    def _apply(self, inputs: list[Path], trained: Model) -> None:
        if path := choose_table(
            self._parent, self._exporter.preferences, tr("The table to predict for")
        ):
            self._read(trained, path, inputs, {})

    def _read(
        self, trained: Model, path: Path, inputs: list[Path], options: dict[str, str]
    ) -> None:
        def read() -> tuple[Table, list[str]]:
            table = trained.read(path, options)
            return table, trained.remarks_on(table)

        def write(read: tuple[Table, list[str]]) -> None:
            table, remarks = read
            if remarks:
                self._complain("\n\n".join([*remarks[:-3][:5], *remarks[-3:]]))
            name = f"{path.stem} - {tr('Predictions')}"
            self._exporter.save_table(
                name, partial(write_predictions, trained, table), [path, *inputs]
            )

        def refuse(error: InputError) -> None:
            if not isinstance(error, AmbiguousTable):
                self._complain(error)
            elif option := settle_ambiguity(self._parent, error):
                self._read(trained, path, inputs, options | option)

        self.job.start(read, write, refuse)
