import csv
import json
import shutil
import signal
from types import SimpleNamespace

import pytest
import torch

import zoo
from zoo.artifacts.export import Export
from zoo.metrics.evaluation import flatten
from zoo.models import STAR, STARPretraining
from zoo.training import checkpoints, hardware, loop

SHORT = {"trainer.max_steps": 6, "data.size": 5, "data.batch_size": 4, "model.beam": 1, "trainer.log_every_n_steps": 1}


def train(out, **options):
    return zoo.train("star", preset="tiny", out=out, **options | {"settings": SHORT | options.get("settings", {})})


def logged(path):
    with (path / "metrics.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_run_folder_holds_the_whole_story(star_run):
    names = {"config.yaml", "result.json", "metrics.csv", "wandb", "predictions", "checkpoints", "model", "stages"}
    assert {path.name for path in star_run.path.iterdir()} == names
    text = (star_run.path / "result.json").read_text()
    result = json.loads(text)
    assert {"commit", "hardware", "minutes", "peak_memory_gb"} <= set(result)
    assert [result[key] for key in ("command", "seed", "data", "split", "world_size", "scores")] == [
        *("zoo train star --preset tiny", 0, "sample", "dev", 1, star_run.scores)
    ]
    assert '"/' not in text
    verdicts = (star_run.path / "predictions" / "sample-dev.verdicts.jsonl").read_text().splitlines()
    right = [json.loads(line)["execution"] for line in verdicts]
    assert star_run.scores["execution"] == pytest.approx(100 * sum(right) / len(right))


def test_the_csv_has_each_loss_term_the_rate_the_speed_and_the_scores(star_run):
    rows = logged(star_run.path)
    names = {stage: {r["name"] for r in rows if r["stage"] == stage} for stage in ("pretrain", "finetune", "scores")}
    assert {"loss/sst", "loss/udt", "loss/mlm", "sigma/udt", "accuracy/whole_state"} <= names["pretrain"]
    assert {"loss/actions", "loss/relevance", "loss/total", "learning_rate", "examples_per_second"} <= names["finetune"]
    result = json.loads((star_run.path / "result.json").read_text())
    expected = flatten(star_run.scores | {"confidence": result["confidence"]}, "sample/dev/")
    expected |= {key: result[key] for key in ("parameters", "seconds_per_example")}
    assert {r["name"]: float(r["value"]) for r in rows if r["stage"] == "scores"} == expected


@pytest.fixture(scope="module")
def settings():
    validating = {"trainer.val_check_interval": 4, "trainer.limit_val_batches": 1}
    return {"checkpoint_every": 2, "trainer.accumulate_grad_batches": 2, **validating}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, settings):
    return train(tmp_path_factory.mktemp("unbroken"), settings=settings)


@pytest.mark.slow
@pytest.mark.parametrize(("stage", "step"), [(STARPretraining, 3), (STAR, 0), (STAR, 2), (STAR, 5)])
def test_a_resumed_run_ends_as_an_unbroken_one(
    stage, step, unbroken, settings, tmp_path, monkeypatch, command, assert_same_weights
):
    def failing(self, batch):
        if self.global_step == step:
            raise MemoryError
        return losses(self, batch)

    losses = stage.losses
    with monkeypatch.context() as patch, pytest.raises(zoo.RunError, match="Out of memory"):
        patch.setattr(stage, "losses", failing)
        train(tmp_path, settings=settings)
    assert len(list(tmp_path.glob("checkpoints/*/*.ckpt"))) == step // 2
    if step == 5:
        assert command("resume", tmp_path)[0] == 0
    else:
        assert train(tmp_path, settings=settings, resume=True).scores == unbroken.scores
    assert_same_weights(tmp_path, unbroken.path)
    curves = [[row for row in logged(path) if row["name"] == "loss/total"] for path in (tmp_path, unbroken.path)]
    assert curves[0] == curves[1]


@pytest.mark.slow
def test_its_config_repeats_a_run_and_another_seed_does_not(unbroken, tmp_path, assert_same_weights):
    assert_same_weights(zoo.train(config=unbroken.path / "config.yaml", out=tmp_path / "again").path, unbroken.path)
    with pytest.raises(AssertionError):
        assert_same_weights(
            zoo.train(config=unbroken.path / "config.yaml", out=tmp_path / "other", seed=1).path, unbroken.path
        )


@pytest.mark.slow
def test_loader_workers_change_nothing(unbroken, settings, tmp_path, assert_same_weights):
    assert_same_weights(train(tmp_path, settings=settings | {"data.workers": 1}).path, unbroken.path)


def test_ctrl_c_says_how_to_resume_and_still_works_afterwards(tmp_path, monkeypatch, command):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(STARPretraining, "fit_vocabulary", interrupt)
    handler = signal.getsignal(signal.SIGINT)
    status, _, err = command("train", "star", "--preset", "tiny", "--out", tmp_path)
    assert (status, signal.getsignal(signal.SIGINT)) == (130, handler)
    assert f"zoo resume {tmp_path}" in err


def test_a_folder_in_use_is_never_overwritten(star_run, tmp_path, refused, command):
    before = (star_run.path / "result.json").read_bytes()
    base = ("train", "star", "--preset", "tiny", "--out")
    assert "--resume" in refused(*base, star_run.path)
    assert "other settings" in refused(*base, star_run.path, "--resume", "--seed", 1)
    assert command(*base, star_run.path, "--resume")[0] == 0
    assert (star_run.path / "result.json").read_bytes() == before
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an empty folder" in refused(*base, tmp_path)
    assert "holds no run" in refused("resume", tmp_path)


def test_init_keeps_the_weights_and_vocabulary_and_skips_pretraining(star_run, tmp_path, assert_same_weights):
    frozen = {"model.lr": 0, "model.encoder_lr": 0}
    run = zoo.train("star", data="sample", init=star_run.path, out=tmp_path, settings=SHORT | frozen)
    assert not (run.path / "stages").exists()
    assert Export.find(run.path).vocabulary() == Export.find(star_run.path).vocabulary()
    assert_same_weights(run.path, star_run.path)


def test_a_stage_takes_its_weights_from_another_run(star_run, tmp_path):
    borrowed = {"stages.pretrain.skip": True, "stages.pretrain.init": str(star_run.path), "model.encoder_lr": 0}
    weights = Export.find(train(tmp_path, settings=borrowed).path).weights()
    source = Export.find(star_run.path / "stages" / "pretrain").weights()
    assert all(torch.equal(weights[key], value) for key, value in source.items() if ".pretrained." in key)
    assert {row["stage"] for row in logged(tmp_path)} == {"finetune", "scores"}


def test_the_first_command_works_with_neither_data_nor_encoder(tmp_path, monkeypatch, command):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    status, out, err = command("train", "star", "--trainer.max_steps", 2, "--model.beam", 1)
    assert status == 0
    assert f"save it as {tmp_path / 'data' / 'sparc.zip'}" in err
    assert all(notice in err for notice in ("bundled sample instead", "random weights", "wandb sync"))
    assert "sample dev" in out
    assert len(list(tmp_path.glob("runs/star-sample-*/model"))) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--data sparc", "sparc.zip"),
        ("--preset small", "sparc.zip"),
        ("--data sample", "encoder"),
        ("--model.encoder a/b", "a/b"),
    ],
)
def test_nothing_that_was_named_falls_back(flags, cause, tmp_path, monkeypatch, refused):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "data"))
    assert cause in refused("train", "star", "--out", tmp_path / "run", *flags.split())


@pytest.mark.parametrize(("native", "precision"), [(True, "bf16-mixed"), (False, "32-true")])
def test_bf16_is_chosen_only_where_the_cpu_has_it(native, precision, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert hardware.fastest_precision("cpu") == precision


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.safetensors", "cut", "damaged"),
        ("tokenizer.json", "{", "damaged"),
        ("config.json", "{}", "does not describe"),
        ("config.json", '{"format_version": 2}', "newer"),
    ],
)
def test_a_damaged_export_is_refused(name, content, cause, star_run, tmp_path):
    shutil.copytree(star_run.path / "model", tmp_path / "model")
    (tmp_path / "model" / name).write_text(content)
    with pytest.raises(zoo.RunError, match=cause):
        zoo.load(tmp_path)


def test_threads_add_up_in_a_fixed_order_in_training():
    values, places, threads = torch.randn(200_000), torch.randint(5, (200_000,)), torch.get_num_threads()

    def gradient(count):
        torch.set_num_threads(count)
        table = torch.zeros(5, requires_grad=True)
        table[places].backward(values)
        return table.grad

    with hardware.training_kernels(torch.device("cpu")):
        gradients = [gradient(count) for count in (1, 4, 4, threads)]
    assert all(torch.equal(each, gradients[0]) for each in gradients)
    assert not torch.are_deterministic_algorithms_enabled()


def test_one_changed_bit_in_the_weights_is_refused(star_run, tmp_path):
    shutil.copytree(star_run.path / "model", tmp_path / "model")
    content = bytearray((path := tmp_path / "model" / "model.safetensors").read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)
    with pytest.raises(zoo.RunError, match="damaged"):
        zoo.load(tmp_path)


def test_an_export_replaces_only_an_export(star_run, tmp_path, assert_same_weights):
    model = zoo.load(star_run.path)
    model.export(tmp_path / "export")
    model.export(tmp_path / "export")
    assert_same_weights(tmp_path / "export", star_run.path)
    (tmp_path / "export" / "notes.txt").write_text("mine")
    for folder in (tmp_path, tmp_path / "export"):
        with pytest.raises(zoo.RunError, match="another folder"):
            model.export(folder)
    assert (tmp_path / "export" / "notes.txt").read_text() == "mine"


def test_an_export_keeps_a_file_in_its_subfolder_and_a_link_to_it(star_run, tmp_path):
    stage = zoo.load(star_run.path / "stages" / "pretrain")
    (tmp_path / "real").mkdir()
    (link := tmp_path / "link").symlink_to(tmp_path / "real")
    stage.export(link)
    assert link.is_symlink()
    (notes := tmp_path / "real" / "encoder" / "notes.txt").write_text("mine")
    with pytest.raises(zoo.RunError, match="another folder"):
        stage.export(link)
    assert notes.read_text() == "mine"


def test_a_folder_is_not_taken_for_empty_because_it_has_a_lock(tmp_path, refused):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "lock").touch()
    (tmp_path / "metrics.csv").write_text("mine")
    assert "not an empty folder" in refused("train", "t5", "--preset", "tiny", "--out", tmp_path)
    assert (tmp_path / "metrics.csv").read_text() == "mine"


@pytest.fixture
def captions(tmp_path, monkeypatch):
    """Trains a run's only stage, and stops before scoring it."""

    def run(resume=False, **settings):
        short = {"trainer.max_steps": 7, "data.size": 4, "data.batch_size": 2}
        zoo.train("ws2017", preset="tiny", out=tmp_path, resume=resume, settings=short | settings)

    monkeypatch.setattr(loop, "_score", lambda *_: None)
    return run


@pytest.mark.parametrize(("settings", "steps"), [({}, [3, 6, 7]), ({"checkpoint_every": 5}, [5, 7])])
def test_checkpoints_follow_the_clock_unless_steps_are_given(settings, steps, captions, monkeypatch):
    clock, saved = SimpleNamespace(now=0), []

    def six_minutes_pass(*_):
        clock.now += 360

    monkeypatch.setattr(checkpoints, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(checkpoints.Checkpointing, "on_train_batch_start", six_minutes_pass)
    monkeypatch.setattr(checkpoints.AtomicCheckpointIO, "save_checkpoint", lambda _, own, *__, **___: saved.append(own))
    captions(**settings)
    assert [checkpoint["global_step"] for checkpoint in saved] == steps


def test_a_run_that_holds_a_count_of_steps_goes_on_under_the_command_without_one(captions, tmp_path):
    captions(checkpoint_every=200)
    (kept := tmp_path / "checkpoints" / "train" / "step-7-kept.ckpt").parent.mkdir()
    kept.write_text("mine")
    captions(resume=True)
    assert kept.read_text() == "mine"
    with pytest.raises(zoo.RunError, match="other settings"):
        captions(resume=True, checkpoint_every=3)
