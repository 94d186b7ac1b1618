import shutil

import lightning
import numpy as np
import pytest
import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

import zoo
from zoo.data import ZooDataModule, read_examples
from zoo.errors import ConfigError
from zoo.models import STAR, STARPretraining


class WithLengths(STARPretraining):
    """A fourth objective, added as a user would."""

    def objectives(self):
        return [*super().objectives(), "length"]

    def build(self, fresh):
        super().build(fresh)
        self.length_head = nn.Linear(self.turn_encoder.width, 1)

    def terms(self, views, batch):
        guess = self.length_head(views[0].pieces[:, 0])[:, 0]
        return super().terms(views, batch) | {"length": (guess - batch.turns.piece_mask.sum(1) / 100).square().mean()}


@pytest.fixture(scope="module")
def examples():
    return read_examples("sample", "train")[::10]


def batch_of(model, examples):
    model.meet("sample", examples)
    model.configure_model()
    features = [each for example in examples for each in model.featurizer.encode(example)]
    return model.featurizer.collate(features, np.random.default_rng(0))


def trained(model):
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(accelerator="cpu", max_steps=4, **quiet)
    trainer.fit(model, datamodule=ZooDataModule("sample", size=8, batch_size=4))
    return trainer


@pytest.mark.parametrize("two_views", [True, False])
@pytest.mark.parametrize("only", ["sst", "udt", "mlm"])
def test_each_objective_trains_alone_and_leaves_no_unused_weights(only, two_views, examples):
    model = STARPretraining.from_preset("tiny", two_views=two_views, **{n: n == only for n in ("sst", "udt", "mlm")})
    batch = batch_of(model, examples[:4])
    losses = model.losses(batch)
    model.total_loss(losses).backward()
    assert list(losses) == [only]
    assert [name for name, p in model.named_parameters() if p.requires_grad and p.grad is None] == []


def test_all_objectives_off_is_refused():
    with pytest.raises(ConfigError, match="skip"):
        STARPretraining(sst=False, udt=False, mlm=False)


def test_a_subclass_adds_an_objective_with_a_learned_weight(tmp_path):
    model = WithLengths.from_preset("tiny")
    assert {"loss/length", "sigma/length"} <= set(trained(model).callback_metrics)
    assert model.log_sigma.shape == (4,)
    assert model.log_sigma.all()
    model.export(tmp_path / "stage")
    assert STAR.from_preset("tiny", pretrained=tmp_path / "stage").featurizer.vocabulary == model.featurizer.vocabulary


def test_fixed_weights_stay_at_one_half():
    model = STARPretraining.from_preset("tiny", weighting="fixed")
    trained(model)
    assert not model.log_sigma.any()


def test_only_utterances_are_masked(examples):
    model = STARPretraining.from_preset("tiny")
    batch = batch_of(model, examples)
    turns = batch.turns
    spoken = (turns.piece_nodes >= turns.item_mask.sum(1, keepdim=True)).flatten()
    chosen = torch.zeros_like(spoken).index_fill(0, batch.masked, True)
    assert not (chosen & ~spoken).any()
    assert not ((batch.corrupted != turns.pieces).flatten() & ~chosen).any()
    assert chosen.sum() / spoken.sum() == pytest.approx(0.15, abs=0.005)
    assert (batch.corrupted == model.featurizer.pieces.mask).sum() / chosen.sum() == pytest.approx(0.8, abs=0.08)


def test_the_pretrained_encoder_opens_with_automodel_and_starts_the_parser(star_run):
    stage = star_run.path / "stages" / "pretrain"
    ours = zoo.load(stage, device="cpu")
    inputs = AutoTokenizer.from_pretrained(stage / "encoder")("Which customers live in Oslo?", return_tensors="pt")
    pieces = ours.featurizer.pieces
    assert inputs.input_ids.tolist() == [[pieces.cls, *pieces("which customers live in oslo?"), pieces.sep]]
    expected = ours.turn_encoder.pretrained(inputs.input_ids, inputs.attention_mask)
    torch.testing.assert_close(AutoModel.from_pretrained(stage / "encoder")(**inputs).last_hidden_state, expected)

    parser = STAR.from_preset("tiny", pretrained=stage)
    parser.configure_model()
    torch.testing.assert_close(parser.turn_encoder.state_dict(), ours.turn_encoder.state_dict())
    torch.testing.assert_close(parser.state_head.state_dict(), ours.state_head.state_dict())
    with pytest.raises(ConfigError, match="type_words"):
        STAR.from_preset("tiny", pretrained=stage, type_words=True)


def test_a_hugging_face_folder_is_an_encoder_that_the_export_does_not_need(star_run, examples, tmp_path):
    folder = shutil.copytree(star_run.path / "stages" / "pretrain" / "encoder", tmp_path / "encoder")
    model = STAR.from_preset("tiny", encoder=str(folder), encoder_config=None, train_embeddings=False)
    batch_of(model, examples[:2])
    encoder = model.turn_encoder.pretrained
    assert torch.equal(encoder.embeddings.weight, AutoModel.from_pretrained(folder).get_input_embeddings().weight)
    assert not encoder.embeddings.weight.requires_grad
    assert all(module.training for module in encoder.modules())
    model.export(tmp_path / "export")
    shutil.rmtree(folder)
    torch.testing.assert_close(zoo.load(tmp_path / "export", device="cpu").state_dict(), model.state_dict())
