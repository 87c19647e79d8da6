"""Threads that help a kernel with one long computation, which it has cut into parts.

They wait in compiled code, on Python's own locks, which exist on every system and need no GIL. So
a busy window does not hold them up. Each thread, the caller too, takes the next part until none is
left, and a helper that is slow to wake is not waited for.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from core.compiled import Indices, Struct, helper, kernel
from core.compiled.backend import store

# Each needs scratch space of its own, and more would gain little on the networks that Ladera takes.
MOST_THREADS = 8
# Tries for a lock before sleeping on it. They take about as long as waking up would.
SPINS = 4000
# In microseconds.
NO_WAIT, SHORT_WAIT, FOR_EVER = 0, 10_000, -1

# How many threads are busy with batches.
_occupied, _occupying = np.zeros(1, np.int64), threading.Lock()


def core_count() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def helper_count() -> int:
    return 0 if store.DEBUGGING else min(core_count(), MOST_THREADS) - 1


@contextmanager
def occupying_a_core() -> Iterator[None]:
    """Meanwhile one helper fewer is woken, so that no more threads work than there are cores."""
    with _occupying:
        _occupied[0] += 1
    try:
        yield
    finally:
        with _occupying:
            _occupied[0] -= 1


class Crew(Struct):
    """The process's helper threads. They work for one caller at a time."""

    # (lock, how long to wait, 0) → whether it was had, in the lowest bit
    acquire: Callable[[int, int, int], int]
    release: Callable[[int], None]
    # `take_parts`, on the addresses of its structs, since a kernel cannot store a struct itself.
    take_parts: Callable[[int, int], None]
    cores: int
    occupied: Indices
    # Locks: one that the caller holds, and one around `next_part`.
    hired: int
    counting: int
    next_part: int
    parts: int
    # The addresses of the caller's team, and of each helper's member of it.
    team: int
    members: Indices
    # For each helper, the locks that are released to say "go" and "done".
    go: Indices
    done: Indices


class Team(Struct):
    """Scratch space for each helper: its members. Subclass it with what they have in common.

    Several callers may hold one team. Only the one that has hired the crew may touch it.
    """

    # (team, a member or the caller's own scratch, which part). Parts write apart.
    work: Callable[[Struct, Struct, int], None]
    # The caller's wish to give up, for members to look at.
    halt: Indices
    crew: Crew
    own_address: int
    members: Indices
    size: int

    def __init__(self, members: Sequence[Struct], **values: Any) -> None:
        super().__init__(**values, size=len(members))
        self._kept_alive, self.own_address = members, self.address
        self.members = np.array([member.address for member in members], np.int64)
        if members:
            self.crew = _crew(len(members), core_count())


@helper
def _acquire(crew: Crew, lock: int, wait: int) -> bool:
    for _ in range(SPINS if wait else 0):
        if crew.acquire(lock, NO_WAIT, 0) & 1:
            return True
    return crew.acquire(lock, wait, 0) & 1 == 1


@helper
def _take_parts(team: Team, scratch: Struct) -> None:
    crew = team.crew
    while True:
        _acquire(crew, crew.counting, FOR_EVER)
        part = crew.next_part
        crew.next_part += 1
        crew.release(crew.counting)
        if part >= crew.parts:
            return
        team.work(team, scratch, part)


@kernel
def take_parts(team: Team, member: Struct) -> None:
    _take_parts(team, member)


@kernel
def serve(crew: Crew, k: int) -> None:
    while _acquire(crew, crew.go[k], FOR_EVER):
        crew.take_parts(crew.team, crew.members[k])
        crew.release(crew.done[k])


@helper
def hire(team: Team) -> int:
    """How many helpers have a core to spare. If any do, they are the caller's until `dismiss`."""
    if not team.size:
        return 0
    crew = team.crew
    helpers = min(team.size, crew.cores - max(1, int(crew.occupied[0])))
    return helpers if helpers > 0 and _acquire(crew, crew.hired, NO_WAIT) else 0


@helper
def dismiss(team: Team) -> None:
    team.crew.release(team.crew.hired)


@helper
def share(team: Team, helpers: int, parts: int, scratch: Struct, halt: Indices) -> None:
    """Have each part done once, by a helper or by the caller in its own scratch space."""
    crew, helpers = team.crew, min(helpers, parts - 1)
    crew.team, crew.next_part, crew.parts, team.halt[0] = team.own_address, 0, parts, 0
    for k in range(helpers):
        crew.members[k] = team.members[k]
        crew.release(crew.go[k])
    _take_parts(team, scratch)
    for k in range(helpers):
        # Take back the word to go, unless the helper has heard it.
        is_idle = _acquire(crew, crew.go[k], NO_WAIT)
        while not is_idle:
            team.halt[0] = halt[0]
            is_idle = _acquire(crew, crew.done[k], SHORT_WAIT)


def _from_python(name: str) -> SimpleNamespace:
    """One of Python's C functions, to stand where a kernel would."""
    return SimpleNamespace(address=ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)


def _new_lock(is_held: bool) -> int:
    allocate = ctypes.pythonapi["PyThread_allocate_lock"]
    allocate.restype = ctypes.c_void_p
    lock: int = allocate()
    if is_held:
        ctypes.pythonapi["PyThread_acquire_lock"](ctypes.c_void_p(lock), NO_WAIT)
    return lock


@cache
def _crew(helpers: int, cores: int) -> Crew:
    """Its threads and locks last as long as the process."""
    go, done = np.array([[_new_lock(True) for _ in range(helpers)] for _ in range(2)], np.int64)
    crew = Crew(
        acquire=_from_python("PyThread_acquire_lock_timed"),
        release=_from_python("PyThread_release_lock"),
        take_parts=take_parts,
        cores=cores,
        occupied=_occupied,
        hired=_new_lock(False),
        counting=_new_lock(False),
        members=np.zeros(helpers, np.int64),
        go=go,
        done=done,
    )
    serve.load()
    for k in range(helpers):
        threading.Thread(target=serve, args=(crew, k), name="crew", daemon=True).start()
    return crew
