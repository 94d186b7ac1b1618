"""The `numeric` task as text: the question and the facts that share most words with it in, a program or spans out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoo.data.numeric.examples import COUNT, Evidence, NumericPrediction, PageQuestion
from zoo.errors import ProgramError
from zoo.models.components.linking.facts import Fact, keys_of
from zoo.models.components.linking.overlap import Query
from zoo.models.components.linking.phrases import Phrase, span_of
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.writing import TOO_LONG, Write, Written
from zoo.programs.arithmetic import show_working
from zoo.programs.execution import literal_value, rounded, run_steps
from zoo.programs.language import CONSTANTS, TABLE_OPERATIONS, Program, parse_program, print_program
from zoo.text.mentions import read_cell

QUOTE, COUNTED, BETWEEN = "quote: ", "count: ", " | "


def page_parts(query: Query) -> list[Part]:
    """`question | sentence | row : column = cell ; column = cell`, with a part for each fact, in the page's order."""
    ranks = {fact: rank for rank, fact in enumerate(query.ranked)}
    return [Part(_plain(query.question), -1), *(Part(f"| {_worded(fact)}", ranks[fact]) for fact in query.facts)]


def _plain(phrase: Phrase) -> str:
    """Its numbers are spelled as a program has them, so that they can be copied."""
    return " ".join(word.literal or word.text for word in phrase.words)


def _worded(fact: Fact) -> str:
    if (row := fact.row) is None:
        return _plain(fact.phrase)
    cells = ((f"{_plain(row.header[c])} = " if row.head else "") + _plain(row.cells[c]) for c in fact.columns)
    return f"{row.operand} : {' ; '.join(cells)}"


def page_pairs(example: PageQuestion) -> Iterator[tuple[list[Part], str | None]]:
    """The question with its page, and its program or its spans. The gold facts play no part."""
    spans = BETWEEN.join(_plain(Phrase(text, read_cell(text, example.page.decimal))) for text in example.quoted)
    quoting = spans and (COUNTED if example.kind == COUNT else QUOTE) + spans
    yield page_parts(Query(example, "rows")), quoting or example.program


def write_programs(write: Write, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
    """For each question, the model's likeliest text that runs as a program, or that quotes the page."""
    queries = [Query(example, "rows") for example in examples]
    inputs = list(map(page_parts, queries))

    def runs(number: int, text: str) -> bool:
        return _answer(queries[number], Written([(text, 1.0)], [True] * len(inputs[number]))).error is None

    return list(map(_answer, queries, write(inputs, runs)))


def _answer(query: Query, written: Written) -> NumericPrediction:
    if not written.seen[0]:
        return NumericPrediction(error=TOO_LONG)
    seen = [fact for fact in query.ranked if written.seen[1 + fact.place]]
    answer = NumericPrediction(retrieved=keys_of(seen))
    rows, errors = {fact.row.operand: fact.row.numbers for fact in query.facts if fact.row}, []
    for text, chance in written.texts:
        try:
            if text.startswith((QUOTE, COUNTED)):
                quotations = [_quotation(span, seen) for span in dict.fromkeys(text.partition(": ")[2].split(BETWEEN))]
                quoted = NumericPrediction.quoting(quotations, text.startswith(COUNTED), chance)
                return replace(quoted, retrieved=answer.retrieved)
            values = run_steps(program := parse_program(text), rows)
        except ProgramError as error:
            errors.append(error)
            continue
        answer = replace(answer, program=print_program(program), steps=program, confidence=chance)
        evidence = tuple(dict.fromkeys(_evidence(program, query.question, seen)))
        return replace(
            answer, value=rounded(values[-1]), working=show_working(program, values, rows), evidence=evidence
        )
    return replace(answer, error=f"The model found no program that runs. {errors[0]}")


def _quotation(text: str, facts: list[Fact]) -> tuple[str, Evidence]:
    """The model's words as the best fact that has them writes them. It cannot quote what the page lacks."""
    for fact in facts:
        for column, (phrase, evidence) in enumerate([*_names(fact), *_places("", fact)]):
            for first, last in phrase.mentions(span_of(text, ".")):
                written, literal = phrase.quoted(first, last, bool(column and fact.row and fact.row.number))
                return written, replace(evidence, operand=literal)
    raise ProgramError(f"The page does not say {text[:40]!r}.")


def _names(fact: Fact) -> Iterator[tuple[Phrase, Evidence]]:
    if row := fact.row:
        yield fact.phrase, Evidence("", fact.phrase.text, row.key, row.table, fact.phrase.text, row.header[0].text)


def _evidence(program: Program, question: Phrase, facts: list[Fact]) -> Iterator[Evidence]:
    """The model has no pointers, so a number's evidence is the best fact that holds it. An invented one has none."""
    for operation, *operands in program:
        if operation in TABLE_OPERATIONS:
            named = [fact for fact in facts if fact.row and fact.row.operand == operands[0]]
            yield from (evidence for fact in named for _, evidence in _places(operands[0], fact))
            continue
        for operand in (operand for operand in operands if operand not in CONSTANTS):
            places = [place for fact in facts for place in _places(operand, fact)]
            places.append((question, Evidence(operand, question.text, "question")))
            yield from [evidence for phrase, evidence in places if literal_value(operand) in phrase.values][:1]


def _places(operand: str, fact: Fact) -> Iterator[tuple[Phrase, Evidence]]:
    if (row := fact.row) is None:
        yield fact.phrase, Evidence(operand, fact.phrase.text, fact.key)
        return
    for column in fact.columns:
        cell = row.cells[column]
        yield cell, Evidence(operand, cell.text, row.key, row.table, row.cells[0].text, row.header[column].text)
