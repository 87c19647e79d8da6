"""Takes the manual's pictures in the real window, and the README's animation:

xvfb-run -a -s "-screen 0 1280x800x24" ./run python -m tests.gui.pictures [NAME…]
"""

import cmath
import math
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageQt
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from core import RESOURCES
from core.base.i18n import LANGUAGES, tr
from core.lab import labfile
from core.lab.variants import as_master, students_copy, with_student
from gui.app.application import create_application
from gui.app.marking.window import open_marking
from gui.app.tab_bar import DATA, MULTISTART
from gui.app.window import Window
from gui.base.preferences import Preferences
from tests.gui.driving import LEFT, NO_KEYS, run_for, settle, spot, type_in, wait_until

DOCS = RESOURCES.parent / "docs"
SIZE = 1280, 680
STUDENT = "1088123"
RULE = """
format = 1
[[experiment]]
problem = { kind = "formula", formula = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2" }
[[experiment.run]]
method = "rule"
rule = "v = gamma*v - alpha*g\\nx = x + v"
constants = { alpha = 0.004, gamma = 0.85 }
start = [-0.5, -4.5]
[[experiment.run]]
method = "steepest-descent"
rate = 0.004
start = [-0.5, -4.5]
"""
BASINS = """
format = 1
[[experiment]]
name = "Himmelblau"
problem = { kind = "formula", formula = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2" }
multistart = [{ method = "momentum", rate = 0.002, starts = 65536, low = [-5, -5], high = [5, 5] }]
"""


@contextmanager
def new_window(language):
    with tempfile.TemporaryDirectory() as folder:
        preferences = Preferences(Path(folder))
        preferences.language = language
        window = Window(preferences)
        window.resize(*SIZE)
        window.show()
        window.start()
        try:
            wait_until(lambda: window.tabs.current and window.tabs.current.is_settled, 600)
            yield window
        finally:
            window.shut_down()
            window.hide()


def built_in(name):
    return labfile.load(labfile.builtin_labs()[name])


def show(window, lab):
    window.document.open(lab, None)
    return settle(window)


def turn_to(window, index):
    window.tabs.setCurrentIndex(index)
    return settle(window)


def grab(widget):
    return ImageQt.fromqpixmap(widget.grab()).convert("RGB")


def inspector(window):
    tab = settle(window)
    tab.editor.select(1)
    tab.panels.open("inspector")
    tab.playback.go_to(1)


def multilayer(window):
    turn_to(window, 1)


def multi_start(window):
    turn_to(window, 1)
    canvas = turn_to(window, MULTISTART).maps[0]
    for y in (-9, -8):
        QTest.mouseMove(canvas, spot(canvas, -3, y))
        run_for(100)


def your_data(window):
    turn_to(window, DATA)


def rule(window):
    show(window, labfile.loads(RULE))


def perceptron(window):
    show(window, built_in("book-04-perceptron"))


def questions(window):
    show(window, built_in("guided-01-stable-rate"))
    window.id_notice.student.setText(STUDENT)
    window.id_notice.ok.click()
    window.tabs.answering.turn_to(1)
    largest = 1.5 * window.document.lab.values["A"] ** 2
    type_in(settle(window).worksheet.questions[1].box.field, f"{largest:.2f}")
    wait_until(lambda: window.tabs.answering.is_settled)


def setting(window):
    show(window, as_master(built_in("guided-01-stable-rate"), 2026))
    window.instructor.toggle()
    panel = window.instructor.panel
    panel.check.question_chosen.emit(2)


def marking(window):
    master = as_master(built_in("guided-01-stable-rate"), 2026)
    asked = tuple(one for one in master.questions if one.id not in ("count", "quick"))
    master, folder = replace(master, questions=asked), window.preferences.state_folder
    labfile.save(master, folder / "master.ladera")
    (folder / "class").mkdir()
    for k in range(12):
        lab = with_student(students_copy(master), str(int(STUDENT) + 37 * k))
        # Some take the diagonal for the eigenvalue, as the paper does.
        largest = lab.values["A"] ** 2 * (1 if k % 4 == 1 else 1.5)
        answers = {"eigenvalue": f"{largest:.3f}", "limit": f"2/{largest:.3f}", "start": "3"}
        answers |= {"why": "1 − αλ ≈ −1"}
        lab = replace(lab, author=f"{tr('Student')} {k + 1:02}", answers=answers)
        labfile.save(lab, folder / "class" / f"{k}.ladera")
    marks = open_marking(window)
    marks.resize(SIZE[0], 520)
    marks.add([folder / "class"])
    marks.set_master(folder / "master.ladera")
    wait_until(lambda: marks.session.book)
    marks.grid.go_to(1, 0)
    return marks


STILLS = (
    inspector,
    multilayer,
    multi_start,
    your_data,
    rule,
    perceptron,
    questions,
    setting,
    marking,
)


def take_still(scene, language):
    with new_window(language) as window:
        widget = scene(window) or window
        # Fine grids and previews are drawn only after a rest.
        run_for(1000)
        settle(window)
        path = DOCS / "images" / language / f"{scene.__name__.replace('_', '-')}.png"
        path.parent.mkdir(exist_ok=True)
        with_palette(grab(widget)).save(path, optimize=True)
        widget.hide()


def with_palette(picture):
    return picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)


def animation(window):
    """Each frame, and its milliseconds."""
    tab = settle(window)

    def frame(widget=None, place=None):
        settle(window)
        picture = grab(window)
        if widget:
            x, y = widget.mapTo(window, place).toTuple()
            arrow = (0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)
            ImageDraw.Draw(picture).polygon([(x + u, y + v) for u, v in arrow], "black", "white")
        return picture

    place = spot(tab.map, 0, -2)
    yield frame(tab.map, place), 600
    QTest.mousePress(tab.map, LEFT, NO_KEYS, place)
    for step in range(1, 25):
        # Round the minimum, and part of the way back.
        turn = cmath.exp(-3.3j * math.sin(step / 24 * 2.5))
        point = (0.3 - 1.4j) * turn - (0.3 + 0.6j)
        place = spot(tab.map, point.real, point.imag)
        QTest.mouseMove(tab.map, place)
        yield frame(tab.map, place), 100
    QTest.mouseRelease(tab.map, LEFT, NO_KEYS, place)
    for iteration in range(16):
        tab.playback.go_to(iteration)
        yield frame(tab.playback.play, QPoint(30, 14)), 130

    tab = show(window, labfile.loads(BASINS))
    rate = tab.methods.cards[0].forms[0].editors["rate"]
    for step in range(10):
        type_in(rate, f"{0.002 * 1.5**step:.3f}")
        yield frame(rate, QPoint(rate.width() - 8, 6)), 900 if step in (0, 9) else 250


def take_animation():
    with new_window("en") as window:
        frames, durations = zip(*animation(window), strict=True)
    # With one palette, what stays still is stored once.
    sample = Image.new("RGB", (SIZE[0], 3 * SIZE[1]))
    for row, frame in enumerate((frames[0], frames[12], frames[-1])):
        sample.paste(frame, (0, row * SIZE[1]))
    palette = with_palette(sample)
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in frames)
    path = DOCS / "images" / "ladera.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


def main(names):
    create_application()
    for scene in STILLS:
        if not names or scene.__name__ in names:
            for language in LANGUAGES:
                take_still(scene, language)
    if not names or "animation" in names:
        take_animation()


if __name__ == "__main__":
    main(sys.argv[1:])
