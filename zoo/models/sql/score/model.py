"""SCoRe: the plain parser on an encoder that was pretrained on synthetic conversations."""

from zoo.models.components.grammar_parser.plain import PlainParser
from zoo.models.sql.score.pretraining import SCoRePretraining


class SCoRe(PlainParser):
    """Conversational text-to-SQL: SCoRe's encoder (Yu et al., 2021) under a parser that reads no earlier query."""

    other_modules = {"pretraining": SCoRePretraining}
    citation = (
        "Yu, Zhang, Polozov, Meek and Awadallah (2021). "
        "SCoRe: Pre-Training for Context Representation in Conversational Semantic Parsing. ICLR."
    )
    published = {
        "sparc/dev": {"RAT-SQL with SCoRe (second-hand)": {"question_match": 62.2, "interaction_match": 42.5}},
        "cosql/dev": {"RAT-SQL with SCoRe (second-hand)": {"question_match": 52.1, "interaction_match": 22.0}},
    }
