"""Made-up records in both publishers' formats, through the readers, the commands and each numeric model."""

import json

import pytest

import zoo
from zoo.data import NumericPrediction, read_examples, to_dataset
from zoo.data.numeric.multihiertt import submission_record
from zoo.data.numeric.tatqa import submission_entry
from zoo.errors import DownloadError, ProgramError
from zoo.metrics.numeric.tatqa import judge
from zoo.programs.infix import from_infix
from zoo.programs.language import print_program


def asked(uid, kind, answer, scale="", derivation=""):
    labels = {"answer": answer, "answer_type": kind, "scale": scale, "derivation": derivation}
    return {"uid": uid, "question": f"What about boats, {uid}?"} | labels


CONTEXT = {
    "table": {
        "table": [
            ["", "Year", ""],
            ["", "2024", "2023"],
            ["Sales:", "", ""],
            ["Boats", "1,200", "(300)"],
            ["Oars", "45", "36"],
        ]
    },
    "paragraphs": [
        {"order": 2, "text": "Oars sold well."},
        {"order": 1, "text": "Sales follow. They are in millions."},
    ],
    "questions": [
        asked("change", "arithmetic", 1500, "million", "$1,200 - (300)"),
        asked("growth", "arithmetic", 25, "percent", "[(45-36)/36] * 100"),
        asked("slip", "arithmetic", 7, "", "45 - 36"),
        asked("goods", "multi-span", ["Boats", "Oars"]),
        asked("years", "count", "2", "", "2024 ## 2023"),
    ],
}
REPORT = {
    "paragraphs": ["Sales follow.", "## Table 0 ##", "Oars sold well."],
    "tables": [
        '<table><tr><td rowspan="2"></td><td colspan="2">Year</td></tr><tr><td>2024</td><td>2023</td></tr>'
        "<tr><td>Boats</td><td>1,200</td><td>300</td></tr></table>"
    ],
    "table_description": {"0-2-1": "", "0-2-2": ""},
}
LABELS = {
    "sum": {"answer": 1500.0, "program": "add(1200,300)", "table_evidence": ["0-2-1", "0-2-2"], "text_evidence": [2]},
    "best": {"answer": "2024", "program": "", "table_evidence": ["0-2-1"], "text_evidence": []},
}


@pytest.fixture(autouse=True)
def files(data_folder):
    records = [REPORT | {"uid": uid, "qa": {"question": "What about boats?"} | qa} for uid, qa in LABELS.items()]
    written = {f"tatqa/dataset_raw/tatqa_dataset_{split}.json": [CONTEXT] for split in ("train", "dev", "test_gold")}
    for name, content in (written | {f"multihiertt/{split}.json": records for split in ("train", "dev")}).items():
        (data_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (data_folder / name).write_text(json.dumps(content))


@pytest.mark.parametrize(
    ("text", "program"),
    [
        ("(1,095 + 1,048) / 2", "add(1095, 1048), divide(#0, const_2)"),
        ("-2,085-(-3,343)", "subtract(-2085, -3343)"),
        ("41.2% - 40.6 %", "subtract(41.2%, 40.6%)"),
        ("-(11 + 012) + $1.5 million * 20", "add(11, 012), multiply(#0, const_m1), multiply(1.5, 20), add(#1, #2)"),
    ],
)
def test_infix_becomes_a_program(text, program):
    assert print_program(from_infix(text)) == program


@pytest.mark.parametrize("text", ["", "2019##2018", "2 ** 3", "(1 + 2", "exit()", "(" * 999 + "1" + ")" * 999])
def test_other_text_is_no_arithmetic(text):
    with pytest.raises(ProgramError):
        from_infix(text)


def test_tatqa_has_a_program_where_the_derivation_gives_the_answer():
    change, growth, slip, goods, _ = examples = read_examples("tatqa", "dev")
    assert change.page.sentences == ("Sales follow.", "They are in millions.", "Oars sold well.")
    assert change.page.tables[0].rows[:2] == (("", "Year 2024", "2023"), ("Sales:", "", ""))
    assert (change.program, change.facts, change.scale) == ("subtract(1200, -300)", ("table_2",), "million")
    assert (growth.program, growth.value) == ("subtract(45, 36), divide(#0, 36)", 0.25)
    assert (slip.program, goods.answer, goods.labelled) == (None, ("Boats", "Oars"), True)
    assert not any(example.without_labels().answer or example.without_labels().labelled for example in examples)
    assert list(read_examples(to_dataset(examples))) == examples


def test_multihiertt_joins_its_header_and_keys_its_evidence(data_folder):
    total, best = read_examples("multihiertt", "dev")
    assert total.page.tables[0].rows == (("", "Year 2024", "Year 2023"), ("Boats", "1,200", "300"))
    assert (total.program, total.facts, total.page.tables[0].after) == ("add(1200, 300)", ("table_1", "text_1"), 1)
    assert (best.program, best.answer, best.kind) == (None, ("2024",), "span")
    (data_folder / "multihiertt/train.json").unlink()
    with pytest.raises(DownloadError, match=r"train\.json is not on disk"):
        read_examples("multihiertt", "train")


@pytest.mark.parametrize(
    ("data", "text", "scores"),
    [
        ("tatqa", '{"change": [1.5, "billion"], "growth": [0.25, ""], "goods": [["oars"], ""]}', [40, 53.4]),
        ("tatqa", '{"id": "growth", "prediction": "divide(9, 36)"}\n{"id": "years", "prediction": "2"}', [40, 40]),
        (
            "tatqa",
            '{"id": "years", "prediction": "divide(1, 50000)"}\n{"id": "change", "prediction": "1500 million"}',
            [20, 20],
        ),
        pytest.param("tatqa", json.dumps({"change": [["9" * 400], "million"]}), [0, 0], id="endless"),
        ("multihiertt", '[{"uid": "sum", "predicted_ans": "$1,500", "predicted_program": []}]', [50, 50]),
    ],
)
def test_anyones_predictions_are_scored(data, text, scores, tmp_path, command):
    (tmp_path / "own.json").write_text(text)
    found = json.loads(command("score", data, tmp_path / "own.json", "--json")[1])
    assert [found["exact_match"], found["f1"]] == pytest.approx(scores)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("tatqa", "[]"),
        ("tatqa", '{"change": [1500, null]}'),
        ("tatqa", '{"goods": [[1, "2"], ""]}'),
        ("multihiertt", "{}"),
        ("multihiertt", '[{"uid": "sum", "predicted_ans": null, "predicted_program": []}]'),
    ],
)
def test_what_would_crash_an_official_scorer_is_refused(data, text, tmp_path, refused):
    (tmp_path / "own.json").write_text(text)
    assert "predictions" in refused("score", data, tmp_path / "own.json")


@pytest.mark.parametrize(
    ("answer", "tatqa", "multihiertt"),
    [
        (NumericPrediction(1200.0, spans=("$1,200",), scale="million"), [["$1,200"], "million"], "1200"),
        (NumericPrediction(8.3, spans=("$8.3 million",), scale="million"), [["$8.3 million"], ""], "8.3"),
        (NumericPrediction(0.05, spans=("5%",)), [["5%"], ""], "5%"),
        (NumericPrediction(spans=("Boats", "Oars")), [["Boats", "Oars"], ""], "Boats, Oars"),
        (NumericPrediction(2.0, spans=("Boats", "Oars"), counts=True), [[2.0], ""], "2"),
    ],
)
def test_spans_are_submitted_as_each_scorer_reads_them(answer, tatqa, multihiertt):
    assert submission_entry(answer) == tatqa
    assert submission_record(answer, read_examples("multihiertt", "dev")[0])["predicted_ans"] == multihiertt


def test_a_share_is_submitted_unrounded():
    answer = NumericPrediction(0.12345, steps=from_infix("123449 / 1000001"))
    assert judge(*submission_entry(answer), ["12.34"], "percent", "arithmetic")[0]


@pytest.mark.parametrize("data", ["tatqa", "multihiertt"])
@pytest.mark.parametrize("model", ["mgcc", "finqanet", "t5"])
def test_a_model_trains_and_its_submission_scores_as_the_run_did(model, data, tmp_path, command):
    run = zoo.train(model, preset="tiny", data=data, out=tmp_path / "run", settings={"trainer.max_steps": 2})
    scored = json.loads(command("score", data, run.path / f"predictions/{data}-dev.json", "--json")[1])
    assert scored == {name: run.scores[name] for name in scored}
    assert command("report", run.path, "--out", tmp_path / "report.html")[0] == 0
