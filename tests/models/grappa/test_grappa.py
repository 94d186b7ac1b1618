"""GraPPa's corpus and its two objectives."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import zoo
from zoo.data import Conversation, Turn
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.sql.grappa.model import GraPPa
from zoo.models.sql.grappa.pretraining import GraPPaPretraining

FIRST = Turn("Names of customers whose city is Oslo?", "SELECT name FROM customers WHERE city = 'Oslo'")


@pytest.fixture
def example(shop):
    return Conversation("x", shop, (FIRST, Turn("How many customers?", "SELECT COUNT(*) FROM customers")))


def built(example, **settings):
    torch.manual_seed(0)
    model = GraPPaPretraining.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", [example])
    model.configure_model()
    return model.eval()


def collated(model, rows, seed=0):
    return model.featurizer.collate(rows, np.random.default_rng(seed))


def test_an_unused_column_weighs_three_tenths(example):
    model = built(example)
    turns = collated(model, model.featurizer.encode(example)[:1]).turns
    model.column_head = torch.nn.Identity()
    encoded = replace(model.turn_encoder(turns), nodes=torch.tensor([[[0.5, 0.5], [0.75, 0.25]]]).log())
    loss = model.column_loss(encoded, replace(turns, labels=torch.tensor([[0, 1]])))
    assert loss.item() == pytest.approx(1.226337)


def test_later_turns_change_neither_the_grammar_nor_a_row(example):
    alone = replace(example, turns=(FIRST,))
    featurizer = built(example, draws=3).featurizer
    assert [rule.pattern for rule in featurizer.grammar] == ["SELECT C0 WHERE C1 OP V"]
    rows = featurizer.encode(example)
    assert rows == featurizer.encode(alone)
    assert [(bool(row.labels), set(row.ages), row.previous) for row in rows] == [(True, {0}, [])] * 3 + [
        (False, {0}, [])
    ]


def test_a_real_row_adds_nothing_to_ssp(example):
    model = built(example)
    synthetic, real = model.featurizer.encode(example)

    def ssp(*rows):
        turns = collated(model, rows).turns
        return model.column_loss(model.turn_encoder(turns), turns)

    assert ssp(synthetic, real).item() == pytest.approx(ssp(synthetic).item(), rel=1e-5)
    losses = model.losses(collated(model, [real]))
    assert losses["ssp"] == 0 < losses["mlm"]
    model.total_loss(losses).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_names_are_masked_in_every_row_and_separators_never(example):
    model = built(example, separators=True)
    pieces, rows, seen = model.featurizer.pieces, model.featurizer.encode(example), set()
    for seed in range(20):
        batch = collated(model, rows, seed)
        turns, places = batch.turns, batch.masked.places
        assert not {pieces.sep, pieces.cls, pieces.pad} & set(turns.pieces.flatten()[places].tolist())
        of_item = turns.piece_nodes.flatten()[places] < turns.item_mask.shape[1]
        seen |= set(zip((places // turns.pieces.shape[1]).tolist(), of_item.tolist(), strict=True))
    assert seen == {(0, True), (0, False), (1, True), (1, False)}


def test_a_column_is_read_at_the_separator_before_it(example):
    model = built(example, separators=True)
    pieces, (row, _) = model.featurizer.pieces, model.featurizer.encode(example)
    turns = collated(model, [row]).turns
    positions = torch.arange(turns.pieces.shape[1])[None, :, None]
    found = model.item_vectors(replace(model.turn_encoder(turns), pieces=positions), turns).flatten().tolist()
    names = ["*", *(item.label for item in example.database.schema.items)]
    assert len(found) == len(names)
    for place, name in zip(found, names, strict=True):
        assert turns.pieces[0, place : place + len(pieces(name)) + 2].tolist() == [
            pieces.sep,
            *pieces(name),
            pieces.sep,
        ]


def test_without_mlm_there_is_no_real_row_and_no_mask(example):
    model = built(example, mlm=False)
    batch = collated(model, model.featurizer.encode(example))
    assert list(model.losses(batch)) == ["ssp"]
    assert (batch.turns.labels != NO_LABEL).all()
    assert torch.equal(batch.masked.corrupted, batch.turns.pieces)


def test_the_parser_takes_the_encoder_and_leaves_the_grammar(example, tmp_path):
    (stage := built(example)).export(tmp_path / "stage")
    model = GraPPa.from_preset("tiny", pretrained=tmp_path / "stage")
    model.configure_model()
    torch.testing.assert_close(model.turn_encoder.state_dict(), stage.turn_encoder.state_dict())
    model.export(tmp_path / "model")
    with pytest.raises(zoo.ConfigError, match="has no grammar"):
        GraPPaPretraining.from_preset("tiny").start_from(tmp_path / "model")


def test_data_that_gives_no_grammar_is_refused(example):
    with pytest.raises(zoo.DataError, match=r"stages\.pretrain\.skip"):
        built(replace(example, turns=(Turn("Who is in Oslo?", FIRST.sql),)))
