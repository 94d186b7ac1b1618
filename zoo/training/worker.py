"""The program of each worker process that a run starts on its own machine."""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path


def _end_with_main_process() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(folder: str, rank: int, world_size: int, cuda: int) -> None:
    """Train what the main process names. When to stop is its decision too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_main_process, daemon=True).start()

    from zoo.errors import ZooError
    from zoo.training.distributed import Processes, Topology, rendezvous_url
    from zoo.training.hardware import tune_process
    from zoo.training.loop import work

    tune_process()
    Path(folder, str(rank)).touch()
    with (
        suppress(ZooError, KeyboardInterrupt),
        Processes(rank, rank).connected(Topology(world_size, 1, bool(cuda)), rendezvous_url(folder)) as processes,
    ):
        try:
            work(processes)
        except ZooError as error:  # Once it has left the group, it may be ended at any moment.
            print(f"Process {rank}: {error}", file=sys.stderr, flush=True)  # noqa: T201 - it is a program of its own
            raise


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
