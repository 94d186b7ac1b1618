"""Progress and notices. The library only reports them; the command line installs a display that shows them."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("zoo")


class Task:
    """One long step. This class shows nothing."""

    def update(self, done: int, note: str = "", total: int | None = None) -> None:
        """Say how much of the step is done, and its size if that was not known at the start."""


class Display:
    """Where long steps are shown. This class shows nothing."""

    @contextmanager
    def task(self, description: str, total: int | None, done: int = 0) -> Iterator[Task]:
        """Show a step for the length of the block."""
        yield Task()


display: ContextVar[Display] = ContextVar("display", default=Display())  # noqa: B039 - it holds no state


def track(items: Collection[T], description: str) -> Iterator[T]:
    """Go through a collection as one long step."""
    with display.get().task(description, len(items)) as task:
        for done, item in enumerate(items, 1):
            yield item
            task.update(done)
