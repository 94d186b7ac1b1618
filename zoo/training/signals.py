"""Ctrl-C and SIGTERM during a run. Both end it with KeyboardInterrupt, once the step under way is saved."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from zoo.errors import TerminatedError
from zoo.progress import log

_STOPPING = (signal.SIGINT, signal.SIGTERM)


class Stop(BaseException):
    """Leaves a Trainer, which would answer KeyboardInterrupt by exiting. Its argument is the signal, if it is known."""


def _interruption(number: int | None) -> KeyboardInterrupt:
    return TerminatedError() if number == signal.SIGTERM else KeyboardInterrupt()


def _handle(handlers: dict[Any, Any]) -> None:
    """Only the main thread may."""
    if threading.current_thread() is threading.main_thread():
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _stop(number: int, _: Any) -> NoReturn:
    raise Stop(number)


class Signals:
    """Notes a signal for the training to act on. One that the process was told to ignore stays ignored."""

    def __init__(self) -> None:
        self.received: int | None = None
        self._ignored = [number for number in _STOPPING if signal.getsignal(number) == signal.SIG_IGN]

    def hold(self) -> None:
        """Take the place of Lightning's handler, which saves nothing. It puts the earlier ones back at the end."""
        _handle({number: signal.SIG_IGN if number in self._ignored else self._note for number in _STOPPING})

    def _note(self, number: int, _: Any) -> None:
        if number == self.received == signal.SIGINT:  # A launcher may send SIGTERM more than once.
            raise Stop(number)
        self.received = number

    def release(self) -> None:
        """Act on a signal that came too late for the training to see."""
        if self.received is not None:
            raise Stop(self.received)


@contextmanager
def stoppable(cure: str) -> Iterator[None]:
    """For the length of the block, either signal raises KeyboardInterrupt, after a notice of how to go on."""
    before = {number: handler for number in _STOPPING if (handler := signal.getsignal(number)) is not None}
    _handle({number: _stop for number, handler in before.items() if handler != signal.SIG_IGN})
    try:
        yield
    except (Stop, KeyboardInterrupt, SystemExit) as stop:
        if cure:
            log.warning(f"Stopped. {cure}")
        raise _interruption(stop.args[0] if isinstance(stop, Stop) else None) from stop
    finally:
        _handle(before)
