import json

import pytest

from zoo.data import read_examples
from zoo.data.sql.wikisql import WikiSQL, gold_record
from zoo.errors import DataError

TABLE = {
    "id": "1-1",
    "header": ["", "Score", "Score", "No."],
    "types": ["text", "real", "real", "text"],
    "rows": [["Oslo", 1200, 2.5, 7], ["Bath", "9,563", "3", "8"]],
}


def question(*conds, sel=0, agg=0):
    return {"phase": 1, "table_id": "1-1", "question": "Which?", "sql": {"sel": sel, "agg": agg, "conds": list(conds)}}


@pytest.fixture
def read(data_folder):
    def run(*questions, table=TABLE):
        (data_folder / "wikisql").mkdir(parents=True, exist_ok=True)
        for split in WikiSQL.splits:
            for suffix, records in ((".jsonl", questions), (".tables.jsonl", [table])):
                lines = (each if isinstance(each, str) else json.dumps(each) for each in records)
                (data_folder / "wikisql" / f"{split}{suffix}").write_text("".join(f"{line}\n" for line in lines))
        return read_examples("wikisql")

    return run


def test_gold_sql_runs_over_odd_headers_and_cells_of_both_types(read):
    examples = read(question([1, 0, "9,563"]), question([2, 2, 2.75], [3, 0, "7"], sel=1, agg=1))
    assert [example.id for example in examples] == ["wikisql-test-0", "wikisql-test-1"]
    table = examples[0].database
    assert table.rows == TABLE["rows"]
    assert [column.name for column in table.schema.columns] == ["column 1", "Score", "Score 2", "No."]
    assert [list(table.run(example.turns[0].sql).rows) for example in examples] == [[("Bath",)], [(1200,)]]


def test_gold_values_keep_their_published_spelling(read):
    (example,) = read(question([1, 1, "9,563"], [2, 0, 3.0], [3, 0, 7]))
    assert gold_record(example)["query"]["conds"] == [[1, 1, "9,563"], [2, 0, "3.0"], [3, 0, "7"]]


def test_a_split_is_parsed_again_only_when_a_file_has_changed(read):
    (first,), (again,), (other,) = read(question()), read(question()), read(question(sel=1))
    assert again.database is first.database
    assert other.turns[0].sql != first.turns[0].sql
    assert read(question(sel=1), table=TABLE | {"rows": []})[0].database.rows == []


def test_a_file_that_cannot_be_opened_is_named(read, data_folder):
    read(question())
    (path := data_folder / "wikisql" / "test.jsonl").unlink()
    path.mkdir()
    with pytest.raises(DataError, match=r"test\.jsonl cannot be read"):
        WikiSQL().examples("test")


def test_rows_and_labels_are_optional(read):
    bare = {key: value for key, value in TABLE.items() if key != "rows"}
    (example,) = read({"table_id": "1-1", "question": "Which?"}, table=bare)
    assert (example.database.has_rows, example.labelled) == (False, False)


@pytest.mark.parametrize(
    "bad",
    ["{broken", "[]", question() | {"table_id": "2-2"}, question(sel=4), question(agg=-1), question([0, 3, "x"])],
)
def test_a_bad_question_is_named_by_its_line(bad, read):
    with pytest.raises(DataError, match=r"test\.jsonl, line 2 "):
        read(question(), bad)


@pytest.mark.parametrize("change", [{"rows": [["Oslo"]]}, {"types": ["text"]}])
def test_a_bad_table_is_named_by_its_line(change, read):
    with pytest.raises(DataError, match=r"test\.tables\.jsonl, line 1 "):
        read(question(), table=TABLE | change)
