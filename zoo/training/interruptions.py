"""What cuts a run short, and how the user learns to go on: signals, and failures of the machine.

Ctrl-C and SIGTERM both end a run with KeyboardInterrupt, once the step under way is saved.
"""

import errno
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import torch

from zoo.devices import cuda_explained
from zoo.errors import RunError, TerminatedError
from zoo.progress import log
from zoo.training.hardware import ON_CPU

# Torch's CPU allocator, safetensors and Gloo have no error types of their own, so their words tell.
_NO_MEMORY = ("DefaultCPUAllocator", "out of memory", os.strerror(errno.ENOMEM))
_NO_ROOM = tuple(os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))
_NO_SHARED_MEMORY = ("shared memory", "</torch_")
_NO_PEER = ("Connection closed by peer", "Connection reset by peer")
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


@contextmanager
def failures_explained(cure: str) -> Iterator[None]:
    """Turn a lack of memory or disk, or a lost process, into a RunError. `cure` says how to resume."""
    try:
        with cuda_explained(ON_CPU):
            yield
    except Exception as error:
        if _says(error, _NO_SHARED_MEMORY):
            raise RunError(
                f"The loader's workers lack shared memory. Enlarge /dev/shm, or set workers: 0 in the run's "
                f"config.yaml.\n{cure}"
            ) from error
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or _says(error, _NO_MEMORY):
            raise RunError(
                "Out of memory. Set gradient_checkpointing: true in the run's config.yaml, or train again with half "
                f"the --data.batch_size and twice the --trainer.accumulate_grad_batches.\n{cure}"
            ) from error
        if _says(error, _NO_ROOM):
            raise RunError(f"The disk is full. Make room for the run and for $ZOO_CACHE.\n{cure}") from error
        if _says(error, _NO_PEER) and "gloo" in str(error):
            raise RunError(f"Another process of the run has ended.\n{cure}") from error
        raise


def _says(error: Exception, phrases: tuple[str, ...]) -> bool:
    return any(phrase in str(error) for phrase in phrases)
