"""Answering what Your data asks, and renaming its columns."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QPushButton

from core.lab import labfile
from tests.gui.driving import LEFT, click, results, settle

CASES = Path(__file__).parents[1] / "cases" / "tables"


def opened(window, name):
    window.tabs.take_table(CASES / name)
    return settle(window)


def asked(tab):
    return " ".join(strip.findChild(QLabel).text() for strip in tab.notes.strips)


def answer(tab, words):
    buttons = (one for strip in tab.notes.strips for one in strip.findChildren(QAbstractButton))
    click(next(button for button in buttons if words in button.text()))
    settle(tab)


def headings(tab):
    return [tab.preview.horizontalHeaderItem(k).text() for k in range(tab.preview.columnCount())]


def rename(tab, place, name, key=Qt.Key.Key_Return):
    header = tab.preview.horizontalHeader()
    spot = QPoint(header.sectionViewportPosition(place) + 15, 5)
    QTest.mouseClick(header.viewport(), LEFT, pos=spot)
    assert tab.preview.name_box.isVisible()
    tab.preview.name_box.setText(name)
    QTest.keyClick(tab.preview.name_box, key)
    settle(tab)


def test_one_click_answers_a_question_and_undo_asks_it_again(window):
    tab = opened(window, "sentinel.csv")
    assert tab.notes.isVisible()
    assert "-200" in asked(tab)
    assert "Nothing may have been learned" in asked(tab)
    answer(tab, "It is a value")
    assert (len(tab.dataset.rows), "-200" in asked(tab)) == (80, False)
    window.document.undo()
    assert "-200" in asked(settle(tab))
    for words in ("It is a gap", "humidity", "Close"):
        answer(tab, words)
    assert (len(tab.dataset.rows), tab.notes.isVisible()) == (70, False)


def test_an_answer_may_read_the_table_again_or_be_a_link(window):
    tab = opened(window, "patterns-in-columns.txt")
    answer(tab, "One in each row")
    assert tab.dataset.table.rows == 3
    assert "there is no test" in asked(tab)
    opened(window, "scattered-gaps.csv")
    tab.source.remarks.linkActivated.emit("0")
    assert len(settle(tab).dataset.rows) == 7


def test_a_locked_problem_shows_its_notes_but_takes_no_answers(window):
    tab = opened(window, "sentinel.csv")
    lab = window.document.lab
    window.document.edit(replace(lab, guide=replace(lab.guide, locked=frozenset(["problem"]))))
    tab.refresh()
    assert "-200" in asked(settle(tab))
    assert not any(strip.findChildren(QPushButton) for strip in tab.notes.strips)
    tab.preview.rename(0)
    assert not tab.preview.name_box.isVisible()


def test_a_column_is_renamed_in_its_heading_and_the_lab_keeps_it(window):
    tab = opened(window, "patterns-in-columns.txt")
    before = results(tab)[0].metrics
    rename(tab, 2, "suma")
    rename(tab, 0, "Suma")
    assert "Two columns" in window.status.message.text()
    rename(tab, 0, "never", Qt.Key.Key_Escape)
    assert headings(tab) == ["column 1", "column 2", "suma"]
    assert results(tab)[0].metrics == before
    again = labfile.loads(labfile.dumps(window.document.lab, CASES), CASES).experiments[-1]
    assert again.problem.dataset.target_columns[0].name == "suma"
