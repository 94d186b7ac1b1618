"""Contestants that take turns, so that a machine whose speed drifts slows all of them alike.

Each has a process of its own, since some of what is compared holds for a whole process.
"""

import multiprocessing
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from threading import BrokenBarrierError
from typing import Any

import torch

_FRESH = multiprocessing.get_context("spawn")


class Clock:
    """One contestant's times. It calls `lap` once when it is ready, and then after each of the rounds."""

    def __init__(self, barrier: Any, place: int, rounds: int) -> None:
        self.barrier = barrier
        self.place = place
        self.rounds = rounds
        self.seconds: list[float] = []
        self._waits = 0

    def lap(self) -> None:
        """End a turn, and wait for the next. After the last, wait until the others have had theirs."""
        if len(self.seconds) == self.rounds:
            return
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        if self._waits:
            self.seconds.append(self.elapsed)
        count = self.barrier.parties
        while self._waits <= min(len(self.seconds) * count + self.place, self.rounds * count):
            self.barrier.wait()
            self._waits += 1
        self._started = time.perf_counter()

    @property
    def elapsed(self) -> float:
        """The seconds of this turn so far."""
        return time.perf_counter() - self._started


Contestant = Callable[[Clock], Any]


def contest(contestants: Mapping[str, Contestant], rounds: int) -> dict[str, tuple[list[float], Any]]:
    """Each one's seconds for each round, and what it returned."""
    with _FRESH.Manager() as manager, ProcessPoolExecutor(len(contestants), _FRESH, max_tasks_per_child=1) as pool:
        barrier = manager.Barrier(len(contestants))
        running = {
            name: pool.submit(_compete, contestant, Clock(barrier, place, rounds))
            for place, (name, contestant) in enumerate(contestants.items())
        }
        return {name: future.result() for name, future in running.items()}


def _compete(contestant: Contestant, clock: Clock) -> tuple[list[float], Any]:
    try:
        return clock.seconds, contestant(clock)
    except BrokenBarrierError:  # Another has failed, and its error is the one to see.
        return [], None
    except BaseException:
        clock.barrier.abort()
        raise


def alone(contestant: Contestant) -> tuple[float, Any]:
    """The seconds of one round in a new process, and what it returned."""
    (seconds,), found = contest({"": contestant}, 1)[""]
    return seconds, found
