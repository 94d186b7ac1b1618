"""Answers that are no program: their labels, their loss, and what a model that has learned them quotes."""

import json
import math
from dataclasses import replace

import pytest
import torch

import zoo
from zoo.data import PageQuestion
from zoo.models import MGCC
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.labels import Labels
from zoo.models.components.programs.spans import Starts, span_loss
from zoo.models.components.programs.standings import standings
from zoo.tables.markdown import parse_page

TEXT = """
Sales by product were as follows (in millions):

| | Year 2024 | Year 2023 |
|---|---|---|
| Boats (new) | $1,200 | 1,500 |
| Oars | (45) | 36 |
| Sails | 700 | 80 |
| Total | 1,855 | 1,616 |
| Margin | 12.5% | 11% |

We paid $8.3 billion in dividends. Sales fell because of Heavy Rain in the north.
"""
PAGE = parse_page(TEXT)
TAUGHT = {
    "What were boat sales in 2024?": ("span", ["$1,200"], 1200, "million"),
    "What did oars make in 2024?": ("span", ["(45)"], -45, "million"),
    "What was the margin in 2024?": ("span", ["12.5%"], 0.125, None),
    "How much was paid in dividends?": ("span", ["$8.3 billion"], 8.3, "billion"),
    "Why did sales fall?": ("span", ["Heavy Rain in the north"], None, None),
    "In which year were boat sales higher?": ("span", ["2023"], None, None),
    "Which product sold most?": ("span", ["Boats (new)"], None, None),
    "List the sails of both years": ("multi-span", ["700", "80"], None, "million"),
    "Sails in 2023 and 2024 respectively": ("multi-span", ["80", "700"], None, "million"),
    "How many products are there?": ("count", ["Boats (new)", "Oars", "Sails"], 3, None),
}
CHANGE = PageQuestion("change", PAGE, "How much did sails grow?", "subtract(700, 80)", 620.0, ("table_3",))
UNANSWERABLE = PageQuestion("none", PAGE, "What were engine sales?", kind="none")


def example(question, kind, spans):
    if kind == "count":
        return PageQuestion(question, PAGE, question, answer=(str(len(spans)),), kind=kind, counted=tuple(spans))
    return PageQuestion(question, PAGE, question, answer=tuple(spans), kind=kind)


EXAMPLES = [*(example(question, *label[:2]) for question, label in TAUGHT.items()), CHANGE, UNANSWERABLE]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    settings = {"trainer.max_steps": 120, "stages.retriever.skip": True, "model.from_retriever": False}
    settings |= {"model.excerpt": 3, "model.dropout": 0.0, "model.captions": True, "model.synonyms": True}
    out = tmp_path_factory.mktemp("spans") / "run"
    return zoo.train("mgcc", preset="tiny", data={"train": EXAMPLES, "dev": EXAMPLES}, out=out, settings=settings)


@pytest.fixture(scope="module")
def model(run):
    return zoo.load(run.path)


@pytest.mark.parametrize("question", TAUGHT)
def test_each_kind_of_answer_is_learned_and_quoted_as_the_page_writes_it(question, model):
    _, spans, value, scale = TAUGHT[question]
    answer = model.ask(PAGE, question)
    assert (list(answer.spans), answer.value, answer.scale, answer.program) == (spans, value, scale, None)
    assert all(span in evidence.text for span, evidence in zip(spans, answer.evidence, strict=True))


def test_it_still_computes_and_declines_what_it_was_taught_to(model, run):
    computed, declined = model.predict([CHANGE, UNANSWERABLE])
    assert (computed.value, computed.spans, computed.grounds.objection) == (620, (), None)
    assert "page lacks" in declined.doubt
    assert (run.scores["execution"], run.scores["questions"]) == (100, len(EXAMPLES) - 1)


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        (
            "What were boat sales in 2024?",
            ["1,200 million", "From:", '  $1,200 in table 1, row "Boats (new)", column "Year 2024"'],
        ),
        ("What was the margin in 2024?", ["0.125 (12.5%)"]),
        ("Why did sales fall?", ["Heavy Rain in the north"]),
        ("List the sails of both years", ["700; 80 (million)"]),
        ("How many products are there?", ["3 (Boats (new); Oars; Sails)"]),
    ],
)
def test_the_terminal_shows_each_kind(question, lines, run, tmp_path, command):
    (page := tmp_path / "page.md").write_text(TEXT)
    assert command("ask", run.path, page, question)[1].splitlines()[1 : 1 + len(lines)] == lines
    (answer,) = json.loads(command("ask", run.path, page, question, "--json")[1])["answers"]
    assert answer["spans"] == TAUGHT[question][1]


@pytest.mark.parametrize("text", ["?!", "| |\n|---|\n| - |", "word", "İstanbul İİİ sold 5 boats."])
def test_a_page_with_next_to_nothing_to_quote_gives_no_crash(text, model):
    page = parse_page(text)
    for answer in model.predict([replace(each, page=page) for each in EXAMPLES]):
        assert answer.error or answer.program or all(span and span in text for span in answer.spans)


def test_a_model_of_programs_has_no_span_head_until_it_is_taught_a_span(built, tmp_path):
    (programs := built([CHANGE])).export(tmp_path / "programs")
    assert programs.spans is None
    (adapted := MGCC.from_preset("tiny")).start_from(tmp_path / "programs")
    adapted.fit_vocabulary("own", EXAMPLES)
    assert adapted.spans is not None
    assert torch.equal(adapted.decoder.fixed, programs.decoder.fixed)


@pytest.mark.parametrize(
    ("answer", "facts", "found"),
    [
        ("1200", (), ["$1,200"]),
        ("heavy rain, in the North.", (), ["Heavy Rain in the north"]),
        ("ell because of Heavy Rain", (), ["because of Heavy Rain"]),
        ("Sales", (), ["Sales", "Sales"]),
        ("Sales", ("text_2",), ["Sales"]),
        ("snow", (), []),
    ],
)
def test_a_span_is_found_whatever_its_case_and_marks(answer, facts, found, built):
    asked = replace(example("Why?", "span", [answer]), facts=facts)
    featurizer = built([asked], captions=True).featurizer
    query = featurizer.query(asked)
    reading = featurizer.layout.read(query, query.facts)
    mentions = [
        (reading.words[first], reading.words[last][1]) for _, first, last in Labels(asked, query).mentions(reading)
    ]
    assert [part.phrase.quoted(first, last, False)[0] for (part, first), last in mentions] == found


def test_a_cell_stands_among_its_like_and_against_the_question():
    query = Query(PageQuestion("", PAGE, "Which sold over 700 in 2024?"), "rows")
    _, boats, oars, sails, total, _ = (fact.row for fact in query.facts if fact.row)
    assert standings(query, boats, 1) == [2, 2, 1, 1, 3]
    assert standings(query, oars, 1) == [2, 1, 2, 2, 1]
    assert standings(query, sails, 1) == [1, 1, 3, 3, 2]
    assert standings(query, total, 1) == [1, 1, 0, 0, 3]


def test_the_span_loss_is_that_of_a_plain_loop():
    torch.manual_seed(0)
    only, several, ends = torch.randn(3, 6), torch.randn(3, 6), -torch.rand(3, 3)
    only[:, 0] = several[:, 0] = -1.0e9
    numbers, first = torch.tensor([[1, 1, 0], [1, 2, 2], [0, 0, 0]]), torch.tensor([[2, 4, 0], [1, 3, 5], [0, 0, 0]])
    chances, odds, ended = only[0].softmax(0).tolist(), several[1].exp().tolist(), ends.exp().tolist()
    one = chances[2] * ended[0][0] + chances[4] * ended[0][1]
    both = (
        odds[1]
        * ended[1][0]
        / (1 + odds[1])
        * (odds[3] * ended[1][1] + odds[5] * ended[1][2])
        / (1 + odds[3] + odds[5])
    )
    both /= (1 + odds[2]) * (1 + odds[4])
    loss = span_loss(Starts(only, several), ends, numbers, first, torch.tensor([True, False, False]))
    assert float(loss) == pytest.approx(-(math.log(one) + math.log(both) / math.sqrt(2)) / 3, rel=1.0e-5)
