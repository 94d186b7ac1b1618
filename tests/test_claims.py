"""The verdicts on the papers' claims, and the probes behind them."""

import math
from dataclasses import replace

import pytest
import torch

from experiments.claims import captions, cells, patterns, probing, states
from experiments.claims.__main__ import Claim, gain, verdict
from zoo.data import PageQuestion
from zoo.data.numeric.examples import Evidence, NumericPrediction
from zoo.data.sql.examples import Paraphrase
from zoo.models import MGCC
from zoo.tables.reports import read_page


@pytest.mark.parametrize(
    ("low", "high", "published", "expected"),
    [
        (0.1, 0.5, 1.2, "holds"),
        (-0.4, 0.9, 1.2, "does not hold"),
        (-0.4, 1.3, 1.2, "undecided"),
        (-0.4, 0.1, None, "undecided"),
        (-0.9, -0.1, None, "does not hold"),
    ],
)
def test_a_claim_fails_only_where_the_interval_rules_it_out(low, high, published, expected):
    assert verdict(low, high, published) == expected


def test_a_gain_is_read_in_the_claims_direction_and_only_between_cells_that_were_compared():
    compared = {"difference": -2, "interval": [-5, 1], "detectable": 4}
    found = {"first": {}, "second": compared, "third": compared | {"baseline": "second"}}
    assert gain(found, Claim("", "third", "second")) == (-2, -5, 1, 4)
    assert gain(found, Claim("", "first", "second")) == (2, -1, 5, 4)
    with pytest.raises(ValueError, match="does not compare third with first"):
        gain(found, Claim("", "third", "first"))


def test_the_linear_probe_finds_what_is_there_and_is_scored_on_other_charts():
    generator = torch.Generator().manual_seed(0)
    inputs, noise = torch.randn(40, 10, 50, generator=generator), torch.randn(40, 10, generator=generator)
    assert probing.explained(inputs, 3 * inputs[..., 7] + 5) == pytest.approx(1, abs=0.01)
    assert probing.explained(inputs, noise) < 0


def test_a_beam_of_equal_captions_is_less_varied_than_one_of_others():
    assert (captions.distinct_pairs(["abc", "abc"]), captions.distinct_pairs(["abc", "cba"])) == (50, 100)


@pytest.mark.slow
def test_a_trained_captioner_is_probed(tiny_runs):
    found = captions.probe(tiny_runs("transcharttext").path)
    assert found["selection_loss"] < math.log(2)
    assert found["distance_from_end_explained"] > 0
    assert -1 < found["mean_cosine"] < 1


def test_a_loss_is_reported_by_its_first_and_last_tenth(tmp_path):
    rows = [f"tune,{step},loss/words,{20 - step}" for step in range(20)]
    (tmp_path / "metrics.csv").write_text("\n".join(["stage,step,name,value", *rows, "tune,0,val/bleu,1"]))
    assert probing.training_losses(tmp_path) == {"tune: loss/words": [19.5, 1.5]}


def test_a_probed_paraphrase_shares_no_question_with_training_or_with_another():
    pairs = [Paraphrase(text, *text) for text in ("ab", "bc", "de", "ef", "gh")]
    assert [pair.id for pair in patterns.unseen(pairs, pairs[:1])] == ["de", "gh"]


def test_patterns_are_grouped_by_their_count_in_training():
    found = patterns.by_frequency([{"pattern": right} for right in (True, False, True)], [1, 9, 10])
    assert [tuple(group.values()) for group in found.values()] == [(0, None), (2, 50), (1, 100)]


@pytest.mark.slow
def test_training_is_seen_to_improve_the_retriever(tiny_runs):
    found = patterns.probe(tiny_runs("sqar").path)["pattern_by_neighbours"]
    assert found["after"]["1"] > found["before"]["1"]


def test_each_positive_is_ordered_against_each_negative_of_its_own_example():
    scores, signs = torch.tensor([[3.0, 1, 4, 9], [0, 5, 0, 0]]), torch.tensor([[1, -1, -1, 0], [1, 1, 0, 0]])
    assert cells.ordered_pairs(scores, signs) == [True, False]


def test_a_wrong_cell_is_a_distractor_in_a_wrong_answer_whose_input_had_the_right_one(tmp_path):
    table = "| | 2023 | 2022 | 2021 |\n|-|-|-|-|\n| Sales | 138 | 120 | 111 |\n| Costs | 71 | 62 | 53 |\n"
    (tmp_path / "page.md").write_text(table)
    page = read_page(tmp_path / "page.md")
    example = PageQuestion("q", page, "How did sales change in 2023?", "subtract(138, 120)", 18, ("table_1",))
    model = MGCC.from_preset("tiny")
    model.fit_vocabulary("own", [example])

    def judged(retrieved, *used, right=False, example=example):
        model.featurizer.rank = lambda queries: [[fact for fact in queries[0].facts if fact.key in retrieved]]
        evidence = tuple(Evidence(text, text, "table_1", 0, "Sales", column) for text, column in used)
        answer = NumericPrediction(evidence=evidence)
        found = cells.judge(model.featurizer, example, answer, right)
        return found["execution_if_confusable"], found["execution_if_not"], found["wrong_cell"]

    assert judged(("table_1",), ("138", "2023"), ("111", "2021")) == (False, None, True)
    assert judged(("table_1",), ("120", "2022"), ("138", "2023")) == (False, None, False)
    assert judged(("table_1",), ("138", "2023"), ("120", "2022"), right=True) == (True, None, False)
    of_two_rows = replace(example, program="subtract(138, 71)", facts=("table_1", "table_2"))
    assert judged(("table_1",), ("138", "2023"), ("111", "2021"), example=of_two_rows) == (None, False, None)


@pytest.mark.slow
def test_a_trained_contrast_orders_cells_better_than_chance(tiny_runs):
    assert cells.probe(tiny_runs("mgcc").path)["ordered_pairs"]["sem"] > 50


def test_a_turn_alone_in_its_conversation_has_no_nearest_to_find():
    turns = torch.tensor([[1.0, 0], [1, 0.1], [0, 1], [-1, 0], [0.1, 1]])
    assert states.neighbours(turns, torch.tensor([0, 0, 1, 1, 2]))[0] == [True, True, False, True]


def test_a_column_takes_the_state_of_its_nearest_in_other_batches():
    columns = [torch.eye(2), torch.tensor([[5.0, 1.0], [1.0, 2.0], [0.0, 3.0]])]
    assert states.state_of_nearest(columns, [torch.tensor([7, 8]), torch.tensor([7, 8, 7])]) == [True, True, False]


@pytest.mark.slow
def test_pretraining_is_seen_to_lower_its_losses_on_dev(star_run):
    found = states.probe(star_run.path)
    assert all(found["after"]["losses"][name] < found["before"]["losses"][name] for name in ("sst", "mlm"))
