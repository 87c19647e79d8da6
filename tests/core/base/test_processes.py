"""Helper processes: they answer, they can be stopped, and one that dies is replaced."""

import os
import signal
import time
from concurrent.futures import CancelledError
from functools import partial

import pytest

from core.base.processes import HelperDied, Helpers


@pytest.fixture
def helpers():
    helpers = Helpers()
    yield helpers
    helpers.stop()


def test_one_process_serves_job_after_job_and_passes_errors_on(helpers):
    jobs = [os.getpid, partial(int, "x"), lambda: "cannot be pickled", os.getpid]
    first, wrong, unsendable, last = map(helpers.submit, jobs)
    assert first.result() == last.result() != os.getpid()
    assert isinstance(wrong.exception(), ValueError)
    assert "Traceback" in wrong.exception().__notes__[0]
    assert "lambda" in str(unsendable.exception())


def test_a_process_that_died_while_idle_costs_no_job(helpers):
    seen = set()
    for _ in range(3):
        seen.add(process := helpers.submit(os.getpid).result())
        os.kill(process, signal.SIGTERM)
    assert len(seen) == 3


def test_a_process_that_dies_at_work_costs_only_that_job(helpers):
    fatal, after = helpers.submit(partial(os._exit, 3)), helpers.submit(partial(pow, 2, 5))
    assert isinstance(fatal.exception(), HelperDied)
    assert after.result() == 32


@pytest.mark.parametrize("job", [partial(time.sleep, 600), partial(bytes, 200_000_000)])
def test_stopping_ends_work_and_a_result_that_is_half_sent(helpers, job):
    helpers.submit(int).result()
    jobs = [helpers.submit(job) for _ in range(50)]
    time.sleep(0.2)
    helpers.stop()
    assert all(job.done() for job in jobs)
    with pytest.raises(CancelledError):
        jobs[-1].result()
