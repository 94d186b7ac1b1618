"""The program of each further process that a run starts on its own machine."""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path


def _end_with_leader() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(meeting: str, rank: int, size: int, cuda: int) -> None:
    """Train what the leader names. When to stop is its decision too."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_leader, daemon=True).start()

    from zoo.errors import ZooError
    from zoo.training.distributed.processes import Shape, Team, meeting_address
    from zoo.training.hardware import tune_process
    from zoo.training.loop import follow

    tune_process()
    Path(meeting, str(rank)).touch()
    with (
        suppress(ZooError, KeyboardInterrupt),
        Team(rank, rank).joined(Shape(size, 1, bool(cuda)), meeting_address(meeting)) as team,
    ):
        try:
            follow(team)
        except ZooError as error:  # Once it has left the team, the leader may end it at any moment.
            print(f"Process {rank}: {error}", file=sys.stderr, flush=True)  # noqa: T201 - it is a program of its own
            raise


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
