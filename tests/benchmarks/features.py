"""Each command as a whole, launch included, and the library's calls: as usual, and at ten times.

Inputs are drawn at random. Times are the processor's, summed over its cores.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

import ladera
from tests.benchmarks.basins import TYPED_ADAM
from tests.benchmarks.scaling import growth
from tests.core.grading.simulated_class import Student, assigned, zipped

WELLS = "(x^2 - 2)^2 + (y^2 - 1)^2 + x*y/2 + sin(3x)/4"


def processor_clock():
    """Of this process, and of the commands that it has waited for."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def command(*words):
    words = [sys.executable, "main.py", *map(str, words)]
    return partial(subprocess.run, words, check=True, capture_output=True)


def chain(size):
    return " + ".join(f"(x{k + 1} - sin(x{k}))^2 + x{k}^4/{k}" for k in range(1, size))


def table(folder, rows, classes=0, width=8):
    """Numbers with a few gaps, a column of words, and a target."""
    random = np.random.default_rng(rows)
    inputs = random.normal(size=(rows, width)).round(3)
    words = random.choice(["north", "south", "east", "west"], rows)
    target = np.tanh(inputs[:, 0] * inputs[:, 1]) + inputs[:, 2] + (words == "east")
    target = (target + random.normal(0, 0.2, rows)).round(3)
    if classes:
        edges = np.quantile(target, np.arange(1, classes) / classes)
        target = np.char.add("kind ", np.digitize(target, edges).astype(str))
    cells = np.where(random.random(inputs.shape) < 0.01, "", inputs.astype(str))
    lines = [[*(f"x{k}" for k in range(width)), "region", "result"]]
    lines += np.column_stack([cells, words, target.astype(str)]).tolist()
    path = folder / f"table-{rows}-{classes}-{width}.csv"
    path.write_text("\n".join(map(",".join, lines)))
    return path


def series(folder, months):
    k = np.arange(months)
    values = 50 + k / 10 + 8 * np.sin(k * np.pi / 6) + np.random.default_rng(0).normal(size=months)
    rows = zip(np.datetime64("1900-01") + k, values.round(2), strict=True)
    path = folder / f"series-{months}.csv"
    path.write_text("month,sales\n" + "\n".join(f"{month}-01,{value}" for month, value in rows))
    return path


def lab(folder, problem, rest):
    path = folder / f"lab-{len(list(folder.iterdir()))}.ladera"
    path.write_text(f"format = 1\n[[experiment]]\n[experiment.problem]\n{problem}\n{rest}")
    return path


def commands(folder):
    out = folder / "out"
    with redirect_stdout(sys.stderr):
        master, copy = assigned(folder)

    def on_formula(text, rest, *options):
        return command("run", lab(folder, f'kind = "formula"\nformula = "{text}"', rest), *options)

    def runs(*methods):
        return "".join(f'[[experiment.run]]\nmethod = "{key}"\n' for key in methods)

    def basins(scale, *options):
        keys = f'method = "rule"\nrule = """{TYPED_ADAM}"""\nmax_iterations = 1000'
        keys += "\nconstants = { alpha = 0.05, b1 = 0.9, b2 = 0.999 }"
        starts = f"starts = {round(256 * scale**0.5) ** 2}"
        return on_formula(WELLS, f"[[experiment.multistart]]\n{keys}\n{starts}", *options)

    def compared(scale):
        problem = f'kind = "network"\ntable = "{table(folder, 500).name}"'
        rest = runs("adam", "bfgs", "levenberg-marquardt") + "[experiment.compare]\n"
        return command("run", lab(folder, problem, rest + f"repeats = {5 * scale}"))

    def network():
        command("train", table(folder, 500), "--out", folder / "trained")()
        return next((folder / "trained").rglob("*-network.json"))

    def marking(scale, *options):
        everyone = [Student(f"{7000 + k}", f"Student {k}").solved() for k in range(35 * scale)]
        path = folder / f"class-{scale}.zip"
        path.write_bytes(zipped({f"{one.name}.ladera": one.lab(copy) for one in everyone}))
        return command("mark", master, path, *options)

    five = runs("momentum", "adam", "l-bfgs", "trust-region", "nelder-mead")
    return {
        "`run`: five methods on 5 variables": lambda n: on_formula(chain(5 * n), five),
        "The same, with figures and a report": lambda n: on_formula(
            chain(5 * n), five, "--out", out, "--figures", "png", "--report"
        ),
        "`run`: a typed rule's map of 65 536 starts": lambda n: basins(n, "--json"),
        "The same, with its files and figures": lambda n: basins(
            n, "--out", out, "--figures", "png"
        ),
        "`run`: three methods × 5 seeds on 500 rows": compared,
        "`table`: 10 000 × 20": lambda n: command("table", table(folder, 10_000 * n, width=18)),
        "`train`: 1000 rows": lambda n: command("train", table(folder, 1000 * n)),
        "`train`: 1000 rows in 4 classes": lambda n: command("train", table(folder, 1000 * n, 4)),
        "`train`: 10 inputs": lambda n: command("train", table(folder, 1000, width=10 * n - 1)),
        "`train`: 1000 rows, with files, figures and a report": lambda n: command(
            "train", table(folder, 1000 * n), "--out", out, "--figures", "png", "--report"
        ),
        "`train`: a series of 144 months": lambda n: command("train", series(folder, 144 * n)),
        "`predict`: 10 000 rows": lambda n: command(
            "predict", network(), table(folder, 10_000 * n), "--out", folder / "predicted.csv"
        ),
        "`assign`: 100 variants": lambda n: command(
            "assign", master, "--out", folder / "new.ladera", "--variants", 100 * n
        ),
        "`mark`: 35 labs": marking,
        "The same, with the gradebook and the PDFs": lambda n: marking(n, "--out", out),
    }


def calls():
    def fit(scale, method):
        inputs = np.random.default_rng(0).normal(size=(1000 * scale, 4))
        targets = np.sin(inputs[:, :1] * inputs[:, 1:2])
        return lambda: ladera.minimize(
            ladera.network([4, 10, 1], inputs, targets), method=method, max_iterations=50
        )

    def many(text, method, **keys):
        return lambda: ladera.multistart(ladera.formula(text), method, **keys)

    def plot(scale):
        inputs = np.linspace(-2, 2, 41)[:, None]
        run = ladera.minimize(ladera.network([1, 5 * scale, 1], inputs, np.sin(2 * inputs)))
        return lambda: run.plot().savefig(os.devnull, format="png")

    def own(scale):
        surface = ladera.function(lambda x: np.sum(np.cosh(x - 1)), lambda x: np.sinh(x - 1))
        return lambda: ladera.minimize(surface, np.linspace(-2, 3, 1000 * scale), "l-bfgs")

    def values(scale):
        surface, points = ladera.formula(WELLS), np.random.default_rng(0).random((100 * scale, 2))
        return lambda: [surface.value(x) for x in points]

    ripples = " + ".join(f"x{k}^2 - 10cos(2pi x{k})" for k in range(1, 7))
    return {
        "`minimize`: a new formula of 5 variables": lambda n: (
            lambda: ladera.minimize(ladera.formula(chain(5 * n)))
        ),
        "`minimize`: a function of 1000 variables": own,
        "`minimize`: a network on 1000 rows, by Adam": partial(fit, method="adam"),
        "`multistart`: 10 000 starts by BFGS": lambda n: many(
            WELLS, "bfgs", starts=10_000 * n, sampling="random"
        ),
        "`multistart`: 2000 starts that end in as many minima": lambda n: many(
            ripples, "momentum", starts=2000 * n, low=[-5] * 6, high=[5] * 6
        ),
        "`compare`: three methods × 20 starts": lambda n: (
            lambda: ladera.compare(
                ladera.formula(WELLS), ["momentum", "adam", "bfgs"], repeats=20 * n
            )
        ),
        "`plot`: the principal plane of a 1-5-1 network": plot,
        "`value`: at 100 points": values,
    }


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for work, make in (commands(Path(folder)) | calls()).items():
            growth(work, make, repeats=1, clock=processor_clock)
