"""HTML and PDF reports give the page that their Markdown would."""

import socket

import pytest

from zoo.data import read_page
from zoo.errors import DataError
from zoo.tables import reports
from zoo.tables.limits import Limit

ROWS = (
    ("", "Years ended 2024", "Years ended 2023"),
    ("Sales: Boats", "$1,200", "$(300)"),
    ("Sales: Oars", "45", "—"),
    ("Total sales", "1,245", "(300)"),
    ("Tax rate", "21%", "19.5%"),
)
FILING = """<?xml version="1.0" encoding="ASCII"?>
<html><head><title>x</title><style>p {color: red}</style></head><body>
<div style="display:none"><ix:header>99 hidden</ix:header></div>
<div><span style="font-weight:700">Results</span></div>
<div><span>Sales were <ix:nonFraction>1,</ix:nonFraction>245</span><sup>(1)</sup>. They follow (in millions):</div>
<table>
<tr><td/><td/><td/><td/><td/><td/><td/><td/></tr>
<tr><td rowspan=2></td><td colspan=7><b>Years<br>ended</b></td></tr>
<tr><td colspan=3>2024</td><td></td><td colspan=3>2023</td></tr>
<tr><td>Sales:</td></tr>
<tr><td style="padding:2px 1pt 2px 10pt">Boats<span style="position:relative;top:-3pt">(2)</span></td>
    <td>$</td><td>1,200</td><td></td><td></td><td>$</td><td>(300</td><td>)</td></tr>
<tr><td>&nbsp;&nbsp;&nbsp;&nbsp;Oars</td><td colspan=2>45&#160;</td><td></td><td></td><td colspan=2>&#8212;</td></tr>
<tr><td><div style="margin-left:2em">Total sales</div></td>
    <td colspan=2>1,245</td><td/><td/><td colspan=2>(300)</td></tr>
<tr style="display:none"><td>Secret</td><td colspan=2>7</td></tr>
<tr><td>Tax rate</td><td colspan=2>21</td><td>%</td><td></td><td colspan=2>19.5</td><td>%</td></tr>
</table>
<table><tr><td>&bull;</td><td>A list that is set as a table.</td></tr>
    <tr><td>&bull;</td><td>It has 2 items.</td></tr></table>
"""


@pytest.fixture
def page_in(tmp_path):
    def read(content, name="report.html"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_page(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        FILING,
        FILING.encode("utf-16"),
        FILING.replace("\n", "\r\n").replace("td", "TD").replace("colspan", "COLSPAN"),
        FILING.replace("</td>", "").replace("</tr>", "").replace("<td/>", "<td>"),
        f"<table><tr><td>{FILING.partition('<body>')[2]}</td></tr></table>",
    ],
    ids=["plain", "utf-16", "capitals", "unclosed", "framed"],
)
def test_a_filing_in_html(saved, page_in):
    page = page_in(saved, "REPORT.HTM")
    assert [(table.rows, table.title, table.after) for table in page.tables] == [(ROWS, "Results", 3)]
    assert page.sentences[1:3] == ("Sales were 1,245.", "They follow (in millions):")
    assert page.sentences[3:] == ("A list that is set as a table.", "It has 2 items.")
    assert {*page.places, page.tables[0].place} == {'section "Results"'}


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{row.replace('|', '<td>')}" for row in rows) + "</table>"


@pytest.mark.parametrize(
    ("html", "tables"),
    [
        (table("|2024", "Oslo", "Sales|1", "Total|1", "Other|2"), ["|2024;Oslo|;Sales|1;Oslo: Total|1;Other|2"]),
        (table("|2024", "A:", "Rent|1", "B:", "Rent|2", "Net|3"), ["|2024;A:|;A: Rent|1;B:|;B: Rent|2;Net|3"]),
        (table("|2024", "Income due to", "Owners|1"), ["|2024;Income due to Owners|1"]),
        *(
            (table("|2024|2023", f"A|{odd}|{odd}", "B|1|2"), [f"|2024|2023;A|{odd}|{odd};B|1|2"])
            for odd in ("1,200 (1)", "n/a", "2010", "12.5p", "$100 - $110 million")
        ),
        (table("|2021*|31.12.2020", "|$000|$000", "A|1|2"), ["|2021* $000|31.12.2020 $000;A|1|2"]),
        (table("|2024", "A|1") + "<p>Other data.</p>" + table("B|2", "C|3"), ["|2024;A|1", "|;B|2;C|3"]),
        (table("|2024||2023|", "A|1.200|€|1.100|€"), ["|2024|2023;A|1.200€|1.100€"]),
        (table("||2024|||2023", "A|$|(1,200|)(1)|$|", "B|$|1||$|2"), ["|2024|2023;A|$(1,200)(1)|;B|$1|$2"]),
        (table("|Men|Women", "A|1|2", "|Boats|Oars", "B|3|4"), ["|Men|Women;A|1|2", "|Boats|Oars;B|3|4"]),
        (table("|2024", "A|1", "B<br>C|10<br>200"), ["|2024;A|1;B C|10; 200"]),
        (table("|2024", 'A|<span style="position:relative;top:-1px">45</span>'), ["|2024;A|45"]),
        (table("|2024", 'A|7<span style="vertical-align:top">1</span>'), ["|2024;A|7"]),
        (table("|Item|Sales", "0|Boats|10", "1|Oars|20"), ["Item|Sales;Boats|10;Oars|20"]),
        (table("|2024", "(In millions)", "Sales|1"), ["(In millions)|2024;Sales|1"]),
        (table("|2024|2023", "A|1|2", "|2022|2021", "A|3|4"), ["|2024|2023;A|1|2", "|2022|2021;A|3|4"]),
        (table("|2024", "A|1") + "<p>7</p>" + table("B|2", "C|3"), ["|2024;A|1", "|2024;B|2;C|3"]),
        (table("|2024", "A|1") + "<h2>Debt</h2>" + table("B|2", "C|3"), ["|2024;A|1", "|;B|2;C|3"]),
        (table("Name|Post", "Ann|Chair", "Bo|Clerk"), ["Name|Post;Ann|Chair;Bo|Clerk"]),
        (table("Year|Rent", "2025|10", "2026|2000"), ["Year|Rent;2025|10;2026|2000"]),
        (
            "<table><tr><th>Land<th>Town<th>N<tr><td rowspan=2>No<td>Oslo<td rowspan=2>5<tr><td>Bergen</table>",
            ["Land|Town|N;No|Oslo|5;No|Bergen|"],
        ),
    ],
)
def test_groups_spans_and_headers(html, tables, page_in):
    assert [";".join(map("|".join, found.rows)) for found in page_in(html).tables] == tables


def test_nothing_in_a_page_is_fetched_or_run(page_in, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hunter2")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        page = page_in(
            f'<!DOCTYPE html SYSTEM "{url}" [<!ENTITY e SYSTEM "{secret.as_uri()}">]><link rel=stylesheet href="{url}">'
            f'<script src="{url}">document.write("ran")</script><iframe src="{url}"></iframe>'
            f'<p>Sales &e; rose.<img src="{url}">'
        )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert page.sentences[-1] == "Sales &e; rose."
    assert not any("hunter2" in text or "ran" in text for text in page.sentences)


def pdf(*pages):
    """Each page is its drawing commands."""
    fonts = "".join(
        f"/{k}<</Type/Font/Subtype/Type1/BaseFont/Helvetica{v}/Encoding/WinAnsiEncoding>>" for k, v in FONTS
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        shape = f"/MediaBox[0 0 800 800]/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{shape}>>", f"<</Length {len(page)}>>stream\n{page}\nendstream"]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


FONTS = (("R", ""), ("B", "-Bold"))
PICTURE = "q 800 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"


def line(y, *runs, font="R", size=10):
    texts = ((x, text.replace("(", r"\(").replace(")", r"\)")) for x, text in runs)
    return "".join(f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n" for x, text in texts)


PRINTED = (
    line(760, (50, "Results"), font="B")
    + line(740, (50, "Sales were 1,245. They follow in the table under these lines, as they do in each of the"))
    + line(728, (50, "years (in millions):"))
    + line(700, (337, "Years ended"), font="B")
    + line(686, (310, "2024"), (400, "2023"), font="B")
    + line(672, (50, "Sales:"))
    + line(658, (60, "Boats"), (285, "$"), (310, "1,200"), (375, "$"), (402, "(300)"))
    + line(644, (60, "Oars ........................"), (324, "45"), (412, "—"))
    + line(630, (70, "Total sales"), (310, "1,245"), (402, "(300)"))
    + line(616, (50, "Tax rate"), (315, "21%"), (398, "19.5%"))
    + line(662, (86, "(2)"), size=6)
)


@pytest.mark.parametrize(
    "drawn",
    [PRINTED, PRINTED + "285 696 150 1 re f", f"0 1 -1 0 800 0 cm\n{PRINTED}", f"0 -1 1 0 0 800 cm\n{PRINTED}"],
    ids=["plain", "ruled", "turned left", "turned right"],
)
def test_a_filing_in_a_pdf(drawn, page_in):
    page = page_in(pdf(line(700, (50, "A cover.")), drawn), "report.pdf")
    assert [(table.rows, table.title, table.place) for table in page.tables] == [(ROWS, "Results", "page 2")]
    assert page.sentences[2] == "Sales were 1,245."
    assert page.sentences[3].endswith("each of the years (in millions):")
    assert page.places == ("page 1", *["page 2"] * 3)


def test_a_wrapped_name_is_one_and_two_columns_of_prose_stay_apart(page_in):
    prose = line(760, (50, "The left column starts")) + line(748, (50, "and ends."))
    prose += line(760, (400, "The right one starts")) + line(748, (400, "and goes on."))
    rows = line(700, (310, "2024")) + line(686, (50, "Cost of boats and")) + line(674, (55, "Oars"), (315, "12"))
    page = page_in(pdf(prose + rows + line(660, (50, "iPads"), (315, "30"))), "report.pdf")
    assert page.sentences == ("The left column starts and ends.", "The right one starts and goes on.")
    assert page.tables[0].rows == (("", "2024"), ("Cost of boats and Oars", "12"), ("iPads", "30"))


YEARS = line(700, (310, "2024"), (400, "2023")) + line(686, (50, "Boats"), (318, "10"), (408, "20"))
LONG = "Adjustments to reconcile net income to net cash from operating activities:"


@pytest.mark.parametrize(
    ("drawn", "tables"),
    [
        (YEARS + line(672, (318, "15")), ["|2024|2023;Boats|10|20;|15|"]),
        (
            YEARS + line(672, (50, LONG)) + line(658, (50, "Tax"), (318, "1")),
            [f"|2024|2023;Boats|10|20;{LONG}||;Tax|1|"],
        ),
        (
            line(700, (310, "2024"), (358, "2023")) + line(686, (50, "Oars"), (290, "1,200,000 1,100,000")),
            ["|2024|2023;Oars|1,200,000|1,100,000"],
        ),
        (
            YEARS
            + line(658, (50, "Unit"), (305, "Assets"), (400, "Staff"))
            + line(644, (50, "A"), (318, "1"), (408, "2")),
            ["|2024|2023;Boats|10|20", "Unit|Assets|Staff;A|1|2"],
        ),
        (line(700, (310, "2024"), (400, "2023")) + line(686, (50, "Boats"), (318, "10")), ["|2024;Boats|10"]),
        (
            line(700, (270, "2024"), (340, "2023")) + line(686, (50, "Boats"), (325, "1"), (395, "2")),
            ["|2024|2023;Boats|1|2"],
        ),
        (
            YEARS
            + line(672, (50, "Due to owners"))
            + line(665, (318, "5"), (408, "6"))
            + line(658, (50, "of the firm"))
            + line(644, (50, "Tax"), (318, "1"), (408, "2")),
            ["|2024|2023;Boats|10|20;Due to owners of the firm|5|6;Tax|1|2"],
        ),
    ],
    ids=["lone total", "long group", "close", "stacked", "empty column", "left-aligned", "centred"],
)
def test_figures_in_a_pdf_find_their_rows_and_columns(drawn, tables, page_in):
    assert [";".join(map("|".join, found.rows)) for found in page_in(pdf(drawn), "report.pdf").tables] == tables


def test_no_number_is_lost_outside_a_table(page_in):
    drawn = line(700, (50, "The number of stores was")) + line(688, (50, "45")) + line(600, (50, "Net"), (300, "4"))
    assert page_in(pdf(drawn), "report.pdf").sentences == ("The number of stores was 45", "Net 4")
    assert "1,200" in " ".join(page_in("<TABLE><CAPTION>1998</CAPTION><S> <C> Sales $ 1,200</TABLE>").sentences)


def test_a_scanned_page_among_others_is_named(page_in, caplog):
    assert page_in(pdf(PRINTED, PICTURE), "report.pdf").tables[0].rows == ROWS
    assert "only pictures: 2" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(PICTURE, PICTURE + line(20, (50, "Page 2"))), "OCR"),
        ("blank.pdf", pdf(""), "no text"),
        ("text.pdf", b"Sales rose.", "damaged, or is no PDF"),
        ("long.pdf", pdf(*[""] * 1001), "limit is 1,000"),
        ("empty.html", b"", "no text"),
        ("app.html", b"<div id=app></div><script>render()</script>", "no text"),
        ("deep.html", b"<div>" * 5000 + b"Sales rose.", "depth"),
        ("wide.html", table("x" + "|1" * 300, "y" + "|2" * 300).encode(), "limit of 200 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, content, cause, page_in):
    with pytest.raises(DataError, match=cause):
        page_in(content, name)


@pytest.mark.parametrize(
    ("name", "content"), [("report.html", FILING), ("report.pdf", pdf(PRINTED))], ids=["html", "pdf"]
)
def test_too_many_cells_are_refused(name, content, page_in, monkeypatch):
    monkeypatch.setattr(reports, "FILING", Limit(10**6, 10, "Cut it."))
    with pytest.raises(DataError, match="limit of 10 cells"):
        page_in(content, name)
