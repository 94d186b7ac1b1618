from dataclasses import replace

import pytest
import torch

from zoo.models.sql.istsql.losses import mean_cosine
from zoo.models.sql.istsql.model import ISTSQL
from zoo.models.sql.istsql.network import DiagonalAttention, RelationalLayer, forward_edges, interaction_states
from zoo.sql.tokens import KEYWORDS, TOKEN

NAME, ID, AGE = 2, 5, 6
BEFORE = "SELECT name FROM singer JOIN band ON band_id = id WHERE age > 30 ORDER BY id DESC"


@pytest.fixture
def model(untrained):
    return untrained(ISTSQL)


@pytest.fixture
def turns(model, batch_of, conversation):
    return batch_of(model, conversation([("Older than 30", BEFORE), ("Names", "SELECT name FROM singer")])).turns


def test_each_item_gets_the_keywords_since_the_item_before(turns):
    first, second = interaction_states(turns.previous, turns.previous_mask, 7)
    assert not first.any()
    found = {(item, KEYWORDS[keyword]) for item, keyword in second.nonzero().tolist()}
    assert found == {(NAME, "select"), (AGE, "where"), (ID, ">"), (ID, "value"), (ID, "order_by")}


def test_a_key_joins_its_columns_and_all_items_of_its_tables(turns):
    edges = forward_edges(turns.foreign, turns.same_table)[0]
    assert edges[0].nonzero().tolist() == [[3, ID]]
    assert edges[1].nonzero().tolist() == [[child, parent] for child in (1, 2, 3) for parent in (4, 5, 6)]


def test_the_graph_layer_sums_a_message_for_each_edge(turns):
    layer, items = RelationalLayer(4, mean=False), torch.randn(2, 7, 4)
    torch.nn.init.normal_(layer.bias)
    edges, messages = forward_edges(turns.foreign, turns.same_table), torch.zeros(7, 4)
    for relation, child, parent in edges[0].nonzero().tolist():
        messages[child] += layer.onward(items[0, parent] * layer.relations[0, relation, 0])
        messages[parent] += layer.backward(items[0, child] * layer.relations[1, relation, 0])
    torch.testing.assert_close(layer(items, edges)[0], items[0] + (messages / 2 + layer.bias).tanh())
    assert torch.equal(layer(items, 0 * edges), items)


def test_a_keywords_vector_depends_on_the_items_that_it_was_given_to(model, turns, depends):
    reading = model.reader(turns)
    keywords = model.context(reading, turns).embeddings[1]
    assert depends(keywords[TOKEN["where"]], reading.items)[1] == [item == AGE for item in range(7)]
    assert not any(depends(keywords[TOKEN["desc"]], reading.items)[1])


def test_attentions_without_weights_give_three_times_the_mean():
    attention, targets = DiagonalAttention(4, scaled=False), torch.randn(1, 3, 4)
    torch.nn.init.zeros_(attention.a)
    related = attention(torch.randn(1, 2, 4), targets, torch.tensor([[True, True, False]]))
    torch.testing.assert_close(related[0], 3 * targets[0, :2].mean(0).expand(2, -1))


def test_the_earlier_utterances_count_but_their_order_does_not(model, batch_of, conversation):
    def last_words(*order):
        example = conversation()
        turns = batch_of(model, replace(example, turns=tuple(example.turns[turn] for turn in order))).turns
        return model.context(model.reader(turns), turns).utterance[-1, :2]

    torch.testing.assert_close(last_words(0, 1, 2), last_words(1, 0, 2))
    assert not torch.allclose(last_words(0, 1, 2), last_words(0, 0, 2), atol=1e-4)


def test_the_mean_cosine_is_over_pairs():
    assert mean_cosine(torch.tensor([[2.0, 0.0], [0.0, 1.0], [3.0, 4.0]])).item() == pytest.approx((0 + 0.6 + 0.8) / 3)
