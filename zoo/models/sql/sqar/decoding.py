"""From voted patterns to candidate queries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from zoo.data.sql.examples import SQLPrediction
from zoo.models.sql.sqar.filling import Filling, Slot, plan
from zoo.models.sql.sqar.grounder import Ground, Grounder
from zoo.models.sql.sqar.guidance import guided
from zoo.models.sql.sqar.reading import Question
from zoo.models.sql.sqar.retriever import Vote
from zoo.models.sql.sqar.search import beam_search
from zoo.sql.patterns import Filter, Form
from zoo.sql.tree import Query
from zoo.sql.values import literal

GUIDED_PATTERNS, GUIDED_BEAM = 4, 5
BORROWED = 5


@dataclass(frozen=True)
class Decoding:
    """Grounds the winning pattern. Execution guidance needs a choice, so it also grounds the runners-up."""

    values_first: bool
    beam: int
    guided: bool

    def candidates(
        self, grounder: Grounder, ground: Ground, questions: Sequence[Question], votes: Sequence[Sequence[Vote]]
    ) -> list[list[SQLPrediction]]:
        """Each question's queries, the best first. A confidence is the pattern's share times the grounder's."""
        patterns, width = (GUIDED_PATTERNS, max(self.beam, GUIDED_BEAM)) if self.guided else (1, self.beam)
        tried = [(row, vote) for row, each in enumerate(votes) for vote in each[:patterns]]
        starts = [
            (row, Filling(questions[row].reading, v.pattern, plan(v.pattern, self.values_first))) for row, v in tried
        ]
        found: list[list[SQLPrediction]] = [[] for _ in questions]
        for (row, vote), beam in zip(tried, beam_search(grounder, ground, starts, width), strict=True):
            pruned = len(questions[row].columns) < len(questions[row].database.schema.columns)
            for score, filling in beam:
                query, confidence = query_of(questions[row], filling), vote.share * math.exp(score)
                found[row].append(SQLPrediction(query, confidence, pruned=pruned, borrowed=vote.voters[:BORROWED]))
        if not self.guided:
            return found
        ranked = (sorted(each, key=lambda candidate: -candidate.confidence) for each in found)
        return [guided(each, question.database) for each, question in zip(ranked, questions, strict=True)]


def query_of(question: Question, filling: Filling) -> Query:
    """Values are cut from the question by their offsets. The conditions come in the question's order."""
    schema, filters = question.database.schema, []
    parts = (*map(filling.filled, (Slot.BEGIN, Slot.END, Slot.COLUMN)), filling.pattern.operators)
    for first, last, place, operator in sorted(zip(*parts, strict=True)):
        column = question.columns[place]
        filters.append(Filter(column, operator, literal(question.cut(first, last), schema.columns[column].kind)))
    (selected,) = filling.filled(Slot.SELECTED)
    return Form(question.columns[selected], filling.pattern.aggregate, tuple(filters)).query(schema)
