"""Two CPU processes under DDP, on loopback."""

import csv
import json
import re
import signal
import socket

import pytest
from lightning.pytorch.trainer.connectors import accelerator_connector

from tests.training.victim import Victim
from zoo.metrics.evaluation import flatten
from zoo.training import checkpoints

pytestmark = pytest.mark.slow
TWO = "--trainer.devices", 2


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))


def test_every_model_trains_as_one_run(every_model, briefly, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(accelerator_connector, "_IS_INTERACTIVE", True)  # As in a notebook.
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path / "cache"))
    assert command("train", *every_model, *briefly, *TWO, "--trainer.val_check_interval", 6)[0] == 0
    (run,) = (tmp_path / "runs").iterdir()
    result = json.loads((run / "result.json").read_text())
    assert (result["world_size"], len(list(run.glob("wandb/offline-run-*")))) == (2, 1)
    assert len(list(tmp_path.glob("cache/features/*/rows.arrow"))) == len(result["stage_minutes"])

    # The two processes validated the last step's weights between them, and then one scored the export.
    with (run / "metrics.csv").open() as file:
        shared = {row["name"]: float(row["value"]) for row in csv.DictReader(file)}
    alone = {key: score for key, score in flatten(result["scores"], "val/").items() if "_given_" not in key}
    assert {key: shared[key] for key in alone} == pytest.approx(alone, abs=0.5)
    if every_model == ("transcharttext",):  # The one whose scores are above zero after six steps.
        assert result["scores"]["rouge_l"] > 0
        assert json.loads(command("evaluate", run, "--json")[1]) == result["scores"]


@pytest.fixture(scope="module")
def t5(briefly):
    return "train", "t5", *briefly, "--model.encoder_config.dropout_rate", 0.0, "--model.max_target", 24


@pytest.fixture(scope="module")
def accumulated(t5, tmp_path_factory):
    """One process that takes two batches a step sees what two processes see."""
    Victim(*t5, "--trainer.accumulate_grad_batches", 2, "--out", run := tmp_path_factory.mktemp("one")).ends(0)
    return run


def test_a_signal_stops_both_and_they_resume(t5, accumulated, tmp_path, assert_same_weights):
    printed = Victim(*t5, *TWO, "--out", tmp_path, moment=2, number=signal.SIGTERM).ends(143)
    assert (printed.count("Saved at step 3."), printed.count("zoo resume")) == (1, 1)
    settings = (config := tmp_path / "config.yaml").read_text()
    config.write_text(re.sub("devices: .*", "devices: 1", settings))
    assert "was on 2 devices" in Victim("resume", tmp_path).ends(2)
    config.write_text(settings)
    Victim("resume", tmp_path).ends(0)
    assert_same_weights(tmp_path, accumulated)


def test_a_lost_process_ends_the_run_and_it_resumes(t5, accumulated, tmp_path, assert_same_weights):
    printed = Victim(*t5, *TWO, "--out", tmp_path, moment=3, children="zoo.training.worker").ends(2)
    assert "Another process of the run has ended" in printed
    Victim("resume", tmp_path).ends(0)
    assert_same_weights(tmp_path, accumulated)


def slurm(rank, port):
    counts = {"SLURM_STEP_NUM_TASKS": 2, "SLURM_NTASKS": 2, "SLURM_NTASKS_PER_NODE": 1, "SLURM_NODELIST": "127.0.0.1"}
    return counts | {"SLURM_PROCID": rank, "SLURM_NODEID": rank, "SLURM_LOCALID": 0, "MASTER_PORT": port}


def test_the_variables_of_srun_make_one_run_of_two_nodes(t5, accumulated, tmp_path, assert_same_weights):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = *t5, "--out", tmp_path / "run", "--resume"
    for _ in ("trains", "is requeued when it has finished"):
        tasks = [Victim(*words, "--trainer.num_nodes", 2, **slurm(rank, port)) for rank in (0, 1)]
        assert ["Saved in" in task.ends(0) for task in tasks] == [True, False]
    assert_same_weights(tmp_path / "run", accumulated)
    assert "2 processes were started" in Victim(*t5, "--out", tmp_path / "other", **slurm(0, port)).ends(2)
    assert "srun or torchrun" in Victim(*t5, "--out", tmp_path / "other", "--trainer.num_nodes", 2).ends(2)
    assert not (tmp_path / "other").exists()


def test_both_save_when_the_clock_of_one_says_so(t5, accumulated, tmp_path, monkeypatch, command, assert_same_weights):
    saved, save = [], checkpoints.AtomicCheckpointIO.save_checkpoint
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)  # The other process keeps its own.
    monkeypatch.setattr(
        checkpoints.AtomicCheckpointIO,
        "save_checkpoint",
        lambda *own, **_: saved.append(own[1]["global_step"]) or save(*own),
    )
    assert command(*t5, *TWO, "--checkpoint_every", "null", "--out", tmp_path)[0] == 0
    assert saved == [1, 2, 3, 4, 5, 6]
    assert_same_weights(tmp_path, accumulated)
