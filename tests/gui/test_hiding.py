"""For each part that a lab can hide: all the text that a student can reach lacks its numbers."""

import re
from unittest import mock

import numpy as np
import pytest
from matplotlib.text import Text
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QMenu,
    QTextEdit,
    QToolButton,
    QWidget,
)

from core.cli.main import main
from core.export import report
from core.export.folder import plan_folder
from core.export.pictures import illustrations
from core.export.plan import carry_out
from core.lab import labfile
from core.studies.lab_results import LabResults
from core.tables.csvfile import Dialect
from gui.controls.widgets import Fold
from gui.panels.network.editor import NetworkEditor
from gui.plots.canvas import Canvas
from tests.gui.driving import settle

A = np.array([[7.3917, 1.6283, 0], [1.6283, 3.8461, 0], [0, 0, 5.5279]])
D, START = np.array([-9.2743, 8.4159, -3.9671]), [2.71937, -1.83561, 1.47293]
EIGENVALUES = np.linalg.eigvalsh(A)
TABLE = "x,y" + "".join(f"\\n{k / 2},{k * k / 4}" for k in range(20))
LAB = f"""
format = 1
students_copy = true
hide = [HIDDEN]
[[experiment]]
name = "bowl"
problem = {{ kind = "quadratic", A = {A.tolist()}, d = {D.tolist()} }}
view = {{ plane = "hessian" }}
[[experiment.run]]
name = "slow"
method = "steepest-descent"
rate = 0.0137931
start = {START}
max_iterations = 7
sweep = {{ vary = ["rate"], points = 3 }}
[[experiment.run]]
name = "wild"
method = "steepest-descent"
rate = 0.6
start = {START}
max_iterations = 5
[[experiment.run]]
name = "own"
method = "rule"
rule = "x = x - 0.00471193*g - beta*g"
constants = {{ beta = 0.00826417 }}
start = {START}
max_iterations = 4
[[experiment]]
name = "net"
problem = {{ kind = "network", layers = [1, 1], transfer = ["logsig"], inputs = [[-0.68317], [0.39541]], targets = [[0.17293], [0.86419]] }}
run = [{{ method = "momentum", name = "heavy", gamma = 0.617293, rate = 0.5, start = [3.19783, -4.26971], max_iterations = 5 }}]
multistart = [{{ method = "momentum", name = "horde", gamma = 0.617293, rate = 0.5, starts = 4, max_iterations = 5 }}]
[[experiment]]
name = "table"
problem = {{ kind = "network", table_text = "{TABLE}", hidden = [2] }}
run = [{{ method = "steepest-descent", name = "fit", rate = 0.0137931, max_iterations = 3 }}]
"""  # noqa: E501
SECRETS = {
    "theory": [*EIGENVALUES[[0, 2]], 2 / EIGENVALUES[-1], *np.linalg.solve(A, -D)],
    "problem": [*A[A != 0], *D, 0.68317, 0.39541, 0.17293, 0.86419],
    "start": [*START, 3.19783, 4.26971],
    "rate": [0.0137931],
    "gamma": [0.617293],
    "rule": [0.00471193],
    "constants": [0.00826417],
    "runs": [0.0137931, 0.617293, 0.00471193, 0.00826417],
}
# What only a hidden view says.
WORDS = {
    "table": "How it ended", "inspector": "Step inspector", "point": "At a point",
    "sweep": "Parameter sweep", "multistart": "horde", "as_rule": "Edit as a rule",
    "curves": "Learning curves",
}  # fmt: skip
_NUMBER = re.compile(r"\d+\.\d+(?:e-?\d+)?")


def mentions(text, secret):
    """Whether it has that number, to however many digits from four."""
    for found in _NUMBER.findall(text):
        digits = len(found.split("e")[0].replace(".", "").lstrip("0"))
        if digits >= 4 and float(found) == float(f"{abs(secret):.{min(digits, 12)}g}"):
            return True
    return False


def lettering(figure):
    return [one.get_text() for one in figure.findobj(Text) if one.get_visible()]


def texts_of(widget):
    for name in ("text", "toolTip", "accessibleName", "placeholderText", "toPlainText"):
        if callable(getter := getattr(widget, name, None)):
            yield str(getter())
    yield widget.windowTitle()
    if isinstance(widget, QComboBox):
        yield from map(widget.itemText, range(widget.count()))
    elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
        for row, column in np.ndindex(model.rowCount(), model.columnCount()):
            yield str(model.index(row, column).data())
        yield from getattr(widget, "headings", ())
    elif isinstance(widget, Canvas) and widget.plot:
        yield from lettering(widget.plot.figure)
    elif isinstance(widget, QTextEdit):
        yield widget.toHtml()
    elif isinstance(widget, QToolButton) and (menu := widget.menu()):
        menu.aboutToShow.emit()
        yield from (one.text() for one in menu.actions() if one.isVisible())


def on_screen(window, place):
    settle(window)
    for widget in (window, *window.findChildren(QWidget)):
        if widget.isVisible():
            yield from ((f"{place}: {type(widget).__name__}", text) for text in texts_of(widget))


def in_tab(window, tab, folder):
    for run in range(len(tab.editor.experiment.runs)):
        tab.editor.select(run)
        for fold in tab.findChildren(Fold):
            if fold.isVisible() and not fold.is_open:
                fold.toggle()
        yield from on_screen(window, f"run {run}")
        panels = getattr(tab, "panels", None)
        for action in panels.button.menu().actions() if panels else ():
            if action.isVisible():
                action.trigger()
                yield from on_screen(window, f"run {run}, {action.text()}")
                panels.open("")
    tab.editor.select(0)
    if playback := getattr(tab, "playback", None):
        playback.go_to(0)
        yield from on_screen(window, "at the start")
    for network in tab.findChildren(NetworkEditor):
        for page in range(network.bar.count()):
            network.bar.setCurrentIndex(page)
            yield from on_screen(window, "network")
    if planes := getattr(tab, "planes", None):
        for index in range(planes.picker.count()):
            planes.picker.setCurrentIndex(index)
            planes.picker.activated.emit(index)
            yield from on_screen(window, planes.picker.currentText())
    if logs := getattr(tab, "logs", None):
        tables = []
        with mock.patch.object(tab.exporter, "save_table", lambda _, write: tables.append(write)):
            logs.menu().aboutToShow.emit()
            for action in logs.menu().actions():
                action.trigger()
        for write in tables:
            write(Dialect(), folder / "one.csv")
            yield "CSV menu", (folder / "one.csv").read_text("utf-8-sig")


def everything(window, path, capsys):
    """Each text, with where it was met."""
    folder, lab = path.parent, window.document.lab
    for index in range(len(lab.experiments)):
        window.tabs.show_run(index)
        yield from in_tab(window, settle(window), folder)
        if window.tabs.isTabVisible(2) and not lab.experiments[index].problem.table:
            window.tabs.setCurrentIndex(2)
            yield from in_tab(window, settle(window), folder)
    for menu in window.menuBar().findChildren(QMenu):
        yield from (("menu", one.text()) for one in menu.actions() if one.isVisible())
    results = LabResults(lab)
    carry_out(plan := plan_folder(folder / "all", results, Dialect(), (), lab.guide.hidden))
    yield from ((one.name, f"{one.name} {one.read_text('utf-8-sig')}") for one in plan)
    # The report's pictures are those of the exports, whose lettering is read here.
    from matplotlib.figure import Figure

    for index in range(len(lab.experiments)):
        for picture in illustrations(results, index, lab.guide.hidden):
            plot = picture.kind(Figure(), True)
            plot.show(picture.scene())
            yield picture.title, " ".join([picture.title, *lettering(plot.figure)])
    with (
        mock.patch.object(report, "picture", return_value=b""),
        mock.patch.object(report, "typeset", lambda *parts: repr([*parts[-1]]).encode()),
    ):
        report.write_report(results, folder / "report")
    yield "report", (folder / "report").read_text("utf-8")
    for options in ([], ["--json"]):
        assert main(["run", str(path), *options]) == 0
        yield f"run {options}", capsys.readouterr().out


def leaks(texts, part):
    return {
        (place, secret)
        for place, text in {*texts}
        for secret in SECRETS.get(part, [WORDS.get(part)])
        if (secret in text if isinstance(secret, str) else mentions(text, secret))
    }


@pytest.mark.parametrize(
    "parts",
    [
        [],
        ["theory"],
        ["problem"],
        ["start"],
        ["runs"],
        ["rate", "gamma"],
        ["rule"],
        ["constants"],
        [*WORDS],
    ],
    ids=" ".join,
)
def test_what_is_hidden_is_hidden_everywhere(open_window, tmp_path, capsys, parts):
    path = tmp_path / "lab.ladera"
    path.write_text(LAB.replace("HIDDEN", ", ".join(f'"{one}"' for one in parts)), "utf-8")
    assert labfile.load(path).guide.hidden == tuple(parts)
    texts = [*everything(open_window(path), path, capsys)]
    found = sorted(f"{place}: {secret}" for part in parts for place, secret in leaks(texts, part))
    assert not found, " | ".join(found)
    # With nothing hidden the walk finds every one of them, so it does look in the right places.
    for part in () if parts else (*SECRETS, *WORDS):
        assert {secret for _, secret in leaks(texts, part)} == {
            *SECRETS.get(part, [WORDS.get(part)])
        }


def test_a_sweeps_usual_range_says_nothing_of_a_hidden_limit():
    def top(hidden, scale):
        text = LAB.replace("HIDDEN", hidden).replace(str(A.tolist()), str((scale * A).tolist()))
        return labfile.loads(text).experiments[0].runs[0].sweep.axes[0].high

    assert top("", 1) == pytest.approx(1.15 * 2 / EIGENVALUES[-1], 0.02)
    assert top('"theory"', 1) == top('"theory"', 3)
