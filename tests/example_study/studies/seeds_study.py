"""Each run, repeated over seeds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.base import notation
from core.base.blocks import Table
from core.base.i18n import tr
from core.compiled import Indices, Vector
from core.engine.batch import Batch
from core.engine.tuning import suited
from core.studies.jobs import BatchJob
from core.studies.study import DeclaredStudy, Output
from core.tables.csvfile import write_rows


@dataclass(frozen=True, eq=False)
class Repeats:
    # Of the runs that have finished.
    seeds: Indices
    values: Vector
    running: bool


class SeedsJob(BatchJob):
    def __init__(self, experiment, run, seed, count):
        problem, starts = experiment.problem, np.tile(experiment.start_of(run, seed), (count, 1))
        settings = suited(problem, run.method, run.settings, starts[:1], seed)
        self.batch = Batch(problem, run.method, settings, seed + np.arange(count), starts)
        self.batch.start()

    def result(self):
        # `busy` first, since the batch may end while it is being read.
        running, done, results = self.batch.busy, self.batch.finished.copy(), self.batch.results
        return Repeats(results.seeds[done], results.values[done], running)


class SeedsStudy(DeclaredStudy):
    key = "seeds"

    def start(self, experiment, seed, place):
        count = self.section.settings(experiment)["count"]
        return SeedsJob(experiment, experiment.runs[place], seed, count)

    def add_json(self, result, entry):
        names = result.experiment.run_names()
        entry["seeds"] = [
            {"run": names[i], "values": one.values} for i, one in result.parts.items()
        ]

    def tables(self, experiment):
        for place in experiment.active_runs():
            yield Output(f"{experiment.run_names()[place]}-seeds", partial(write_values, place))

    def report(self, result, hidden):
        titles = result.experiment.run_titles()
        rows = [
            [titles[i], notation.count(len(one.values)), notation.number(one.values.mean())]
            for i, one in result.parts.items()
            if len(one.values)
        ]
        yield Table([tr("Name"), tr("Seeds"), tr("Mean F")], rows)


def write_values(place, result, dialect, path):
    part = result.parts[place]
    write_rows(path, [("seed", "value"), *zip(part.seeds, part.values, strict=True)], dialect)


STUDY = SeedsStudy()
