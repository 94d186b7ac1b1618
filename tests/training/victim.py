"""`zoo ...` in a process of its own, which a signal hits at a chosen moment."""

import multiprocessing
import os
import signal
import sys
import tempfile
from pathlib import Path

import psutil

from zoo.cli import main
from zoo.models.base import ZooModule
from zoo.training.callbacks import ProgressLogging

# Forking from a server that has imported everything saves ten seconds a process.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "zoo.training.loop", "transformers.models.bert.modeling_bert"])


def _after(owner, name, act):
    original = getattr(owner, name)

    def both(*arguments):
        result = original(*arguments)
        act(*arguments)
        return result

    setattr(owner, name, both)


def _run(words, moment, number, children, environment, output):
    os.setpgid(0, 0)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Path(output).open("w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)

    def hit(*_):
        for child in psutil.Process().children() if children else ():
            if children in " ".join(child.cmdline()):
                child.send_signal(number)
                os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        if number != signal.SIGKILL or not children:
            os.killpg(0, number)

    def tear(descriptor):
        os.ftruncate(descriptor, 1000)
        hit()

    if moment == "writing":
        _after(os, "fsync", tear)
    elif moment == "exported":
        _after(ZooModule, "export", hit)
    elif moment == "validating":
        _after(ProgressLogging, "on_validation_start", hit)
    elif moment is not None:
        _after(ProgressLogging, "on_train_batch_start", lambda _, trainer, *__: trainer.global_step == moment and hit())
    sys.exit(main(words))


class Victim:
    """`moment` is a step, or `writing` a file to disk, `validating`, or just after a stage is `exported`.

    Its children with the word `children` in their command get the signal first. SIGKILL then hits only those.
    """

    def __init__(self, *words, moment=None, number=signal.SIGKILL, children=None, **variables):
        self.output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        environment = os.environ | {"WANDB_MODE": "disabled"} | {key: str(value) for key, value in variables.items()}
        environment.pop("WANDB_SERVICE", None)
        arguments = list(map(str, words)), moment, number, children, environment, self.output.name
        self.process = _CONTEXT.Process(target=_run, args=arguments)
        self.process.start()

    def ends(self, status):
        """All that it printed."""
        self.process.join(300)
        self.process.kill()
        with self.output:
            printed = self.output.read().decode()
        assert self.process.exitcode == status, printed
        assert "Traceback" not in printed, printed
        return printed
