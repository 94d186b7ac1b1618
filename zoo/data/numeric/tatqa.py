"""The reader of TAT-QA (Zhu et al., 2021), and its submission format."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from zoo.data.core.downloads import download
from zoo.data.core.examples import keyed_predictions
from zoo.data.core.reader import Benchmark, published_records
from zoo.data.numeric.examples import COUNT, NumericPrediction, PageQuestion
from zoo.data.numeric.facts import program_facts
from zoo.data.numeric.submissions import json_entries
from zoo.errors import DataError, ProgramError
from zoo.programs.execution import execute, run_steps
from zoo.programs.infix import from_infix
from zoo.programs.language import Program, Step, parse_program, print_program
from zoo.tables.captions import introduces_table
from zoo.tables.headers import holds_data, with_header_stacked
from zoo.tables.page import Page, PageTable
from zoo.text.sentences import split_sentences

Entry = list[Any]
"""A submission's answer, which is a number, a text or a list of them, and its scale."""

MOST_HEADER_ROWS = 5
TOLERANCE = 0.0051
"""The publisher's answers have two decimals."""

_FILES = {"train": "train", "dev": "dev", "test": "test_gold"}
_SPELLS_SCALE = re.compile(r"thousand|[mb]illion", re.IGNORECASE)
_SHAPE = '"<uid>": [["an answer"], "million"]'


class TATQA(Benchmark):
    """Questions over one table of an annual report and the paragraphs about it."""

    name = folder_name = "tatqa"
    task = "numeric"
    metrics = ("tatqa_accuracy",)
    reported_split = "dev"
    public = True
    submission_suffix = ".json"
    url = "https://raw.githubusercontent.com/NExTplusplus/TAT-QA/870accc41953dcde885aabeb963d94aabdc0fbc3"

    def prepare(self) -> None:
        """Fetch the files that are not there."""
        for split in self.splits:
            download(f"{self.url}/{_file(split)}", self.folder / _file(split), _read)

    def examples(self, split: str) -> list[PageQuestion]:
        """The questions of one file."""
        return _read(self.folder / _file(split))

    def format_submission(self, predictions: Sequence[Any], examples: Sequence[PageQuestion]) -> str:
        """One object, with a question a line."""
        pairs = zip(examples, map(submission_entry, predictions), strict=True)
        return (
            "{\n" + ",\n".join(f"{json.dumps(example.id)}: {json.dumps(entry)}" for example, entry in pairs) + "\n}\n"
        )

    def parse_submission(self, text: str, examples: Sequence[PageQuestion]) -> list[Entry]:
        """The entries as they stand, in the examples' order."""
        entries = keyed_predictions(_entries(text), examples, "question")
        return [entries.get(example.id, [None, ""]) for example in examples]


def submission_entry(prediction: NumericPrediction | Entry | str) -> Entry:
    """A text is a program if it runs, and otherwise a span. A number is in a list, since a bare 0 scores nothing."""
    if isinstance(prediction, list):
        return prediction
    if isinstance(prediction, str):
        with suppress(ProgramError):
            return [[_written(execute(parse_program(prediction), {}))], ""]
        return [[prediction] if prediction else None, ""]
    scale, value = prediction.scale or "", prediction.value
    if prediction.spans and not prediction.counts:
        # The official scorer would apply the scale twice to a span that spells it.
        return [list(prediction.spans), "" if any(_SPELLS_SCALE.search(span) for span in prediction.spans) else scale]
    with suppress(ProgramError):  # It also rounds to four decimals, which after a rounding to five may be one off.
        value = run_steps(prediction.steps, {})[-1]
    return [None if value is None else [_written(value)], scale]


def _written(value: float | str) -> float | str:
    """The official scorer would read 4e-05 as 4."""
    return f"{value:f}" if isinstance(value, float) and "e" in repr(value) else value


def _entries(text: str) -> Iterator[tuple[str, str, Entry]]:
    for place, (key, entry) in json_entries(text, dict, _SHAPE):
        if not (isinstance(entry, list) and len(entry) == 2 and isinstance(entry[1], str) and _is_answer(entry[0])):
            raise DataError(f'{place} is not like {_SHAPE}. Give only texts or only numbers, and "" for no scale.')
        yield place, key, entry


def _is_answer(answer: Any) -> bool:
    parts = answer if isinstance(answer, list) else [answer]
    return answer is None or any(all(isinstance(part, kind) for part in parts) for kind in (str, (int, float)))


def _file(split: str) -> str:
    return f"dataset_raw/tatqa_dataset_{_FILES[split]}.json"


def _read(path: Path) -> list[PageQuestion]:
    with published_records(path) as records:
        pages = ((_page(record), record["questions"]) for record in records)
        return [_question(question, page) for page, questions in pages for question in questions]


def _page(record: dict[str, Any]) -> Page:
    """The rows above the first figure are its header. The publisher does not say where the table stood."""
    rows = [[" ".join(cell.split()) for cell in row] for row in record["table"]["table"]]
    first = next((number for number, row in enumerate(rows[: MOST_HEADER_ROWS + 1]) if holds_data(row[1:])), 1)
    paragraphs = sorted(record["paragraphs"], key=lambda paragraph: paragraph["order"])
    sentences = tuple(sentence for paragraph in paragraphs for sentence in split_sentences(paragraph["text"]))
    after = next((count for count, sentence in enumerate(sentences, 1) if introduces_table(sentence)), len(sentences))
    return Page(sentences, (PageTable(with_header_stacked(rows, first), after),))


def _question(record: dict[str, Any], page: Page) -> PageQuestion:
    example = PageQuestion(record["uid"], page, record["question"])
    if "answer" not in record:
        return example
    answer, kind, scale = record["answer"], record["answer_type"], record["scale"]
    texts = tuple(answer) if isinstance(answer, list) else (str(answer),)
    example = replace(example, answer=texts, kind=kind, scale=scale)
    if kind == COUNT:
        return replace(example, counted=tuple(filter(None, map(str.strip, record["derivation"].split("##")))))
    return _with_program(example, record["derivation"], float(answer)) if kind == "arithmetic" else example


def _with_program(example: PageQuestion, derivation: str, answer: float) -> PageQuestion:
    """The derivation is taken if it gives the answer from the page's numbers. A percentage stays a fraction."""
    factors = (1, 100) if example.scale == "percent" else (1,)
    derivation = re.sub(r"\* ?100%? *$", "", derivation) if example.scale == "percent" else derivation
    for accounting in (True, False):
        with suppress(ProgramError, DataError):
            value = execute(program := _as_change(from_infix(derivation, accounting)), {})
            if any(abs(factor * float(value) - answer) <= TOLERANCE + factor / 10**5 for factor in factors):
                facts = program_facts(example, program)
                return replace(example, program=print_program(program), value=value, facts=facts)
    return example


def _as_change(program: Program) -> Program:
    """`a / b - 1` is learned as `(a - b) / b`, which is how most annotators write it."""
    match program:
        case (("divide", new, old), ("subtract", "#0", "const_1")):
            return Step("subtract", new, old), Step("divide", "#0", old)
    return program
