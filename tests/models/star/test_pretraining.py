import math
import shutil

import lightning
import numpy as np
import pytest
import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer, ElectraConfig, ElectraForMaskedLM, ElectraForPreTraining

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
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    features = [each for example in examples for each in model.featurizer.encode(example)]
    return model.featurizer.collate(features, np.random.default_rng(0))


def trained(model):
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = lightning.Trainer(accelerator="cpu", max_steps=4, **quiet)
    trainer.fit(model, datamodule=ZooDataModule("sample", size=8, batch_size=4))
    return trainer


@pytest.mark.parametrize("two_views", [True, False])
@pytest.mark.parametrize(("only", "rtd"), [("sst", True), ("udt", False), ("mlm", False), ("mlm", True)])
def test_each_objective_trains_alone_and_leaves_no_unused_weights(only, rtd, two_views, examples):
    switches = {name: name == only for name in ("sst", "udt", "mlm")}
    model = STARPretraining.from_preset("tiny", two_views=two_views, rtd=rtd, **switches)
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


@pytest.mark.parametrize(("rtd", "share"), [(False, 0.8), (True, 0.85)])
def test_only_utterances_are_masked(rtd, share, examples):
    model = STARPretraining.from_preset("tiny", rtd=rtd)
    batch = batch_of(model, examples)
    turns = batch.turns
    spoken = (turns.piece_nodes >= turns.item_mask.sum(1, keepdim=True)).flatten()
    chosen = torch.zeros_like(spoken).index_fill(0, batch.masked.places, True)
    assert not (chosen & ~spoken).any()
    assert not ((batch.masked.corrupted != turns.pieces).flatten() & ~chosen).any()
    assert chosen.sum() / spoken.sum() == pytest.approx(0.15, abs=0.005)
    assert (batch.masked.corrupted == model.featurizer.pieces.mask).sum() / chosen.sum() == pytest.approx(
        share, abs=0.08
    )
    assert (
        rtd
        == ((batch.masked.corrupted == turns.pieces) | (batch.masked.corrupted == model.featurizer.pieces.mask)).all()
    )


@torch.no_grad()
def test_replaced_token_detection_is_the_generators_loss_and_five_times_the_detectors(examples):
    model = STARPretraining.from_preset("tiny", rtd=True)
    batch = batch_of(model, examples[:2])
    turns, heads, table = batch.turns, model.eval().replacing, model.turn_encoder.pretrained.embeddings.weight
    assert heads.generator.get_input_embeddings().weight is table
    states = heads.word_head(heads.generator(input_ids=batch.masked.corrupted, attention_mask=turns.piece_mask)[0])
    filled, generating = turns.pieces.clone(), []
    for place, draw in zip(batch.masked.places.tolist(), batch.masked.draws, strict=True):
        at = divmod(place, filled.shape[1])
        chances = (table @ states[at] + heads.word_bias).softmax(0)
        generating.append(-math.log(chances[filled[at]]))
        filled[at] = next(piece for piece, below in enumerate(chances.cumsum(0)) if below >= draw)
    chances, detecting = heads.detector(model.turn_encoder(turns, filled).pieces).sigmoid(), []
    for turn, place in turns.piece_mask.nonzero().tolist():
        node = turns.piece_nodes[turn, place]
        unused = 0 <= node < turns.item_mask[turn].sum() and not turns.used[turn, node]
        replaced = unused or filled[turn, place] != turns.pieces[turn, place]
        detecting.append(-math.log(chances[turn, place] if replaced else 1 - chances[turn, place]))
    assert model.losses(batch)["mlm"].item() == pytest.approx(np.mean(generating) + 5 * np.mean(detecting), rel=1e-5)


def test_electra_keeps_its_published_generator_and_detector(star_run, examples, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(star_run.path / "stages" / "pretrain" / "encoder")
    sizes = {"vocab_size": len(tokenizer), "embedding_size": 16, "num_hidden_layers": 1, "intermediate_size": 8}
    encoder = ElectraForPreTraining(ElectraConfig(hidden_size=32, **sizes))
    generator = ElectraForMaskedLM(ElectraConfig(hidden_size=8, **sizes))
    folders = {name: str(tmp_path / name) for name in ("encoder", "generator")}
    for part, name in ((encoder, "encoder"), (tokenizer, "encoder"), (generator, "generator")):
        part.save_pretrained(folders[name])
    model = STARPretraining.from_preset("tiny", rtd=True, encoder_config=None, **folders)
    batch = batch_of(model, examples[:2])
    assert model.losses(batch)["mlm"].isfinite()
    torch.testing.assert_close(model.replacing.detector.state_dict(), encoder.discriminator_predictions.state_dict())
    torch.testing.assert_close(model.replacing.generator.encoder.state_dict(), generator.electra.encoder.state_dict())
    with pytest.raises(ConfigError, match="with the encoder's embeddings"):
        batch_of(STARPretraining.from_preset("tiny", rtd=True, generator=folders["generator"]), examples[:2])

    model.export(tmp_path / "export")
    shutil.rmtree(folders["generator"])
    torch.testing.assert_close(zoo.load(tmp_path / "export", device="cpu").state_dict(), model.state_dict())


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
