import time

from core.base.notation import duration


def best_seconds(work, repeats=5):
    """The least of several timings, after one to warm up."""
    work()
    timings = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def report(work, ours, peer="", ratio=None, target=""):
    """One row of a Markdown table."""
    times = "" if ratio is None else f"{ratio:.3g}×"
    print(f"| {work} | {ours} | {peer} | {times} | {target} |", flush=True)


def compare(work, ours, peer_name, theirs, target):
    report(work, duration(ours), f"{peer_name}, {duration(theirs)}", theirs / ours, target)
