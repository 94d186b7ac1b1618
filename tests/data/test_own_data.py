import io
import json
import random
import shutil

import pytest

import zoo
from zoo.data import NumericPrediction, read_examples, to_dataset
from zoo.data.core import own
from zoo.data.registry import open_readers
from zoo.data.sample.pages import sample_page
from zoo.data.sample.tables import sample_table
from zoo.errors import ConfigError, DataError
from zoo.metrics.evaluation import evaluate
from zoo.models import TransChartText
from zoo.training.config.request import Request

TABLE = [["", "2023", "2022"], ["Sales", "1,380", "(200)"], ["Staff", 40, 1380]]
RECORDS = {
    "star": {"database": "players.csv", "turns": [{"utterance": "Who is there?", "sql": "SELECT Player FROM players"}]},
    "sqar": {"database": "players.csv", "question": "Who is 25?", "sql": "SELECT Player FROM players WHERE Age = 25"},
    "mgcc": {"page": "report.md", "question": "How did sales change?", "program": "subtract(1380, 1200)"},
    "transcharttext": {
        "chart": [["Year", "Sales"], [2023, 5], [2024, 7]],
        "title": "Sales",
        "caption": "It was 7, then.",
    },
}


@pytest.fixture
def write(tmp_path):
    shutil.copy(sample_table("players"), tmp_path)
    shutil.copy(sample_page("report"), tmp_path)

    def run(*records, name="own.jsonl"):
        (tmp_path / name).write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in records))
        return tmp_path / name

    return run


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDS)
def test_every_task_trains_and_is_scored_on_a_folder_of_splits(name, write, tiny_runs, tmp_path_factory, command):
    folder = write(RECORDS[name], RECORDS[name], name="train.jsonl").parent
    write(RECORDS[name], name="dev.jsonl")
    for init in (None, tiny_runs(name).path):
        out = tmp_path_factory.mktemp("run")
        run = zoo.train(name, preset="tiny", data=folder, init=init, out=out, settings={"trainer.max_steps": 2})
        assert (
            json.loads(command("evaluate", run.path, "--data", folder / "dev.jsonl", "--json")[1]) == run.scores != {}
        )
    (submission,) = (path for path in (out / "predictions").iterdir() if "verdicts" not in path.name)
    scored = json.loads(command("score", folder, submission, "--json")[1])
    assert scored.items() <= run.scores.items()


def test_going_on_with_own_data_takes_the_short_schedule(write, star_run):
    def steps(**request):
        return Request("star", **request).resolve().last.trainer["max_steps"]

    own = write(RECORDS["star"])
    assert steps(data=own, init=star_run.path) < steps(data=own) == steps(data="cosql", init=star_run.path)
    assert steps(data=own, init=star_run.path, settings={"trainer.max_steps": 7}) == 7


@pytest.mark.parametrize(
    ("label", "predicted", "right"),
    [
        ({"answer": 1380}, NumericPrediction(1380.0, spans=("$1,380",)), True),
        ({"answer": "1,380"}, "add(1200, 180)", True),
        ({"answer": 1380.0}, "1,380", True),
        ({"answer": 12.5}, NumericPrediction(0.125, spans=("12.50%",)), True),
        ({"answer": ["55", "heavy rain"]}, "heavy rain | $55", True),
        ({"answer": "1,380"}, NumericPrediction(-1380.0, spans=("(1,380)",)), False),
        ({"answer": "the heavy rain."}, NumericPrediction(spans=("Heavy rain",)), True),
        ({"answer": ["55", "1380"]}, NumericPrediction(spans=("1,380", "$55")), True),
        ({"answer": ["55", "1380"]}, NumericPrediction(55.0, spans=("$55",)), False),
        ({"answer": "55"}, NumericPrediction(error="None."), False),
        ({"program": "add(1380, const_1), subtract(#0, const_1)"}, NumericPrediction(1380.0, spans=("1,380",)), True),
        ({"answer": "NO ANSWER"}, NumericPrediction(55.0, spans=("$55",)), None),
    ],
)
def test_an_answer_is_right_whether_it_is_quoted_or_computed(label, predicted, right, write):
    page = {"text": "Rent was $55, up 12.50% after the heavy rain.", "tables": [[["", "2023"], ["Sales", "1,380"]]]}
    examples = read_examples(write({"page": page, "question": "What?"} | label))
    assert read_examples(to_dataset(examples)) == examples
    scores = evaluate(["page_accuracy"], [predicted], examples).scores
    assert scores["execution"] == (None if right is None else 100 * right)


def test_a_program_gives_its_value_and_its_facts(write):
    page = {"text": "Rent was $55 in 2023. It rained.", "tables": [TABLE]}
    examples = read_examples(
        write(
            {"page": page, "question": "What share of sales was rent?", "program": "divide(55,1380)"},
            {"page": page, "question": "What were all sales?", "program": "table_sum(Sales, none)"},
        )
    )
    assert [(each.value, each.facts) for each in examples] == [(0.03986, ("table_1", "text_0")), (1180, ("table_1",))]
    scores = evaluate(["page_accuracy"], [each.program for each in examples], examples).scores
    assert (scores["execution"], scores["program"]) == (100, 100)


def test_a_caption_is_cut_into_the_benchmarks_tokens(write):
    (chart,) = read_examples(write(RECORDS["transcharttext"]))
    assert (chart.rows, chart.caption) == ((("2023", "5"), ("2024", "7")), "It was 7 , then .")


def test_own_sql_is_scored_whatever_its_names_and_spelling(write, tmp_path):
    (tmp_path / "t.csv").write_text("first name,value\nO'Neil,1\nO'Neil,2\n")
    gold = """SELECT DISTINCT x."first name" FROM t x WHERE x.value <> 3 AND "first name" = 'O''Neil'"""
    (reader,) = open_readers(str(write({"database": "t.csv", "question": "Who?", "sql": gold})))
    same = """SELECT DISTINCT "first name" FROM t WHERE "first name" = 'O''Neil' AND value != 3"""
    for predicted, expected in (
        (same, (100, 100)),
        (same.replace("DISTINCT", ""), (100, 0)),
        ("SELECT value FROM t", (0, 0)),
    ):
        scores = evaluate(reader.metrics, [[predicted]], reader.read("train")).scores
        assert (scores["question_match"], scores["execution"]) == expected


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("star", "{oops", "not JSON"),
        ("star", "[1]", "not a JSON object"),
        ("star", {"turns": []}, '"turns" is missing or empty.\nEach line should be like'),
        ("star", {"turns": [{"utterance": 5}]}, '"utterance" must be a text'),
        ("star", {"database": "gone.sqlite"}, "gone.sqlite is not a file"),
        ("sqar", {"sql": "SELECT typo FROM players"}, "no such column: typo"),
        ("sqar", {"sql": "DELETE FROM players"}, "not authorized"),
        ("sqar", {"sql": "SELECT " + "(" * 101}, "more than 100 deep"),
        ("sqar", {"question": "x" * 2001}, "2,001 characters"),
        ("mgcc", {"program": "subtract(1380, 1199)"}, "1199, which is neither on the page nor in the question"),
        ("mgcc", {"program": "minus(1380, 1200)"}, "no operation 'minus'"),
        ("mgcc", {"program": None, "answer": "1,999"}, "'1,999' is in no sentence or cell"),
        ("mgcc", {"program": None, "answer": [["1,380"]]}, "a text or a number of the page"),
        ("mgcc", {"page": {"tables": [[1]]}}, "must be a list of rows"),
        ("transcharttext", {"chart": [["Year"], [2023]]}, "too little to caption"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_line_is_named_by_its_number(name, bad, message, write):
    with pytest.raises(DataError, match=rf"own\.jsonl, line 3: .*{message}"):
        read_examples(write(RECORDS[name], "", bad if isinstance(bad, str) else RECORDS[name] | bad))


def test_a_file_of_another_task_is_refused(write, star_run):
    with pytest.raises(ConfigError, match="data for the numeric task"):
        open_readers(str(write(RECORDS["mgcc"])), zoo.load(star_run.path))


def test_any_damage_to_a_record_gives_an_example_or_names_the_line(write):
    rng, outcomes = random.Random(0), set()
    odd = [None, 0, True, "", " ", "x", "\0", "\ud800", ".", "x" * 300, [], [[]], [None], [{}], {}, {"text": "x"}]
    for _ in range(200):
        record = dict(rng.choice(list(RECORDS.values())))
        record[rng.choice([*record, "table", "text"])] = rng.choice(odd)
        try:
            outcomes.add("read" * len(read_examples(write(record))))
        except DataError as error:
            outcomes.add("named" if "line 1: " in str(error) else str(error))
    assert outcomes == {"read", "named"}


def test_an_endless_line_is_passed_over_whole(monkeypatch):
    monkeypatch.setattr(own, "MAX_LINE_BYTES", 12)
    long, short = own.read_lines(io.BytesIO(b"x" * 100 + b'\r\n\r\n\xef\xbb\xbf{"a": 1}'))
    assert (len(long.content), short.number, short.record()) == (13, 3, {"a": 1})
    with pytest.raises(DataError, match="over the limit"):
        long.record()


@pytest.mark.parametrize(
    ("change", "message"), [({"sql": "SELECT nope"}, "no such column"), ({"sql": None}, "no label")]
)
@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_slip_in_a_held_out_split_stops_the_run_before_it_starts(split, change, message, write, refused, tmp_path):
    write(RECORDS["sqar"], name="train.jsonl")
    write(RECORDS["sqar"], RECORDS["sqar"] | change, name=f"{split}.jsonl")
    said = refused("train", "sqar", "--preset", "tiny", "--data", tmp_path, "--out", tmp_path / "run")
    assert all(text in said for text in (f"{split}.jsonl", "line 2", message))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("condition", ["Age IS NULL", "Age IS NOT NULL", "Age IN (1, 2)", "Age NOT IN (1, 2)"])
def test_conditions_that_the_official_parser_lacks_can_match(condition, write):
    sql = f"SELECT Player FROM players WHERE {condition}"
    examples = read_examples(write(*[RECORDS["sqar"] | {"sql": sql}] * 2))
    verdicts = evaluate(["query_match"], [[sql], ["SELECT Player FROM players WHERE Age > 1"]], examples).verdicts
    assert [verdict["question_match"] for verdict in verdicts] == [True, False]


@pytest.mark.parametrize(
    ("gold", "predicted", "right"),
    [
        ("table_sum(Net income (loss), none)", "table_sum(Net income (loss), none)", True),
        ("table_sum(# of stores, none)", "table_sum(# of stores, none)", True),
        ("table_sum(# of stores, none)", "table_sum(Net income (loss), none)", False),
        ("divide(1,500, 1200.0), multiply(#0, 100)", "divide(1500, 1200), multiply(#0, const_100)", True),
        ("divide(1,500, 1200)", "divide(1200, 1500)", False),
    ],
)
def test_own_programs_are_scored_whatever_their_names_and_spelling(gold, predicted, right, write):
    page = {"tables": [[["", "2023", "2022"], ["Net income (loss)", "1,500", "1,200"], ["# of stores", 4, 5]]]}
    examples = read_examples(write({"page": page, "question": "How much?", "program": gold}))
    (verdict,) = evaluate(["page_accuracy"], [predicted], examples).verdicts
    assert (verdict["execution"], verdict["program"]) == (right, right)


def test_a_key_of_another_format_is_ignored(write):
    (reader,) = open_readers(str(write(RECORDS["transcharttext"] | {"page": 12})), TransChartText)
    assert reader.read("train")[0].title == "Sales"
