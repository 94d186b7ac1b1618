"""The processes of one run. The first leads: it alone holds the folder, tracks, exports and scores.

The others only train the stages that it names. Under `srun` or `torchrun` they are the launcher's, and otherwise the
leader starts them. Lightning would start the user's whole program again for each, and so make a run for each.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.plugins.environments import LightningEnvironment, SLURMEnvironment, TorchElasticEnvironment
from lightning.pytorch.strategies import DDPStrategy
from torch import distributed

from zoo.errors import ConfigError, RunError

PATIENCE = timedelta(hours=12)
"""How long a process waits for the leader, which may be downloading or preparing features."""
STEP_PATIENCE = timedelta(minutes=30)
"""How long it waits within a stage where no launcher watches. NCCL may not notice that a process has ended."""


@dataclass(frozen=True)
class Shape:
    """How many processes a run has, and whether each has a GPU."""

    size: int
    nodes: int
    cuda: bool


class Team(LightningEnvironment):
    """One process's place among them all, as Lightning asks for it. By default it is alone."""

    def __init__(self, rank: int = 0, local: int = 0, node: int = 0) -> None:
        super().__init__()
        self.rank, self.local, self.node = rank, local, node
        self._messages: Any = None

    @property
    def together(self) -> bool:
        """Whether it has met any others."""
        return self._messages is not None

    def global_rank(self) -> int:
        """The place among all processes."""
        return self.rank

    def local_rank(self) -> int:
        """The place on this machine."""
        return self.local

    def node_rank(self) -> int:
        """The machine's place."""
        return self.node

    def teardown(self) -> None:
        """The team outlasts each stage's Trainer."""

    @contextmanager
    def joined(self, shape: Shape, address: str, patience: timedelta = STEP_PATIENCE) -> Iterator["Team"]:
        """Meet the others. Messages go by a group of their own on the CPU, so that they never wait for a GPU."""
        threads = torch.get_num_threads()
        backend = "cpu:gloo,cuda:nccl" if shape.cuda else "gloo"  # A plugin's metric keeps its tensors on the CPU.
        distributed.init_process_group(backend, address, patience, shape.size, self.rank)
        # Destroying NCCL's group would wait for the others, who are waiting for this process's part of a step.
        leave = distributed.distributed_c10d._abort_process_group if shape.cuda else distributed.destroy_process_group
        try:
            self._messages = distributed.new_group(backend="gloo", timeout=PATIENCE)
            if "OMP_NUM_THREADS" not in os.environ:
                torch.set_num_threads(max(1, threads * shape.nodes // shape.size))
            yield self
            leave = distributed.destroy_process_group
        finally:
            leave()
            self._messages = None
            torch.set_num_threads(threads)

    def order(self, value: Any = None) -> Any:
        """The leader's value, in every process."""
        passed = [value]
        if self.together:
            distributed.broadcast_object_list(passed, src=0, group=self._messages)
        return passed[0]


class DDPWithoutLauncher(DDPStrategy):
    """DDP among processes that are there already. Lightning would refuse its own launcher in a notebook."""

    @property
    def launcher(self) -> None:
        """It has none."""


def _launcher() -> SLURMEnvironment | TorchElasticEnvironment | None:
    """A batch script has SLURM's other variables even without `srun`."""
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment() if int(os.environ["WORLD_SIZE"]) > 1 else None
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) == 1:
        return None
    if "SLURM_NTASKS_PER_NODE" not in os.environ:
        raise ConfigError("srun started several tasks. Give it --ntasks-per-node, equal to trainer.devices.")
    return SLURMEnvironment(auto_requeue=False)


def launched() -> bool:
    """Whether `srun` or `torchrun` started this command several times."""
    return _launcher() is not None


def leads() -> bool:
    """Whether this is the process that the user started, or the first of a launcher's."""
    return (launcher := _launcher()) is None or launcher.global_rank() == 0


def check_shape(shape: Shape) -> Shape:
    """The shape, if the way in which the command was started fits it."""
    if (launcher := _launcher()) and launcher.world_size() != shape.size:
        raise ConfigError(
            f"{launcher.world_size()} processes were started, but trainer.devices times trainer.num_nodes is "
            f"{shape.size}. Make them agree."
        )
    if not launcher and shape.nodes > 1:
        raise ConfigError("trainer.num_nodes needs a process on each device. Start them with srun or torchrun.")
    return shape


@contextmanager
def assembled(shape: Shape) -> Iterator[Team]:
    """A run's team. When the leader leaves the block, the others are sent home."""
    with ExitStack() as stack:
        if launcher := _launcher():
            team = Team(launcher.global_rank(), launcher.local_rank(), launcher.node_rank())
            stack.enter_context(team.joined(shape, f"tcp://{launcher.main_address}:{launcher.main_port}", PATIENCE))
        else:
            team = stack.enter_context(_with_helpers(shape)) if shape.size > 1 else Team()
        yield team
        if team.rank == 0:
            team.order(None)


@contextmanager
def _with_helpers(shape: Shape) -> Iterator[Team]:
    """Each helper leaves a file named by its rank once it has started, and ends when its input closes."""
    with tempfile.TemporaryDirectory(prefix="zoo-") as meeting, ExitStack() as stack:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        helpers = {}
        for rank in range(1, shape.size):
            words = [
                sys.executable,
                "-m",
                "zoo.training.worker",
                meeting,
                *map(str, (rank, shape.size, +shape.cuda)),
            ]
            helpers[rank] = stack.enter_context(subprocess.Popen(words, stdin=subprocess.PIPE, env=environment))
        for rank, helper in helpers.items():
            while not Path(meeting, str(rank)).exists():
                if helper.poll() is not None:
                    raise RunError(f"Process {rank} could not start. Its own message is above.")
                time.sleep(0.1)
        with Team().joined(shape, meeting_address(meeting)) as team:
            yield team


def meeting_address(folder: str) -> str:
    """Where the processes of one machine find each other."""
    return f"file://{Path(folder, 'store').as_posix()}"
