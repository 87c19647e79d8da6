"""Setting the book's exercises in the window alone."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.lab import labfile
from core.lab.pattern_edits import pattern_rows
from gui.lab import document
from tests.gui.driving import LEFT, click, drag, pick, results, settings_of, settle, spot, type_in

LAYERS, WEIGHTS, TARGET = range(3)
SINE, NOISY, XOR, ADALINE, PERCEPTRON = range(1, 6)


def page(tab, index):
    if not tab.problem.network_fold.is_open:
        click(tab.problem.network_fold.button)
    editor = tab.problem.network
    editor.bar.setCurrentIndex(index)
    return (editor.layers, editor.weights, editor.target)[index]


def on_example(tab, example):
    window = tab.window()
    pick(page(tab, LAYERS).examples, example)
    return settle(window)


def cells(tab):
    return {cell.name: cell for layer in page(tab, WEIGHTS).layers for cell in layer.cells}


def rows(tab):
    return pattern_rows(tab.editor.experiment.problem)


def limits(tab):
    axes = settle(tab).detail.plot.axes
    return axes.get_xlim(), axes.get_ylim()


def test_the_editor_is_folded_at_first_and_follows_a_network_to_the_other_tab(window, multi):
    assert multi.problem.network is None
    layers = page(multi, LAYERS)
    type_in(layers.rows[0].size, "4")
    pick(layers.rows[1].transfer, "purelin")
    click(layers.rows[1].bias)
    network = settle(window).scene.problem.network
    assert (network.layers, network.transfer) == ((1, 4, 1), ("logsig", "purelin"))
    assert network.biased == (True, False)
    click(layers.rows[0].remove)
    single = settle(window)
    assert single is not multi
    assert single.scene.problem.names == ("w1_1_1",)
    assert single.problem.network.layers.isVisible()
    window.document.undo()
    assert settle(window).scene.problem.network.layers == (1, 4, 1)


def test_a_hard_limit_brings_the_perceptron_rule(multi):
    tab = on_example(multi, ADALINE)
    pick(page(tab, LAYERS).rows[0].transfer, "hardlims")
    (result,) = results(tab)
    assert tab.editor.experiment.runs[-1].method_key == "perceptron"
    assert np.sign(np.array([[1, 1], [1, -1]]) @ result.trace.points[-1]).tolist() == [1, -1]


def test_the_inspector_adds_no_bias_that_is_not_there(multi):
    tab = on_example(multi, ADALINE)
    tab.panels.open("inspector")
    text = settle(tab).panels.current.sheet.toPlainText()
    assert "n¹ = W¹p = 0.5" in " ".join(text.split())


def test_the_response_follows_a_starting_weight(multi):
    type_in(cells(multi)["w2_1_1"].spinner, "2,5")
    p, a = settle(multi).detail.plot.lines[0].get_data()
    first, second = 1 / (1 + np.exp(10 * p + 5)), 1 / (1 + np.exp(-10 * p - 5))
    assert a == pytest.approx(1 / (1 + np.exp(1 - 2.5 * first - second)), nan_ok=True)
    assert multi.editor.experiment.problem.source["weights"][4] == 1
    pick(page(multi, WEIGHTS).source, "teacher")
    assert cells(multi)["w2_1_1"].spinner.value == 1
    assert multi.playback.iteration > 0


def test_a_runs_weights_are_read_along_the_timeline(multi):
    tab = on_example(multi, NOISY)
    weights = page(tab, WEIGHTS)
    pick(weights.source, "timeline")
    tab.playback.go_to(7)
    weights.layers[0].down.setValue(4)
    x, spinner = results(tab)[0].trace.points[7], cells(tab)["b1_9"].spinner
    assert spinner.value == pytest.approx(x[17], rel=1e-3)
    assert "7" in weights.note.text()
    before = tab.editor.experiment
    QTest.keyClick(spinner, Qt.Key.Key_Up)
    assert tab.editor.experiment is before


def test_weights_are_freed_and_drawn_at_random(multi):
    weights = page(multi, WEIGHTS)
    click(weights.choosing)
    click(cells(multi)["b1_1"].box)
    click(cells(multi)["w2_1_1"].box)
    assert settle(multi).scene.problem.names == ("w1_1_1", "b1_1")
    starts = set()
    for _ in range(3):
        click(weights.random)
        starts.add(multi.editor.experiment.runs[0].start)
    assert len(starts) == 3


def test_a_formula_is_typed_with_noise_and_drawn_behind_its_samples(window, multi):
    target = page(multi, TARGET)
    pick(target.kind, "formula")
    type_in(target.formula.line, "0.5 + p/", enter=False)
    assert target.formula.mistake.isVisible()
    assert not multi.map.isEnabled()
    QTest.keyClicks(target.formula.line, "8")
    type_in(target.sampling.editors["points"], "9")
    type_in(target.sampling.editors["high"], "1")
    type_in(target.sampling.editors["noise"], "0,05")
    plot = settle(multi).detail.plot
    p, truth = (values[:-1] for values in plot.truth.get_data())
    assert (p[0], p[-1], truth) == (-2, 1, pytest.approx(0.5 + p / 8))
    p, t = np.transpose(rows(multi))
    assert len(p) == 9
    assert 0.01 < np.std(t - 0.5 - p / 8) < 0.1
    reopened = labfile.loads(labfile.dumps(window.document.lab)).experiments[-1]
    assert pattern_rows(reopened.problem) == rows(multi)


def test_patterns_are_typed_pasted_and_removed(multi):
    tab = on_example(multi, XOR)
    target = page(tab, TARGET)
    grid, model = target.grid, target.grid.patterns
    grid.setCurrentIndex(model.index(4, 0))
    for text, key in (("0,5", Qt.Key.Key_Tab), ("2", Qt.Key.Key_Return)):
        grid.edit(grid.currentIndex())
        line = grid.indexWidget(grid.currentIndex())
        QTest.keyClicks(line, text)
        QTest.keyClick(line, key)
        QApplication.processEvents()
    assert rows(tab)[4:] == [[0.5, 2, 0]]
    grid.setCurrentIndex(model.index(4, 1))
    QApplication.clipboard().setText("7\t1\n8,5\t0")
    QTest.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert rows(tab)[4:] == [[0.5, 7, 1], [0, 8.5, 0]]
    grid.clearSelection()
    grid.selectRow(0)
    QTest.keyClick(grid, Qt.Key.Key_Delete)
    assert (len(rows(tab)), rows(tab)[0]) == (5, [0, 1, 1])
    QApplication.clipboard().setText("1;2;3;0,5\n4;5;6;1")
    click(target.paste)
    assert settle(tab).scene.problem.network.layers == (3, 2, 1)
    assert model.headings == ["p₁", "p₂", "p₃", "t"]


def test_patterns_are_clicked_into_the_plane_and_dragged(window, multi, monkeypatch):
    # However slow the hand, a drag is one step to undo.
    monkeypatch.setattr(document, "MERGE_SECONDS", 0)
    tab = on_example(multi, XOR)
    before, frame = rows(tab), limits(tab)
    pick(tab.patterns.targets, 0)
    QTest.mouseClick(tab.detail, LEFT, pos=spot(tab.detail, 0.5, 0.5))
    assert rows(tab)[4] == pytest.approx([0.5, 0.5, 0], abs=0.02)
    drag(settle(tab).detail, spot(tab.detail, 1, 0), spot(tab.detail, frame[0][1] - 0.01, 0))
    assert rows(tab)[2] == pytest.approx([frame[0][1], 0, 1], abs=0.02)
    assert limits(tab) == frame
    QApplication.sendEvent(tab.detail, QEvent(QEvent.Type.Leave))
    assert limits(tab)[0][1] > frame[0][1]
    QTest.mouseClick(tab.detail, Qt.MouseButton.RightButton, pos=spot(tab.detail, 0, 0))
    assert rows(tab)[0] == [0, 1, 1]
    for _ in range(3):
        window.document.undo()
    assert rows(tab) == before


def test_targets_are_dragged_on_the_response_once_they_are_typed(multi):
    tab = on_example(multi, SINE)
    before, frame = rows(tab), limits(tab)
    QTest.mouseClick(tab.detail, LEFT, pos=spot(tab.detail, 1, 0.3))
    assert rows(tab) == before
    pick(page(tab, TARGET).kind, "typed")
    frame = limits(tab)
    drag(tab.detail, spot(tab.detail, 2, 1), spot(tab.detail, 1, 0.3))
    assert rows(tab)[:-1] == before[:-1]
    assert rows(tab)[-1] == pytest.approx([1, 0.3], abs=0.04)
    assert limits(tab) == frame


def test_a_locked_network_can_be_read_and_only_its_start_changed(open_window, tmp_path):
    text = labfile.builtin_labs()["network-examples"].read_text()
    (path := tmp_path / "a.ladera").write_text(f'lock = ["problem"]\n{text}')
    tab = open_window(path).tabs.current
    tab.editor.show_experiment(XOR - 1)
    problem = settle(tab).scene.problem
    QTest.mouseClick(tab.detail, LEFT, pos=spot(tab.detail, 0.5, 0.5))
    assert not page(tab, LAYERS).isEnabled()
    grid = page(tab, TARGET).grid
    grid.clearSelection()
    grid.selectRow(0)
    QTest.keyClick(grid, Qt.Key.Key_Delete)
    type_in(cells(tab)["b2_1"].spinner, "3")
    assert tab.editor.experiment.problem is problem
    assert tab.editor.experiment.runs[0].start[-1] == 3


def test_a_half_typed_cell_is_saved(window, multi, user, tmp_path):
    grid = page(on_example(multi, XOR), TARGET).grid
    grid.setCurrentIndex(grid.patterns.index(0, 2))
    grid.edit(grid.currentIndex())
    type_in(grid.indexWidget(grid.currentIndex()), "0,25", enter=False)
    user.files.append(path := tmp_path / "a.ladera")
    window.files.save()
    assert pattern_rows(labfile.load(path).experiments[0].problem)[0] == [0, 0, 0.25]


def test_single_layer_offers_a_neuron_on_patterns(single):
    pick(single.problem.kind, "network")
    assert single.problem.network.layers.isVisible()
    inputs, targets = np.split(np.array(rows(single)), [2], axis=1)
    best = np.linalg.lstsq(inputs, targets[:, 0])[0]
    assert results(single)[0].trace.points[-1] == pytest.approx(best, abs=1e-4)


def test_a_rate_that_a_new_layer_would_blow_up_becomes_automatic(window, multi):
    type_in(settings_of(multi, 0)["max_iterations"], "200")
    experiment = multi.editor.experiment
    multi.editor.edit(replace(experiment, runs=experiment.runs[:1]))
    pick(page(multi, LAYERS).rows[1].transfer, "purelin")
    assert "automatic" in window.status.message.text()
    assert not any(result.diverged for result in results(multi))
    assert multi.editor.experiment.runs[0].settings["rate"] is None


def test_the_run_that_can_train_the_network_is_selected(multi):
    tab = on_example(multi, PERCEPTRON)
    pick(page(tab, LAYERS).rows[0].transfer, "purelin")
    assert settle(tab).editor.experiment.runs[tab.editor.selected].method_key == "lms"


def test_enter_goes_on_to_the_next_cell(multi):
    tab = on_example(multi, ADALINE)
    grid, before = page(tab, TARGET).grid, rows(tab)
    grid.setCurrentIndex(grid.patterns.index(len(before), 0))
    for digit in "123456":
        QTest.keyClick(grid, digit)
        QTest.keyClick(grid.indexWidget(grid.currentIndex()), Qt.Key.Key_Return)
        settle(tab)
    assert rows(tab) == [*before, [1, 2, 3], [4, 5, 6]]


def test_a_target_that_stops_every_run_is_explained_beside_the_patterns(multi):
    tab = on_example(multi, PERCEPTRON)
    click(page(tab, LAYERS).rows[0].bias)
    page(tab, TARGET).grid.patterns.typed.emit(0, 2, "3")
    assert not results(tab)
    assert "Every target must be 0 or 1" in tab.problem.remark.text()
    assert tab.planes.picker.currentText() == "Fixed slice"


def test_the_diagram_marks_two_weights_only_where_they_are_the_maps_axes(multi):
    tab = on_example(multi, SINE)
    for plane, count in (("hessian", 0), ("slice", 2), ("fixed", 2), ("principal", 0)):
        pick(tab.planes.picker, plane)
        assert len(settle(tab).problem.diagram.plot.mapped) == count
    tab.problem.diagram.weight_clicked.emit(name := tab.problem.axes[0].currentData())
    assert name in settle(tab).problem.diagram.plot.mapped


def test_an_edit_is_drawn_on_the_response_before_the_other_plots(multi):
    tab, drawn = on_example(multi, SINE), []
    for canvas in tab.canvases:
        canvas.drawn.connect(lambda canvas=canvas: drawn.append((canvas, canvas.scene.problem)))
    type_in(page(tab, LAYERS).rows[0].size, "7")
    problem = settle(tab).scene.problem
    assert tab.detail in [canvas for canvas, shown in drawn if shown is problem][:2]
    assert not tab.detail.is_in_hand
