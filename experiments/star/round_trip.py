"""How much of a benchmark the parser's grammar can write: gold SQL to actions, back to SQL, then the official metrics.

It is a ceiling and no model's score, since every action comes from the gold query.
"""

import argparse
import json

from zoo.data import Conversation, SQLPrediction, read_examples
from zoo.errors import QueryError
from zoo.metrics.evaluation import evaluate
from zoo.models.components.grammar_parser.features import MAX_UTTERANCES
from zoo.models.components.linking.schema import index_of
from zoo.sql.grammar.actions import ActionSpace, Utterance
from zoo.sql.grammar.oracle import derive
from zoo.sql.parsing import parse_sql
from zoo.sql.values import match_values
from zoo.text.words import split_words
from zoo.training.folder import checkout_commit


def rewritten(example: Conversation) -> list[SQLPrediction]:
    """Each turn's gold query as the grammar writes it, with its values taken from the utterances."""
    database, said, turns = example.database, [], []
    for turn in example.turns:
        said.insert(0, Utterance(turn.utterance, split_words(turn.utterance)))
        space = ActionSpace(index_of(database).joins, said[:MAX_UTTERANCES])
        try:
            turns.append(SQLPrediction(match_values(derive(parse_sql(turn.sql, database.schema), space)[1], database)))
        except QueryError as error:
            turns.append(SQLPrediction(None, error=str(error)))
    return turns


def round_trip(data: str) -> dict[str, float]:
    """The scores on a benchmark's dev split."""
    examples = read_examples(data, "dev")
    scores = evaluate(("exact_match", "execution"), [rewritten(example) for example in examples], examples).scores
    return {name: scores[name] for name in ("question_match", "execution", "turns")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["sparc", "cosql", "spider"])
    scores = {data: round_trip(data) for data in parser.parse_args().data}
    print(json.dumps({"commit": checkout_commit(), "split": "dev", "scores": scores}, indent=2))
