import json
import lzma

import pytest

import zoo
from zoo.data import read_examples
from zoo.data.sql.spider import SParC, read_databases
from zoo.data.sql.spider_variants import SpiderDK
from zoo.errors import ConfigError, DataError
from zoo.sql.execution import rows_or_none

FIRST, SECOND = "SELECT name FROM customers", "SELECT name FROM customers WHERE city = 'Oslo'"
CLEAN = f"{FIRST}\n{SECOND}\n\n{FIRST}\n"


@pytest.mark.parametrize(("name", "turns"), [("sparc", [2, 1]), ("cosql", [2, 1]), ("spider", [1, 1])])
def test_each_benchmark_reads_into_conversations(name, turns, made_up_benchmarks, shop):
    examples = read_examples(name, "train")
    assert [len(example.turns) for example in examples] == turns
    assert examples[0].turns[0].sql == FIRST
    assert examples[0].database.schema == shop.schema


def test_a_database_without_its_file_has_no_rows(made_up_benchmarks):
    databases = read_databases(made_up_benchmarks / "sparc")
    assert databases["shop"].path.is_file()
    assert databases["absent"].path is None


def test_goals_come_from_the_training_file_only(made_up_benchmarks):
    (made_up_benchmarks / "sparc" / "dev.json").write_text("[]")
    assert [goal.turns[0].utterance for goal in SParC().goals()] == ["Who lives in Oslo?"] * 3


@pytest.mark.parametrize("content", ["[{", '[{"interaction": [{}]}]', "{}", "[]"])
def test_a_damaged_file_is_named(content, made_up_benchmarks):
    (made_up_benchmarks / "sparc" / "dev.json").write_text(content)
    with pytest.raises(DataError, match=r"dev\.json"):
        read_examples("sparc")


@pytest.mark.parametrize(("data", "split"), [("sparcc", None), ("sparc", "test"), ("sparc+sparc", None), ("", None)])
def test_unknown_names_and_splits_are_refused(data, split, made_up_benchmarks):
    with pytest.raises(ConfigError):
        read_examples(data, split)


def test_a_mixture_trains_and_is_scored_on_each_part(made_up_benchmarks, tmp_path, command):
    run = zoo.train(
        "star", data="sparc+cosql+spider", preset="tiny", out=tmp_path / "run", settings={"trainer.max_steps": 2}
    )
    assert {name: scores["turns"] for name, scores in run.scores.items()} == {"sparc": 3, "cosql": 3, "spider": 2}
    assert json.loads(command("evaluate", run.path, "--json")[1]) == run.scores
    for name in run.scores:
        submission = run.path / "predictions" / f"{name}-dev.txt"
        assert json.loads(command("score", name, submission, "--json")[1]) == run.scores[name]
    assert "\n\n" not in (run.path / "predictions" / "spider-dev.txt").read_text()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        ("\n" + CLEAN.replace("\n\n", "\n  \n\n") + "\n\n").encode(),
        CLEAN.replace("customers\n", "customers\tshop\n").encode(),
    ],
)
def test_predictions_score_the_same_however_they_were_saved(content, made_up_benchmarks, tmp_path, command):
    (tmp_path / "p.txt").write_bytes(content)
    (tmp_path / "p.xz").write_bytes(lzma.compress(content))
    for path in ("p.txt", "p.xz"):
        status, out, err = command("score", "sparc", tmp_path / path, "--json")
        assert (status, err) == (0, "")
        assert [json.loads(out)[key] for key in ("question_match", "interaction_match", "execution")] == [100] * 3


@pytest.mark.parametrize(
    ("data", "text", "right"),
    [("sparc", f"{FIRST}\n\n{FIRST}\n", 2 / 3), ("sparc", "", 0), ("spider", f"\n{SECOND}", 0.5)],
)
def test_a_missing_prediction_counts_as_wrong_with_a_warning(data, text, right, made_up_benchmarks, tmp_path, command):
    (tmp_path / "p.txt").write_text(text)
    _, out, err = command("score", data, tmp_path / "p.txt", "--json")
    assert [json.loads(out)[key] for key in ("question_match", "executable")] == [pytest.approx(100 * right)] * 2
    assert "count as wrong" in err


@pytest.mark.parametrize(
    ("text", "cause"), [(CLEAN + "\n" + FIRST, "answer 3 examples"), (f"{FIRST}\n" * 3, "blank line")]
)
def test_too_many_predictions_are_refused(text, cause, made_up_benchmarks, tmp_path, refused):
    (tmp_path / "p.txt").write_text(text)
    assert cause in refused("score", "sparc", tmp_path / "p.txt")


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"database": "x", "turns": []}', '{"database": "nowhere.db", "turns": [{"utterance": "Hi"}]}']
)
def test_a_bad_line_of_a_users_file_is_named(line, shop, tmp_path):
    good = json.dumps({"database": str(shop.path), "turns": [{"utterance": "List the customers."}]})
    (tmp_path / "own.jsonl").write_text(f"{good}\n\n{line}\n")
    with pytest.raises(DataError, match=r"own\.jsonl, line 3"):
        read_examples(tmp_path / "own.jsonl")


def test_the_samples_splits_share_no_database():
    train, dev = ({example.database.name for example in read_examples("sample", split)} for split in ("train", "dev"))
    assert (len(train), len(dev), train & dev) == (5, 1, set())


@pytest.mark.parametrize(
    ("name", "split", "examples", "turns"),
    [
        ("sparc", "train", 3030, 9025),
        ("sparc", "dev", 422, 1203),
        ("cosql", "train", 2159, 7343),
        ("cosql", "dev", 293, 1007),
        ("spider", "train", 7000, 7000),
        ("spider", "dev", 1034, 1034),
    ],
)
def test_the_real_benchmarks_have_their_published_sizes(name, split, examples, turns, benchmarks):
    read = read_examples(name, split)
    assert (len(read), sum(len(example.turns) for example in read)) == (examples, turns)


def test_no_real_training_example_is_on_a_dev_database(benchmarks):
    mixture = "sparc+cosql+spider"
    trained = {example.database.name for example in [*read_examples(mixture, "train"), *SParC().goals()]}
    assert not trained & {example.database.name for example in read_examples(mixture, "dev")}


def test_spiders_variants_read_their_own_questions_over_its_databases(made_up_benchmarks, shop):
    tables = json.loads((made_up_benchmarks / "spider/tables.json").read_text())[0]
    record = {"db_id": "shop", "query": FIRST, "SpiderQuestion": "customers", "SpiderSynQuestion": "clients"}
    files = {
        "spider-syn/train_spider.json": [record],
        "spider-syn/dev.json": [record],
        "spider-dk/tables.json": [tables | {"db_id": name} for name in ("shop", *SpiderDK.own_databases)],
        "spider-dk/Spider-DK.json": [record | {"db_id": name, "question": "buyers"} for name in ("shop", "new_pets_1")],
    }
    contents = {path: json.dumps(records).encode() for path, records in files.items()}
    contents |= {f"spider-dk/database/{name}/{name}.sqlite": shop.path.read_bytes() for name in SpiderDK.own_databases}
    for path, content in contents.items():
        (made_up_benchmarks / path).parent.mkdir(parents=True, exist_ok=True)
        (made_up_benchmarks / path).write_bytes(content)
    assert [example.turns[0].utterance for example in read_examples("spider-syn")] == ["clients"]
    folders = [example.database.path.relative_to(made_up_benchmarks).parts[0] for example in read_examples("spider-dk")]
    assert folders == ["spider", "spider-dk"]
    with pytest.raises(ConfigError, match="no split 'train'"):
        read_examples("spider-dk", "train")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count", "failing"), [("spider-syn", 1034, []), ("spider-dk", 535, [76])])
def test_the_gold_queries_of_spiders_variants_run(name, count, failing, benchmarks):
    examples = read_examples(name)
    runs = [rows_or_none(example.database.run, f"EXPLAIN {example.turns[0].sql}") for example in examples]
    assert (len(examples), [place for place, rows in enumerate(runs) if rows is None]) == (count, failing)
