"""Which tables and sentences of a long report are read for a question."""

import pytest

from zoo.data import PageQuestion
from zoo.models.components.linking.facts import table_captions
from zoo.models.components.linking.overlap import Query
from zoo.tables.markdown import parse_page
from zoo.text.synonyms import meant_words


def table(above, *names):
    return f"{above}\n\n| | 2024 | 2023 |\n|---|---|---|\n" + "".join(f"| {name} | 51 | 42 |\n" for name in names)


REGIONS = "North", "South", "Total"
REPORT = parse_page(
    "\n".join(
        [
            *(table(f"## Note {letter * 3}", *REGIONS) for letter in "abcdefgh"),
            table("## Employees", *REGIONS),
            table("## Segments\n\nThe following table shows net sales by region (in millions):", *REGIONS),
            table("## Costs", "Research and development", "Selling, general and administrative"),
            "\nThe harbour was dredged. Employees in the north got $5 million. The south had 3 storms.",
        ]
    )
)


@pytest.mark.parametrize(
    ("question", "number"),
    [
        ("How many employees were in the north in 2024?", 8),
        ("headcount south", 8),
        ("What were net sales in the south?", 9),
        ("north revenue growth", 9),
        ("R&D in 2023", 10),
        ("sg&a", 10),
    ],
)
def test_the_table_is_found_by_its_heading_its_caption_or_its_rows(question, number):
    query = Query(PageQuestion("", REPORT, question), "rows", captions=True, synonyms=True)
    assert query.tables[0] == number
    rows = [fact.row for fact in query.excerpt(2) if fact.row]
    assert {row.table for row in rows} == set(query.tables)
    assert sum(row.table == number for row in rows) == len(REPORT.tables[number].rows)


def test_a_model_that_reads_no_captions_also_gets_the_rows_of_the_likely_tables_first():
    query = Query(PageQuestion("", REPORT, "What were net sales in the south?"), "rows")
    assert 9 in [fact.row.table for fact in query.ranked if fact.row][:3]


def test_an_excerpt_has_only_sentences_that_bear_on_the_question():
    query = Query(PageQuestion("", REPORT, "Was the harbour dredged?"), "rows")
    assert [fact.phrase.text for fact in query.excerpt(4) if not fact.row] == ["The harbour was dredged."]


def test_a_caption_keeps_its_telling_words():
    assert " ".join(word.text for word in table_captions(REPORT)[9]) == "segments shows net sales region millions"


def test_initials_mean_only_a_name_that_the_page_has():
    assert meant_words("PP&E?", ["Assets: Property, plant and equipment, net"]) == {"property", "plant", "equipment"}
    assert meant_words("PP&E?", ["Goodwill"]) == set()
