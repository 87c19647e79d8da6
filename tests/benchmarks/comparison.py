"""Five methods over twenty seeds, on ENB2012_data.xlsx in the folder that LADERA_TABLES names."""

import os
import time
from pathlib import Path

from core.base.notation import duration
from core.lab.model import Experiment
from core.lab.table_edits import table_experiment, with_ordinary_size
from core.lab.usual_methods import with_usual_methods
from core.problems import read_problem
from core.settings.toml_section import Section
from core.studies.compare.cases import Cases
from core.studies.compare.repeats import CompareJob
from tests.benchmarks.timing import best_seconds, report


def time_comparison(title, experiment):
    cases, used = Cases(experiment, 0), []

    def work():
        began = time.process_time()
        CompareJob(cases).finish()
        used.append(time.process_time() - began)

    seconds = best_seconds(work, 3)
    report(title, f"{duration(seconds)} ({duration(min(used))} of processor time)", target="2 s")


def measure():
    path = Path(os.environ.get("LADERA_TABLES", "."), "ENB2012_data.xlsx").resolve()
    if not path.exists():
        return
    problem = read_problem(Section({"kind": "network", "table": str(path)}))
    five = with_usual_methods(Experiment("", problem))
    time_comparison("The usual 5 methods × 20 seeds on ENB2012", five)
    # The window's edits, on opening the table and on "Add the usual five methods".
    opened = table_experiment(problem)
    six = with_ordinary_size(opened, with_usual_methods)
    time_comparison("The same from Your data, with its committee as a sixth", six)
