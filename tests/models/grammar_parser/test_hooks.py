"""The parser by itself, and each of its hooks through a small subclass."""

import numpy as np
import pytest
import torch
from torch import nn

import zoo
from zoo.data import Conversation, Turn
from zoo.models import STAR, GrammarParser
from zoo.models.components.grammar_parser.graph import RELATIONS, Graph
from zoo.serving.chat import Context

CITY = 6


@pytest.fixture(scope="module")
def example(shop):
    turns = (
        Turn("Who is in Oslo?", "SELECT name FROM customers WHERE city = 'Oslo'"),
        Turn("How many?", "SELECT COUNT(*) FROM customers WHERE city = 'Oslo'"),
    )
    return Conversation("x", shop, turns)


def stepped(cls, example, **settings):
    """A model after one backward pass, its batch and its losses."""
    torch.manual_seed(0)
    model = cls.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", [example])
    model.configure_model()
    batch = model.featurizer.collate(model.featurizer.encode(example), np.random.default_rng(0))
    losses = model.losses(batch)
    model.total_loss(losses).backward()
    return model, batch, losses


def test_it_has_no_schema_states_and_its_export_is_ours(example, shop, tmp_path):
    model, batch, losses = stepped(GrammarParser, example)
    assert tuple(losses) == GrammarParser.loss_terms
    assert not (batch.turns.piece_roles == 3).any()
    assert "states" not in model.featurizer.vocabulary
    model.export(tmp_path / "export")
    assert zoo.load(tmp_path / "export", device="cpu").ask(shop, "Who?").sql == model.ask(shop, "Who?").sql
    assert "grammar-parser" not in zoo.list_models()
    with pytest.raises(zoo.ConfigError, match="without schema states"):
        STAR.from_preset("tiny", pretrained=tmp_path / "export")


def test_it_starts_from_a_pretrained_encoder(star_run):
    stage = star_run.path / "stages" / "pretrain"
    model = GrammarParser.from_preset("tiny", pretrained=stage)
    model.configure_model()
    torch.testing.assert_close(model.turn_encoder.state_dict(), zoo.load(stage, device="cpu").turn_encoder.state_dict())


def test_text_follows_a_schema_item(example):
    class WithKeys(GrammarParser.featurizer_class):
        suffix_words = "key"

        def item_suffixes(self, context):
            schema = context.database.schema
            return ["", *("" for _ in schema.tables), *("key" if column.primary else "" for column in schema.columns)]

    class Parser(GrammarParser):
        featurizer_class = WithKeys

    model, batch, _ = stepped(Parser, example)
    tokenizer = model.featurizer.pieces.tokenizer
    assert "id key" in tokenizer.decode(batch.turns.pieces[0].tolist())
    assert set(batch.turns.pieces[batch.turns.piece_roles == 3].tolist()) == {tokenizer.token_to_id("key")}


@pytest.mark.parametrize("settings", [{}, {"line_graph": True, "relation_layers": 2}])
def test_a_further_relation_is_learned_and_survives_pruning(settings, example, shop):
    class WithFirstWord(GrammarParser.featurizer_class):
        relation_names = ("first word",)

        def further_relations(self, context, space):
            return [(space.first_word, column, "first word") for column in space.all_columns]

    class Parser(GrammarParser):
        featurizer_class = WithFirstWord

    model, batch, _ = stepped(Parser, example, **settings)
    assert (batch.relations == RELATIONS).sum((1, 2)).tolist() == [len(shop.schema.columns)] * 2
    assert model.decoder.cues.hop.grad[RELATIONS] != 0
    table = model.relations.lgesql.relations.weight.grad if settings else model.relations.layers[0].bias.grad
    assert table[RELATIONS].any()
    _, turn = model.featurizer.read(Context(shop, ("Who?",), None))
    assert np.argwhere(Graph(turn, np.array([0, 1, CITY])).relations() == RELATIONS).tolist() == [[3, 2]]


def test_the_relation_layers_are_chosen_by_class(example, shop):
    class Plain(nn.Linear):
        def __init__(self, width, heads, layers, dropout, relations):
            super().__init__(width, width)

        def forward(self, nodes, relations, mask, line_graph):
            return super().forward(nodes)

    class Parser(GrammarParser):
        def relation_layers_class(self):
            return Plain

    model, _, _ = stepped(Parser, example)
    assert model.relations.layers.weight.grad.any()
    with model.predicting():
        assert model.propose([Context(shop, ("Who?",), None)])[0][0].query.select


def test_a_further_loss_reads_its_own_labels(example):
    class WithKinds(GrammarParser.featurizer_class):
        def item_labels(self, query, schema):
            return [0, *(0 for _ in schema.tables), *(int(column.primary) for column in schema.columns)]

    class Parser(GrammarParser):
        featurizer_class = WithKinds

        def build(self, fresh):
            super().build(fresh)
            self.key_head = nn.Linear(self.settings.width, 2)

        def further_losses(self, output, batch):
            logits = self.key_head(output.nodes[:, : batch.turns.labels.shape[1]])
            return {"keys": nn.functional.cross_entropy(logits.transpose(1, 2), batch.turns.labels)}

    model, batch, losses = stepped(Parser, example)
    assert list(losses) == ["actions", "relevance", "keys"]
    assert set(batch.turns.labels.flatten().tolist()) == {0, 1}
    assert model.key_head.weight.grad.any()
