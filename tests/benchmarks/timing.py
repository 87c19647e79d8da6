import time

from core.base.notation import duration


def best_seconds(work, repeats=5, clock=time.perf_counter):
    """The least of several timings, after one to warm up."""
    work()
    timings = []
    for _ in range(repeats):
        began = clock()
        work()
        timings.append(clock() - began)
    return min(timings)


def processor_seconds(work, repeats=3):
    return best_seconds(work, repeats, time.process_time)


def report(work, ours, peer="", ratio=None, target=""):
    """One row of a Markdown table."""
    times = "" if ratio is None else f"{ratio:.3g}×"
    print(f"| {work} | {ours} | {peer} | {times} | {target} |", flush=True)


def compare(work, ours, peer_name, theirs, target):
    report(work, duration(ours), f"{peer_name}, {duration(theirs)}", theirs / ours, target)
