import json
import random
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from zoo.data import Database, read_page
from zoo.errors import DataError
from zoo.tables.columns import typed
from zoo.tables.limits import TO_QUERY, Limit
from zoo.tables.sources import SUFFIXES, read_grids

HEADER = ("Name", "Code", "Pay", "Joined")
ROWS = [("Zoë", "00123", 1200.5, "2021-03-25"), ("Bo", "00456", None, "2019-11-02"), ("Ada", "78900", -300, None)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FRAME = pandas.DataFrame(RECORDS)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
    book.save(path)
    return path


def tables(source, limit=TO_QUERY, table=None):
    return {name: typed(grid) for name, grid in read_grids(source, limit, table)}


def dumped(content):
    return lambda path: path.write_text(json.dumps(content))


STORED = [(*row[:3], row[3] and date.fromisoformat(row[3])) for row in ROWS]
TYPED_IN = [
    ("Zoë", "00123", "$1,200.50", "25 March 2021"),
    ("Bo", "00456", "n/a", "2 Nov 2019"),
    ("Ada", "78900", "($300)"),
]
SAVED = {
    "stored.xlsx": lambda path: workbook(path, Sheet1=[HEADER, *STORED]),
    "typed-in.XLSX": lambda path: workbook(path, Tabelle1=[HEADER, *TYPED_IN], Empty=[], Hidden=[["a"], [1]]),
    "titled.xlsx": lambda path: workbook(
        path, Sheet=[[], [None, "Staff"], [], *[(None, *r) for r in (HEADER, *STORED)]]
    ),
    "plain.parquet": lambda path: FRAME.to_parquet(path),
    "indexed.parquet": lambda path: FRAME.set_axis([7, 3, 5]).astype({"Joined": "datetime64[ns]"}).to_parquet(path),
    "records.json": dumped(RECORDS),
    "list.jsonl": dumped(RECORDS),
    "described.json": dumped({"columns": [{"name": name} for name in HEADER], "rows": ROWS}),
    "gaps.json": dumped({"staff": [None, *RECORDS]}),
    "parts.parquet": lambda path: pq.write_to_dataset(
        pa.table(FRAME), path, max_rows_per_file=2, row_group_size=2, basename_template="x{i}.parquet"
    ),
    "wrapped.json": dumped({"count": 3, "data": RECORDS}),
    "rows.json": dumped([HEADER, *ROWS]),
    "lists.json": dumped(FRAME.to_dict("list")),
    **{f"{way}.json": lambda path, way=way: FRAME.to_json(path, orient=way) for way in ("columns", "index", "split")},
    "windows.jsonl": lambda path: path.write_text("\r\n\r\n".join(map(json.dumps, RECORDS)), encoding="utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_table_of_the_clean_csv(name, tmp_path, caplog):
    SAVED[name](tmp_path / name)
    (table,) = tables(tmp_path / name).values()
    assert (table.header, table.kinds, list(table.rows())) == (HEADER, ("text", "text", "number", "time"), ROWS)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(
    "frame", [FRAME, FRAME.set_index("Name"), FRAME.convert_dtypes(), FRAME.astype("category"), pa.table(FRAME)]
)
def test_so_does_a_data_frame(frame):
    table = tables(frame)["data"]
    assert (table.header, list(table.rows())) == (HEADER, ROWS)


def test_stored_values_keep_their_meaning(tmp_path):
    columns = {
        "thousandths": pa.array([1.234, 0.1], pa.float32()),
        "sum": [0.1 + 0.2, 1e-7],
        "price": [Decimal("12.50"), None],
        "at": [datetime(2024, 1, 2, 3, 4), datetime(2024, 1, 3)],
        "flag": [True, False],
        "address": [{"city": "Oslo"}, None],
        "tags": [["a"], []],
        "card": [2**62, 1],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    table = tables(tmp_path / "t.parquet")["t"]
    assert table.header[5] == "address.city"
    assert list(table.rows()) == [
        (1.234, 0.3, 12.5, "2024-01-02 03:04:00", "true", "Oslo", '["a"]', str(2**62)),
        (0.1, 1e-7, None, "2024-01-03", "false", None, "[]", "1"),
    ]


def test_a_stored_fraction_is_never_taken_for_thousands(tmp_path, caplog):
    table = tables(workbook(tmp_path / "t.xlsx", Sheet1=[["a", "b"], [1.234, "0,5"]]))["t"]
    assert list(table.rows()) == [("1.234", 0.5)]
    assert "may be 1.234 or 1234" in caplog.text


def test_a_stored_fraction_beside_a_decimal_comma_is_not_either(tmp_path):
    table = tables(workbook(tmp_path / "t.xlsx", Sheet1=[["a"], [1.125], ["2,5"]]))["t"]
    assert list(table.rows()) == [("1.125",), ("2,5",)]


def test_no_index_key_or_row_of_a_structured_format_is_lost(tmp_path):
    frame = pandas.DataFrame({"v": ["a", None]}, index=pandas.RangeIndex(101, 103, name="id"))
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.json", orient="index")
    for name in ("t.parquet", "t.json"):
        assert list(tables(tmp_path / name)["t"].rows()) == [(101, "a"), (102, None)]
    odd = {"a": ["hi", "Note: x"], "b": [{(1, 2): 3}, None], "c": pandas.arrays.SparseArray([1.5, None], dtype=float)}
    assert list(tables(pandas.DataFrame(odd))["data"].rows()) == [("hi", "{(1, 2): 3}", 1.5), ("Note: x", None, None)]


def test_a_cell_merged_down_holds_for_its_rows(tmp_path):
    book = openpyxl.load_workbook(
        workbook(
            tmp_path / "t.xlsx",
            Towns=[[], [None, "Land", "Town"], [None, "Peru", "Lima"], [None, None, "Cusco"], [None, None, "Nowhere"]],
        )
    )
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "t.xlsx")
    assert list(tables(tmp_path / "t.xlsx")["Towns"].rows()) == [("Peru", "Lima"), ("Peru", "Cusco"), (None, "Nowhere")]


def test_a_folder_a_workbook_and_a_json_object_are_databases(tmp_path):
    (folder := tmp_path / "export").mkdir()
    sheets = {"Staff": [HEADER, *ROWS], "Pay rises": [("Name", "Rise"), ("Bo", 5)]}
    workbook(folder / "book.xlsx", **sheets, Hidden=[["a"], [1]])
    (folder / "staff.csv").write_text("a\n1\n")
    (folder / "more.json").write_text(json.dumps({"teams": [{"a": 1}], "games": [{"b": {"c": 2}}]}))
    for ignored in ("~$book.xlsx", ".hidden.csv", "README.md"):
        (folder / ignored).write_text("no table")
    assert [table.name for table in Database.open(folder).schema.tables] == [
        "Staff",
        "Pay rises",
        "teams",
        "games",
        "staff 2",
    ]
    assert Database.open(folder / "book.xlsx", table="pay RISES").run('SELECT Rise FROM "Pay rises"').rows == [(5,)]
    assert list(tables(folder / "book.xlsx", table="Hidden")) == ["Hidden"]
    with pytest.raises(DataError, match=r"no table 'Pay'\. Choose from: Staff, Pay rises"):
        tables(folder / "book.xlsx", table="Pay")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xlsx", "a,b\n1,2\n", "cannot be read as a workbook"),
        ("t.parquet", "a,b\n1,2\n", "cannot be read as Parquet"),
        ("t.json", '[\n{"a": 1},\n{"a": }]', "line 3: this is not JSON"),
        ("t.json", '{"a": 1, "b": "x"}', "holds no table"),
        ("t.json", "[]", "is empty"),
        pytest.param("t.json", "[" * 100_000, "nested too deeply", id="deep"),
        pytest.param("t.json", json.dumps([dict.fromkeys(range(2001), 1)]), "2,001 columns", id="wide"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=message):
        Database.open(tmp_path / name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_of_over_a_gigabyte_is_refused_unread(suffix, tmp_path):
    with (tmp_path / f"big{suffix}").open("wb") as file:
        file.truncate(10**9 + 1)
    for source in (tmp_path / f"big{suffix}", tmp_path):
        with pytest.raises(DataError, match="over the limit of 1 GB"):
            Database.open(source)


def test_a_packed_file_is_judged_by_what_it_holds(tmp_path):
    pq.write_table(pa.table({"a": [0] * 10_000}), tmp_path / "t.parquet")
    with pytest.raises(DataError, match="limit of 5,000 cells"):
        tables(tmp_path / "t.parquet", Limit(10**6, 5_000, ""))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(DataError, match=r"far\.xlsx"):
        tables(tmp_path / "far.xlsx")


def test_any_json_gives_a_database_or_a_message(tmp_path):
    rng, opened = random.Random(0), 0

    def value(depth):
        if not depth or rng.random() < 0.2:
            return rng.choice([None, True, 0, -1.5, 10**30, float("nan"), "", "x", "1,5", "\0", "\ud800", "2024-01-02"])
        inner = [value(depth - 1) for _ in range(rng.randrange(4))]
        keys = rng.sample(["a", "A", "0", "1", "", "data", "columns", "\0", "\ud800"], len(inner))
        return inner if rng.random() < 0.5 else dict(zip(keys, inner, strict=True))

    for _ in range(400):
        (tmp_path / "t.json").write_text(json.dumps(value(3)))
        try:
            database = Database.open(tmp_path / "t.json")
        except DataError:
            continue
        opened += bool(database.cells(0) is not None)
    assert opened > 50


def test_a_table_and_a_text_are_a_page_with_cells_as_written(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Results\n;2023;2022\nSales;1.200,5;(300)\nMargin;12%;9%\nTotal;1.212,5;-291\n\nNote: unaudited\n"
    )
    (tmp_path / "notes.txt").write_text("Sales rose.")
    page = read_page(tmp_path / "t.csv", text=tmp_path / "notes.txt")
    assert (page.sentences, page.decimal) == (("Sales rose.", "Results", "Note: unaudited"), ",")
    assert page.tables[0].rows[1:] == (
        ("Sales", "1.200,5", "(300)"),
        ("Margin", "12%", "9%"),
        ("Total", "1.212,5", "-291"),
    )
    with pytest.raises(DataError, match="Leave it out"):
        read_page(tmp_path / "notes.txt", text=tmp_path / "notes.txt")
    (tmp_path / "t.csv").write_text("Item;2023\nSales;1.200\n")
    with pytest.raises(DataError, match=r"line 2: '1\.200' may be 1\.2 or 1200"):
        read_page(tmp_path / "t.csv")


def test_each_sheet_is_a_table_of_the_page(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Income=[[None, 2023], ["Sales", 1.234]], Staff=[[None, 2023], ["Total", 5]])
    assert [(table.title, table.rows[1]) for table in read_page(path).tables] == [
        ("Income", ("Sales", "1.234")),
        ("Staff", ("Total", "5")),
    ]
    assert len(read_page(path, table="staff").tables) == 1
