"""Whatever ends a run, it can be resumed to the weights of an unbroken one."""

import errno
import json
import os
import resource
import signal
from unittest import mock

import pytest
import torch

from tests.training.victim import Victim
from zoo.models import SQAR
from zoo.training import checkpoints
from zoo.training.folder import locked


def saved(run):
    return sorted(path.stem for path in run.glob("checkpoints/*/*.ckpt"))


@pytest.fixture(scope="module")
def sqar(briefly):
    return "train", "sqar", *briefly, "--trainer.val_check_interval", 4, "--trainer.limit_val_batches", 1


@pytest.fixture(scope="module")
def unbroken(sqar, tmp_path_factory):
    Victim(*sqar, "--out", run := tmp_path_factory.mktemp("unbroken")).ends(0)
    return run


@pytest.fixture
def at_step(monkeypatch):
    """Lets a function change one step's losses."""

    def install(step, change):
        def losses(self, batch):
            own = original(self, batch)
            return (change(self, own) or own) if self.global_step == step else own

        original = SQAR.losses
        monkeypatch.setattr(SQAR, "losses", losses)

    return install


@pytest.fixture
def resumes(command, unbroken, monkeypatch, assert_same_weights):
    def check(run):
        monkeypatch.undo()
        assert command("resume", run)[0] == 0
        assert_same_weights(run, unbroken)

    return check


@pytest.mark.slow
def test_a_killed_run_ends_as_an_unbroken_one(every_model, briefly, tmp_path, command, assert_same_weights):
    words, run = ("train", *every_model, *briefly, "--resume", "--out"), tmp_path / "run"
    assert command(*words, tmp_path / "unbroken")[0] == 0
    Victim(*words, run, moment=3).ends(-signal.SIGKILL)
    assert saved(run) == ["step-2"]
    Victim(*words, run, moment="writing").ends(-signal.SIGKILL)
    assert (saved(run), [path.name for path in run.rglob("*.partial/*")]) == (["step-2"], ["step-4.ckpt"])
    for _ in (tmp_path / "unbroken").glob("stages/*"):
        Victim(*words, run, moment="exported").ends(-signal.SIGKILL)
        Victim(*words, run, moment=5).ends(-signal.SIGKILL)
    Victim(*words, run, moment="exported").ends(-signal.SIGKILL)
    assert_same_weights(run, tmp_path / "unbroken")
    assert not list(run.rglob("*.partial"))


@pytest.mark.slow
@pytest.mark.parametrize(("number", "moment", "step"), [(signal.SIGINT, 2, 3), (signal.SIGTERM, "validating", 4)])
def test_a_signal_saves_and_prints_the_command(number, moment, step, sqar, tmp_path, resumes):
    run = tmp_path / "my run"
    printed = Victim(*sqar, "--data.workers", 1, "--out", run, moment=moment, number=number).ends(128 + number)
    assert printed.endswith(f"Saved at step {step}.\nStopped. To continue: zoo resume '{run}'\n")
    assert saved(run) == ["step-2", f"step-{step}"]
    resumes(run)


@pytest.mark.slow
def test_a_signal_after_the_training_stops_the_run_too(sqar, tmp_path, resumes):
    assert "zoo resume" in Victim(*sqar, "--out", tmp_path, moment="exported", number=signal.SIGTERM).ends(143)
    resumes(tmp_path)
    assert saved(tmp_path) == []


@pytest.mark.slow
def test_a_signal_that_also_ends_wandbs_service_saves(sqar, tmp_path, resumes):
    words = *sqar, "--trainer.log_every_n_steps", 1, "--out", tmp_path
    printed = Victim(*words, moment=2, number=signal.SIGTERM, children="wandb-core", WANDB_MODE="offline").ends(143)
    assert printed.count("W&B's service has ended") == 1
    assert printed.endswith(f"Saved at step 3.\nStopped. To continue: zoo resume {tmp_path}\n")
    resumes(tmp_path)


@pytest.mark.slow
def test_a_run_outlives_wandbs_service(sqar, tmp_path, unbroken, assert_same_weights):
    printed = Victim(*sqar, "--out", tmp_path, moment=2, children="wandb-core", WANDB_MODE="offline").ends(0)
    assert "W&B's service has ended" in printed
    assert "scores,0,table-sample/dev/execution," in (tmp_path / "metrics.csv").read_text()
    assert_same_weights(tmp_path, unbroken)


@pytest.mark.slow
def test_a_run_resumes_under_another_version_of_transformers(sqar, tmp_path, command, unbroken, assert_same_weights):
    Victim(*sqar, "--out", tmp_path, moment=3).ends(-signal.SIGKILL)
    with mock.patch("transformers.configuration_utils.__version__", "99.0.0"):
        status, _, notices = command("resume", tmp_path)
    assert (status, "changed" in notices) == (0, False)
    assert_same_weights(tmp_path, unbroken)


@pytest.mark.slow
def test_other_examples_do_not_pass_in_silence(shop, tmp_path, command, refused):
    def write(*columns):
        lines = ({"database": str(shop.path), "question": c, "sql": f"SELECT {c} FROM customers"} for c in columns)
        data.write_text("\n".join(map(json.dumps, lines)))

    data, run = tmp_path / "own.jsonl", tmp_path / "run"
    write("name", "age", "city")
    words = "--preset", "tiny", "--trainer.max_steps", 4, "--checkpoint_every", 2, "--data", data, "--out", run
    Victim("train", "t5", *words, moment=3).ends(-signal.SIGKILL)
    write("name", "age")
    assert "had 3 training examples when the checkpoint was saved, and has 2 now" in refused("resume", run)
    write("name", "age", "id")
    status, _, notices = command("resume", run)
    assert (status, "seem to have changed" in notices) == (0, True)


@pytest.mark.slow
def test_a_run_from_a_gpu_is_scored_without_one(sqar, tmp_path, command):
    Victim(*sqar, "--out", tmp_path, moment="exported").ends(-signal.SIGKILL)
    record = tmp_path / "checkpoints" / "record.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"device": "cuda:0"}))
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("accelerator: cpu", "accelerator: cuda"))
    assert command("resume", tmp_path)[0] == 0


@pytest.mark.slow
def test_the_first_command_resumes_after_the_cure_for_memory(sqar, tmp_path, command):
    Victim(*sqar, "--out", tmp_path, moment=3).ends(-signal.SIGKILL)
    config = tmp_path / "config.yaml"
    config.write_text(config.read_text().replace("gradient_checkpointing: false", "gradient_checkpointing: true"))
    assert command(*sqar, "--out", tmp_path, "--resume")[0] == 0


def _lacks_gpu_memory(*_):
    raise torch.OutOfMemoryError("CUDA out of memory.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda *_: torch.empty(2**60, dtype=torch.uint8), "Out of memory"),
        (_lacks_gpu_memory, "Out of memory"),
        (lambda _, losses: losses | {"tally": losses["tally"] + torch.inf}, "finite between steps 2 and 4"),
        (lambda _, losses: losses | {"tally": (losses["tally"] * 0).sqrt()}, "finite between steps 2 and 4"),
    ],
    ids=["cpu", "gpu", "loss", "gradient"],
)
def test_a_failed_step_leaves_the_checkpoint_before_it(fault, cause, sqar, at_step, tmp_path, refused, resumes):
    at_step(3, fault)
    assert cause in (message := refused(*sqar, "--out", tmp_path))
    assert ("--stages.finetune.model.lr" in message) == ("finite" in cause)
    assert saved(tmp_path) == ["step-2"]
    resumes(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("during", ["checkpoint", "export"])
def test_a_full_disk_leaves_the_checkpoint_before_it(during, sqar, at_step, monkeypatch, tmp_path, refused, resumes):
    def fill(*_):
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, before[1]))

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    if during == "export":
        monkeypatch.setattr(SQAR, "on_fit_end", fill)
    else:
        at_step(3, fill)
    try:
        message = refused(*sqar, "--out", tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert all(text in message for text in ("The disk is full", "zoo resume"))
    assert saved(tmp_path) == (["step-4", "step-6"] if during == "export" else ["step-2"])
    resumes(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut", "flipped"])
def test_a_damaged_checkpoint_is_named_with_the_one_before_it(damage, sqar, tmp_path, refused, resumes):
    Victim(*sqar, "--out", tmp_path, moment=5).ends(-signal.SIGKILL)
    (last,) = tmp_path.glob("checkpoints/*/step-4.ckpt")
    content = bytearray(last.read_bytes())
    content[len(content) // 2] ^= 1
    content[len(content) * 3 // 4] ^= 1
    last.write_bytes(content[:5000] if damage == "cut" else content)
    assert f"{last} is damaged. Delete it, and the run will resume from step-2" in refused("resume", tmp_path)
    last.unlink()
    resumes(tmp_path)


@pytest.mark.slow
def test_a_second_process_on_a_run_is_refused(sqar, tmp_path, resumes):
    Victim(*sqar, "--out", tmp_path, moment=3).ends(-signal.SIGKILL)
    with locked(tmp_path):
        assert "Another process" in Victim("resume", tmp_path).ends(2)
        assert "Another process" in Victim(*sqar, "--out", tmp_path, "--resume").ends(2)
    resumes(tmp_path)


def test_a_failed_write_deletes_no_checkpoint_and_a_good_one_keeps_two(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for step in (8, 9, 10):
        checkpoints.AtomicCheckpointIO().save_checkpoint({"step": step}, tmp_path / f"step-{step}.ckpt")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        checkpoints.AtomicCheckpointIO().save_checkpoint({"step": 11}, tmp_path / "step-11.ckpt")
    left = map(checkpoints.AtomicCheckpointIO().load_checkpoint, checkpoints.saved_in(tmp_path))
    assert list(left) == [{"step": 9}, {"step": 10}]
