"""SCoRe's corpus and its objectives."""

import math
from random import Random

import numpy as np
import pytest
import torch

from zoo.data import Conversation, Turn
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.sql.score.losses import turn_switch_loss
from zoo.models.sql.score.pretraining import SCoRePretraining
from zoo.sql.synthesis import SyntheticTurn
from zoo.sql.synthesis.conversations import CHAIN_EDITS, chains
from zoo.sql.synthesis.openings import OPENINGS
from zoo.sql.synthesis.profile import Profile

SCRIPT = """
CREATE TABLE singer (name TEXT, age INTEGER); CREATE TABLE song (title TEXT);
INSERT INTO singer VALUES ('Ann', 20), ('Bo', 40); INSERT INTO song VALUES ('Rain'), ('Sun');
"""
TURNS = (
    SyntheticTurn("names of singers", "SELECT name FROM singer", "listing", None),
    SyntheticTurn("only those over 30", "SELECT name FROM singer WHERE age > 30", "add_filter", 0),
    SyntheticTurn("how many songs", "SELECT COUNT(*) FROM song", "switch", None),
)


@pytest.fixture
def example(make_database):
    return Conversation("x", make_database(SCRIPT), tuple(Turn(turn.utterance, turn.sql) for turn in TURNS))


def built(example, **settings):
    model = SCoRePretraining.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", [example])
    model.configure_model()
    return model


def test_the_switch_loss_is_a_mean_over_labelled_utterances():
    assert turn_switch_loss(torch.zeros(1, 2, 120), torch.tensor([[7, NO_LABEL]])).item() == pytest.approx(4.787492)
    logits = torch.tensor([[[0.5, 0.5], [0.75, 0.25]], [[0.1, 0.9], [0.3, 0.7]]]).log()
    loss = turn_switch_loss(logits, torch.tensor([[0, 1], [1, NO_LABEL]]))
    assert loss.item() == pytest.approx(-math.log(0.5 * 0.25 * 0.9) / 3)


def test_columns_get_the_labels_of_the_whole_query_and_no_query_is_read(example):
    featurizer = built(example).featurizer
    _, second, _ = featurizer.prefixes(example.database, TURNS)
    states = [featurizer.fitted["states"][label] for label in second.turn.labels]
    assert states == ["", "select", "", "select", "where >", ""]  # *, singer, song, name, age, title
    assert not second.turn.previous
    assert not any(second.turn.suffixes)


@pytest.mark.parametrize("separators", [False, True])
def test_each_utterance_is_classified_at_its_own_marker(separators, example):
    featurizer = built(example, separators=separators).featurizer
    batch = featurizer.collate(featurizer.prefixes(example.database, TURNS), np.random.default_rng(0))
    named = [[CHAIN_EDITS[label] for label in row if label != NO_LABEL] for row in batch.switches.tolist()]
    assert named == [["listing"], ["add_filter", "listing"], ["switch", "add_filter", "listing"]]
    pieces, later = batch.masked.corrupted[2], "[CLS]" if separators else "[SEP]"
    found = [list(map(featurizer.pieces.tokenizer.id_to_token, pieces[m : m + 2].tolist())) for m in batch.markers[2]]
    assert found == [["[CLS]", "how"], [later, "only"], [later, "names"]]


def test_an_utterance_that_does_not_fit_has_no_label(example):
    featurizer = built(example, max_length=64).featurizer
    long = SyntheticTurn("names of singers " * 10, TURNS[0].sql, "listing", None)
    assert featurizer.prefixes(example.database, (long, TURNS[1]))[1].switches == [CHAIN_EDITS.index("add_filter")]


def test_real_conversations_come_only_with_mlm_and_only_they_are_masked(example):
    assert all(row.turn.labels for row in built(example).featurizer.encode(example))
    model = built(example, mlm=True)
    rows = model.featurizer.encode(example)
    real, synthetic = rows[-3:], rows[:-3]

    def nonzero(some):
        losses = model.losses(model.featurizer.collate(some, np.random.default_rng(0)))
        assert model.total_loss(losses).isfinite()
        return [name for name, loss in losses.items() if loss > 0]

    assert [nonzero(some) for some in (real, synthetic, rows)] == [["mlm"], ["ccs", "tcs"], ["ccs", "tcs", "mlm"]]


def test_a_turn_edits_the_one_before_it_or_switches_the_topic(shop):
    drawn, kinds = chains(Profile(shop), Random(0), 40), {opening.__name__ for opening in OPENINGS}
    assert len(set(CHAIN_EDITS)) == len(CHAIN_EDITS)
    assert {len(turns) for turns in drawn} == {4}
    assert {turns[0].edit for turns in drawn} <= kinds
    later = [(number, turn) for turns in drawn for number, turn in enumerate(turns[1:])]
    assert all(turn.base == (None if turn.edit == "switch" else before) for before, turn in later)
    assert {turn.edit for _, turn in later} <= set(CHAIN_EDITS) - kinds
    assert 0.1 < sum(turn.edit == "switch" for _, turn in later) / len(later) < 0.3
