import pytest
import torch

import zoo
from zoo.data import SQLPrediction
from zoo.models.components.edit_decoder.model import EditParser
from zoo.models.sql.r2sql.decoding import reranked
from zoo.models.sql.r2sql.features import matches
from zoo.models.sql.r2sql.model import R2SQL, R2SQLParser
from zoo.models.sql.r2sql.network import ExplicitRelations, relation_flags
from zoo.serving.chat import Context
from zoo.sql.parsing import parse_sql

RANDOM = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}


@pytest.fixture
def proposed(conversation):
    def make(chances):
        schema = conversation().database.schema
        return [SQLPrediction(parse_sql(sql, schema), chance) for sql, chance in chances.items()]

    return make


@pytest.fixture
def second_stage(untrained, tmp_path):
    untrained(R2SQLParser).export(tmp_path / "parser")
    return untrained(R2SQL, pretrained=tmp_path / "parser", reranker="random", reranker_config=RANDOM, max_tokens=4)


def test_a_word_is_flagged_by_the_runs_that_it_shares_with_an_identifier(untrained, batch_of):
    flags = relation_flags(batch_of(untrained(R2SQL)).turns)[0]
    name = len(flags) - 7 + 2
    assert flags[2, name].tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0, 0]  # "singers" and singer.name
    assert flags[0, name].tolist() == [0, 0, 0, 0, 0, 0, 1, 1, 1, 0]  # "Name"
    assert [flags[name + 1, other, :2].tolist() for other in (name, name + 3, name + 4)] == [[1, 0], [0, 1], [0, 0]]
    assert torch.equal(flags, flags.transpose(0, 1))
    assert matches("id", "ID") == 1


@pytest.mark.parametrize("share", [0.0, 0.5])
def test_the_layer_adds_each_pairs_flags_to_its_key_and_value(share):
    layer, nodes, flags = ExplicitRelations(20), torch.randn(4, 20), (torch.rand(4, 4, 10) < share).float()
    queries, keys, values = (each.view(4, 2, 10) for each in layer.project(nodes).chunk(3, -1))
    expected = torch.zeros(4, 2, 10)
    for i in range(4):
        for head in range(2):
            weights = ((keys[:3, head] + flags[i, :3] * layer.u[head]) @ queries[i, head] / 10**0.5).softmax(0)
            expected[i, head] = weights @ (values[:3, head] + flags[i, :3] * layer.v[head])
    found = layer(nodes[None], flags[None], torch.tensor([[True, True, True, False]]))
    torch.testing.assert_close(found[0], layer.output(expected.flatten(1)))


def test_the_relations_to_a_word_fade_with_its_age(untrained, batch_of):
    model, given = untrained(R2SQL, decay_gate=False), []
    model.context.explicit.register_forward_pre_hook(lambda _, inputs: given.append(inputs[1]))
    turns = batch_of(model).turns
    model.remember(turns)
    factors = model.context.decay(None, turns.ages)[2]
    assert factors.tolist() == pytest.approx([0.98] * 2 + [0.9604] * 4 + [0.941192] * 3)
    singers, name = 8, 9 + 2
    assert [given[0][2, name, singers, 3].item(), given[0][2, singers, name, 3].item()] == pytest.approx([0.941192, 1])


def test_the_product_of_both_probabilities_decides(proposed, conversation):
    candidates = proposed({"SELECT id FROM band": 0.6, "SELECT age FROM band": 0.3})
    best = reranked(candidates, [0.2, 0.9], conversation().database.schema)
    assert [each.query for each in best] == [candidates[1].query, candidates[0].query]
    assert [each.confidence for each in best] == pytest.approx([0.27, 0.12])


def test_equivalent_queries_pool_their_scores(proposed, conversation):
    candidates = proposed(
        {"SELECT id FROM band": 0.4, "SELECT id, age FROM band": 0.2, "SELECT age, id FROM band": 0.3}
    )
    best = reranked(candidates, [1.0] * 3, conversation().database.schema)
    assert [(each.query, each.confidence) for each in best] == [(candidates[2].query, 0.5), (candidates[0].query, 0.4)]


def test_the_reranker_learns_from_the_parsers_queries_without_their_literals(second_stage, proposed, conversation):
    featurizer, example = second_stage.featurizer, conversation()
    beam = proposed({"SELECT id FROM band WHERE age > 7": 0.5, "SELECT age FROM band": 0.2})
    featurizer.parse = lambda contexts: [[*beam, SQLPrediction(None, error="Malformed.")] for _ in contexts]
    second = featurizer.encode(example)[1]
    texts = [list(map(featurizer.reranker_pieces.tokenizer.decode, own)) for own in (second.right, second.wrong)]
    said = "name the singers bands older than 30"
    assert texts == [[f"{said} select id from band where age > 1"] * 2, [f"{said} select age from band"]]


def test_the_second_stage_trains_only_the_reranker(second_stage, batch_of):
    batch = batch_of(second_stage)
    assert batch.right.tolist() == [1, 0] * 3
    second_stage.losses(batch)["reranking"].backward()
    for name, weight in second_stage.named_parameters():
        assert (weight.grad is not None) == name.startswith("reranker."), name


def test_an_export_keeps_both_networks_and_reranks(second_stage, proposed, conversation, tmp_path, monkeypatch):
    second_stage.export(tmp_path / "both")
    model, contexts = zoo.load(tmp_path / "both"), [Context(conversation().database, ("How old",), None)]
    torch.testing.assert_close(model.state_dict(), second_stage.state_dict())
    beam = proposed({"SELECT id FROM band": 0.6, "SELECT age FROM band": 0.3})
    monkeypatch.setattr(EditParser, "propose", lambda *_: [beam])
    model.reranker.register_forward_hook(lambda *_: torch.tensor([0.2, 0.9]).logit())
    assert [each.confidence for each in model.propose(contexts)[0]] == pytest.approx([0.27, 0.12])
    assert zoo.load(tmp_path / "both", settings={"model.reranked": 0}).propose(contexts) == [beam]
