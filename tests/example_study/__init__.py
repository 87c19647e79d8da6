"""A small study, added as the architecture page says: a line in one list, and two modules."""

from pathlib import Path

import core.figures.studies
import core.studies
from core.lab.sections import SECTIONS
from core.lab.study_section import Declared
from core.settings.parameters import Number

COUNT = Number("count", "Seeds", 20, low=2, high=1000, whole=True, help="How many.")
SECTION = Declared("seeds", "Over seeds", [COUNT])


def registered(monkeypatch, section=SECTION):
    """For a fixture. The modules are found as if they lay in `core`."""
    for package, folder in ((core.studies, "studies"), (core.figures.studies, "figures")):
        places = [*package.__path__, str(Path(__file__).parent / folder)]
        monkeypatch.setattr(package, "__path__", places)
    SECTIONS.append(section)
    yield
    SECTIONS.remove(section)


LAB = """format = 1
seed = 7
[[experiment]]
name = "noise"
problem = { kind = "filter" }
[[experiment.run]]
name = "<b>slow"
method = "lms"
rate = 0.02
max_iterations = 300
[[experiment.run]]
method = "newton"
enabled = false
[experiment.seeds]
count = 5
"""
