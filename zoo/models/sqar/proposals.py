"""Between the grounder and SQL: the table that a question is about, and the query that a filling means."""

from zoo.models.sqar.filling import Filling, Slot
from zoo.models.sqar.reading import Question
from zoo.sql.patterns import Filter, Form
from zoo.sql.tree import Query
from zoo.sql.values import literal
from zoo.sql.words import stems


def likeliest(questions: list[Question]) -> Question:
    """Of one question read against each table of a database, the reading that explains most of its pieces."""

    def explained(question: Question) -> float:
        reading, schema = question.reading, question.database.schema
        weights: dict[int, float] = {}
        for first, last, _, whole in sorted(reading.mentions + reading.cells, key=lambda link: link[3]):
            weights |= dict.fromkeys(range(first, last + 1), 1 if whole else 0.4)
        name = set(stems(schema.tables[schema.columns[question.columns[0]].table].label))
        return sum(weights.values()) + 2 * len(name & set(stems(question.text))) / max(len(name), 1)

    return questions[0] if len(questions) == 1 else max(questions, key=explained)


def query_of(question: Question, filling: Filling) -> Query:
    """Values are cut from the question by their offsets. The conditions come in the question's order."""
    schema, filters = question.database.schema, []
    parts = (*map(filling.filled, (Slot.BEGIN, Slot.END, Slot.COLUMN)), filling.pattern.operators)
    for first, last, place, operator in sorted(zip(*parts, strict=True)):
        column = question.columns[place]
        filters.append(Filter(column, operator, literal(question.cut(first, last), schema.columns[column].kind)))
    (selected,) = filling.filled(Slot.SELECTED)
    return Form(question.columns[selected], filling.pattern.aggregate, tuple(filters)).query(schema)
