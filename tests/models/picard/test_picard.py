import logging
import math
from dataclasses import asdict

import pytest
import torch

import zoo
from zoo.data import read_examples
from zoo.models.components.search.tensors import Shortlist
from zoo.models.components.seq2seq import model as seq2seq
from zoo.models.sql.picard.model import PICARD
from zoo.serving.chat import Context
from zoo.sql.checking.checker import Checker
from zoo.sql.checking.tokens import TokenChecker
from zoo.sql.printing import to_sql
from zoo.training.config.resolving import resolve

INVALID, VALID = "select price from customers", "select name from customers"


@pytest.fixture(scope="module")
def examples():
    return read_examples("sample", "train")[::10]


def built(examples, **settings):
    model = PICARD.from_preset("tiny", **settings)
    model.fit_vocabulary("sample", examples)
    model.configure_model()
    return model


@pytest.fixture
def proposed(examples, shop, monkeypatch):
    """The candidates of a model whose network is a stub, which writes some texts with the given probabilities."""

    def propose(texts, **settings):
        model = built(examples, **settings)
        tokens = model.featurizer.tokens
        paths = {tuple(tokens.framed(tokens(text))): chance for text, chance in texts.items()}

        def following(prefix):
            mass = torch.zeros(tokens.size)
            for path, chance in paths.items():
                if path[: len(prefix)] == prefix and len(path) > len(prefix):
                    mass[path[len(prefix)]] += chance
            return (mass / mass.sum().clamp(min=1e-9)).log()

        def stub(network, source, mask, top_k, _stop_penalty):
            return lambda beams: Shortlist(
                *torch.stack([following(tuple(row)) for row in beams.history[0, :, 1:].tolist()])[None].topk(top_k)
            )

        monkeypatch.setattr(seq2seq, "CachedDecoder", stub)
        (candidates,) = model.propose([Context(shop, ("Who?",), None)])
        return [(each.query and to_sql(each.query, shop.schema).lower(), each.confidence) for each in candidates]

    return propose


def test_the_second_token_replaces_an_invalid_first_and_keeps_its_probability(proposed):
    assert proposed({"select from": 0.7, VALID: 0.3}, beam=1, top_k=2) == [(VALID, pytest.approx(0.3))]


def test_only_the_top_k_are_checked_however_wide_the_beam(proposed, caplog):
    texts = {"select from": 0.7, VALID: 0.3}
    with caplog.at_level(logging.INFO, "zoo"):
        assert [sql for sql, _ in proposed(texts, beam=4, top_k=2)] == [VALID]
        assert not caplog.messages
        assert proposed(texts, beam=4, top_k=1, length_penalty=0) == proposed(
            texts, beam=4, checking="off", length_penalty=0
        )
    assert "in 1 of 1 turns" in caplog.text


@pytest.mark.parametrize(("mode", "count"), [("off", 4), ("lex", 3), ("parse", 2), ("guards", 1)])
def test_each_mode_takes_one_more_text_out_of_the_beam(mode, count, proposed):
    texts = {"select zq": 0.4, "select from": 0.3, INVALID: 0.2, VALID: 0.1}
    found = proposed(texts, beam=4, top_k=4, checking=mode)
    assert (len(found), [sql for sql, _ in found if sql]) == (count, [VALID])


def test_the_end_waits_until_the_query_is_complete(proposed):
    joined = "select price from customers join products"
    ((sql, chance),) = proposed({INVALID: 0.9, joined: 0.1}, beam=1)
    assert (sql, math.log(chance)) == (
        "select products.price from customers join products",
        pytest.approx(math.log(0.1)),
    )


def test_a_text_that_is_cut_off_unfinished_is_no_candidate(proposed):
    texts = {"select name" + ", name" * 20: 0.9, VALID: 0.1}
    assert [sql for sql, _ in proposed(texts, beam=2, max_target=16)] == [VALID]


def test_every_target_passes_token_by_token(examples):
    tokens = built(examples).featurizer.tokens
    for example in examples:
        for _, target in PICARD.pairs(example):
            judge = TokenChecker(Checker(example.database.schema), tokens.decode, end=1)
            ids = tuple(tokens.framed(tokens(target)))
            assert all(judge(ids[:length]) for length in range(1, len(ids) + 1)), target


def test_top_k_may_exceed_the_vocabulary(examples, shop):
    model = built(examples, top_k=10**6, max_target=8)
    with model.predicting():
        assert model.propose([Context(shop, ("Who?",), None)])[0]


@pytest.mark.parametrize("preset", ["tiny", "small"])
@pytest.mark.parametrize("data", ["sparc", "cosql", "spider", "wikisql", "sample"])
def test_it_is_trained_as_t5_is(preset, data):
    def training(name):
        stage = asdict(resolve({"name": name, "preset": preset, "data": {"name": data}}).last)
        model = {key: value for key, value in stage["model"].items() if key not in PICARD.setting_names("decoding")}
        return model, stage["data"], stage["trainer"]

    assert training("picard") == training("t5")


def test_it_takes_the_very_weights_of_a_t5_run(tiny_runs):
    model, t5 = PICARD.from_preset("tiny"), zoo.load(tiny_runs("t5").path, device="cpu")
    model.start_from(tiny_runs("t5").path)
    model.configure_model()
    torch.testing.assert_close(model.state_dict(), t5.state_dict(), rtol=0, atol=0)
