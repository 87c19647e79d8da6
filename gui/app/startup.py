"""What must happen before the first plot, done behind a window that is already showing."""

import threading
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib import import_module

from PySide6.QtCore import QObject, Signal, Slot

from core.all_kernels import all_kernels
from core.base import i18n
from core.compiled.backend import store
from core.lab.examples import example_at
from core.lab.homes import Home
from gui.base.turns import Steps, Turns

FIRST_PICTURE_SECONDS = 1.0
LATER_VIEWS = "gui.tabs.data.tab", "gui.tabs.multistart.tab", "gui.panels.setting.panel"


def _prepare_the_rest() -> None:
    """What would hold up the window the first time that it was needed."""
    from core.base.markdown import read
    from core.studies.study import studies

    read("$x^2$")
    studies()
    i18n.load_catalogues()


class Preparation(QObject):
    # The plotting library and the first map's kernels are loaded, so the tabs can be built.
    ready = Signal()
    # Kernels compiled, and how many there are to compile.
    progressed = Signal(int, int)
    _built = Signal()
    _rested = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._builds: list[Future[bytes]] = []
        self._thread = threading.Thread(target=self._prepare, name="preparation")
        self._closing = threading.Event()
        self._built.connect(self._count)
        self._rested.connect(self._import_views)

    def start(self) -> None:
        self._thread.start()

    def _prepare(self) -> None:
        try:
            self._builds = store.start_building(all_kernels())
            self._announce(None)
            for build in self._builds:
                build.add_done_callback(self._announce)
            import_module("core.figures")
            # Framing the first map takes kernels, which the window's thread must not wait for.
            with suppress(CancelledError):
                if not self._closing.is_set():
                    example_at(Home.SINGLE_LAYER).shown_view(0)
        finally:
            # A failure here happens again on the window's thread, where it is reported.
            self.ready.emit()
        if not self._closing.wait(FIRST_PICTURE_SECONDS):
            _prepare_the_rest()
            self._rested.emit()

    @Slot()
    def _import_views(self) -> None:
        """On the window's thread, since PySide sets up its classes as they are imported."""

        def steps() -> Steps:
            for name in LATER_VIEWS:
                import_module(name)
                yield

        Turns(self).add(steps())

    def _announce(self, build: object) -> None:
        if not self._closing.is_set():
            self._built.emit()

    @Slot()
    def _count(self) -> None:
        self.progressed.emit(sum(build.done() for build in self._builds), len(self._builds))

    def shut_down(self) -> None:
        self._closing.set()
        # Before, in case the thread is waiting for a kernel; after, in case it had yet to ask.
        store.stop_building()
        if self._thread.is_alive():
            self._thread.join()
        store.stop_building()
