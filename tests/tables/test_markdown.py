import random
import re
from textwrap import indent

import pytest

from zoo.errors import DataError
from zoo.tables.markdown import parse_page
from zoo.tables.page import Page, PageTable
from zoo.tables.reports import TEXT, read_page
from zoo.text.mentions import read_cell, read_mentions

ABOVE = "# Café Zoë\n\nSales rose by 3.5% in the U.S. market. Costs fell.\n\n"
TABLE = "| | 2023 | 2022 |\n|---|---|---|\n| Net sales | €1,380 | 1,200 |\n| Other | (35) | |\n"
BELOW = "\nThe outlook is fair.\n"
CLEAN = ABOVE + TABLE + BELOW
ROWS = (("", "2023", "2022"), ("Net sales", "€1,380", "1,200"), ("Other", "(35)", ""))
SENTENCES = ("Café Zoë", "Sales rose by 3.5% in the U.S. market.", "Costs fell.", "The outlook is fair.")
TABLES = {
    "no outer pipes": "          | 2023 | 2022\n--- | --- | ---\nNet sales | €1,380 | 1,200\nOther | (35) |\n",
    "aligned": TABLE.replace("|---|---|---|", "| :-- | --: | :-: |"),
    "bold": TABLE.replace("Net sales", "**Net**<br>_sales_").replace("1,200", "~~900~~ `1,200`"),
    "empty rows": TABLE.replace("| Other", "| | | |\n|\n| Other"),
    "empty columns": "".join(("|---" if "---" in line else "| ") + line + "\n" for line in TABLE.splitlines()),
    "empty surplus": TABLE.replace("1,200 |", "1,200 | | |"),
    "empty header": "| | | |\n|-|-|-|\n" + TABLE.replace("|---|---|---|\n", ""),
    "border and comment": TABLE + "<!-- | Old | 1 | 2 | -->\n|---|---|---|\n",
    "indented": indent(TABLE, "    "),
    "quoted": indent(TABLE, "> "),
}
SAVED = {way: ABOVE + table + BELOW for way, table in TABLES.items()} | {
    "clean": CLEAN,
    "marked": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no blank lines": CLEAN.replace("\n\n", "\n").strip(),
    "under a list": CLEAN.replace(" Costs fell.\n", "\n- Costs fell."),
    "under a quote": CLEAN.replace(" Costs fell.\n", "\n> Costs fell."),
    "non-breaking spaces": CLEAN.replace(" ", "\xa0"),
    "wrapped": CLEAN.replace("U.S. ", "U.S.\n").replace("by ", "by  \n"),
    "all indented": indent(CLEAN, "\t"),
    "front matter": "---\ntitle: Draft 7\n\nyear: 2023\n---\n" + CLEAN,
    "code and comments": f"```\n{TABLE}```\n<!--\n\n{TABLE}-->\n\n    x = 1\n\n{CLEAN}",
    "links": CLEAN.replace("Costs fell.", "[Costs](a.md) [fell][1]\\.[^2] ![Chart 9](c.png)") + "\n[1]: b.md\n",
    "html": CLEAN.replace("The outlook is fair.", "<div><p>The&nbsp;<b>outlook</b> is fair&#46;</p></div>"),
}


@pytest.fixture
def read(tmp_path):
    def run(content):
        (tmp_path / "page.md").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_page(tmp_path / "page.md")

    return run


@pytest.mark.parametrize("way", SAVED)
def test_a_page_as_people_save_it_reads_like_a_clean_one(way, read, caplog):
    assert read(SAVED[way]) == Page(SENTENCES, (PageTable(ROWS, 3, "Café Zoë"),))
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(
    "text",
    [
        "Acme Inc. sold approx. 5 tons at plant No. 3 in Jan. 2020.",
        "The U.S. Treasury paid Acme Co. $3.5 million (e.g. Fig. 2).",
        "It was sold to Acme Inc.¶The price was 5.¶2020 was better.",
        'Did it pay?¶No.¶"It lost $5."¶(See below.)',
        "Costs were <5% & sales >3 m².",
    ],
)
def test_sentences_end_where_a_reader_ends_them(text):
    assert parse_page(text.replace("¶", " ")) == Page(tuple(text.split("¶")))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("1. Sales: 5\n   - Costs: 3\n\n> Tax: 1", ("Sales: 5", "Costs: 3", "Tax: 1")),
        ("• Sales: 5\n• Costs: 3", ("Sales: 5", "Costs: 3")),
        ("Sales were 1,200<sup>1</sup>.", ("Sales were 1,200¹.",)),
        ("---\nSales rose.\n\n---\nCosts fell.", ("Sales rose.", "Costs fell.")),
        ("Acme | 2023\n\n`a|b` or\nc \\| d", ("Acme | 2023", "a|b or c | d")),
    ],
)
def test_text_keeps_its_facts_apart(text, sentences):
    assert parse_page(text).sentences == sentences


@pytest.mark.parametrize(
    "text",
    [
        f"**Results**\n\n{TABLE}",
        f"Results\n=======\n{TABLE}",
        f"| Results |\n{TABLE}",
        "| Results |\n|---|\n" + TABLE.replace("|---|---|---|\n", ""),
        "| | Results | |\n|-|-|-|\n" + TABLE.replace("|---|---|---|\n", ""),
    ],
)
def test_a_title_is_found_wherever_it_stands(text):
    assert parse_page(f"# Report\n{text}") == Page(("Report", "Results"), (PageTable(ROWS, 2, "Results"),))


def test_each_table_has_its_own_place_and_title():
    page = parse_page(f"{TABLE}\n# A\n{TABLE}\nTable 1. B\n\n{TABLE}\nText.\n\n{TABLE}\nTable: C\n")
    assert [(table.after, table.title) for table in page.tables] == [
        (0, ""),
        (1, "A"),
        (2, "Table 1. B"),
        (3, "Table: C"),
    ]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("| | |\n|-|-|\n| Sales | 500 |", (("", ""), ("Sales", "500"))),
        ("| Item | |\n|-|-|\n| Sales | 500 |", (("Item", ""), ("Sales", "500"))),
        ("| | 2023 |\n|-|-|\n| Plant | open |", (("", "2023"), ("Plant", "open"))),
        ("| Plant |\n|-|\n| North |", (("Plant",), ("North",))),
        ("a | b\n-|-\n- | -\n| 5", (("a", "b"), ("-", "-"), ("", "5"))),
    ],
)
def test_no_row_of_data_is_taken_for_a_title_or_a_header(text, rows):
    assert parse_page(text) == Page((), (PageTable(rows),))


@pytest.mark.parametrize(
    ("sentence", "cells", "decimal", "warned"),
    [
        ("", "1.234,5 | 1.200", ",", False),
        ("", "(12,5 %) | 7", ",", False),
        ("", "1,200 | 1.200", ".", False),
        ("", "12,5 Mio. | 7", ",", False),
        ("Output was 12,5 tonnes on 31.12.2023.", "1.200 | 7", ",", False),
        ("Section 3.1 has a rise of 12,5%.", "1.200 | 7", ",", True),
        ("See notes 3,4.", "1,200 | 7", ".", True),
        ("It rose 12,5%.", "3.5 | 7", ".", True),
    ],
)
def test_the_decimal_mark_is_the_one_that_the_numbers_show(sentence, cells, decimal, warned, caplog):
    assert parse_page(f"{sentence}\n\n| | a | b |\n|-|-|-|\n| x | {cells} |").decimal == decimal
    assert ("line 1" in caplog.text) == warned


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("<!-- Draft -->\n```\nx\n```\n| |\n|-|\n", "is empty"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00", "not text. Save it as Markdown"),
        (CLEAN.replace("Other", "Other | misc | x"), "line 8: 5 cells under 3 headers"),
        ("---\na: b\n---\n" + CLEAN.replace("|---|---|---|", "|---|---|"), "line 9: the delimiter row has 2 cells"),
        (CLEAN.replace("|---|---|---|\n", ""), "line 5: a row with pipes is in no table"),
        (CLEAN.replace("---", "\u2014"), "line 5: a row with pipes"),
        (CLEAN.replace("| Other", "\n| Other"), "line 9: a row with pipes"),
        ("Text\na | b\nx | 1\n", "line 2: a row with pipes"),
        ("a | b\n--|--\n\nx | 1\n", "line 4: a row with pipes"),
        (f"<center>\n{TABLE}", "line 2: a row with pipes"),
        (TABLE + TABLE, "line 6: a second delimiter row"),
        ("Item\t2023\nSales\t5\n", "line 1: tabs"),
        (ABOVE + "<table><tr><td>5</td></tr></table>", "line 5: HTML tables are not read"),
        ("See <TABLE><tr><td>5</td></tr></TABLE>", "line 1: HTML tables"),
        (CLEAN.replace("€1,380", "13,8").replace("(35)", "3.5"), "line 7: '13,8' has a decimal comma.*'3.5' on line 8"),
        (CLEAN.replace("€1,380", "13,8 Mio.").replace("(35)", "1,234.5"), "line 7: '13,8 Mio.' has a decimal comma"),
        (f"{ABOVE}```\n{TABLE}", "line 5: a code block is never closed"),
        (f"{ABOVE}<!--\n{TABLE}", "line 5: a comment is never closed"),
        ("> " * 50 + "Sales rose.", "line 1: .* nested too deeply"),
        ("- " * 50 + "Sales rose.", "line 1: .* nested too deeply"),
        pytest.param("x" * (TEXT.size + 1), "over the limit of 1 MB", id="long"),
        pytest.param(("|a" * 100 + "\n" + "|-" * 100 + "\n" + "|1\n" * 100 + "\n") * 2, "20,000 cells", id="cells"),
    ],
)
def test_a_bad_page_is_refused_with_the_cause(content, message, read):
    with pytest.raises(DataError, match=rf"page\.md.*{message}"):
        read(content)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path in (tmp_path / "missing.md", tmp_path):
        with pytest.raises(DataError, match=f"{path.name} (is not a file|holds no table)"):
            read_page(path)


def test_any_escaped_text_comes_back_whatever_the_layout():
    rng = random.Random(0)

    def word():
        return "x" + "".join(rng.choices("aé |*_`[]<>&#-:~$", k=rng.randrange(4))).replace("  ", " ").strip() + "y"

    def escaped(text):
        return re.sub(r"([^\w ]|_)", r"\\\1", text)

    for _ in range(100):
        sentences, tables, lines = [], [], []
        for _ in range(rng.randint(1, 3)):
            width, edge, gap = rng.randint(2, 4), rng.choice(["", "|"]), rng.choice(["|", " | "])
            rows = tuple(tuple(word() for _ in range(width)) for _ in range(rng.randint(1, 4)))
            sentences.append(word().replace("|", ""))
            tables.append(PageTable(rows, len(sentences)))
            header, *body = ([escaped(cell) for cell in row] for row in rows)
            lines += [escaped(sentences[-1]), *[""] * rng.randrange(2)]
            lines += [edge + gap.join(row) + edge for row in (header, ["--:"] * width, *body)]
            lines += [""] * rng.randrange(2)
        text = rng.choice(["\n", "\r\n"]).join(lines)
        assert parse_page(text) == Page(tuple(sentences), tuple(tables)), text


@pytest.mark.parametrize(("name", "last"), [("page.txt", ("x = 1",)), ("page.md", ())])
def test_an_indented_paragraph_is_text(name, last, tmp_path):
    (tmp_path / name).write_text("REPORT\n\n     Sales were $1,380.\n\n\tRent was $55.\n\nThanks.\n\n    x = 1\n")
    assert read_page(tmp_path / name).sentences == ("REPORT", "Sales were $1,380.", "Rent was $55.", "Thanks.", *last)


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "|Item|2024||2023|| / |Sales|1,380||12|%| / |Net|(300|)|(2|)%|",
            "Item|2024|2023 / Sales|1,380|12% / Net|(300)|(2)%",
        ),
        (
            "||2024|||2023|| / |Sales|$|1,380||$|9| / |Tax||55|||7| / |Net|$|(300|)|2||",
            "|2024|2023 / Sales|$1,380|$9 / Tax|55|7 / Net|$(300)|2",
        ),
        ("|Item|Currency|Amount| / |Sales|$|5|", "Item|Currency|Amount / Sales|$|5"),
        (
            "||Three months||Nine months|| / ||2024|2023|2024|2023| / |Sales|120|100|350|310|",
            "|Three months 2024|Three months 2023|Nine months 2024|Nine months 2023 / Sales|120|100|350|310",
        ),
        (
            "||Oslo|||Lima| / ||Q1||Q2|Q1| / ||Plan|Real|Plan|Plan| / |Sales|1|2|3|4|",
            "|Oslo Q1 Plan|Oslo Q1 Real|Oslo Q2 Plan|Lima Q1 Plan / Sales|1|2|3|4",
        ),
    ],
)
def test_signs_join_their_numbers_and_header_rows_each_other(table, rows, tmp_path):
    header, *body = table.split(" / ")
    expected = tuple(tuple(row.split("|")) for row in rows.split(" / "))
    assert parse_page("\n".join([header, "|-" * (header.count("|") - 1) + "|", *body])).tables[0].rows == expected
    (tmp_path / "t.csv").write_text("\n".join(row[1:-1] for row in (header, *body)))
    assert read_page(tmp_path / "t.csv").tables[0].rows == expected


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("In week 12 300 units were sold.", "12 300"),
        ("On May 3 250 people came, and at depot 7 450 left.", "3 250 7 450"),
        ("Sales were 1 200 units, or at least 1 150.", "1200 1150"),
        ("In week 12 1 300 units were sold.", "12 1300"),
        ("Of 1,500 staff, shift 2 120 left and $3 500 was paid.", "1500 2 120 3500"),
        ("Revenue      500     600", "500 600"),
        ("It has 3 100-seat planes and 100<br>200 staff.", "3 100 100 200"),
        ("2023. was a good year.", "2023"),
        ("Cost 3*4 and 5*6.", "3 4 5 6"),
        ("It is 2*(3+4)*5, or 10**2 and 10**3.", "2 3 4 5 10 2 10 3"),
        ("Sales were *12* and **30**.", "12 30"),
    ],
)
def test_numbers_side_by_side_stay_apart(text, numbers):
    (sentence,) = parse_page(text).sentences
    assert [each.literal for each in read_mentions(sentence) if each.literal] == numbers.split()


def test_a_line_of_tildes_underlines_a_heading_in_plain_text():
    assert parse_page("Summary\n~~~~~~~\nSales were 5.\n\nMore\n~~~~\nRent was 3.", plain=True).sentences == (
        "Summary",
        "Sales were 5.",
        "More",
        "Rent was 3.",
    )


@pytest.mark.parametrize(("cell", "literal"), [("(€300m)", "-300"), ("(1.2 bn)", "-1.2"), ("(3 years)", "3")])
def test_brackets_around_an_amount_and_its_scale_are_a_minus(cell, literal):
    assert [each.literal for each in read_cell(cell) if each.literal] == [literal]
