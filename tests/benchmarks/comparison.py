"""Five methods over twenty seeds, on ENB2012_data.xlsx in the folder that LADERA_TABLES names."""

import os
import time
from pathlib import Path

from core.base.notation import duration
from core.lab.model import Experiment
from core.lab.usual_methods import with_usual_methods
from core.problems import read_problem
from core.settings.toml_section import Section
from core.studies.compare.cases import Cases
from core.studies.compare.repeats import CompareJob
from tests.benchmarks.timing import best_seconds, report


def measure():
    path = Path(os.environ.get("LADERA_TABLES", "."), "ENB2012_data.xlsx").resolve()
    if not path.exists():
        return
    problem = read_problem(Section({"kind": "network", "table": str(path), "hidden": [10]}))
    cases, used = Cases(with_usual_methods(Experiment("", problem)), 0), []

    def work():
        began = time.process_time()
        CompareJob(cases).finish()
        used.append(time.process_time() - began)

    seconds = best_seconds(work, 3)
    ours = f"{duration(seconds)} ({duration(min(used))} of processor time)"
    report("The usual 5 methods × 20 seeds on ENB2012", ours, target="2 s")
