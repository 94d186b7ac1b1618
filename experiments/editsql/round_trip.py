"""How much of a benchmark EditSQL's language can write: gold SQL to tokens, back to SQL, then the official metrics.

It is a ceiling for EditSQL, IGSQL, IST-SQL and R2SQL, and no model's score: every token comes from the gold query.
"""

import argparse
import json

from zoo.data import Conversation, SQLPrediction, read_examples
from zoo.errors import QueryError
from zoo.metrics.evaluation import evaluate
from zoo.models.components.grammar_parser.features import MAX_UTTERANCES
from zoo.sql.grammar.actions import ActionSpace, Utterance
from zoo.sql.joins import JoinGraph
from zoo.sql.parsing import parse_sql
from zoo.sql.tokens import find_span, from_tokens, to_tokens
from zoo.sql.values import match_values
from zoo.text.words import split_words
from zoo.training.folder import checkout_commit

UNTYPED = (1, 1)
"""The constant 1 stands in for a literal that nobody typed."""


def rewritten(example: Conversation) -> list[SQLPrediction]:
    """Each turn's gold query as its tokens spell it, with its values taken from the utterances."""
    database, joins, said, turns = example.database, JoinGraph(example.database.schema), [], []
    for turn in example.turns:
        said.insert(0, Utterance(turn.utterance, split_words(turn.utterance)))
        space = ActionSpace(joins, said[:MAX_UTTERANCES])
        try:
            gold = to_tokens(parse_sql(turn.sql, database.schema), joins)
            spans = [find_span(gold.tokens[place], value, space) or UNTYPED for place, value in gold.literals.items()]
            turns.append(SQLPrediction(match_values(from_tokens(gold.tokens, spans, space), database)))
        except QueryError as error:
            turns.append(SQLPrediction(None, error=str(error)))
    return turns


def round_trip(data: str) -> dict[str, float]:
    """The scores on a benchmark's dev split."""
    examples = read_examples(data, "dev")
    scores = evaluate(("exact_match", "execution"), [rewritten(example) for example in examples], examples).scores
    return {name: scores[name] for name in ("question_match", "interaction_match", "execution", "turns")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["sparc", "cosql", "spider"])
    scores = {data: round_trip(data) for data in parser.parse_args().data}
    print(json.dumps({"commit": checkout_commit(), "split": "dev", "scores": scores}, indent=2))
