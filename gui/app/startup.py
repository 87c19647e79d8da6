"""What must happen before the first plot, done behind a window that is already showing."""

import threading
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from importlib import import_module

from PySide6.QtCore import QObject, Signal, Slot

from core.all_kernels import all_kernels
from core.compiled.backend import store
from core.lab.examples import example_at
from core.lab.homes import Home


class Preparation(QObject):
    # The plotting library and the first map's kernels are loaded, so the tabs can be built.
    ready = Signal()
    # Kernels compiled, and how many there are to compile.
    progressed = Signal(int, int)
    _built = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._builds: list[Future[bytes]] = []
        self._thread = threading.Thread(target=self._prepare, name="preparation")
        self._closing = False
        self._built.connect(self._count)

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
                if not self._closing:
                    example_at(Home.SINGLE_LAYER).shown_view(0)
        finally:
            # A failure here happens again on the window's thread, where it is reported.
            self.ready.emit()

    def _announce(self, build: object) -> None:
        if not self._closing:
            self._built.emit()

    @Slot()
    def _count(self) -> None:
        self.progressed.emit(sum(build.done() for build in self._builds), len(self._builds))

    def shut_down(self) -> None:
        self._closing = True
        # Before, in case the thread is waiting for a kernel; after, in case it had yet to ask.
        store.stop_building()
        if self._thread.is_alive():
            self._thread.join()
        store.stop_building()
