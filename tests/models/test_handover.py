"""Weights pass from an export to a module whole, or the module says what does not fit."""

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import zoo
from zoo.artifacts.export import Export
from zoo.data import read_examples
from zoo.models import MGCC, SQAR, STAR, SQARParaphrasing, STARPretraining


class Adapted(nn.Module):
    """A layer wrapped as LoRA wraps it."""

    def __init__(self, base):
        super().__init__()
        self.base, self.low = base, nn.Parameter(torch.zeros(1))


def wrap(parent, name):
    setattr(parent, name, Adapted(getattr(parent, name)))


def rename(parent, name):
    parent.renamed = getattr(parent, name)
    delattr(parent, name)


def changed(cls, change):
    class Changed(cls):
        def build(self, fresh):
            super().build(fresh)
            change(self)

    return Changed


def wrap_a_query(model):
    wrap(model.turn_encoder.pretrained.model.encoder.layer[0].attention.self, "query")


def built(model, data=None):
    if data:
        model.fit_vocabulary(data, read_examples(data, "train")[:4])
    model.configure_model()
    return model


@pytest.fixture
def pretrained(star_run):
    return star_run.path / "stages" / "pretrain"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (wrap_a_query, "self.query.low"),
        (lambda model: wrap(model, "turn_encoder"), "turn_encoder.low"),
        (lambda model: rename(model, "turn_encoder"), "renamed.pretrained|renamed.marks"),
        (lambda model: rename(model, "state_head"), "state_head.0"),
        (lambda model: setattr(model, "teacher", model.pretrained_encoder(False)), "teacher.model"),
    ],
)
def test_a_last_stage_that_moves_what_it_inherits_is_refused(change, named, pretrained):
    model = changed(STAR, change).from_preset("tiny", pretrained=pretrained)
    for _ in ("at first", "and when tried again"):
        with pytest.raises(zoo.RunError, match=f"({named}).*starting_weights"):
            model.configure_model()


@pytest.mark.parametrize(
    ("first", "last", "data", "part"),
    [(STARPretraining, STAR, "sample", "turn_encoder"), (SQARParaphrasing, SQAR, "paraphrase-sample", "abstractor")],
)
@pytest.mark.parametrize("change", [wrap, rename])
def test_so_is_the_export_of_an_earlier_stage_that_moved_it(first, last, data, part, change, tmp_path):
    moved = built(changed(first, lambda model: change(model, part)).from_preset("tiny"), data)
    moved.export_extras = id
    moved.export(tmp_path)
    with pytest.raises(zoo.RunError, match="would stay random"):
        built(last.from_preset("tiny", pretrained=tmp_path))


@pytest.mark.parametrize(("name", "cls"), [("star", STAR), ("mgcc", MGCC)])
@pytest.mark.parametrize("change", [wrap, rename])
def test_a_subclass_takes_all_of_a_whole_model(name, cls, change, tiny_runs):
    model = changed(cls, lambda model: change(model, "decoder")).from_preset("tiny")
    model.start_from(tiny_runs(name).path)
    with pytest.raises(zoo.RunError, match="no place in it, such as decoder"):
        model.configure_model()


def test_a_subclass_that_maps_the_names_gets_the_weights(pretrained):
    class Mapped(changed(STAR, wrap_a_query)):
        def starting_weights(self, export):
            weights, wrapped = super().starting_weights(export), "layer.0.attention.self.query."
            added = {name: weight for name, weight in self.state_dict().items() if name.endswith(".low")}
            return {name.replace(wrapped, f"{wrapped}base."): weight for name, weight in weights.items()} | added

    def query(model):
        return model.turn_encoder.pretrained.model.encoder.layer[0].attention.self.query

    model = built(Mapped.from_preset("tiny", pretrained=pretrained))
    assert torch.equal(query(model).base.weight, query(zoo.load(pretrained)).weight)


def test_a_subclass_may_add_a_part(star_run):
    model = changed(STAR, lambda model: setattr(model, "head", nn.Linear(2, 2))).from_preset("tiny")
    model.start_from(star_run.path)
    weights = Export.find(star_run.path).weights()
    torch.testing.assert_close({name: built(model).state_dict()[name] for name in weights}, weights)
    with pytest.raises(zoo.RunError, match="has its weights already"):
        model.start_from(star_run.path)


def test_a_reader_that_cannot_take_the_retrievers_weights_is_refused(tiny_runs):
    class Wrapped(MGCC):
        def build_reader(self, fresh):
            super().build_reader(fresh)
            wrap(self.reader, "projection")

    with pytest.raises(zoo.RunError, match="do not fit the reader of Wrapped"):
        built(Wrapped.from_preset("tiny", retriever=tiny_runs("mgcc").path / "stages" / "retriever"), "page-sample")


def test_sqar_takes_the_abstractor_and_starts_its_own_marks(tmp_path):
    (first := built(SQARParaphrasing.from_preset("tiny"), "paraphrase-sample")).export(tmp_path)
    weights = built(SQAR.from_preset("tiny", pretrained=tmp_path)).abstractor.state_dict()
    assert not weights.pop("marks").any()
    torch.testing.assert_close(weights, first.abstractor.state_dict())


def test_a_published_encoder_has_all_its_weights(pretrained, tmp_path):
    zoo.load(pretrained).turn_encoder.pretrained.save_pretrained(tmp_path)
    with pytest.raises(zoo.ConfigError, match=r"lacks 16 .*layer\.2"):
        STAR.from_preset("tiny", encoder=str(tmp_path), encoder_config={"num_hidden_layers": 3}).prepare()
    weights = load_file(file := tmp_path / "model.safetensors")
    save_file({name.replace("query.", "query.base_layer."): weight for name, weight in weights.items()}, file)
    with pytest.raises(zoo.ConfigError, match=r"lacks 4 .*query"):
        built(STAR.from_preset("tiny", encoder=str(tmp_path)), "sample")


def test_an_earlier_stage_is_not_trained_for_nothing(star_run, refused, tmp_path):
    words = "train", "star", "--preset", "tiny", "--out", tmp_path, "--init", star_run.path
    assert "would ignore the weights of an earlier stage" in refused(*words, "--stages.pretrain.skip", "false")
