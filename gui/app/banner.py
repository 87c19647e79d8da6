"""A coloured strip across the window, which says whose lab this is."""

from PySide6.QtWidgets import QFrame, QWidget

from gui.controls.layouts import row
from gui.controls.widgets import ElidedLabel, label


class Banner(QFrame):
    def __init__(self, colour: str, *controls: QWidget) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setStyleSheet(
            f"#banner {{ background: {colour}; }} #banner > QLabel {{ color: white; }}"
        )
        self.heading, self.words = label(role="heading"), ElidedLabel()
        line = row(self.heading, self.words, *controls, spacing=8)
        line.setContentsMargins(10, 2, 5, 2)
        line.setStretch(1, 1)
        self.setLayout(line)
