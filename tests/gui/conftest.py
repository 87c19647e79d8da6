import threading

import pytest
from PySide6.QtCore import QThread
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui.app.application import configure
from gui.app.window import Window
from gui.base.preferences import Preferences
from tests.gui.driving import settle


class User:
    """Answers modal dialogs from a script, and notes what they said."""

    def __init__(self):
        self.answers, self.messages, self.files = [], [], []

    def answer(self, box):
        self.messages.append(box.text())
        asks = box.icon() == QMessageBox.Icon.Question
        return self.answers.pop(0) if asks else QMessageBox.StandardButton.Ok

    def choose_file(self, parent, title, folder, filters="", *rest):
        path, kind = (
            self.files.pop(0) if isinstance(self.files[0], tuple) else (self.files.pop(0), 0)
        )
        return str(path), filters.split(";;")[kind]


@pytest.fixture
def user(monkeypatch):
    user = User()
    monkeypatch.setattr(QMessageBox, "exec", lambda box: user.answer(box))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", user.choose_file)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", user.choose_file)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *a: user.choose_file(*a)[0])
    return user


@pytest.fixture(scope="session")
def configured(qapp):
    configure(qapp)


@pytest.fixture
def open_window(qtbot, configured, user, tmp_path):
    """Opens windows that share one profile, and checks that none leaves a thread behind."""
    windows = []
    # F9 takes the plot under the pointer, wherever the last test left that.
    QCursor.setPos(0, 0)

    def open_one(lab=None):
        preferences = Preferences(tmp_path / "profile")
        preferences.language = preferences.language or "en"
        window = Window(preferences)
        windows.append(window)
        window.resize(1280, 650)
        window.show()
        window.start(lab and str(lab))
        qtbot.wait(1)
        settle(window)
        window.activateWindow()
        return window

    yield open_one
    for window in windows:
        window.shut_down()
        assert not any(thread.isRunning() for thread in window.findChildren(QThread))
        window.close()
        window.deleteLater()
    assert "preparation" not in [thread.name for thread in threading.enumerate()]
    assert not user.answers, "a question that was expected was never asked"


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def single(window):
    return window.tabs.current


@pytest.fixture
def formulas(window):
    window.tabs.setCurrentIndex(4)
    return settle(window)


@pytest.fixture
def multi(window):
    window.tabs.setCurrentIndex(1)
    return settle(window)
