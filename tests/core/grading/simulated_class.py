"""A class of 35, whose right answers and marks are worked out here in NumPy."""

import hashlib
import io
import zipfile
from dataclasses import dataclass, field

import numpy as np
import rtoml

from core.base.hand_in_file import LAB, REPORT, pack
from core.cli.main import main

SEED = 2026
MASTER = rf"""
format = 1
title = "Bowls"
seed = {SEED}
lock = ["problem"]

[variables]
A = {{ low = 3, high = 9, step = 0.01 }}

[[question]]
id = "limit"
text = 'The first curvature is {{A}}. What is the largest stable rate $\alpha$?'
answer = "2 / lambda_max"
tolerance = 0.005
points = 2
feedback = "It is two over the largest eigenvalue."

[[question]]
id = "value"
text = "What is F after 3 iterations?"
answer = "value(1, 3)"
tolerance = 0.005

[[question]]
id = "stable"
text = "Is a rate of 0.3 stable?"
choices = ["Yes", "No"]
answer = "if(0.3 < 2/lambda_max, 1, 2)"

[[question]]
id = "quick"
text = "Choose a rate that reaches the minimum in 25 iterations."
near = "optimum"
within = 25
methods = ["steepest-descent"]
solution = "best"
points = 3
[[question.run]]
name = "best"
method = "steepest-descent"
rate = "{{2/(lambda_min + lambda_max)}}"

[[question]]
id = "why"
kind = "text"
text = "Why does a larger rate diverge?"
answer = "Each step overshoots along the steepest eigenvector."
points = 4

[[experiment]]
name = "bowl"
[experiment.problem]
kind = "quadratic"
A = [["{{A}}", 1], [1, 2]]
d = [0, 0]
[[experiment.run]]
method = "steepest-descent"
start = [2, -1]
rate = 0.05
"""
_FIRST = ["Ana", "José", "Íñigo", "Lucía", "Zoë", "Raúl", "Begoña"]
_LAST = ["Pérez", "Muñoz", "O'Neil", "Álvarez", "Güemes"]


@dataclass
class Student:
    id: str
    name: str
    answers: dict = field(default_factory=dict)
    rate: float = 0.05

    @property
    def hessian(self):
        digest = hashlib.sha256(f"{SEED}\n{int(self.id)}\nA".encode()).hexdigest()
        return np.array([[3 + int(digest, 16) % 601 / 100, 1], [1, 2]])

    def path(self, rate, steps):
        step = np.eye(2) - rate * self.hessian
        return np.array([np.linalg.matrix_power(step, k) @ [2, -1] for k in range(steps + 1)])

    @property
    def key(self):
        limit, x = 2 / np.linalg.eigvalsh(self.hessian)[-1], self.path(0.05, 3)[-1]
        return {"limit": limit, "value": x @ self.hessian @ x / 2, "stable": 1 + (limit <= 0.3)}

    @property
    def points(self):
        def is_right(name):
            typed = self.answers.get(name, "nan").replace(",", ".").replace("no idea", "nan")
            return bool(abs(float(typed) / self.key[name] - 1) <= 0.005)

        arrives = np.linalg.norm(self.path(self.rate, 25), axis=1).min() <= 1e-3 * np.sqrt(5)
        return {
            "limit": 2 * is_right("limit"),
            "value": 1 * is_right("value"),
            "stable": 1 * is_right("stable"),
            "quick": 3 * bool(arrives),
            "why": None if self.answers.get("why") else 0,
        }

    def solved(self):
        self.answers = {name: f"{value:.5g}" for name, value in self.key.items()}
        self.answers["why"] = f"The error grows at each step, says {self.name}."
        self.rate = float(2 / np.trace(self.hessian))
        return self

    def lab(self, copy, **others):
        keys = rtoml.loads(copy) | {"student": self.id, "author": self.name}
        keys["experiment"][0]["run"][0]["rate"] = self.rate
        return rtoml.dumps(keys | {"answers": self.answers} | others).encode()

    def hand_in(self, copy):
        return pack({LAB: self.lab(copy), REPORT: b"%PDF"})


def assigned(folder):
    """The master's file, and the text of the students' copy."""
    master, copy = folder / "master.ladera", folder / "copy.ladera"
    master.write_text(MASTER, "utf-8")
    assert main(["assign", str(master), "--out", str(copy), "--variants", "5"]) == 0
    return master, copy.read_text("utf-8")


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return data.getvalue()


def students():
    """The 34th copies the first, and the last one's file is damaged."""
    names = [f"{first} {last}" for first in _FIRST for last in _LAST]
    everyone = [Student(f"{1088000 + 37 * k:08}", name).solved() for k, name in enumerate(names)]
    for k, one in enumerate(everyone):
        if k % 7 == 1:
            one.answers |= {name: one.answers[name].replace(".", ",") for name in one.key}
        elif k % 7 == 2:
            one.answers |= {"limit": f"{one.key['limit'] / 2:.4f}", "value": "no idea"}
        elif k % 7 == 3:
            one.answers["stable"], one.rate = str(3 - one.key["stable"]), 0.9
        elif k % 14 == 4:
            one.answers, one.rate = {}, 0.05
    everyone[33].answers, everyone[33].rate = everyone[0].answers, everyone[0].rate
    return everyone


def sent(copy):
    """By path, what Moodle holds: each student's work, in one of the forms in which it arrives."""
    files = {}
    for k, one in enumerate(students()):
        folder, hand_in = f"{one.name}_{500 + k}_assignsubmission_file_", one.hand_in(copy)
        forms = [
            {"lab.handin": hand_in},
            {"práctica.ladera": one.lab(copy)},
            {"again.zip": zipped({"a/lab.handin": hand_in, "__MACOSX/a/._lab.handin": b"\0"})},
            {f"unzipped/{LAB}": one.lab(copy), f"unzipped/{REPORT}": b"%PDF"},
            {"renamed.pdf": hand_in},
        ]
        form = {"lab.handin": hand_in[: len(hand_in) // 2]} if k == 34 else forms[k % 5]
        files |= {f"{folder}/{name}": data for name, data in form.items()}
    return files


def written(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
