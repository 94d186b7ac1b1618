from types import SimpleNamespace

import pytest
import torch

from zoo.models.components.edit_decoder.decoder import Logits, Steps
from zoo.models.sql.igsql.model import IGSQL
from zoo.models.sql.igsql.network import GatedVocabularies

NAME = 2
"""singer.name. Its table's band_id refers to band.id."""


def reached(model, turns, depends, turn):
    """For each turn, the items on which singer.name depends in one turn."""
    items = torch.randn(3, 7, model.settings.width, requires_grad=True)
    found = depends(model.context.graph(items, turns)[turn, NAME], items)
    return [[item for item, linked in enumerate(row) if linked] for row in found]


def test_a_cross_turn_layer_reaches_two_hops_in_this_turn_and_the_last(untrained, batch_of, depends):
    model = untrained(IGSQL, cross_turn_layers=1, intra_turn_layers=0)
    turns, items = batch_of(model).turns, torch.randn(3, 7, model.settings.width, requires_grad=True)
    assert reached(model, turns, depends, 0) == [[1, 2, 3, 5], [], []]

    given = []
    model.context.graph.cross_turn[0].register_forward_pre_hook(lambda _, inputs: given.append(inputs[2]))
    outputs = model.context.graph(items, turns)
    assert not given[0].any()
    assert torch.equal(given[1], outputs[:1])
    assert depends(outputs[1, NAME], given[1]) == [[False, True, True, True, False, True, False]]


def test_an_intra_turn_layer_reaches_one_hop(untrained, batch_of, depends):
    model = untrained(IGSQL, cross_turn_layers=0, intra_turn_layers=1)
    assert reached(model, batch_of(model).turns, depends, 1) == [[], [1, 2, 3], []]


def test_closed_gates_give_every_place_one_share():
    head = GatedVocabularies(1, 1)
    torch.nn.init.constant_(head.gates.weight, -100.0)
    memory = SimpleNamespace(
        items=SimpleNamespace(mask=torch.tensor([[True, True, False]])),
        query=SimpleNamespace(mask=torch.tensor([[True, True, True, False]])),
        previous=torch.tensor([[3, 1, 3, 0]]),
    )
    logits = Logits(torch.randn(1, 1, 3), torch.randn(1, 1, 3), torch.randn(1, 1, 4))
    shares = 8 * head(logits, Steps(None, torch.ones(1, 1, 1)), memory)[0, 0]
    assert shares.tolist() == pytest.approx([1, 2, 1, 3, 1, 0])
