import zipfile

import openpyxl
import pytest

from zoo.data import Database, read_page
from zoo.data.caption.files import as_chart
from zoo.errors import DataError

SPREADSHEET = "application/vnd.oasis.opendocument.spreadsheet"


@pytest.fixture
def book(tmp_path):
    def make(rows, formats=(), merged=(), cells=()):
        made = openpyxl.Workbook()
        for row in rows:
            made.active.append(row)
        for place, code in dict(formats).items():
            for row in made.active[place]:
                row[0].number_format = code
        for place in merged:
            made.active.merge_cells(place)
        for place, value in dict(cells).items():
            made.active[place] = value
        made.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return make


def rows_of(path):
    return Database.open(path).run("SELECT * FROM t").rows


@pytest.mark.parametrize("code", ["0%", "0.00%", "0.0%;[Red]-0.0%"])
def test_a_percentage_is_read_as_it_is_shown(code, book):
    path = book(
        [("Region", "Growth"), ("North", 0.12), ("South", "50%"), ("West", 1.25), ("East", 0.07)], {"B2:B5": code}
    )
    assert rows_of(path) == [("North", 12), ("South", 50), ("West", 125), ("East", 7)]
    assert as_chart(path).rows[0] == read_page(path).tables[0].rows[1] == ("North", "12%")


def test_other_formats_change_only_codes(book):
    rows = [(None, "Zip", "Share", "Price"), (None, 123, 12, 1234.567), (None, 45678, 30, 2)]
    path = book(rows, {"B2:B3": "00000", "C2:C3": '0"%"', "D2:D3": "#,##0"})
    assert rows_of(path) == [("00123", 12, 1234.567), ("45678", 30, 2)]


def test_an_open_document_has_percentages_and_merged_cells_too(tmp_path):
    def text(value):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    share = '<table:table-cell office:value-type="percentage" office:value="1.25" table:number-columns-repeated="2"/>'
    spanning = text("x").replace(" ", ' table:number-rows-spanned="2" ', 1)
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>"
        for row in ("".join(map(text, "abc")), spanning + share, "<table:covered-table-cell/>" + share)
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", SPREADSHEET)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:spreadsheet><table:table table:name="t">{rows}</table:table></office:spreadsheet>'
        archive.writestr(
            "content.xml", f"<office:document {spaces}><office:body>{body}</office:body></office:document>"
        )
    assert rows_of(tmp_path / "t.ods") == [("x", 125, 125)] * 2


def test_a_merged_amount_counts_once_and_a_merged_label_holds_for_its_rows(book):
    rows = [
        ("Order", "Year", "Item", "Shipping", "Fee"),
        (1, 2024, "Pen", 10, "$3"),
        (None, None, "Ink"),
        (2, 2023, "Cap", 5),
    ]
    assert rows_of(book(rows, merged=("A2:A3", "B2:B3", "D2:D3", "E2:E3"))) == [
        (1, 2024, "Pen", 10, 3),
        (1, 2024, "Ink", None, None),
        (2, 2023, "Cap", 5, None),
    ]
    assert rows_of(book([("Budget", "Item"), (100, "Pen"), (None, "Ink")], merged=["A2:A3"])) == [
        (100, "Pen"),
        (None, "Ink"),
    ]


def test_a_formula_without_a_result_is_named(book, caplog):
    database = Database.open(book([("Item", "Cost"), ("A", 5), ("B", "=B2*5"), ("C", "#DIV/0!")]))
    assert "B3 and B4" in caplog.text
    assert "B3 and B4" in database.schema.tables[0].doubt


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "A1048576", "XFD2"])
def test_a_stray_cell_is_named_before_the_sheet_is_loaded(place, book, monkeypatch):
    monkeypatch.setattr("zoo.tables.workbooks.from_values", None)
    with pytest.raises(DataError, match=f"the cell {place} stands far from the others"):
        Database.open(book([("a", "b"), (1, 2)], cells={place: " "}))


def test_a_stray_space_nearby_changes_nothing(book):
    assert rows_of(book([("a", "b"), (1, 2)], cells={"Z900": " "})) == [(1, 2)]


def test_numerals_that_are_stored_as_text_stay_text(book):
    assert rows_of(book([("Release", "Zip", 2024), ("1.1", "10001", 5), ("1.2", "10002", "7")])) == [
        ("1.1", "10001", 5),
        ("1.2", "10002", 7),
    ]


@pytest.mark.parametrize(
    ("header", "cell", "second"),
    [
        ("Rent/month", 900, None),
        ("Items in order", 3, None),
        ("Mass", "10 kg", None),
        ("Class", "1B", "1B"),
        ("Grade", 5, 5),
    ],
)
def test_the_header_and_the_cell_tell_a_merged_label_from_an_amount(header, cell, second, book):
    assert rows_of(book([("Name", header), ("Ann", cell), ("Bo",)], merged=["B2:B3"])) == [
        ("Ann", cell),
        ("Bo", second),
    ]


def test_a_percentage_without_a_result_may_stand_beside_the_table(book):
    assert rows_of(book([("a", "b"), (1, 2, "=A2/B2")], {"C2:C2": "0%"})) == [(1, 2)]
