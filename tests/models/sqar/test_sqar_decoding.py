import math
import random
from itertools import product

import pytest
import torch

from zoo.data import Database, SQLPrediction
from zoo.models.sql.sqar.abstractor import Abstract
from zoo.models.sql.sqar.decoding import query_of
from zoo.models.sql.sqar.filling import Filling, Slot, plan
from zoo.models.sql.sqar.grounder import Grounder, pointings
from zoo.models.sql.sqar.guidance import guided
from zoo.models.sql.sqar.inputs import ELEMENTS
from zoo.models.sql.sqar.search import beam_search
from zoo.sql.parsing import parse_sql
from zoo.sql.patterns import PATTERNS, Pattern, form_of
from zoo.sql.printing import to_sql


def test_the_papers_steps():
    words = [
        w for step in plan(Pattern(1, (0, 2)), False) for w in (*(ELEMENTS[e] for e in step.forced), step.slot.name)
    ]
    assert " ".join(words) == "start select max SELECTED where COLUMN equal BEGIN END and COLUMN less than BEGIN END"


@pytest.mark.parametrize("values_first", [False, True])
def test_any_allowed_choices_give_a_query_of_the_pattern_that_runs(values_first, featurizer, squad):
    rng, question = random.Random(0), featurizer.read('Who\'s "in"; -- Valley at 24?', squad, 0)
    for pattern in PATTERNS:
        filling = Filling(question.reading, pattern, plan(pattern, values_first))
        while not filling.done:
            filling = filling.choose(rng.choice(filling.allowed().nonzero()[0].tolist()))
        query = query_of(question, filling)
        form = form_of(query, squad.schema)
        assert form.pattern == pattern
        assert len(set(filling.filled(Slot.COLUMN))) == len(pattern.operators)
        assert all((text := f.value.typed or str(f.value.value)) and text in question.text for f in form.filters)
        squad.run(to_sql(query, squad.schema))


@pytest.mark.parametrize("values_first", [False, True])
def test_a_wide_beam_finds_every_filling_with_its_teacher_forced_score(values_first, featurizer, squad):
    torch.manual_seed(0)
    reading, pattern = featurizer.read("who is", squad, 0).reading, Pattern(0, (0,))
    grounder = Grounder(8, 4, 0.0, own_elements=True, cues=True)
    grounder.cues.data.normal_(std=0.2)
    ground = grounder.remember(Abstract(None, torch.randn(1, 8), None, torch.randn(1, 7, 8)))
    start = Filling(reading, pattern, plan(pattern, values_first))
    (found,) = beam_search(grounder, ground, [(0, start)], 100)
    assert len(found) == len(list(product(range(5), range(5), ["who", "is", "who is"])))
    assert sum(math.exp(score) for score, _ in found) == pytest.approx(1, abs=1e-5)
    score, best = found[0]
    path = [Filling(reading, pattern, start.steps, best.chosen[:count]) for count in range(4)]
    assert grounder(ground, pointings([path], [0]))[range(4), best.chosen].sum().item() == pytest.approx(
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
    assert guided(candidates, squad)[0] is candidates[first]


def test_guidance_changes_nothing_without_rows(squad):
    queries = ("SELECT Age FROM squad WHERE Team = 'Valley'", "SELECT COUNT(Age) FROM squad WHERE Age > 5")
    candidates = [SQLPrediction(parse_sql(sql, squad.schema)) for sql in queries]
    assert guided(candidates, Database("bare", squad.schema)) == candidates
