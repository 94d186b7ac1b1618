import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from zoo.data import Turn
from zoo.models.components.edit_decoder.decoder import CopySwitch, Logits, Steps, possible_ends
from zoo.models.components.edit_decoder.layers import BiLSTM
from zoo.models.components.edit_decoder.losses import token_loss, value_loss
from zoo.models.components.grammar_parser.features import NO_LABEL
from zoo.models.sql.editsql.model import EditSQL
from zoo.serving.chat import Context
from zoo.sql.database import Database
from zoo.sql.schema import Column, Schema, Table
from zoo.sql.tokens import FIRST_ITEM, FIRST_WORD, spell_tokens


def first_step(model, turns):
    memory, _ = model.remember(turns)
    before = torch.zeros(len(turns.pieces), 1, 1, dtype=torch.long)
    return model.decoder.probabilities(model.decoder(memory, before), memory)[:, 0]


def test_the_bilstm_equals_pytorchs_on_each_unpadded_sequence():
    ours, theirs, vectors = BiLSTM(3, 4), torch.nn.LSTM(3, 2, bidirectional=True), torch.randn(2, 5, 3)
    reverse = {f"{name}_reverse": weight for name, weight in ours.backward.state_dict().items()}
    theirs.load_state_dict(ours.onward.state_dict() | reverse)
    outputs, final = ours(vectors, torch.arange(5) < torch.tensor([[5], [2]]))
    for row, length in enumerate((5, 2)):
        expected, (hidden, _) = theirs(vectors[row, :length])
        torch.testing.assert_close((outputs[row, :length], final[row]), (expected, hidden.flatten()))


def test_an_utterance_is_read_after_the_earlier_ones_and_not_the_later(untrained, batch_of, depends):
    model = untrained(EditSQL)
    turns = batch_of(model).turns
    words = model.reader(turns).words
    said = model.context.interaction(words, turns)
    assert [any(turn) for turn in depends(said.utterance[1], words)] == [True, True, False]


def test_a_later_turn_changes_no_earlier_prediction(untrained, batch_of, conversation):
    model, example = untrained(EditSQL), conversation()
    other = replace(example, turns=(example.turns[0], Turn("How many bands", "SELECT COUNT(*) FROM band")))
    usual, changed = (first_step(model, batch_of(model, each).turns) for each in (example, other))
    torch.testing.assert_close(usual[0], changed[0])
    assert not torch.allclose(usual[1], changed[1])


def test_words_and_items_read_each_other(untrained, batch_of, depends):
    model = untrained(EditSQL)
    turns = batch_of(model).turns
    reading = model.reader(turns)
    encoded = model.context(reading, turns)
    assert all(depends(encoded.items[0], reading.words)[0][:3])
    assert all(depends(encoded.words[0], reading.items)[0])


def test_padded_items_get_no_probability(untrained, batch_of, conversation):
    model, example = untrained(EditSQL), conversation()
    single = Database("one", example.database.schema.only(0), None)
    chances = first_step(
        model, batch_of(model, example, replace(example, database=single, turns=example.turns[:1])).turns
    )
    assert chances.shape == (4, FIRST_ITEM + 7)
    assert (chances[:2, FIRST_ITEM:] > 0).tolist() == [[True] * 7, [True] * 4 + [False] * 3]
    torch.testing.assert_close(chances.sum(-1), torch.ones(4))


@pytest.mark.parametrize(("has_previous", "expected"), [(True, [0.6, 0.2, 0.2]), (False, [0.5, 0.5, 0.0])])
def test_the_switch_mixes_writing_with_copying(has_previous, expected):
    head = CopySwitch(1, 1)
    torch.nn.init.constant_(head.switch.weight, math.log(0.6 / 0.4))
    memory = SimpleNamespace(
        items=SimpleNamespace(mask=torch.tensor([[True]])),
        query=SimpleNamespace(mask=torch.full((1, 3), has_previous)),
        previous=torch.tensor([[0, 2, 0]]),
    )
    logits = Logits(torch.zeros(1, 1, 2), torch.full((1, 1, 1), -100.0), torch.zeros(1, 1, 3))
    assert head(logits, Steps(torch.ones(1, 1, 1), None), memory)[0, 0].tolist() == pytest.approx(expected)


def test_the_losses_skip_what_has_no_label():
    chances = torch.tensor([[[0.5, 0.5], [0.2, 0.8], [1.0, 0.0]]])
    assert token_loss(chances, torch.tensor([[0, 1, NO_LABEL]])).item() == pytest.approx(-math.log(0.5 * 0.8))

    spans = torch.tensor([[[FIRST_WORD + 1, FIRST_WORD + 2], [3, 3], [NO_LABEL] * 2]])
    possible = possible_ends(
        spans[..., 0] - FIRST_WORD, torch.tensor([[0, 0, 0, 1]]), torch.ones(1, 4, dtype=torch.bool)
    )
    loss = value_loss(torch.zeros(1, 3, FIRST_WORD + 4), torch.zeros(1, 3, 4), possible, spans)
    assert loss.item() == pytest.approx(2 * math.log(FIRST_WORD + 4) + math.log(2))


@pytest.mark.parametrize(
    ("packed", "expected"),
    [
        (True, "* singer : name band id band : id age"),
        (
            False,
            "* [SEP] singer . * [SEP] singer . name [SEP] singer . band id [SEP] "
            "band . * [SEP] band . id [SEP] band . age [SEP]",
        ),
    ],
)
def test_the_encoder_reads_one_utterance_and_the_schema(untrained, batch_of, packed, expected):
    model = untrained(EditSQL, packed_schema=packed)
    turns, tokenizer = batch_of(model).turns, model.featurizer.pieces.tokenizer

    def spelled(pieces):
        return " ".join(map(tokenizer.id_to_token, pieces.tolist()))

    assert spelled(turns.pieces[2][turns.piece_mask[2]]) == f"[CLS] how many [SEP] {expected}"
    assert spelled(turns.pieces[2][turns.names[2, 6][turns.name_mask[2, 6]]]).replace(" .", "") == "band age"


def test_a_literal_is_found_in_an_earlier_utterance(untrained, batch_of):
    batch = batch_of(untrained(EditSQL))
    start, end = batch.spans[2, 8].tolist()
    assert start == end
    assert batch.turns.window[2, start - FIRST_WORD].tolist() == [1, 3]


def test_a_turn_outside_the_language_is_read_but_not_learned(untrained, conversation):
    turns = [("Names", "SELECT name FROM singer"), ("Count", "SELECT COUNT(*) FROM (SELECT id FROM band)"), ("", "")]
    featurizer, example = untrained(EditSQL).featurizer, conversation(turns)
    (features,) = featurizer.encode(example)
    assert featurizer.left_out(example, [features]) == 2
    assert spell_tokens(features.previous[2], example.database.schema) == "select singer.name"


def test_a_sampled_and_shuffled_schema_keeps_the_gold_items_and_their_keys(untrained, batch_of):
    model = untrained(EditSQL, schema_sample=1, shuffle_schema=True)
    batch, tokenizer = batch_of(model), model.featurizer.pieces.tokenizer
    turns, item = batch.turns, batch.tokens[0, 1] - FIRST_ITEM
    assert tokenizer.decode(turns.pieces[0][turns.names[0, item][turns.name_mask[0, item]]].tolist()) == "singer name"
    assert turns.previous[1, 1] == batch.tokens[0, 1]
    assert turns.foreign.sum((1, 2)).tolist() == [1, 1, 1]


def test_a_large_schema_is_pruned_and_a_long_question_refused(untrained):
    model = untrained(EditSQL, max_length=64, max_tokens=4)
    columns = tuple(Column(0, f"c{number}", f"age {number}", "number") for number in range(100))
    database = Database("wide", Schema((Table("band", "band"),), columns), None)
    _, layout = model.featurizer.read(Context(database, ("age 7",), None))
    assert layout.pruned
    assert len(layout.schema) <= 64 - 4
    assert "longer than the 32 word pieces" in model.ask(database, "age " * 40).error
