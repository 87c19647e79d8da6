"""What the network editor's pages share."""

from abc import abstractmethod
from collections.abc import Callable, Hashable

from PySide6.QtWidgets import QWidget

from core.lab.model import Experiment
from core.lab.network_edits import with_usable_run
from gui.lab.editor import Editor


class Page(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor

    @abstractmethod
    def refresh(self) -> None:
        """Show the editor's experiment."""

    def attempt(self, change: Callable[[Experiment], Experiment], gesture: Hashable = None) -> None:
        if self.editor.is_locked("runs"):
            self.editor.attempt(change, gesture)
        else:
            self.editor.attempt(lambda old: with_usable_run(change(old)), gesture)

    def set_key(self, key: str, value: object) -> None:
        self.attempt(lambda old: old.with_problem(old.problem.edited(**{key: value})), key)
