"""The table of results in Your data, where there is much to say and little room."""

import numpy as np
import pytest

from core.lab import labfile
from core.lab.usual_methods import with_usual_methods
from tests.gui.driving import click, column, results, settle
from tests.gui.test_table_notes import opened


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_names_and_test_scores_are_in_sight(window, language):
    x = np.random.default_rng(0).normal(size=(60, 2)).round(3)
    rows = "".join(f"\\n{a},{b},{9 * a * b:.3f},{7 * a + b * b:.3f}" for a, b in x)
    lab = labfile.loads(
        f'format = 1\n[[experiment]]\nproblem = {{kind = "network", hidden = [2], '
        f'table_text = "x1,x2,y1,y2{rows}"}}'
    )
    window.document.open(lab.with_experiment(0, with_usual_methods(lab.experiments[0])), None)
    window.set_language(language)
    window.resize(1280, 650)
    table = settle(window).table
    count, measure = table.columnCount(), table.fontMetrics().horizontalAdvance
    assert table.horizontalScrollBar().maximum() == 0
    assert table.columnWidth(0) > measure("Levenberg-Marquardt")
    assert not any(map(table.isColumnHidden, range(count - 3, count)))
    gradients = table.headings.index("∇F")
    assert table.isColumnHidden(gradients)
    assert f"∇F: {table.rows[0][gradients]}" in table.item(0, 0).toolTip()
    window.resize(2400, 650)
    assert not any(map(settle(window).table.isColumnHidden, range(count)))


def test_a_forecast_stands_beside_the_error_with_no_network(window):
    tab = opened(window, "date-and-value.csv")
    (shown,) = column(tab.table, "No network")
    assert float(shown) == pytest.approx(results(tab)[0].metrics["test"]["without_network"])


def test_a_finished_comparison_is_not_run_again_after_a_look_elsewhere(window):
    tab = opened(window, "y-first.csv")
    click(tab.panels.shortcuts["compare"])
    first = settle(tab).panels.current.result.entries[0].repeats[0]
    for key in ("case", "", "compare"):
        tab.panels.open(key)
        settle(tab)
    assert tab.panels.current.result.entries[0].repeats[0] is first
