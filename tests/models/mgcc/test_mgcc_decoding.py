import math
from dataclasses import replace

import pytest
import torch

from zoo.data import Page, read_examples
from zoo.data.numeric.examples import Evidence
from zoo.models.components.programs.decoder import FIXED, MAX_STEPS, OPTION, allowed
from zoo.models.components.programs.decoding import beam_search, best_answer
from zoo.models.components.programs.reader import Inputs
from zoo.programs.language import parse_program


def read(model, example):
    query = model.featurizer.query(example)
    reading = model.featurizer.layout.read(query, query.facts)
    return reading, Inputs.of([reading.input], model.featurizer.pieces.pad)


def options(reading, *tokens):
    """Tokens as options. An operand is its last mention."""
    known = OPTION | {pointer.operand: option for option, pointer in enumerate(reading.pointers, len(FIXED))}
    return [known[token] for token in tokens]


@pytest.mark.parametrize("numbers", [True, False])
def test_every_program_that_the_grammar_allows_is_well_formed(numbers, growth, built):
    example = growth if numbers else replace(growth, page=Page(("no figures here .",)), question="why?")
    reading, inputs = read(built([growth]), example)
    rng, chosen = torch.Generator().manual_seed(0), torch.empty(400, 0, dtype=torch.long)
    for _ in range(4 * MAX_STEPS + 1):
        legal = allowed(chosen, inputs.pointers.expand(400, -1, -1))
        chosen = torch.cat([chosen, torch.multinomial(legal.float(), 1, generator=rng)], 1)
    answers = [best_answer([(own[: own.index(OPTION["EOF"])], 1.0)], reading) for own in chosen.tolist()]
    assert all(parse_program(answer.program) == answer.steps for answer in answers)
    assert all("by zero" in answer.error or "too large" in answer.error for answer in answers if answer.error)
    assert {len(answer.steps) for answer in answers} == set(range(1, MAX_STEPS + 1))
    assert any("table_" in answer.program for answer in answers) == numbers


def test_the_grammar_allows_each_gold_program_of_the_sample(built):
    examples = read_examples("page-sample", "dev")
    featurizer = built(examples).featurizer
    for example in examples:
        (labelled,) = featurizer.encode(example)
        chosen, pointers = torch.tensor([[own[0] for own in labelled.right]]), torch.tensor([labelled.input.pointers])
        assert all(allowed(chosen[:, :at], pointers)[0, own].all() for at, own in enumerate(labelled.right))


def test_the_logits_are_those_of_mapping_every_option(growth, built):
    model = built([growth], pointer_cues=False)
    decoder, (_, inputs) = model.decoder, read(model, growth)
    state = decoder.start(model.reader(inputs), inputs)
    look = decoder.look(state)
    mapped = decoder.gating(torch.cat([state.options[0], state.options[0] * look.gate], -1))
    expected = mapped @ decoder.mix(look.context)[0] * decoder.scale
    torch.testing.assert_close(look.logits[state.present], expected[state.present[0]])


def test_every_closed_step_keeps_its_own_vector(growth, built):
    model = built([growth])
    decoder, (reading, inputs) = model.decoder, read(model, growth)
    state, closing = decoder.start(model.reader(inputs), inputs), []
    for option in options(reading, "add", "120", "75", ")", "divide", "#0", "41", ")"):
        look = decoder.look(state)
        closing += [decoder.step_memory(look.context)[0]] * (option == OPTION[")"])
        state = decoder.advance(state, look, torch.tensor([option]))
    first = OPTION["#0"]
    torch.testing.assert_close(state.options[0, first : first + 3], torch.stack([*closing, decoder.fixed[first + 2]]))


@pytest.mark.parametrize("width", [1, 4])
def test_the_search_gives_each_program_its_probability(width, growth, built):
    model = built([growth])
    decoder, (_, inputs) = model.decoder, read(model, growth)
    start = decoder.start(model.reader(inputs), inputs)
    (found,) = beam_search(decoder, start, width)
    assert len({tuple(program) for program, _ in found}) == width
    for program, chance in found:
        state, total, whole = start, 0.0, torch.tensor([[*program, OPTION["EOF"]]])
        for at in range(whole.shape[1]):
            look = decoder.look(state)
            chances = look.logits.masked_fill(~allowed(whole[:, :at], inputs.pointers), -math.inf).log_softmax(-1)[0]
            assert width > 1 or chances.argmax() == whole[0, at]
            total += chances[whole[0, at]].item()
            state = decoder.advance(state, look, whole[:, at])
        assert math.log(chance) == pytest.approx(total, abs=1e-3)


def test_programs_that_fail_are_dropped_and_equal_values_are_pooled(growth, built):
    reading, _ = read(built([growth]), growth)
    failing = options(reading, "subtract", "75", "75", ")", "divide", "41", "#0", ")"), 0.4
    others = [("subtract", "120", "75"), ("add", "120", "75"), ("add", "75", "120")]
    found = [(options(reading, *step, ")"), chance) for step, chance in zip(others, (0.25, 0.2, 0.1), strict=True)]
    answer = best_answer([failing, *found], reading)
    assert (answer.value, answer.program, answer.confidence) == (195, "add(120, 75)", pytest.approx(0.3))
    answer = best_answer([failing], reading)
    assert (answer.value, answer.confidence) == (None, 0)
    assert "divides by zero" in answer.error


def test_a_year_is_no_amount(growth, built):
    reading, _ = read(built([growth]), growth)
    mixed, years = (options(reading, "subtract", first, "2017", ")") for first in ("120", "2019"))
    assert best_answer([(mixed, 0.9), (years, 0.1)], reading).value == 2
    assert best_answer([(mixed, 0.9)], reading).value == -1897


def test_evidence_names_the_cell_the_sentence_or_the_whole_row(growth, built):
    reading, _ = read(built([growth]), growth)
    answer = best_answer([(options(reading, "divide", "32", "14", ")"), 1.0)], reading)
    assert answer.evidence == (
        Evidence("32", "-32 ( 32 )", "table_2", 0, "other costs", "2019"),
        Evidence("14", growth.page.sentences[2], "text_2"),
    )
    answer = best_answer([(options(reading, "table_average", "net sales", "none", ")"), 1.0)], reading)
    assert (answer.value, answer.working) == (95, ("average(120, 90, 75) = 95",))
    assert [(each.text, each.column) for each in answer.evidence] == [
        ("$ 120", "2019"),
        ("$ 90", "2018"),
        ("$ 75", "2017"),
    ]
    answer = best_answer([(options(reading, "subtract", "2017", "const_1", ")"), 1.0)], reading)
    assert answer.evidence == (Evidence("2017", "2017", "table_0", 0, "in millions", "2017"),)
