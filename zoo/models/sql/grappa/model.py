"""GraPPa: the plain parser on an encoder that was pretrained on questions from a synchronous grammar."""

from pathlib import Path

from zoo.models.components.grammar_parser.plain import PlainParser
from zoo.models.sql.grappa.pretraining import GraPPaPretraining


class GraPPa(PlainParser):
    """Text-to-SQL: GraPPa's encoder (Yu et al., 2021) under a parser that reads the utterances and no earlier query."""

    other_modules = {"pretraining": GraPPaPretraining}
    citation = (
        "Yu, Wu, Lin, Wang, Tan, Yang, Radev, Socher and Xiong (2021). "
        "GraPPa: Grammar-Augmented Pre-Training for Table Semantic Parsing. ICLR. arXiv:2009.13845."
    )
    published = {
        "spider/dev": {"RAT-SQL with GraPPa": {"question_match": 73.4}},
        "sparc/dev": {"LGESQL with GraPPa (second-hand)": {"question_match": 62.5, "interaction_match": 42.4}},
        "cosql/dev": {"LGESQL with GraPPa (second-hand)": {"question_match": 52.6, "interaction_match": 21.5}},
    }

    def start_from(self, path: str | Path) -> None:
        """Leave the grammar behind. The parser has no use for it, and it quotes the training questions."""
        super().start_from(path)
        self.featurizer.fitted.pop("grammar", None)
