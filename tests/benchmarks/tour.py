"""A tour of every view of the window, at its usual size (1) or ten times it (10).

Each stage yields actions with their names, and goes on once the window has come to rest.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import rtoml
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu

from core.lab import labfile
from core.lab.model import Lab
from core.lab.variants import copy_for_class
from gui.controls import help_pages
from gui.controls.code_box import CodeBox
from gui.controls.widgets import Picker
from tests.core.grading.simulated_class import MASTER, Student, written
from tests.gui.driving import pick, type_in

METHODS = "momentum", "adam", "bfgs", "conjugate-gradient", "nesterov"


def opening(window, folder, name, lab):
    """`lab` is the keys of a lab file."""
    (path := folder / "tour.ladera").write_text(rtoml.dumps({"format": 1} | lab), "utf-8")
    yield "a new lab", partial(window.document.open, Lab(), None)
    yield f"opening {name}", partial(window.files.open, str(path))


def lab_of(problem, runs=(), **others):
    runs = {"run": list(runs)} if runs else {}
    return {"experiment": [{"name": "tour", "problem": problem, **runs, **others}]}


def runs(count, **settings):
    return [
        {"name": f"run {k}", "method": METHODS[k % len(METHODS)], **settings} for k in range(count)
    ]


def every_plot(within):
    """Each choice in each list of plots or planes."""
    for picker in within.findChildren(Picker):
        if picker.isVisible() and picker.accessibleName() in ("Plot", "Plane"):
            first = picker.currentIndex()
            for index in np.roll(range(picker.count()), -first - 1)[: picker.count()].tolist():
                yield picker.itemText(index), partial(pick, picker, picker.itemData(index))


def every_panel(tab):
    for index, (key, offer) in enumerate(tab.panels.offers.items()):
        if tab.panels.bar.isTabVisible(index):
            yield offer.title, partial(tab.panels.open, key)
            yield from every_plot(tab.panels)
            if not offer.is_wide:
                yield f"a step in {offer.title}", partial(tab.playback.step, 1)
    yield "back to the plots", partial(tab.panels.open, "")


def editing(window):
    editor = window.tabs.editor
    yield "removing a run", partial(editor.edit, editor.experiment.without_run(0))
    yield "undo", window.document.undo


def languages(window):
    for code in ("es", "en"):
        yield "switching language", partial(window.set_language, code)


def menus(window):
    for menu in window.menuBar().findChildren(QMenu):
        yield f"the menu {menu.title().replace('&', '')}", menu.aboutToShow.emit


def first_sight(window, folder, size):
    tabs = window.tabs
    if size == 1:
        for index in (3, 2, 1, 4, 0):
            yield f"opening {tabs.tabText(index)}", partial(tabs.setCurrentIndex, index)
        yield from menus(window)
        for page in help_pages.PAGES:
            yield f"help on {page}", partial(help_pages.show, window, page)
            window.findChildren(QDialog)[-1].close()


def filters(window, folder, size):
    window.document.open(Lab(), None)
    yield "opening the paper's filter", partial(window.files.open, "paper-filter")
    tab = window.tabs.current
    if size > 1:
        old = tab.editor.experiment
        endless = {"max_iterations": 3 * 10**6, "gradient_tol": 0}
        long = old.runs[5].changed(settings=old.runs[5].settings | endless)
        yield "3 million LMS steps", partial(tab.editor.edit, old.with_run(5, long))
        yield "zooming on them", lambda: tab.editor.look(tab.editor.view.zoomed(0.1, (0, -0.1)))
        yield f"{6 * size} runs", partial(tab.editor.edit, replace(old, runs=old.runs * size))
    yield "zooming the map", lambda: tab.editor.look(tab.editor.view.zoomed(0.7, (0, 0)))
    yield from every_panel(tab)
    yield from editing(window)
    yield from languages(window)


def lecture(window, folder, size):
    problem = {"kind": "formula", "formula": "(x^2 + y - 7)^2 + (x - y^2 + 3)^2 + 4 sin(x y)"}
    yield from opening(window, folder, "a formula", lab_of(problem, runs(4 * size)))
    for tools in window.lecturing.plots():
        yield f"filling the window with {tools.canvas.heading}", tools.toggle
        yield "back to the tab", tools.toggle
    tab, tools = window.tabs.current, window.lecturing.plots()[0]
    for zoom in (1.25, 2.0, 1.0):
        yield f"zoom to {zoom:.0%}", partial(window.lecturing.set_zoom, zoom)
    for share in (0.9, 1 / 0.9):
        yield "resizing", partial(window.resize, window.size() * share)
    for _ in range(2):
        yield "full screen", window.lecturing.toggle_full_screen
    yield "copying a plot", partial(tab.exporter.copy_plot, tab.map.kind, tab.scene, 9)
    yield "the export's preview", tools.export.menu().actions()[1].trigger
    dialog = window.findChildren(QDialog)[-1]
    yield "a grey preview", dialog.grey.click
    dialog.close()


def formulas(window, folder, size):
    terms = (f"(x{k} - sin(x{k + 1}))^2 + x{k}^4/{k + 9}" for k in range(1, 4 * size))
    problem = {"kind": "formula", "formula": " + ".join(terms)}
    yield from opening(window, folder, "a formula", lab_of(problem, runs(3)))
    tab = window.tabs.current
    yield "typing the formula", partial(QTest.keyClicks, tab.problem.formula.line, "2")
    yield from every_plot(tab)
    yield from every_panel(tab)
    tab.run_list.menu.aboutToShow.emit()
    yield "a typed rule", tab.run_list.menu.actions()[-1].trigger
    box = tab.run_list.findChild(CodeBox)
    lines = [f"m{k} = b{k}*m{k} + g; x = x - 0.001*m{k}" for k in range(2 * size)]
    QApplication.clipboard().setText("\n".join(lines))
    box.selectAll()
    yield "pasting a rule", box.paste
    yield "typing a rule", partial(QTest.keyClicks, box, "/")
    yield "typing a rule", partial(QTest.keyClicks, box, "2")
    yield "the rule's step", partial(tab.panels.open, "inspector")
    yield "Multi-start", partial(window.tabs.setCurrentIndex, 2)
    yield from every_plot(window.tabs.current)


def network_editor(window):
    problem = window.tabs.current.problem
    yield "the network editor", problem.network_fold.button.click
    for index in (1, 2, 0):
        bar = problem.network.bar
        yield f"the page {bar.tabText(index)}", partial(bar.setCurrentIndex, index)


def curves(window, folder, size):
    problem = {"kind": "network", "layers": [1, 5 * size, 1], "target": "sin(2p) + p/3"}
    problem |= {"points": 31 * size, "noise": 0.1}
    lab = lab_of(problem, runs(2, max_iterations=300))
    yield from opening(window, folder, "a network of one input", lab)
    yield from every_plot(window.tabs.current)
    yield from every_panel(window.tabs.current)
    yield from network_editor(window)
    yield from editing(window)


def boundaries(window, folder, size):
    points = np.random.default_rng(size).uniform(-2, 2, (24 * size, 2)).round(2)
    problem = {"kind": "network", "layers": [2, 4 * size, 1], "transfer": ["tansig", "logsig"]}
    problem |= {
        "inputs": points.tolist(),
        "targets": (1.0 * (points.prod(1) > 0))[:, None].tolist(),
    }
    lab = lab_of(problem, runs(2, max_iterations=300))
    yield from opening(window, folder, "a network of two inputs", lab)
    yield from every_plot(window.tabs.current)
    yield from network_editor(window)
    yield from languages(window)


def basins(window, folder, size):
    problem = {"kind": "formula", "formula": "sin(2x) cos(3y) + (x^2 + y^2)/8"}
    starts = [{"method": key, "starts": 4096 if size == 1 else 203**2} for key in METHODS[:2]]
    yield from opening(window, folder, "two basin maps", lab_of(problem, multistart=starts))
    yield "Multi-start", partial(window.tabs.setCurrentIndex, 2)
    yield from every_plot(window.tabs.current)
    if size > 1:
        yield "a new lab", partial(window.document.open, Lab(), None)
        yield "Multi-start", partial(window.tabs.setCurrentIndex, 2)
        yield "a million starts", partial(window.tabs.current.starts.change, count=2**20)


def table(window, folder, name, columns):
    lines = (",".join(map(str, cells)) for cells in zip(*columns.values(), strict=True))
    (path := folder / f"{name}.csv").write_text("\n".join([",".join(columns), *lines]))
    yield "a new lab", partial(window.document.open, Lab(), None)
    yield f"opening a table of {name}", partial(window.tabs.take_table, path)
    yield from every_plot(window.tabs.current)


def inputs(rows, count):
    numbers = np.random.default_rng(rows).normal(size=(count, rows)).round(3)
    return numbers, {f"input {k}": column for k, column in enumerate(numbers)}


def regression(window, folder, size):
    x, columns = inputs(400 * size, 6 if size == 1 else 20)
    columns["yield"] = (np.sin(x[0]) + x[1] * x[2]).round(3)
    yield from table(window, folder, "numbers", columns)
    if size == 1:
        yield from every_panel(window.tabs.current)
    else:
        for key in ("case", "inspector", "theory"):
            yield key, partial(window.tabs.current.panels.open, key)
        x, columns = inputs(100_000, 19)
        columns["yield"] = np.sin(x[:3].sum(axis=0)).round(3)
        for what, action in table(window, folder, "100 000 × 20", columns):
            yield what, action
            if what.startswith("opening"):
                break


def classes(window, folder, size):
    x, columns = inputs(300 * size, 2)
    sectors = (np.arctan2(*x) / np.pi + 1) / 2 * (3 if size == 1 else 12)
    columns["kind"] = [f"kind {int(sector)}" for sector in sectors]
    yield from table(window, folder, "classes", columns)
    yield from languages(window)


def forecasts(window, folder, size):
    months = np.arange(120 * size)
    noise = np.random.default_rng(size).normal(size=len(months))
    sales = (50 + months / 9 + 8 * np.sin(months * np.pi / 6) + noise).round(2)
    columns = {"month": np.datetime64("1920-01-01", "M") + months, "sales": sales}
    yield from table(window, folder, "months", columns)
    yield "Try a case", partial(window.tabs.current.panels.open, "case")


def master(size):
    keys = rtoml.loads(MASTER)
    keys["instructions"] = size * (
        "## The bowl\n\nSteepest descent, $x_{k+1} = x_k - \\alpha g_k$, is stable while\n\n"
        "$$\\alpha < \\frac{2}{\\lambda_{\\max}}$$\n\n- Try **three** rates.\n- Note each.\n\n"
    )
    keys["question"] = [
        one | {"id": one["id"] + "x" * k} for k in range(size) for one in keys["question"]
    ]
    return keys


def worksheet(window, folder, size):
    answering = window.tabs.answering
    if size == 1:
        yield "a new lab", partial(window.document.open, Lab(), None)
        for name in labfile.builtin_labs():
            if name.startswith("guided"):
                yield f"opening {name}", partial(window.files.open, name)
                yield "its first question", partial(answering.turn_to, 0)
    keys = master(size) | {"practice": True, "student": "41"}
    yield from opening(window, folder, "a practice lab", keys)
    for page in range(5):
        yield "turning to a question", partial(answering.turn_to, page)
    yield "answering", partial(answering.answer, window.document.lab.questions[0], "0.3")
    yield "checking an answer", answering.check_now


def lab_editor(window, folder, size):
    instructor = window.instructor
    yield from opening(window, folder, "a master", master(size))
    yield "the lab's editor", instructor.toggle
    tabs = instructor.panel.tabs
    for index in range(1, tabs.count()):
        yield f"the page {tabs.tabText(index)}", partial(tabs.setCurrentIndex, index)
    yield "checking the key", instructor.check_key
    yield "the view as a student", instructor.view_as_student
    yield "back to the lab", instructor.view.close
    yield "closing the editor", instructor.toggle


def marking(window, folder, size):
    from gui.app.marking.window import MarkingWindow, open_marking

    (path := folder / f"master {size}.ladera").write_text(MASTER, "utf-8")
    copy = labfile.dumps(copy_for_class(labfile.load(path)))
    students = [Student(str(7000 + k), f"Student {k}").solved() for k in range(35 * size)]
    pile = written(folder / f"class {size}", {f"{s.id}.handin": s.hand_in(copy) for s in students})
    yield "a new lab", partial(window.document.open, Lab(), None)
    yield "the marking window", partial(open_marking, window)
    marker = window.findChild(MarkingWindow)
    yield "choosing the master", partial(marker.set_master, path)
    yield "checking the hand-ins", partial(marker.add, [pile])
    yield "marking by hand", marker.mark_next
    type_in(marker.panel.points, "3", enter=False)
    yield "giving a mark", partial(QTest.keyClick, marker.panel.points, Qt.Key.Key_Return)
    yield "opening a student's work", marker.open_work
    marker.deleteLater()
    marker.session.shut_down()


STAGES = (
    first_sight, filters, lecture, formulas, curves, boundaries, basins, regression, classes,
    forecasts, worksheet, lab_editor, marking,
)  # fmt: skip
