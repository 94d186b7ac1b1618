"""The processes of one run. The main one holds the folder, tracks, exports and scores; workers only train.

Under `srun` or `torchrun` the workers are the launcher's, and otherwise the main process starts them. Lightning's
launchers do not serve: `ddp` starts the user's whole program again, which makes a run for each device and fails in a
notebook, and `ddp_spawn` trains in child processes, apart from the run's tracker and its handlers of signals.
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

LONG_TIMEOUT = timedelta(hours=12)
"""How long a worker waits for the main process, which may be downloading or preparing features."""
STEP_TIMEOUT = timedelta(minutes=30)
"""How long it waits within a stage where no launcher watches. NCCL may not notice that a process has ended."""


@dataclass(frozen=True)
class Topology:
    """How many processes and machines a run has, and whether each process has a GPU."""

    world_size: int
    num_nodes: int
    cuda: bool


class Processes(LightningEnvironment):
    """One process's view of them all, and the cluster environment of each stage's Trainer. By default it is alone."""

    def __init__(self, global_rank: int = 0, local_rank: int = 0, node_rank: int = 0) -> None:
        super().__init__()
        self._rank, self._local_rank, self._node_rank = global_rank, local_rank, node_rank
        self._cpu_group: Any = None

    @property
    def several(self) -> bool:
        """Whether it is connected to any others."""
        return self._cpu_group is not None

    def global_rank(self) -> int:
        """Among all processes."""
        return self._rank

    def local_rank(self) -> int:
        """Among those on this machine."""
        return self._local_rank

    def node_rank(self) -> int:
        """This machine's, among all machines."""
        return self._node_rank

    def teardown(self) -> None:
        """The processes outlast each stage's Trainer."""

    @contextmanager
    def connected(self, topology: Topology, url: str, timeout: timedelta = STEP_TIMEOUT) -> Iterator["Processes"]:
        """Join the process group, which each stage's Trainer then finds and uses."""
        threads, cuda = torch.get_num_threads(), topology.cuda
        backend = "cpu:gloo,cuda:nccl" if cuda else "gloo"  # A plugin's metric keeps its tensors on the CPU.
        distributed.init_process_group(backend, url, timeout, topology.world_size, self._rank)
        # Destroying NCCL's group would wait for the others, who are waiting for this process's part of a step.
        leave = distributed.distributed_c10d._abort_process_group if cuda else distributed.destroy_process_group
        try:
            self._cpu_group = distributed.new_group(backend="gloo", timeout=LONG_TIMEOUT)
            if "OMP_NUM_THREADS" not in os.environ:
                torch.set_num_threads(max(1, threads * topology.num_nodes // topology.world_size))
            yield self
            leave = distributed.destroy_process_group
        finally:
            leave()
            self._cpu_group = None
            torch.set_num_threads(threads)

    def broadcast(self, value: Any = None) -> Any:
        """The main process's value, in every process. Between stages there is no Trainer whose strategy could do it."""
        values = [value]
        if self.several:
            distributed.broadcast_object_list(values, src=0, group=self._cpu_group)
        return values[0]


class DDPWithoutLauncher(DDPStrategy):
    """DDP among processes that are there already. Lightning would refuse its own launcher in a notebook."""

    @property
    def launcher(self) -> None:
        """It has none."""


def _launcher() -> SLURMEnvironment | TorchElasticEnvironment | None:
    """`SLURMEnvironment.detect` does not serve, since a batch script has its variables even without `srun`."""
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment() if int(os.environ["WORLD_SIZE"]) > 1 else None
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) == 1:
        return None
    if "SLURM_NTASKS_PER_NODE" not in os.environ:
        raise ConfigError("srun started several tasks. Give it --ntasks-per-node, equal to trainer.devices.")
    return SLURMEnvironment(auto_requeue=False)


def has_launcher() -> bool:
    """Whether `srun` or `torchrun` started this command several times."""
    return _launcher() is not None


def is_main_process() -> bool:
    """Whether this is the process that the user started, or the first of a launcher's."""
    return (launcher := _launcher()) is None or launcher.global_rank() == 0


def check_topology(topology: Topology) -> Topology:
    """The topology, if the way in which the command was started fits it."""
    if (launcher := _launcher()) and launcher.world_size() != topology.world_size:
        raise ConfigError(
            f"{launcher.world_size()} processes were started, but trainer.devices times trainer.num_nodes is "
            f"{topology.world_size}. Make them agree."
        )
    if not launcher and topology.num_nodes > 1:
        raise ConfigError("trainer.num_nodes needs a process on each device. Start them with srun or torchrun.")
    return topology


@contextmanager
def started_processes(topology: Topology) -> Iterator[Processes]:
    """A run's processes, connected. When the main one leaves the block, it tells the workers to end."""
    with ExitStack() as stack:
        if launcher := _launcher():
            processes = Processes(launcher.global_rank(), launcher.local_rank(), launcher.node_rank())
            url = f"tcp://{launcher.main_address}:{launcher.main_port}"
            stack.enter_context(processes.connected(topology, url, LONG_TIMEOUT))
        else:
            processes = stack.enter_context(_with_workers(topology)) if topology.world_size > 1 else Processes()
        yield processes
        if processes.global_rank() == 0:
            processes.broadcast(None)


@contextmanager
def _with_workers(topology: Topology) -> Iterator[Processes]:
    """Each worker leaves a file named by its rank once it has started, and ends when its input closes."""
    with tempfile.TemporaryDirectory(prefix="zoo-") as folder, ExitStack() as stack:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        workers = {}
        for rank in range(1, topology.world_size):
            numbers = rank, topology.world_size, int(topology.cuda)
            command = [sys.executable, "-m", "zoo.training.worker", folder, *map(str, numbers)]
            workers[rank] = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, env=environment))
        for rank, worker in workers.items():
            while not Path(folder, str(rank)).exists():
                if worker.poll() is not None:
                    raise RunError(f"Process {rank} could not start. Its own message is above.")
                time.sleep(0.1)
        with Processes().connected(topology, rendezvous_url(folder)) as processes:
            yield processes


def rendezvous_url(folder: str) -> str:
    """Where the processes of one machine find each other."""
    return f"file://{Path(folder, 'store').as_posix()}"
