"""An answer's scale, and the places of its evidence."""

import pytest

from zoo.data import NumericPrediction, Page, PageTable
from zoo.data.numeric.examples import Evidence
from zoo.programs.language import parse_program
from zoo.serving.sources import with_sources
from zoo.tables.markdown import parse_page
from zoo.tables.scales import cell_scale

PAGE = parse_page("""
# Income
(In millions, except number of shares, which are in thousands, and per-share amounts)

| | 2024 | 2023 |
|---|---|---|
| Sales | 900 | 800 |
| Tax rate | 21% | 20% |
| Earnings per share | 6.1 | 5.1 |
| Shares used | 70 | 60 |

# Staff
We paid $4.5 billion, up from $3.5 billion, in 12 countries.

| | Heads | Pay (£'000) |
|---|---|---|
| Oslo | 41 | 51 |
| Rome | 42 | 52 |
""")


def answered(program):
    steps, evidence = parse_program(program), []
    for operand in (operand for _, *operands in steps for operand in operands):
        evidence += [
            Evidence(operand, cell, f"table_{5 * number + place}", number, row[0], table.rows[0][column])
            for number, table in enumerate(PAGE.tables)
            for place, row in enumerate(table.rows[1:], 1)
            for column, cell in enumerate(row)
            if column and operand in (cell, row[0])
        ]
        evidence += [Evidence(operand, PAGE.sentences[3], "text_3")] * (operand in ("4.5", "3.5", "12"))
    return with_sources(NumericPrediction(steps=steps, evidence=tuple(evidence)), PAGE)


@pytest.mark.parametrize(
    ("program", "scale"),
    [
        ("subtract(900, 800)", "million"),
        ("add(900, 800), divide(#0, const_2)", "million"),
        ("table_average(Sales, none)", "million"),
        ("multiply(21%, 900)", "million"),
        ("subtract(900, 800), divide(#0, 800)", None),
        ("subtract(900, 800), divide(#0, 800), multiply(#1, 900)", "million"),
        ("multiply(900, const_1000)", None),
        ("subtract(6.1, 5.1)", None),
        ("subtract(70, 60)", "thousand"),
        ("divide(900, 70)", None),
        ("greater(900, 800)", None),
        ("subtract(4.5, 3.5)", "billion"),
        ("add(4.5, 900)", None),
        ("add(12, 12)", None),
        ("add(41, 42)", None),
        ("add(51, 52)", "thousand"),
    ],
)
def test_a_result_has_the_scale_that_its_operands_give_it(program, scale):
    assert answered(program).scale == scale


@pytest.mark.parametrize(("span", "scale"), [("$5 million", "million"), ("$5 billion", "billion"), ("$5", None)])
def test_a_quotation_has_its_own_scale_among_equal_numbers(span, scale):
    evidence = (Evidence("5", "We had $5 billion of debt and $5 million of fees.", "question"),)
    assert with_sources(NumericPrediction(5.0, evidence=evidence, spans=(span,)), PAGE).scale == scale


def test_evidence_names_its_section():
    assert [each.place for each in answered("add(900, 4.5)").evidence] == ['section "Income"', 'section "Staff"']


@pytest.mark.parametrize(
    ("note", "corner", "row", "scale"),
    [
        ("(In millions)", "", "401(k) plan", "million"),
        ("(In thousands)", "", "Loan ($2.5 billion facility)", "thousand"),
        ("(In thousands)", "", "Users (millions)", "million"),
        ("(In thousands)\n\nWe serve tens of millions of users.", "", "Sales", "thousand"),
        ("We are in millions of homes.", "", "Sales", None),
        ("Sales were as follows (dollars in millions):", "", "Sales", "million"),
        ("All amounts are in thousands of dollars.", "", "Sales", "thousand"),
        ("(Dollars in millions, shares in thousands)", "", "Average shares", "thousand"),
        ("(Shares in thousands, dollars in millions)", "", "Sales", "million"),
        ("(In millions, except share data)", "", "Average shares", None),
        ("(In millions, except per share amounts)", "", "Average shares", "million"),
        ("(In millions)", "", "6.5% notes due in 5 years", "million"),
        ("(In millions)", "", "Margin (%)", "percent"),
        ("Tabular amounts are in millions.\n\nOne. Two. Three. Four.", "", "Sales", "million"),
        ("(Dollars in thousands)", "", "Shares outstanding", None),
        *(("(In millions)", "", row, None) for row in ("Diluted EPS (GAAP)", "Number of stores", "Headcount")),
        *(("", corner, "Sales", "million") for corner in ("in € million", "£m", "SEK m", "MSEK", "Millions of yen")),
        *(("", corner, "Sales", "thousand") for corner in ("TEUR", "$000", "(000s)")),
    ],
)
def test_a_tables_scale_is_read_from_its_note(note, corner, row, scale):
    page = parse_page(f"{note}\n\n| {corner} | 2024 |\n|---|---|\n| {row} | 150 |")
    evidence = (Evidence("150", "150", "table_1", 0, row, "2024"),)
    assert with_sources(NumericPrediction(steps=parse_program("add(150, 150)"), evidence=evidence), page).scale == scale


@pytest.mark.parametrize(
    ("rows", "scale"),
    [
        ((("", "2024", "2023 (in thousands)"), ("Sales", "150", "1")), "thousand"),
        ((("", "Options", "Value (in thousands)", "Price"), ("Granted", "150", "1", "2")), None),
        ((("", "2024"), ("(in millions)", ""), ("Sales", "150")), "million"),
        ((("", "2024 ($ in millions, except per share data)"), ("Sales", "150")), "million"),
        ((("", "2024 ($ in millions, except per share data)"), ("Income per share", "150")), None),
        ((("", "2024 (in millions)"), ("Income per share", "1.50")), None),
        ((("In millions, except per share", "2024"), ("Basic", "$1.50")), None),
        ((("In millions", "2024"), ("Earnings per share:", ""), ("Basic", "$1.50")), None),
        (
            (("In millions, except shares, in thousands", ""), ("Shares used per share:", ""), ("Basic", "150")),
            "thousand",
        ),
        ((("(In Thousands, Except Share Data)", "2024"), ("Weighted average shares", "150")), None),
        ((("", "2023 €m"), ("Earnings per share (pence)", ""), ("Basic", "45.2")), None),
        ((("(Dollars in millions, shares in thousands)", ""), ("Purchase of treasury shares", "(150)")), "million"),
        ((("(shares in thousands)", "2024"), ("Revenue", "$500")), None),
        ((("(dollars in thousands)", "Options"), ("Granted", "150")), None),
        ((("In millions", "2024"), ("Effective tax rate (a)", "21.0")), None),
        ((("In millions", "2024"), ("Leverage", "2.1x")), None),
        ((("In millions", "2024"), ("Volumes (thousands)", ""), ("Results", ""), ("Sales", "150")), "million"),
        ((("In millions", "2024"), ("Senior notes, 4.5 percent", "150")), "million"),
        ((("In thousands", "2024"), ("Stock (one billion shares authorized)", "150")), "thousand"),
        ((("In millions", "2024 %"), ("Sales", "15")), "percent"),
    ],
)
def test_a_note_in_the_table_holds_for_the_cells_that_it_is_about(rows, scale):
    assert cell_scale(Page((), (PageTable(rows),)), 0, len(rows) - 1, rows[0][1], rows[-1][1]) == scale


@pytest.mark.parametrize(
    ("text", "scale"), [("$150m", "million"), ("150 bn", "billion"), ("150 m", None), ("150 t", None)]
)
def test_one_letter_is_a_scale_only_after_money(text, scale):
    answer = NumericPrediction(steps=parse_program("add(150, 150)"), evidence=(Evidence("150", text, "question"),))
    assert with_sources(answer, PAGE).scale == scale
