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
    pool.shutdown(cancel_futures=True)
