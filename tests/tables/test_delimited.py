import csv
import io
import random

import pyarrow
import pytest

from zoo.errors import DataError
from zoo.tables import columns, grid
from zoo.tables.columns import typed
from zoo.tables.delimited import read_delimited
from zoo.tables.limits import TO_QUERY, Limit
from zoo.text.numbers import read_number, usual_numbers

CLEAN = "Name,Pay,Joined\nJosé Núñez,1200.5,2021-03-25\nZoë,,2019-11-02\nAda,-300,\n"
ROWS = [("José Núñez", 1200.5, "2021-03-25"), ("Zoë", None, "2019-11-02"), ("Ada", -300, None)]
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "declared": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "padded": CLEAN.replace("Ada", "Ada\0"),
    "old mac": CLEAN.replace("\n", "\r"),
    "marked": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "title": "Staff\n" + CLEAN,
    "titles": "Staff,,\nExported,2024-01-01,\n,,\n" + CLEAN,
    "empty rows and columns": "\n" + "".join(f",{line},,\n,,,,,\n\n" for line in CLEAN.splitlines()),
    "total": CLEAN + "Total,900.5,\n",
    "ruled and fenced": "```csv\n" + CLEAN.replace("Joined\n", "Joined\n---,-,\n") + "```\n",
    "groups": "Who,Details,\n" + CLEAN,
    "full width": CLEAN.replace("-300", "\uff0d\uff13\uff10\uff10"),
    "notes": CLEAN + "Total,900.5,\n\nSource: payroll,,\nFigures are before tax.,,\n",
    "german": "Staff, 2024\nName;Pay;Joined\nJosé Núñez;1.200,50 €;25.03.2021\nZoë;-;2.11.2019\nAda;-300\n",
    "american": 'Name,Pay,Joined\nJosé\xa0Núñez,"$1,200.50",3/25/2021\nZoë,N/A,11/2/2019\nAda,($300),n/a\n',
}


@pytest.fixture
def read(tmp_path):
    def run(content, limit=TO_QUERY):
        (tmp_path / "staff.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return typed(read_delimited(tmp_path / "staff.csv", limit))

    return run


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(way, read, caplog):
    table = read(SAVED[way])
    assert (table.header, table.kinds, list(table.rows())) == (
        ("Name", "Pay", "Joined"),
        ("text", "number", "time"),
        ROWS,
    )
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_what_is_left_out_or_assumed_is_said(read, caplog):
    caplog.set_level("INFO", "zoo")
    assert read(f"Staff\n\n{CLEAN}Total,900.5\n".replace("2021-03-25", "25/3/21").encode("cp1252")).title == "Staff"
    for notice in ("took the encoding", "row 3 for the header", "left out row 7", "'25/3/21', taken for 2021-03-25"):
        assert notice in caplog.text
    read("Ada,31\nBo,12\n")
    assert "row 1 for the header, though it holds numbers" in caplog.text


@pytest.mark.parametrize(
    ("content", "header", "rows"),
    [
        ("a,b\n", ("a", "b"), []),
        ("a,b\nx,p;q|r\ny,s;t|u\n", ("a", "b"), [("x", "p;q|r"), ("y", "s;t|u")]),
        ("a,\nx,1\ny,2\n", ("a", ""), [("x", 1), ("y", 2)]),
        (",a\nx,p\ny,q\n", ("", "a"), [("x", "p"), ("y", "q")]),
        ("Sales\nland,2020\nx,1\n", ("land", "2020"), [("x", 1)]),
        ('"a\nb",c\n00123,NA\n456,-\n', ("a b", "c"), [("00123", "NA"), ("456", "-")]),
        ("a,b\nBP,1\nShell,2\nTotal,4\n", ("a", "b"), [("BP", 1), ("Shell", 2), ("Total", 4)]),
        ('a,b\n"1,234",1.234\n', ("a", "b"), [(1234, 1.234)]),
        ("Item,Mass\n,kg\nx,1.5\n", ("Item", "Mass kg"), [("x", 1.5)]),
        (
            ",Sales,,Cost\nTown,2023,2024,2024\nx,1,2,3\n",
            ("Town", "Sales 2023", "Sales 2024", "Cost 2024"),
            [("x", 1, 2, 3)],
        ),
        (",a,b\nx,N/A,p\ny,3,q\n", ("", "a", "b"), [("x", None, "p"), ("y", 3, "q")]),
        (
            "a,b\nx,1\n\nUnited States of America,\ny,2\nz,\n",
            ("a", "b"),
            [("x", 1), ("United States of America", None), ("y", 2), ("z", None)],
        ),
        ("OrderDate,Paid to date\n44280,44280\n", ("OrderDate", "Paid to date"), [("2021-03-25", 44280)]),
        ("YearToDate,Candidate\n25000,25000\n", ("YearToDate", "Candidate"), [(25000, 25000)]),
        ('a,b\n"9,10","$45,000"\n', ("a", "b"), [(9.1, 45000)]),
        (",v\nAnn,1950\nBo,2400\n", ("", "v"), [("Ann", 1950), ("Bo", 2400)]),
        (",a,b\nx,p,<5\ny,q,6\n", ("", "a", "b"), [("x", "p", "<5"), ("y", "q", "6")]),
        ("Staff,,January\n\na,b,c\nx,y,z\n", ("a", "b", "c"), [("x", "y", "z")]),
        ('a\tb\n"Heroes\t1\n12"\t2\n', ("a", "b"), [('"Heroes', 1), ('12"', 2)]),
        ("a,b\nx,33.3\ny,66.6\nTotal share,100.0\nAverage,50\n", ("a", "b"), [("x", 33.3), ("y", 66.6)]),
        ("a,b\nx,1\ny,2\nz,4\n,7\n", ("a", "b"), [("x", 1), ("y", 2), ("z", 4)]),
        ("a;b\n1.234;0,5\n", ("a", "b"), [(1234, 0.5)]),
        ("a,b\n1/2/2024,1/13/2024\n", ("a", "b"), [("2024-01-02", "2024-01-13")]),
    ],
)
def test_look_alikes_are_told_apart(content, header, rows, read):
    table = read(content)
    assert (table.header, list(table.rows())) == (header, rows)


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["1/1/2024", "1/2/2024"], "row 3 has '1/2/2024', which may be 2024-02-01 or 2024-01-02"),
        (["5", "1.234"], "row 3 has '1.234', which may be 1.234 or 1234"),
        (["$5", "€5"], "row 3 has '€5', but others are in $"),
        (["1", "2", "3 or 4"], "row 4 has '3 or 4', which is not a number"),
        (["13/1/2024", "14/1/2024", "1/15/2024"], "row 4 has '1/15/2024', which is not a date"),
    ],
)
def test_a_doubtful_column_stays_as_written_with_a_notice(cells, notice, read, caplog):
    table = read("a;b\n" + "".join(f"{cell};7\n" for cell in cells))
    assert (table.kinds, list(table.rows())) == (("text", "number"), [(cell, 7) for cell in cells])
    assert f"staff.csv, column 'a' stays text: {notice}" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n \n", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "not text"),
        ("a,b\nx,1\n\nSmith, Ann,2\ny,3\n", "row 4: 3 cells under 2 headers"),
        ("a,b\nx,y,z\nu,v,w\n", "row 2: 3 cells under 2 headers"),
        ("price\n1,5\n2,5\n", "row 2: 2 cells under 1 header"),
        ("city\nOslo\nParis, TX\nRome\n", "row 3: 2 cells under 1 header"),
        ('a,b\nx,1\n"y,2\nz,3\n', "row 3: a quote"),
        pytest.param("a\n" + "x" * 140_000, "row 2: a cell is over the limit", id="long"),
        pytest.param("a," * 2001 + "\n", "2,001 columns", id="wide"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, message, read):
    with pytest.raises(DataError, match=rf"staff\.csv.*{message}"):
        read(content)


def test_a_file_past_the_limits_is_refused(tmp_path, read):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(10**9 + 1)
    with pytest.raises(DataError, match="over the limit of 1 GB"):
        read_delimited(tmp_path / "big.csv", TO_QUERY)
    with pytest.raises(DataError, match="limit of 8 cells"):
        read(CLEAN, Limit(1000, 8, ""))
    assert len(read(",".join(f"c{n}" for n in range(2000)) + "\n").header) == 2000


def test_rows_far_down_are_read_like_the_first(read, monkeypatch, caplog):
    monkeypatch.setattr(grid, "CELLS_PER_BATCH", 30)
    monkeypatch.setattr(columns, "CELLS_PER_BATCH", 30)
    body = "a,b,c\n" + "".join(f"{n},{n},x\n" for n in range(300))
    table = read(body + " \n,,\n0.5, 7x ,y,,\n7\n")
    assert table.kinds == ("number", "text", "text")
    assert list(table.rows())[299:] == [(299, "299", "x"), (0.5, "7x", "y"), (7, None, None)]
    assert "row 304 has '7x'" in caplog.text
    with pytest.raises(DataError, match="row 302: 4 cells under 3"):
        read(body + "1,2,3,4\n")


def test_any_text_comes_back_whatever_the_separator(read):
    rng = random.Random(0)
    for _ in range(100):
        width = rng.randint(2, 5)
        rows = [
            tuple("x" + "".join(rng.choices("aé ,;|\t\n\"'", k=rng.randrange(5))) + "y" for _ in range(width))
            for _ in range(rng.randint(1, 6))
        ]
        file = io.StringIO()
        csv.writer(file, delimiter=rng.choice(",;|\t")).writerows(["abcde"[:width], *rows])
        assert list(read(file.getvalue()).rows()) == rows, file.getvalue()


@pytest.mark.parametrize("decimal", ".,")
def test_the_quick_reading_of_numbers_agrees_with_the_careful_one(decimal):
    rng, quick = random.Random(0), 0
    for _ in range(2000):
        text = "".join(
            rng.choices(
                ["-", "$", " €", "%", ".", ",", "0", "7", "12", "345", "345", "123456789012"], k=rng.randint(1, 5)
            )
        )
        if (numbers := usual_numbers(pyarrow.array([text]), decimal)) is not None:
            assert numbers.to_pylist() == [read_number(text, decimal)], text
            quick += 1
    assert quick > 300
