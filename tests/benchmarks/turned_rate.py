"""How soon a basin map of 256 × 256 follows its rate, as the spinner is turned in the window."""

import time

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from core.base.notation import duration
from core.lab import labfile
from gui.controls.spinner import Spinner
from tests.benchmarks.basins import FORMULAS, OTHERS, TYPED_ADAM
from tests.benchmarks.timing import report
from tests.benchmarks.window import launched
from tests.gui.driving import settle, wait_until

SIDE, COARSE_SIDE = 256, 16
# Down and up again, so that the rate stays one that a student would try.
CLICKS = ([Qt.Key.Key_Down] * 4 + [Qt.Key.Key_Up] * 4) * 3
MAPS = {
    "Himmelblau": "momentum",
    "Rosenbrock": "adam",
    "Peaks": "steepest-descent",
    "Rastrigin": "nesterov",
    "Two neurons": "rule",
    "Roots": "rmsprop",
}


def lab_for(name, method):
    text, half, rate = (FORMULAS | OTHERS)[name]
    typed = f'rule = """{TYPED_ADAM}"""\nconstants = {{alpha = {rate}, b1 = 0.9, b2 = 0.999}}'
    return labfile.loads(f"""format = 1
        [[experiment]]
        problem = {{kind = "formula", formula = "{text}"}}
        [[experiment.multistart]]
        method = "{method}"
        starts = {SIDE**2}
        low = [{-half}, {-half}]
        high = [{half}, {half}]
        {typed if method == "rule" else f"rate = {rate}"}""")


def delays(tab, milliseconds):
    """From when each click is due until the map is whole and coarse, at its rate or a later one."""
    spinner, canvas = tab.methods.cards[0].findChildren(Spinner), tab.maps[0]
    spinner = next(one for one in spinner if one.parameter.key.endswith(("rate", "alpha")))
    specs, shown, clock = [], [], QTimer(interval=milliseconds, timerType=Qt.TimerType.PreciseTimer)

    def click():
        if len(specs) < len(CLICKS):
            due = began + milliseconds / 1000 * round((time.perf_counter() - began) // pace)
            QTest.keyClick(spinner, CLICKS[len(specs)])
            specs.append((due, tab.editor.experiment))

    def note():
        result, every = canvas.plot.result, SIDE // COARSE_SIDE
        if (result.outcome_of.reshape(SIDE, SIDE)[::every, ::every] >= 0).all():
            experiment = canvas.plot.scene.comparison.experiment
            count = sum(k + 1 for k, (_, one) in enumerate(specs) if one is experiment)
            shown.extend([time.perf_counter()] * (count - len(shown)))

    connection, pace = canvas.drawn.connect(note), milliseconds / 1000
    clock.timeout.connect(click)
    began = time.perf_counter()
    clock.start()
    wait_until(lambda: len(shown) == len(CLICKS))
    canvas.drawn.disconnect(connection)
    settle(tab)
    return np.subtract(shown, [due for due, _ in specs])


def measure():
    with launched() as (window, _):
        for name, method in MAPS.items():
            window.document.open(lab_for(name, method), None)
            # A wheel that is turned notch by notch, and a key that is held down.
            found = (np.percentile(delays(settle(window), pace), [50, 95]) for pace in (120, 33))
            figures = (f"{duration(middle)} (95%: {duration(slow)})" for middle, slow in found)
            report(f"A turned rate: {name}, {method}", "; ".join(figures), target="50 ms")
