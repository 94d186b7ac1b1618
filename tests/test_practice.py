import json

import pytest

import zoo
from experiments.practice import same_rows, summary, verdicts
from zoo.data.sample.conversations import sample_file


@pytest.mark.parametrize(
    ("found", "ordered", "same"),
    [
        ([(0.3333333, 2024), (2, 2023)], False, True),
        ([(0.3333333, 2024), (2, 2023)], True, False),
        ([(2023, 2), (2024, 0.3334)], False, False),
    ],
)
def test_rows_agree_whatever_the_order_of_columns_and_the_last_digits(found, ordered, same):
    assert same_rows([("2023", 2.0), ("2024", 1 / 3)], found, ordered) == same


def test_an_answer_is_judged_by_its_rows(star_run, tmp_path):
    model, database = zoo.load(star_run.path), str(sample_file("shop"))
    answer = model.ask(database, question := "How many customers are there?")
    records = [{"turns": [{"utterance": question, "sql": answer.sql}]}, {"question": question, "rows": [["other"]]}]
    (tmp_path / "asked.jsonl").write_text("\n".join(json.dumps(record | {"database": database}) for record in records))
    judged = list(verdicts(model, tmp_path / "asked.jsonl"))
    assert ([turn["right"] for turn in judged], summary(judged)["execution"]) == ([True, False], 50)
