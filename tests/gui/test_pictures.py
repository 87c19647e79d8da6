"""The book's letters, drawn on and tried."""

import numpy as np
import pytest

from tests.gui.driving import click, results, settle


def output(card):
    return float(card.output.text().removeprefix("a = ").replace("−", "-"))


def test_a_letter_can_be_tried_and_redrawn(open_window):
    window = open_window("book-10-widrow-hoff")
    tab = window.tabs.current
    assert tab.panels.offers["pictures"].obstacle(tab.editor.experiment.problem)
    window.tabs.show_experiment(2)
    settle(tab).panels.open("pictures")
    *patterns, trial = settle(tab).panels.current.cards
    assert list(map(output, patterns)) == [60, 0, -60] * 2

    click(trial.pixels[15])
    *w, b = results(tab)[0].point
    assert output(trial) == pytest.approx(np.where(trial.picture, 1, -1) @ w + b, rel=0.01)
    assert not window.document.modified

    click(patterns[1].pixels[3])
    assert settle(tab).editor.experiment.problem.patterns.inputs[1, 3] == 1
    assert results(tab)[0].point != [*w, b]
    assert list(map(output, patterns)) == pytest.approx([60, 0, -60] * 2, abs=0.01)
    window.document.undo()
    settle(tab)
    assert not patterns[1].pixels[3].isChecked()
