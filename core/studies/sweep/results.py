"""Runs a sweep, on the same batches as a multi-start."""

from dataclasses import dataclass, replace

import numpy as np

from core.compiled import Indices, Matrix, Vector
from core.engine.batch import Batch
from core.engine.endings import has_diverged, sharp_rate
from core.engine.tuning import suited
from core.lab.model import Experiment, RunSpec
from core.lab.multistart_spec import coarse_to_fine
from core.lab.sweep_spec import Sweep
from core.methods.common import run_state
from core.settings.parameters import Settings
from core.studies.jobs import BatchJob, LiveJobs
from core.studies.runs.restarts import start_of_restart

PENDING, FINISHED, UNFINISHED, DIVERGED = range(4)


@dataclass(frozen=True, eq=False)
class SweepResult:
    run: RunSpec
    # Its settings, with those that were chosen for it.
    chosen: Settings
    sweep: Sweep
    settings: dict[str, Vector]
    # A row per run. Only those whose status is not PENDING may be read.
    status: Indices
    stops: Indices
    iterations: Indices
    evaluations: Indices
    values: Vector
    # None where no rows are held back.
    validation: Vector | None
    ends: Matrix
    names: tuple[str, ...]
    # The rate's stability limit for each value of the other setting, or just once; NaN for none.
    limits: Vector
    # Which kind it is, unless it is the exact one.
    limit_name: str
    running: bool

    def following(self, run: RunSpec, sweep: Sweep) -> "SweepResult":
        """For a run and sweep that differ from its own only in what changes no number."""
        given = {key: value for key, value in run.settings.items() if value is not None}
        return replace(self, run=run, sweep=sweep, chosen={**self.chosen, **given})

    @property
    def measured(self) -> Vector:
        """NaN where there is nothing to show."""
        if self.sweep.measure == "iterations":
            return np.where(self.status == FINISHED, self.iterations, np.nan)
        values = self.values if self.sweep.measure == "value" else self.validation
        assert values is not None
        return np.where(np.isin(self.status, (FINISHED, UNFINISHED)), values, np.nan)

    @property
    def best(self) -> int | None:
        measured = self.measured
        if np.isnan(measured).all():
            return None
        # Of several equally good, the middle one.
        ties = np.flatnonzero(measured == np.nanmin(measured))
        return int(ties[len(ties) // 2])


class SweepJob(BatchJob[SweepResult]):
    batch: Batch

    def __init__(self, experiment: Experiment, run: RunSpec, sweep: Sweep, seed: int) -> None:
        sweep = sweep.on(experiment.problem, run.method, run.restarts)
        self._run, self._sweep, self._grid = run, sweep, sweep.grid()
        self._problem, count = experiment.problem, sweep.points ** len(sweep.axes)
        start, restarts = np.array(experiment.start_of(run, seed)), range(run.restarts)
        # Each setting's restarts are neighbours in the batch.
        starts = np.tile(
            [start_of_restart(self._problem, start, seed, k) for k in restarts], (count, 1)
        )
        self._surface = run.method.surface(self._problem)
        chosen = suited(self._problem, run.method, run.settings, starts[:1], seed)
        # The whole grid shares one limit, which a single slow run's would make far too long.
        settings = {**chosen, "max_iterations": run.settings["max_iterations"]}
        self._settings = run.method.filled(self._surface, settings)
        places = (
            np.arange(count)[:, None] // sweep.points ** np.arange(len(sweep.axes)) % sweep.points
        )
        self.batch = Batch(
            self._problem,
            run.method,
            settings,
            seed,
            starts,
            (coarse_to_fine(places)[:, None] * run.restarts + restarts).ravel(),
            {key: values.repeat(run.restarts) for key, values in self._grid.items()},
        )
        others = [axis for axis in sweep.axes if axis.key != "rate"]
        variants = (
            [{}] if not others else [{others[0].key: v} for v in others[0].values(sweep.points)]
        )
        limits = [run.method.stability_limit(self._problem, {**settings, **v}) for v in variants]
        self._limits = np.array([one.rate if one else np.nan for one in limits])
        self._limit_name = next(
            (one.kind_name for one in limits if one and one.kind != "exact"), ""
        )
        along = places[:, sweep.axes.index(others[0])] if others else np.zeros(count, int)
        self._sharp = np.array(list(map(sharp_rate, limits)))[along]
        self.batch.start()

    def result(self) -> SweepResult:
        running, finished, results = self.batch.busy, self.batch.finished.copy(), self.batch.results
        restarts = self._run.restarts
        scores = np.where(np.isnan(results.scores), np.inf, results.scores).reshape(-1, restarts)
        # A view, unless there are restarts to choose among.
        kept = (
            np.arange(len(scores)) * restarts + scores.argmin(axis=1) if restarts > 1 else np.s_[:]
        )
        stops = results.stops[kept]
        rates = self._grid.get("rate", self._settings.get("rate", 0.0))
        diverged = has_diverged(
            self._surface,
            stops,
            results.first_values[kept],
            results.last_values[kept],
            rates,
            self._sharp,
        )
        # At rest far uphill, as Newton can be at a maximum, a run has still finished.
        diverged &= stops != run_state.GRADIENT
        stops = np.where(diverged, run_state.DIVERGED, stops)
        conditions = [
            ~finished.reshape(scores.shape).all(axis=1),
            diverged,
            np.isin(stops, (run_state.MAX_ITERATIONS, run_state.SINGULAR)),
        ]
        status = np.select(conditions, [PENDING, DIVERGED, UNFINISHED], FINISHED)
        return SweepResult(
            self._run, self._settings, self._sweep, self._grid, status, stops,
            results.iterations[kept], results.evaluations.reshape(scores.shape).sum(axis=1),
            results.values[kept], results.scores[kept] if self._surface.validation else None,
            results.ends[kept], self._problem.names, self._limits, self._limit_name, running,
        )  # fmt: skip


@dataclass(frozen=True)
class SweepRequest:
    experiment: Experiment
    seed: int
    # None when no sweep is wanted any more.
    run: RunSpec | None
    sweep: Sweep | None


class LiveSweep(LiveJobs[SweepResult]):
    """One sweep, which need not be in the lab yet."""

    def take(self, request: SweepRequest) -> None:
        self._request, run, sweep = request, request.run, request.sweep
        if not (run and sweep):
            self.rest()
            return
        # The settings swept make no difference, so a click on the plot recomputes nothing.
        fixed = run.changed(settings={**run.settings, **dict.fromkeys(sweep.grid())})
        key = request.experiment.numbers_of(fixed, request.seed), sweep.axes, sweep.points
        self.keep_up({0: key}, lambda _: SweepJob(request.experiment, run, sweep, request.seed))

    def report(self) -> SweepResult | None:
        run, sweep = self._request.run, self._request.sweep
        if not (run and sweep):
            return None
        problem = self._request.experiment.problem
        return self.parts()[0].following(run, sweep.on(problem, run.method, run.restarts))
