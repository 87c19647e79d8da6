"""Helper processes, for work that would hold the GIL and freeze the window."""

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor


def helper_pool(workers: int) -> ProcessPoolExecutor:
    # Forking a process that has threads is unsafe, and Windows cannot fork at all.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """End with the parent, even if it is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def end_pool(pool: ProcessPoolExecutor) -> None:
    """Stop its workers in the middle of whatever they are doing."""
    # Python 3.14 offers this as terminate_workers.
    for process in list((pool._processes or {}).values()):
        process.terminate()
    # While this end is open too, the pool would wait for ever for the rest of a half-sent result.
    if results := pool._result_queue:
        results._writer.close()  # type: ignore[attr-defined]
    pool.shutdown(cancel_futures=True)
