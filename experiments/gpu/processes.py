"""Each check has processes of its own, since an error in CUDA spoils all that follows it in a process."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

_CONTEXT = multiprocessing.get_context("forkserver")


def preload(*modules: str) -> None:
    """Have these imported once for all the processes, which saves each of them many seconds."""
    _CONTEXT.set_forkserver_preload(list(modules))


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process. If that dies, it raises BrokenProcessPool."""
    with ProcessPoolExecutor(1, _CONTEXT) as pool:
        return pool.submit(function, *arguments).result()
