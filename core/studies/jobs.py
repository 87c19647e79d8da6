"""A job is one computation of a study: a run, a sweep or a multi-start, say."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

from core.engine.pool import Pool

P = TypeVar("P")


class Job(ABC, Generic[P]):
    """It can be looked at, or stopped, at any moment."""

    @property
    @abstractmethod
    def busy(self) -> bool: ...

    @property
    @abstractmethod
    def stopped(self) -> bool:
        """Before its end."""

    @abstractmethod
    def work(self, seconds: float) -> None:
        """Get on with it, or wait for its threads, for about this long."""

    @abstractmethod
    def halt(self) -> None:
        """It keeps what it has done. Safe from any thread."""

    @abstractmethod
    def abandon(self) -> None:
        """Halt it, and wait until it has no threads."""

    @abstractmethod
    def result(self) -> P:
        """So far."""

    def limit_log(self, log_bytes: int) -> None:
        """Give up memory to other jobs, if it keeps logs."""

    def finish(self) -> P:
        while self.busy:
            self.work(0.2)
        return self.result()


class BatchJob(Job[P]):
    """A subclass starts `batch`, and makes a result of the runs that have finished."""

    batch: Pool

    @property
    def busy(self) -> bool:
        return self.batch.busy

    @property
    def stopped(self) -> bool:
        return self.batch.halted

    def work(self, seconds: float) -> None:
        self.batch.wait(seconds)

    def halt(self) -> None:
        self.batch.halt()

    def abandon(self) -> None:
        self.batch.halt()
        self.batch.finish()

    def finish(self) -> P:
        self.batch.finish()
        return self.result()


class LiveJobs(Generic[P]):
    """Keeps jobs up with an experiment as it is edited, redoing only those whose numbers change."""

    def __init__(self) -> None:
        self._keys: Mapping[int, Hashable] = {}
        self._jobs: dict[Hashable, Job[P]] = {}

    def keep_up(self, keys: Mapping[int, Hashable], start: Callable[[int], Job[P]]) -> None:
        """`keys` are those of `Study.jobs`, and `start` begins the job at a place."""
        self._keys = keys
        for key in self._jobs.keys() - keys.values():
            self._jobs.pop(key).abandon()
        for place, key in keys.items():
            if key not in self._jobs:
                self._jobs[key] = start(place)

    def rest(self) -> None:
        """Gives up those under way. The others need not be done again when they are next wanted."""
        self._keys = {}
        for key in [key for key, job in self._jobs.items() if job.busy]:
            self._jobs.pop(key).abandon()

    def forget_stopped(self) -> None:
        """So that they start again."""
        for key in [key for key, job in self._jobs.items() if job.stopped]:
            self._jobs.pop(key).abandon()

    @property
    def busy(self) -> bool:
        return any(job.busy for job in list(self._jobs.values()))

    def work(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        for job in self._jobs.values():
            job.work(deadline - time.perf_counter())

    def halt(self) -> None:
        """Safe from any thread."""
        for job in list(self._jobs.values()):
            job.halt()

    def parts(self) -> dict[int, P]:
        return {place: self._jobs[key].result() for place, key in self._keys.items()}
