"""Exports. Files are drawn and written by a helper process, so the window stays live."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from core.base import i18n
from core.base.errors import InputError
from core.base.files import remove_drafts, safe_names
from core.base.i18n import tr
from core.base.processes import HelperDied, Helpers
from core.export.folder import PICTURE_FORMATS
from core.export.picture_options import PictureOptions
from core.export.plan import Plan, carry_out
from core.lab.model import Lab
from core.studies.lab_results import LabResults
from core.tables.csvfile import Dialect
from gui.base import dialogs
from gui.base.preferences import Preferences
from gui.lab.document import Document

if TYPE_CHECKING:
    from core.export.animation import Playback
    from core.figures.common.plot import Plot


def _deliver(
    future: Future[Any], then: Callable[[Any], object], complain: Callable[[str], object]
) -> None:
    try:
        then(future.result())
    except InputError as error:
        complain(str(error))
    except HelperDied:
        complain(tr("The export stopped unexpectedly. Please try again."))


class Exporter(QObject):
    busy_changed = Signal(bool)
    said = Signal(str)
    failed = Signal(str)
    _ended = Signal(object)

    def __init__(self, window: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self.preferences = window, document, preferences
        self._helper: Helpers | None = None
        self._pending: dict[Future[Any], Callable[[Any], object]] = {}
        self._previews: dict[Future[Any], Callable[[Any], object]] = {}
        self._unfinished: list[Plan] = []
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    @property
    def _inputs(self) -> list[Path]:
        return self._document.lab.inputs(self._document.path)

    def save_plot(
        self,
        kind: "type[Plot[Any]]",
        scene: object,
        cursor: float,
        options: PictureOptions | None = None,
    ) -> bool:
        """False if no file was chosen."""
        from core.export.pictures import write_picture

        if scene is None:
            return False
        write = partial(write_picture, kind, scene, cursor=cursor, options=options)
        kinds = {name.upper(): f".{name}" for name in PICTURE_FORMATS}
        if chosen := self.choose(tr("Export this plot"), tr(kind.title), kinds):
            self.write({chosen[0]: write}, chosen[0])
        return bool(chosen)

    def save_animation(self, playback: "Playback") -> None:
        from core.export.animation import write_animation

        if chosen := self.choose(tr("Export this plot"), tr(playback.kind.title), {"GIF": ".gif"}):
            self.write({chosen[0]: partial(write_animation, playback)}, chosen[0])

    def copy_plot(self, kind: "type[Plot[Any]]", scene: object, cursor: float) -> None:
        from core.figures.common.page import render

        def to_clipboard(png: bytes) -> None:
            QApplication.clipboard().setImage(QImage.fromData(png))
            self.said.emit(tr("Copied the plot."))

        if scene is not None:
            self.submit(partial(render, kind, scene, "png", cursor), to_clipboard)

    def save_table(
        self, name: str, write: Callable[[Dialect, Path], None], inputs: Sequence[Path] = ()
    ) -> None:
        """`inputs` are the files that it was made from, besides the lab's."""
        kinds = {tr("Standard CSV"): ".csv", tr("CSV for this computer's spreadsheet"): ".csv"}
        if chosen := self.choose(
            tr("Export as CSV"), name, kinds, self.preferences.spreadsheet_csv, inputs
        ):
            path, kind = chosen
            self.preferences.spreadsheet_csv = bool(kind)
            self.write({path: partial(write, self.preferences.dialect)}, path)

    def save_folder(
        self, title: str, lab: Lab, planner: Callable[[Path, LabResults, Dialect], Plan]
    ) -> None:
        name = QFileDialog.getExistingDirectory(self._window, title, str(self.preferences.folder))
        if name:
            folder = self.preferences.folder = Path(name)
            plan = planner(
                folder, LabResults(lab, self._document.stopped), self.preferences.dialect
            )
            if dialogs.may_overwrite(self._window, list(plan), self._inputs):
                self.write(
                    plan, Path(os.path.commonpath([path.parent for path in plan] or [folder]))
                )

    def choose(
        self,
        title: str,
        name: str,
        kinds: dict[str, str],
        first: int = 0,
        inputs: Sequence[Path] = (),
    ) -> tuple[Path, int] | None:
        suggestion = self.preferences.folder / safe_names([name])[0]
        chosen = dialogs.choose_new_file(
            self._window, title, suggestion, kinds, first, [*self._inputs, *inputs]
        )
        if chosen:
            self.preferences.folder = chosen[0].parent
        return chosen

    def write(self, plan: Plan, where: Path, then: Callable[[], object] | None = None) -> None:
        def done(_: object) -> None:
            self._unfinished.remove(plan)
            if then:
                then()
            self.said.emit(tr("Wrote {path}", path=where))

        self._unfinished.append(plan)
        self.submit(partial(carry_out, plan), done)

    def submit(self, job: Callable[[], Any], then: Callable[[Any], object]) -> None:
        future = self._start(job)
        self._pending[future] = then
        self.busy_changed.emit(True)
        future.add_done_callback(self._ended.emit)

    def preview(self, job: Callable[[], bytes], then: Callable[[bytes | str], object]) -> None:
        """`then` gets the picture, or why there is none. It does not count as an export."""
        future = self._start(job)
        self._previews[future] = then
        future.add_done_callback(self._ended.emit)

    def _start(self, job: Callable[[], Any]) -> Future[Any]:
        self._helper = self._helper or Helpers()
        return self._helper.submit(partial(i18n.in_language, i18n.language(), job))

    @Slot(object)
    def _finish(self, future: Future[Any]) -> None:
        if show := self._previews.pop(future, None):
            _deliver(future, show, show)
        elif then := self._pending.pop(future, None):
            try:
                _deliver(future, then, self.failed.emit)
            finally:
                self._sweep_up()
                self.busy_changed.emit(self.is_busy)

    def cancel(self) -> None:
        """Files already written stay; the one being written is left as it was."""
        self.shut_down()
        self.busy_changed.emit(False)

    def shut_down(self) -> None:
        self._pending.clear()
        self._previews.clear()
        if self._helper:
            self._helper.stop()
            self._helper = None
        self._sweep_up()

    def _sweep_up(self) -> None:
        """After a helper that may have been ended in the middle of a file."""
        while self._unfinished and not self._pending:
            for folder in {path.parent for path in self._unfinished.pop()}:
                remove_drafts(folder)
