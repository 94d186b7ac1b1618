"""DistilBERT and RoBERTa, at a tiny size with random weights, as the encoder of each stage."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

import zoo
from zoo.artifacts.export import Export
from zoo.data import Database, read_examples
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.models import MGCC, SQAR, STAR, STARPretraining
from zoo.models.components.single_table.linking import covering
from zoo.models.layers.pretrained import Pieces, PretrainedEncoder, describe_encoder
from zoo.training.config.request import Request

both = pytest.mark.parametrize("kind", ["distilbert", "roberta"])


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    texts = [turn.utterance for each in read_examples("table-sample", "train") for turn in each.turns]
    texts += ["Who won in Oslo (Norway)?"] * 50  # Often enough for `)?` to be one piece, as RoBERTa has it.
    merged = ByteLevelBPETokenizer()
    merged.train_from_iterator(
        texts, 900, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False
    )
    bytewise = json.loads(merged.to_str())["model"]
    pieces = describe_encoder("random", {}, texts)["tokenizer"]["model"]["vocab"]
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    made = {
        "distilbert": (
            transformers.DistilBertTokenizer(vocab=pieces),
            transformers.DistilBertConfig(vocab_size=len(pieces), dim=16, n_layers=2, n_heads=2, hidden_dim=16),
        ),
        "roberta": (
            transformers.RobertaTokenizer(vocab=bytewise["vocab"], merges=list(map(tuple, bytewise["merges"]))),
            transformers.RobertaConfig(
                vocab_size=len(bytewise["vocab"]), max_position_embeddings=514, type_vocab_size=1, **sizes
            ),
        ),
    }
    folders = {kind: tmp_path_factory.mktemp(kind) for kind in made}
    for kind, (tokenizer, config) in made.items():
        tokenizer.save_pretrained(folders[kind])
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folders[kind])
    return {kind: str(folder) for kind, folder in folders.items()}


@both
@pytest.mark.parametrize(
    ("name", "own", "source", "question"),
    [
        ("star", {}, sample_table("players"), "How many players are there?"),
        ("sqar", {"stages.paraphrase.skip": False}, sample_table("players"), "What is the age of Ada?"),
        ("mgcc", {}, sample_page("report"), "By what percent did sales grow?"),
    ],
    ids=["star", "sqar", "mgcc"],
)
@pytest.mark.slow
def test_the_small_preset_trains_all_stages_and_answers(
    kind, name, own, source, question, encoders, tmp_path, monkeypatch
):
    monkeypatch.setattr("zoo.training.loop._score", lambda *_: None)
    short = {"trainer.max_steps": 1, "data.size": 4, "data.batch_size": 2, "trainer.val_check_interval": None}
    settings = short | own | {"model.encoder": encoders[kind], "model.beam": 1} | ({"model.swap_to": 0} if own else {})
    zoo.train(name, data="sample", preset="small", out=tmp_path, settings=settings)
    config = Export.find(tmp_path).vocabulary()["encoder"]["config"]
    assert (config["model_type"], transformers.AutoConfig.for_model(**config).num_hidden_layers) == (kind, 2)
    assert 0 <= zoo.load(tmp_path).ask(source, question).confidence <= 1


@both
def test_replaced_tokens_are_detected_with_either(kind, encoders):
    model, examples = STARPretraining.from_preset("tiny", encoder=encoders[kind], rtd=True), read_examples("sample")[:2]
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    features = [each for example in examples for each in model.featurizer.encode(example)]
    assert model.losses(model.featurizer.collate(features, np.random.default_rng(0)))["mlm"].isfinite()


@pytest.mark.parametrize(("encoder", "is_folder"), [("clients/acme", True), ("random", False)])
def test_an_encoders_folder_is_saved_with_its_whole_path(encoder, is_folder, encoders, tmp_path, monkeypatch):
    """`zoo push` leaves out the folders of a whole path, and would take `clients/acme` for a Hugging Face name."""
    monkeypatch.chdir(tmp_path)
    folder = shutil.copytree(encoders["roberta"], tmp_path / encoder)
    model = STAR.from_preset("tiny", encoder=encoder)
    model.fit_vocabulary("sample", read_examples("sample")[:2])
    model.configure_model()
    model.export("export")
    stage = Request("star", "sample", "tiny", settings={"model.encoder": encoder}).resolve().last
    assert {Export.find("export").settings["encoder"], stage.model["encoder"]} == {
        str(folder) if is_folder else encoder
    }


@both
def test_512_pieces_get_the_networks_own_states(kind, encoders):
    encoder = PretrainedEncoder(describe_encoder(encoders[kind], {}, ()), encoders[kind], 512).eval()
    mask = torch.arange(512) < torch.tensor([[512], [9]])
    pieces = torch.randint(5, 100, mask.shape).where(mask, Pieces(encoder.vocabulary).pad)
    theirs = transformers.AutoModel.from_pretrained(encoders[kind])(pieces, attention_mask=mask)[0]
    torch.testing.assert_close(encoder(pieces, mask, segments=mask.long())[mask], theirs[mask])


@both
@pytest.mark.parametrize("cls", [STAR, SQAR, MGCC])
def test_513_are_refused(kind, cls, encoders):
    with pytest.raises(zoo.ConfigError, match="at most 512 pieces"):
        cls.from_preset("small", encoder=encoders[kind], max_length=513).prepare()


@both
def test_a_value_that_ends_in_a_sign_is_cut_without_the_question_mark(kind, encoders):
    featurizer, text = SQAR.from_preset("tiny", encoder=encoders[kind]).featurizer, "Who won in Oslo (Norway)?"
    featurizer.fit([])
    question = featurizer.read(text, Database.open(sample_table("players")), 0)
    assert question.cut(*covering(question.offsets, text.index("Oslo"), text.index("?"))) == "Oslo (Norway)"


def test_a_stored_model_that_claims_514_still_opens(encoders, tmp_path):
    model = STAR.from_preset("tiny", encoder=encoders["roberta"])
    model.fit_vocabulary("sample", read_examples("sample")[:2])
    model.configure_model()
    model.hparams["max_length"] = 514
    model.export(tmp_path)
    assert zoo.load(tmp_path).hparams["max_length"] == 514
