"""What the network editor's pages share."""

from abc import abstractmethod

from PySide6.QtWidgets import QWidget

from gui.lab.editor import Editor


class Page(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor

    @abstractmethod
    def refresh(self) -> None:
        """Show the editor's experiment."""

    def set_key(self, key: str, value: object) -> None:
        self.editor.attempt(lambda old: old.with_problem(old.problem.edited(**{key: value})), key)
