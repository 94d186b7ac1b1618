import re
import subprocess
import sys

import pytest

from zoo.data import read_examples
from zoo.data.sample.pages import PAGES, sample_page
from zoo.programs.execution import execute
from zoo.programs.language import TABLE_OPERATIONS, parse_program
from zoo.tables.reports import read_page


@pytest.fixture(scope="module")
def splits():
    return {split: read_examples("page-sample", split) for split in ("train", "dev")}


def rows_of(page):
    return [row for table in page.tables for row in table.rows]


def spelled(text):
    """The numbers in a text, as a program spells them."""
    return re.findall(r"-?\d+(?:\.\d+)?%?", text.replace(",", "").replace("(", "-"))


def test_every_program_runs_to_its_value_on_its_own_facts(splits):
    for example in [*splits["train"], *splits["dev"]]:
        facts = {f"text_{k}": (sentence,) for k, sentence in enumerate(example.page.sentences)}
        facts |= {f"table_{i}": row for i, row in enumerate(rows_of(example.page))}
        program, rows = parse_program(example.program), {}
        operation, *operands = program[0]
        if operation in TABLE_OPERATIONS:
            ((name, *cells),) = (facts[key] for key in example.facts)
            assert [row[0] for row in rows_of(example.page)].count(name) == 1
            assert all(re.fullmatch(r"[\d,]+", cell) for cell in cells)
            rows = {name: [float(cell.replace(",", "")) for cell in cells]}
        else:
            found = [set(operands) & set(spelled(" ".join(facts[key]))) for key in example.facts]
            assert all(found) and set.union(*found) == set(operands), example
        assert execute(program, rows) == example.value, example


def test_a_change_between_named_years_is_the_later_cell_less_the_earlier(splits):
    checked = 0
    for example in splits["train"]:
        years = sorted(re.findall(r"20\d\d", example.question), reverse=True)
        if example.program.startswith("subtract") and years and example.facts[-1].startswith("table"):
            rows = [dict(zip(each.rows[0], row, strict=True)) for each in example.page.tables for row in each.rows]
            row = rows[int(example.facts[0].removeprefix("table_"))]
            assert list(parse_program(example.program)[0][1:]) == [spelled(row[year])[0] for year in years], example
            checked += 1
    assert checked > 30


def test_questions_are_distinct_and_dev_has_pages_of_its_own(splits):
    for split, count in (("train", 252), ("dev", 40)):
        examples = splits[split]
        assert len({each.id for each in examples}) == len({(each.page, each.question) for each in examples}) == count
    assert not {each.page for each in splits["train"]} & {each.page for each in splits["dev"]}
    assert {*PAGES["train"], *PAGES["dev"]} == {path.stem for path in sample_page("report").parent.glob("*.md")}


def test_train_covers_the_kinds_and_a_few_of_it_are_varied(splits):
    def shapes(examples):
        return {" ".join(step.operation for step in parse_program(each.program)) for each in examples}

    def sources(examples):
        return {" ".join(sorted({key.split("_")[0] for key in each.facts})) for each in examples}

    train, few = splits["train"], splits["train"][::25]
    assert shapes(train) == {"subtract", "subtract divide", "add", "add divide", "divide", "greater", *TABLE_OPERATIONS}
    assert sources(train) == {"table", "text", "table text"}
    assert {"yes", "no"} <= {each.value for each in train}
    assert all(any(mark in each.program for each in train) for mark in "-%.")
    assert len({each.page for each in few}) == 6
    assert len(shapes(few)) >= 6 and "subtract divide" in shapes(few) and shapes(few) & set(TABLE_OPERATIONS)
    assert "text" in sources(few)


def test_the_report_has_one_answer_to_how_sales_grew():
    page = read_page(sample_page("report"))
    assert [table.rows[0] for table in page.tables] == [("", "2023", "2022"), ("Model", "North", "South", "West")]
    assert [row for row in rows_of(page) if "sales" in row[0].lower()] == [("Net sales", "1,380", "1,200")]
    assert "sales" not in " ".join(page.sentences).lower()


def test_another_process_reads_the_same_sample(splits):
    script = "from zoo.data.sample.pages import PageSample; print([e.fingerprint() for e in PageSample().read('dev')])"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str([example.fingerprint() for example in splits["dev"]])
