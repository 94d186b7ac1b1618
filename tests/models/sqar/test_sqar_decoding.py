import math
import random
from itertools import product

import pytest
import torch

from zoo.data import Database, SQLPrediction
from zoo.models.components.single_table.execution_guidance import execution_guided
from zoo.models.sql.sqar.decoding import ELEMENTS, PartialQuery, Slot, beam_search, pointer_steps, query_of, steps_of
from zoo.models.sql.sqar.network import Abstraction, Grounder
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import PATTERNS, Pattern, form_of
from zoo.sql.printing import to_sql


def test_the_papers_steps():
    words = [
        w for step in steps_of(Pattern(1, (0, 2)), False) for w in (*(ELEMENTS[e] for e in step.forced), step.slot.name)
    ]
    assert " ".join(words) == "start select max SELECTED where COLUMN equal BEGIN END and COLUMN less than BEGIN END"


@pytest.mark.parametrize("values_first", [False, True])
def test_any_allowed_choices_give_a_query_of_the_pattern_that_runs(values_first, featurizer, squad):
    rng, question = random.Random(0), featurizer.read('Who\'s "in"; -- Valley at 24?', squad, 0)
    for pattern in PATTERNS:
        partial = PartialQuery(question.linked, pattern, steps_of(pattern, values_first))
        while not partial.done:
            partial = partial.choose(rng.choice(partial.allowed().nonzero()[0].tolist()))
        query = query_of(question, partial)
        form = form_of(query, squad.schema)
        assert form.pattern == pattern
        assert len(set(partial.filled(Slot.COLUMN))) == len(pattern.operators)
        assert all((text := f.value.typed or str(f.value.value)) and text in question.text for f in form.filters)
        squad.run(to_sql(query, squad.schema))


@pytest.mark.parametrize("values_first", [False, True])
def test_a_wide_beam_finds_every_filling_with_its_teacher_forced_score(values_first, featurizer, squad):
    torch.manual_seed(0)
    linked, pattern = featurizer.read("who is", squad, 0).linked, Pattern(0, (0,))
    grounder = Grounder(8, 4, 0.0, learn_elements=True, pointer_bias=True)
    grounder.cues.data.normal_(std=0.2)
    memory = grounder.remember(Abstraction(None, torch.randn(1, 8), None, torch.randn(1, 7, 8)))
    start = PartialQuery(linked, pattern, steps_of(pattern, values_first))
    (found,) = beam_search(lambda steps: grounder(memory, steps), [start], [0], 100)
    assert len(found) == len(list(product(range(5), range(5), ["who", "is", "who is"])))
    assert sum(math.exp(hypothesis.score) for hypothesis in found) == pytest.approx(1, abs=1e-5)
    score, best = found[0].score, found[0].state
    path = [PartialQuery(linked, pattern, start.steps, best.chosen[:count]) for count in range(4)]
    assert grounder(memory, pointer_steps([path], [0]))[range(4), best.chosen].sum().item() == pytest.approx(
        score, abs=1e-5
    )


@pytest.mark.parametrize(
    ("wheres", "select", "first"),
    [
        (["Team = 'Tom Lee'", "Player = 'tom lee'"], "Age", 1),
        (["Player = 'Tom'", "Player = 'Tom Lee'"], "Age", 1),
        (["Age > 99", "Age > 98"], "Player", 0),
        (["Team = 'Tom Lee'", "Team = 'Valley' AND Age > 99", "Team = 'Valley'"], "COUNT(Player)", 1),
    ],
)
def test_guidance_prefers_the_first_candidate_that_finds_something(wheres, select, first, squad):
    candidates = [SQLPrediction(parse_sql(f"SELECT {select} FROM squad WHERE {w}", squad.schema)) for w in wheres]
    assert execution_guided(candidates, squad)[0] is candidates[first]


def test_guidance_changes_nothing_without_rows(squad):
    queries = ("SELECT Age FROM squad WHERE Team = 'Valley'", "SELECT COUNT(Age) FROM squad WHERE Age > 5")
    candidates = [SQLPrediction(parse_sql(sql, squad.schema)) for sql in queries]
    assert execution_guided(candidates, Database("bare", squad.schema)) == candidates
