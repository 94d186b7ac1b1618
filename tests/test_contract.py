"""What every registered model must do. A new model is tested by being registered."""

import dataclasses
import inspect
import json
import shutil
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import lightning
import numpy as np
import pytest
import torch
import yaml
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from torch.utils._python_dispatch import TorchDispatchMode

import zoo
from zoo.data import Reader, ZooDataModule, to_dataset
from zoo.data.registry import open_readers
from zoo.metrics.evaluation import METRICS, evaluate
from zoo.models import ZooPredictor
from zoo.models.presets import preset_files
from zoo.models.registry import MODELS, MODULES
from zoo.training.callbacks import recompute_layers
from zoo.training.config.resolving import resolve

SWITCHED = {
    "star-line-graph": ("star", {"line_graph": True, "relation_layers": 2}),
    "star-rtd": ("star-pretraining", {"rtd": True}),
}
"""Switches that bring a network of their own, which the tiny presets leave off."""
CLASSES = MODULES.classes()
PREDICTORS = [name for name, cls in CLASSES.items() if issubclass(cls, ZooPredictor) and name != "grammar-parser"]
"""GrammarParser predicts as the models that extend it do, so it is tried only as a stage."""
PREDICTORS += ["star-line-graph"]
PAPER_FILES = {"__init__", "model", "settings", "features", "network", "decoding", "losses", "pretraining"}

every_model = pytest.mark.parametrize("name", PREDICTORS)
every_stage = pytest.mark.parametrize("name", [*CLASSES, *SWITCHED])


@pytest.fixture(scope="module")
def device(request):
    chosen = request.config.getoption("--device")
    if chosen == "cuda" and not torch.cuda.is_available():
        pytest.exit("PyTorch finds no CUDA device.", returncode=1)
    return chosen


@pytest.fixture
def examples(name):
    (reader,) = open_readers("sample", tiny(name))
    return reader.read("train")[::25]


@pytest.fixture
def run(name, tiny_runs):
    if name in SWITCHED:
        model, switches = SWITCHED[name]
        return tiny_runs(model, **{f"model.{key}": value for key, value in switches.items()})
    model = name.partition("-")[0]
    return tiny_runs(name) if name == model else tiny_runs(model, data=CLASSES[name].sample)


@pytest.fixture
def few_held_out(monkeypatch):
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda own, split: read(own, split)[: None if split == "train" else 3])


def tiny(name):
    torch.manual_seed(0)
    name, switches = SWITCHED.get(name, (name, {}))
    return MODULES.find(name, lightning.LightningModule).from_preset("tiny", **switches)


def plain_trainer(device, **settings):
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "num_sanity_val_steps": 0}
    return lightning.Trainer(accelerator=device, devices=1, **quiet | settings)


def built_with_batch(name, examples, device):
    model = tiny(name)
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    for key, parameter in model.named_parameters():
        if "lora_B" in key:  # It starts at zero, which hides an adapter's other half and its dropout.
            torch.nn.init.normal_(parameter, std=0.1)
    features = [each for example in examples for each in model.featurizer.encode(example)]
    batch = model.featurizer.collate(features, np.random.default_rng(0))
    return model.to(device), model.transfer_batch_to_device(batch, torch.device(device), 0)


def spread(examples, count):
    """A few from all over the sample, since predicting is slow."""
    return examples[:: max(len(examples) // count, 1)][:count]


def same(first, second):
    """Equal, but for rounding in floats."""
    if dataclasses.is_dataclass(first):
        return type(first) is type(second) and same(list(vars(first).values()), list(vars(second).values()))
    if isinstance(first, list | tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return first == (pytest.approx(second, rel=1e-3) if isinstance(first, float) else second)


@pytest.mark.slow
@every_model
def test_it_overfits_a_few_examples(name, device):
    class Scoring(lightning.Callback):
        def on_train_batch_end(self, trainer, *_):
            if trainer.global_step in (70, 100, 140, 200):
                scores = evaluate(reader.metrics, model.predict(learned), learned).scores
                headlines.append(next(iter(scores.values())))
                trainer.should_stop = headlines[-1] == 100

    model, data, headlines = tiny(name), ZooDataModule("sample", size=3, batch_size=16), []
    learned, (reader,) = data.training_examples(model), open_readers("sample", model)
    plain_trainer(device, max_steps=200, limit_val_batches=0, callbacks=Scoring()).fit(model, datamodule=data)
    assert headlines[-1] == 100


@every_stage
def test_every_parameter_gets_a_gradient(name, examples, device):
    model, batch = built_with_batch(name, examples, device)
    model.total_loss(losses := model(batch)).backward()
    assert set(losses) <= set(model.loss_terms)
    trained = {key: p for key, p in model.named_parameters() if "lora_" in key} or dict(model.named_parameters())
    assert [key for key, p in trained.items() if p.grad is None or not p.grad.any()] == []


@every_stage
def test_dropout_is_on_in_training_and_only_then(name, examples, device):
    model, batch = built_with_batch(name, examples, device)

    def loss():
        return model.total_loss(model.losses(batch)).item()

    assert all(module.training for module in model.modules())
    assert loss() != loss()
    model.eval()
    assert loss() == pytest.approx(loss(), rel=1e-6)


@every_stage
def test_losses_are_finite_in_bf16(name, examples, device):
    model, batch = built_with_batch(name, examples, device)
    types = set()
    for lstm in (each for each in model.modules() if isinstance(each, torch.nn.LSTM)):
        lstm.register_forward_hook(lambda _, __, found: types.add(found[0].dtype))
    with torch.autocast(device, torch.bfloat16):
        loss = model.total_loss(model.losses(batch))
    assert torch.float16 not in types
    loss.backward()
    assert loss.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters() if parameter.requires_grad)


@every_stage
def test_no_step_reads_a_number_from_its_device(name, examples, device):
    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, _, arguments=(), options=None):
            masking = "index" in str(operation) and any(
                getattr(each, "dtype", None) == torch.bool for own in arguments if isinstance(own, list) for each in own
            )
            sized_by_data = torch.Tag.dynamic_output_shape in operation.tags and "index" not in str(operation)
            copying = operation == torch.ops.aten.lift_fresh.default and arguments[0].dim()  # A list becomes a tensor.
            if masking or copying or sized_by_data or torch.Tag.data_dependent_output in operation.tags:
                callers = (each for each in traceback.extract_stack()[-2::-1] if "/torch/" not in each.filename)
                waits.append(f"{operation} in {next(callers).line}")
            return operation(*arguments, **options or {})

    (model, batch), waits = built_with_batch(name, examples, device), []
    with Watching():
        model.total_loss(model.losses(batch)).backward()
    assert set(waits) == set()


@every_stage
def test_a_step_makes_its_tensors_on_the_models_device(name, examples, device):
    model, batch = built_with_batch(name, examples, device)
    with torch.device("meta"):  # What names no device is made here, and then cannot meet the others.
        assert model.total_loss(model.losses(batch)).isfinite()


@every_stage
def test_gradient_checkpointing_keeps_less_and_changes_no_gradient(name, examples, device):
    def step(recomputing):
        (model, batch), kept = built_with_batch(name, examples, device), []
        if recomputing:
            recompute_layers(model)
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each: kept.append(each.numel()) or each, lambda each: each
        ):
            loss = model.total_loss(model.losses(batch))
        loss.backward()
        stacked = any(isinstance(module, torch.nn.ModuleList) and len(module) for module in model.modules())
        return sum(kept), [parameter.grad for parameter in model.parameters()], stacked

    (kept, gradients, stacked), (kept_less, recomputed, _) = step(False), step(True)
    rounding = {} if device == "cpu" else {"rtol": 1e-3, "atol": 1e-4}  # CUDA adds up in no fixed order.
    torch.testing.assert_close(recomputed, gradients, **rounding)
    assert kept_less < kept or not stacked


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
def test_gradients_are_clipped(precision, device):
    class Watching(lightning.Callback):
        def on_train_batch_end(self, trainer, model, *_):
            self.norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters() if p.grad is not None])

    trainer = plain_trainer(
        device, max_steps=1, limit_val_batches=0, precision=precision, gradient_clip_val=0.01, callbacks=Watching()
    )
    trainer.fit(tiny("sqar"), datamodule=ZooDataModule("sample", size=4))
    assert trainer.callbacks[0].norm.item() == pytest.approx(0.01, rel=1e-3)


@every_model
def test_padding_and_batch_mates_change_no_prediction(run, examples, device):
    model = zoo.load(run.path, device=device)
    together = model.predict(examples := spread(examples, 5))
    assert same(together, [model.predict([example])[0] for example in examples])
    assert not same(together, together[::-1])


def test_a_loaded_model_trains_with_its_dropout(tiny_runs, device):
    model, modes = zoo.load(tiny_runs("sqar").path), []
    model.grounder.register_forward_hook(lambda module, *_: modes.append(module.training))
    plain_trainer(device, max_steps=1, limit_val_batches=0).fit(model, datamodule=ZooDataModule("sample", size=3))
    assert set(modes) == {True}


def test_the_network_is_built_outside_lightnings_device_context(monkeypatch, device):
    model, entered = tiny("t5"), []
    trainer = plain_trainer(device, max_steps=1, limit_val_batches=0)
    monkeypatch.setattr(trainer.strategy, "tensor_init_context", lambda: nullcontext(entered.append(model.built)))
    trainer.fit(model, datamodule=ZooDataModule("sample", size=3))
    assert entered == [True]


@every_model
def test_sixteen_threads_get_the_answers_of_one(run, examples, device):
    alone, shared = (zoo.load(run.path, device=device) for _ in range(2))
    asked = [[example] for example in sorted(examples, key=lambda example: len(getattr(example, "turns", ())))[:4]]
    with ThreadPoolExecutor(16) as pool:
        together, singly = list(pool.map(shared.predict, asked * 4)), list(map(alone.predict, asked)) * 4
    assert together == singly if device == "cpu" else same(together, singly)  # CUDA adds up in no fixed order.


@every_model
def test_removing_labels_changes_no_prediction(run, examples, device):
    model = zoo.load(run.path, device=device)
    examples = spread(examples, 4)
    bare = [example.without_labels() for example in examples]
    assert not any(example.labelled for example in bare)
    with model.predicting():  # `predict` strips labels itself, so this goes around it.
        assert same(model.infer(examples), model.predict(bare))


@pytest.mark.parametrize("name", ["sqar", "mgcc", "transcharttext"])
def test_a_dataset_gets_the_predictions_of_its_examples(run, examples, device):
    model = zoo.load(run.path, device=device)
    assert same(model.predict(to_dataset(examples[:2])), model.predict(examples[:2]))


@every_model
def test_its_export_loads_offline_and_predicts_the_same(name, examples, device, tmp_path, monkeypatch):
    model = tiny(name)
    plain_trainer(device, max_steps=15, limit_val_batches=0).fit(model, datamodule=ZooDataModule("sample", size=20))
    model.export(tmp_path / "export")
    expected = model.to(device).predict(examples := spread(examples, 4))
    assert model.training

    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("Loading used the network."))
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("Loading used pickle."))
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path / "empty"))
    state = torch.get_rng_state()
    assert same(zoo.load(tmp_path / "export", device=device).predict(examples), expected)
    assert torch.equal(torch.get_rng_state(), state)
    assert {path.suffix for path in (tmp_path / "export").iterdir()} == {".json", ".safetensors"}
    config = json.loads((tmp_path / "export" / "config.json").read_text())
    assert (config["format_version"], config["module"]) == (1, MODULES.name_of(type(model)))


@every_stage
def test_it_trains_in_a_plain_trainer(name, device, tmp_path, few_held_out):
    model, data = tiny(name), ZooDataModule("sample", size=8, batch_size=4)
    trainer = plain_trainer(device, max_epochs=2, logger=CSVLogger(tmp_path), log_every_n_steps=1)
    trainer.fit(model, datamodule=data)
    assert trainer.global_step == 2 * data.batches_per_epoch
    assert trainer.callback_metrics["loss/total"].isfinite()
    logs = tmp_path / "lightning_logs" / "version_0"
    assert yaml.safe_load((logs / "hparams.yaml").read_text()) == dict(model.hparams)
    assert ("val/" if isinstance(model, ZooPredictor) else "loss/total") in (logs / "metrics.csv").read_text()

    trainer.save_checkpoint(tmp_path / "last.ckpt")
    restored = type(model).load_from_checkpoint(tmp_path / "last.ckpt", map_location="cpu", weights_only=True)
    torch.testing.assert_close(restored.state_dict(), model.cpu().state_dict())


@every_model
def test_lightning_predicts_with_it_and_logs_its_metrics(run, device, few_held_out):
    def scoring(batch):
        model.metric.update(model(batch), batch.examples)
        model.log("own", model.metric)

    model, data = zoo.load(run.path, device=device), ZooDataModule("sample")
    (reader,) = open_readers("sample", model)
    expected = model(examples := reader.read("dev"))
    assert len(expected) == len(examples)
    (predicted,) = plain_trainer(device).predict(model, datamodule=data)
    assert same(predicted, expected)

    model.metric, model.test_step = METRICS.find(reader.metrics[0], object)(), scoring
    headline = next(iter(evaluate(reader.metrics[:1], expected, examples).scores.values()))
    assert plain_trainer(device).test(model, datamodule=data, verbose=False) == [{"own": pytest.approx(headline)}]


@every_model
def test_a_checkpoint_that_is_loaded_back_predicts_as_it_did(run, device, tmp_path, few_held_out):
    class Predicting(lightning.Callback):
        def on_validation_end(self, trainer, model):
            predicted[trainer.global_step] = model(examples)

    model, data, predicted = zoo.load(run.path, settings={"model.beam": 1}), ZooDataModule("sample", size=4), {}
    examples = open_readers("sample", model)[0].read("dev")
    count = next(key for key, score in run.scores.items() if isinstance(score, int))
    saving = ModelCheckpoint(tmp_path, monitor=f"val/{count}", mode="max")  # It never rises, so the first is the best.
    settings = {"max_steps": 2, "val_check_interval": 1, "check_val_every_n_epoch": None, "enable_checkpointing": True}
    trainer = plain_trainer(device, callbacks=[Predicting(), saving], **settings)
    trainer.fit(model, datamodule=data)
    restored = type(model).load_from_checkpoint(saving.best_model_path, weights_only=True)
    assert same(restored(examples), predicted[1])
    assert same(trainer.predict(model, datamodule=data, ckpt_path="best", weights_only=True), [predicted[1]])


@pytest.mark.parametrize("name", zoo.list_models())
def test_all_its_presets_are_valid(name):
    presets = preset_files(MODELS.find(name, lightning.LightningModule))
    assert set(presets) - {"best"} == {"tiny", "small", "paper"}
    for preset in presets:
        for stage in resolve({"name": name, "preset": preset}).stages.values():
            assert stage.module_class(**stage.model).hparams.items() <= stage.model.items()


@pytest.mark.parametrize("name", zoo.list_models())
def test_its_folder_has_the_usual_files_and_cites_its_paper(name):
    folder = Path(inspect.getfile(cls := CLASSES[name])).parent
    assert (folder.name, Path(inspect.getfile(cls)).name) == (name, "model.py")
    assert {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.py")} <= PAPER_FILES
    assert vars(cls)["citation"] in " ".join((folder / "README.md").read_text().split())


@pytest.mark.parametrize("name", CLASSES)
def test_every_setting_is_a_field_with_a_line_of_help(name):
    own = dataclasses.fields(CLASSES[name].settings_class())
    assert {field.name for field in own} == set(CLASSES[name].default_settings())
    assert [field.name for field in own if not field.metadata["help"].endswith(".")] == []


@pytest.mark.parametrize("name", CLASSES)
def test_a_setting_that_changes_the_features_changes_their_fingerprint(name, examples):
    def encoded(model):
        model.featurizer.vocabulary = vocabulary
        return repr([model.featurizer.encode(example) for example in examples[:3]])

    usual = tiny(name)
    usual.fit_vocabulary("sample", examples)
    vocabulary = usual.featurizer.vocabulary
    expected, stale = encoded(usual), []
    for key, value in usual.hparams.items():
        if type(value) in (bool, int):
            try:
                changed = type(usual)(**usual.hparams | {key: not value if type(value) is bool else value // 4 + 2})
            except zoo.ConfigError:
                continue
            changed.featurizer.fit(examples)
            alike = changed.featurizer.fingerprint() == usual.featurizer.fingerprint()
            if alike and changed.featurizer.vocabulary == vocabulary and encoded(changed) != expected:
                stale.append(key)
    assert stale == []


@every_model
def test_an_export_from_before_its_settings_existed_predicts_the_same(run, examples, tmp_path):
    model = zoo.load(run.path, device="cpu")
    config = json.loads((older := shutil.copytree(run.path / "model", tmp_path / "older") / "config.json").read_text())
    kept = {key: value for key, value in config["settings"].items() if value != model.default_settings()[key]}
    assert len(kept) < len(config["settings"])
    older.write_text(json.dumps(config | {"settings": kept}))
    loaded = zoo.load(older.parent, device="cpu")
    assert loaded.settings == model.settings
    assert loaded.predict(examples[:1]) == model.predict(examples[:1])
