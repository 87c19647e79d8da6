import os
from pathlib import Path

from PySide6.QtWidgets import QMenu

from gui.app.recent_files import LABS, MOST
from gui.base.dialogs import Button
from tests.core.studies.test_training import as_text, leaves
from tests.gui.driving import settle


def entries(window):
    (menu,) = (m for m in window.menuBar().findChildren(QMenu) if m.title() == "Open &recent")
    menu.aboutToShow.emit()
    return {one.text().split(" — ")[0]: one for one in menu.actions() if not one.isSeparator()}


def save(window, user, path):
    user.files.append(path)
    assert window.files.save_as()


def test_labs_and_tables_are_listed_for_the_next_launch(window, open_window, user, tmp_path):
    (table := tmp_path / "a, b.csv").write_text(as_text(leaves()))
    save(window, user, tmp_path / "R&D.ladera")
    window.tabs.take_table(table)
    settle(window)
    window.files.open("paper-filter")
    user.answers.append(Button.Discard)
    settle(window)
    again = open_window()
    assert list(entries(again)) == ["R&&D.ladera", "a, b.csv", "Clear the list"]
    entries(again)["R&&D.ladera"].trigger()
    settle(again)
    assert again.document.path == tmp_path / "R&D.ladera"
    entries(again)["a, b.csv"].trigger()
    assert settle(again).editor.experiment.problem.source["table"] == str(table)
    entries(again)["Clear the list"].trigger()
    assert list(entries(window)) == ["Clear the list"]


def test_the_newest_come_first_and_none_twice(window, user, tmp_path):
    for number in range(MOST + 2):
        save(window, user, tmp_path / f"{number}.ladera")
    window.files.open(str(tmp_path / "5.ladera"))
    settle(window)
    assert [name[0] for name in entries(window)][:-1] == list("59876432")


def test_a_missing_file_is_taken_off_only_if_the_user_says(window, user, tmp_path):
    save(window, user, path := tmp_path / "gone.ladera")
    path.unlink()
    for answer, is_listed in ((Button.No, True), (Button.Yes, False)):
        user.answers.append(answer)
        entries(window)["gone.ladera"].trigger()
        settle(window)
        assert str(path) in user.messages.pop()
        assert ("gone.ladera" in entries(window)) == is_listed


def test_drawing_the_list_looks_at_no_file(window, monkeypatch, tmp_path):
    window.preferences.set_recent(LABS, [tmp_path / "slow" / "lab.ladera"])
    looked_at = []
    for name in ("stat", "lstat"):
        real = getattr(os, name)
        spy = lambda path, *rest, real=real, **more: (  # noqa: E731
            looked_at.append(str(path)) or real(path, *rest, **more)
        )
        monkeypatch.setattr(os, name, spy)
    assert "lab.ladera" in entries(window)
    assert not any("slow" in Path(path).parts for path in looked_at)
