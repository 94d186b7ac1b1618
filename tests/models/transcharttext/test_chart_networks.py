import math
from dataclasses import replace

import pytest
import torch

import zoo
from zoo.data.registry import read_examples
from zoo.models.base import ZooModule
from zoo.models.caption.transcharttext.network import SUBLAYERS, PositionLayer
from zoo.models.components.records.layers import BidirectionalLSTM
from zoo.models.components.records.lexicon import END, PAD
from zoo.models.components.records.losses import Scores, generation_loss, selection_loss
from zoo.models.registry import MODELS

PAPER = {"pre_norm": False, "tied_words": False, "marks": False, "sort_rows": False, "pointers": False, "neighbours": 0}
V1 = PAPER | {"variables": False, "position_layer": [], "beam": 1}
VARIANTS = {
    "v1": V1,
    "v2": V1 | {"variables": True},
    "v3": V1 | {"position_layer": list(SUBLAYERS)},
    "v4": V1 | {"beam": 6},
    "full": PAPER,
    "small without variables": {"variables": False},
}


@pytest.mark.parametrize("sublayers", [[name] for name in SUBLAYERS] + [list(SUBLAYERS)], ids="+".join)
@pytest.mark.parametrize("gated", [False, True])
def test_padding_does_not_change_the_position_layer(sublayers, gated):
    torch.manual_seed(0)
    layer, states = PositionLayer(sublayers, 8, 0.0, gated), torch.randn(2, 6, 8)
    mask = torch.arange(6) < torch.tensor([[6], [4]])
    torch.testing.assert_close(layer(states, mask)[1:, :4], layer(states[1:, :4], mask[1:, :4]))


@pytest.mark.parametrize("preset", ["tiny", "small", "paper"])
@pytest.mark.parametrize(("name", "part"), [("transcharttext", "position"), ("chen2019", "convolutions")])
def test_a_gated_residual_stack_starts_near_the_identity(name, part, preset):
    torch.manual_seed(0)
    model = MODELS.find(name, ZooModule).from_preset(preset, width=32, decoder_layers=1)
    model.fit_vocabulary("sample", read_examples("chart-sample", "train")[:5])
    model.configure_model()
    states = torch.randn(2, 6, 32)
    changed = getattr(model, part).eval()(states, torch.ones(2, 6, dtype=torch.bool))
    assert 0 < (changed - states).norm() < 0.1 * states.norm()


def test_the_two_directions_are_added():
    layer, states = BidirectionalLSTM(4), torch.randn(1, 5, 4)
    expected = layer.onward(states)[0] + layer.backward(states.flip(1))[0].flip(1)
    torch.testing.assert_close(layer(states, torch.ones(1, 5, dtype=torch.bool)), expected)


def test_the_selection_loss():
    logits, mask = (
        torch.tensor([[9.0, 1.0, -2.0, 0.5], [9.0, 0.3, 7.0, 7.0]]),
        torch.arange(4) < torch.tensor([[4], [2]]),
    )
    terms = [math.log1p(math.exp(each)) for each in (1.0, 2.0, -0.5, 0.3)]
    assert selection_loss(logits, torch.tensor([[3, 2, 0], [0, 0, 0]]), mask).item() == pytest.approx(sum(terms) / 4)


@pytest.mark.parametrize("merged", [False, True])
def test_the_generation_loss(merged, boats, charts, built, batch_of):
    batch = batch_of(built([boats, replace(boats, title="", header=("a", "b", "c")), *charts]), [boats, charts[0]])
    inputs, own = batch.inputs, batch.inputs.variables
    words, pointers = (torch.randn(*batch.target.shape, size) for size in (inputs.words, own.option.shape[1]))
    terms, merges = [], 0
    for chart, place in batch.target.nonzero().tolist():
        target = batch.target[chart, place].item()
        shares = torch.cat([words[chart, place], pointers[chart, place]]).softmax(0).tolist()
        right = [inputs.words + number for number, option in enumerate(own.option[chart]) if option == target]
        if target < inputs.words:
            right = [target]
        elif merged and (word := own.word[chart, target - inputs.words].item()):
            right, merges = [*right, word], merges + 1
        uniform = sum(map(math.log, shares[: inputs.words])) / inputs.words
        terms.append(-0.9 * math.log(sum(shares[number] for number in right)) - 0.1 * uniform)
    loss = generation_loss(Scores(words, pointers, own.option, merged), inputs, batch.target, 0.1)
    assert loss.item() == pytest.approx(sum(terms) / len(terms), rel=1e-4)
    assert bool(merges) == merged


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("transcharttext", {"decoder_layers": 2}),
        ("transcharttext", PAPER),
        *((name, {"decoder_layers": 2}) for name in ("ws2017", "chen2019", "hdtag", "datatrans")),
    ],
)
def test_step_by_step_the_decoder_gives_the_training_loss(name, settings, boats, charts, built, batch_of):
    model = built([boats, *charts], name, smoothing=0.0, **settings)
    batch, state, total = batch_of(model, [boats, *charts[:2]]), [], 0.0
    encoded = model.encode(batch.inputs)
    for place, target in enumerate(batch.target.T):
        scores, state = model.step(batch.inputs, encoded, state, batch.history[:, None, : place + 1].repeat(1, 2, 1))
        total -= scores.log_probs(batch.inputs)[range(3), 1, target][target != PAD].sum().item()
    assert total / (batch.target != PAD).sum() == pytest.approx(model.losses(batch)["generation"].item(), rel=1e-4)


def test_a_variable_that_the_chart_cannot_fill_has_no_chance(boats, charts, built, batch_of):
    model = built([boats, *charts])
    batch = batch_of(model, [boats, replace(boats, title="", rows=(("Oslo", "", ""),))])
    scores, _ = model.step(batch.inputs, model.encode(batch.inputs), [], batch.history[:, None, :1])
    possible = scores.log_probs(batch.inputs)[:, 0, batch.inputs.words :].isfinite()
    own = batch.inputs.variables.option
    assert torch.equal(possible, own == batch.inputs.words + torch.arange(own.shape[1]))
    assert possible[1].sum() < possible[0].sum() / 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_has_just_its_parts_and_trains_them(variant, boats, charts, built, batch_of):
    model = built([boats, *charts], **VARIANTS[variant], max_length=12)
    model.total_loss(model.losses(batch_of(model, [boats, *charts]))).backward()
    assert [name for name, p in model.named_parameters() if p.numel() and not p.grad.any()] == []
    names = " ".join(model.state_dict())
    assert ("options.names" in names) == (variant in ("v2", "full"))
    assert ("position.sublayers" in names) == (variant not in ("v1", "v2", "v4"))
    assert 0 < len(model.predict([boats])[0].tokens.split()) <= 36


def test_strictness_keeps_a_liked_number_out(boats, built):
    model = built([replace(boats, caption="It was 777 in 1999 .")], max_length=4)
    model.options.bias.data[model.featurizer.lexicon.output_id("777")] = 50
    assert model.caption(boats, strict=False).unsupported == model.predict([boats])[0].unsupported == ("777",)
    assert "777" not in model.caption(boats).text


def test_a_caption_for_people_has_no_name_from_another_chart(boats, built):
    model = built([replace(boats, caption="Peru led . Sales led .")], variables=False, max_length=4)
    model.options.bias.data[model.featurizer.lexicon.output_id("Peru")] = 50
    assert "Peru" in model.predict([boats])[0].text
    assert "Peru" in model.caption(boats, title="Boats of Peru").text
    assert "Peru" not in model.caption(boats).text


def test_the_stop_penalty_and_the_ban_on_repeats(boats, built):
    def tokens(**settings):
        model = built([boats], variables=False, neighbours=0, max_length=12, beam=1, **settings)
        model.options.bias.data[[END, model.featurizer.lexicon.output_id("in")]] = torch.tensor([30.0, 20.0])
        return model.predict([boats])[0].tokens.split()

    assert tokens() == ["in"]
    assert tokens(stop_penalty=25.0) == ["in"] * 12
    assert tokens(stop_penalty=15.0, no_repeat=3) == ["in"] * 3


def test_a_plan_names_no_record_twice_and_only_its_records_are_copied(boats, charts, built, batch_of):
    model = built([boats, *charts], "ncp2019")
    inputs = batch_of(model, [boats, *charts]).inputs
    plans = model.planner.plan(model._selected(inputs), inputs.records.mask).tolist()
    places = model.encode(inputs).places
    assert any(map(any, plans))
    for plan, own, records in zip(plans, places, inputs.variables.record, strict=True):
        named = list(filter(None, plan))
        assert len(set(named)) == len(named) and plan[: len(named)] == named
        assert [plan[place - 1] for place in own[own > 0]] == records[own > 0].tolist()
        assert not set(records[own == 0].tolist()) & set(named)


@pytest.mark.parametrize(
    "settings", [{"beam": 5}, {"heads": 5}, {"width": 30}, {"position_layer": ["lstm"]}, {"max_records": 2}]
)
def test_impossible_settings_are_refused(settings, built):
    with pytest.raises(zoo.ConfigError):
        built([], **settings)


@pytest.mark.parametrize("name", ["chen2019", "hdtag"])
def test_an_untrained_recurrent_decoder_knows_that_some_words_are_common(name, built, batch_of, charts):
    model = built(charts, name)
    batch, lexicon = batch_of(model, charts), model.featurizer.lexicon
    logits = model.decoder(batch.inputs, model.encode(batch.inputs), batch.history).words
    assert logits[..., lexicon.output_id(",")].min() > logits[..., -10:].max() + 1
