"""PICARD: the text model's training unchanged, and a search in which every token must keep the SQL valid."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoo.data.sql.examples import SQLPrediction
from zoo.models.components.seq2seq.checking import CheckedWriter, CheckingSettings
from zoo.models.components.seq2seq.model import Seq2Seq
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.components.seq2seq.sql import turn_pairs, write_queries
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context


@dataclass(frozen=True, kw_only=True)
class PICARDSettings(CheckingSettings, Seq2SeqSettings):
    """Those of a text model and of the checker."""


class PICARD(Seq2Seq, SQLModel):
    """Text-to-SQL: T5 under an incremental parser that rejects invalid tokens (Scholak et al., 2021)."""

    settings: PICARDSettings
    pairs = staticmethod(turn_pairs)
    trains_as = "t5"
    citation = (
        "Scholak, Schucher and Bahdanau (2021). PICARD: Parsing Incrementally for Constrained Auto-Regressive "
        "Decoding from Language Models. EMNLP 2021. arXiv:2109.05093."
    )
    published = {
        "sparc/dev": {
            "T5-base, by Liu et al. (second-hand)": {"question_match": 50.3, "interaction_match": 31.7},
            "T5-base with PICARD, by Liu et al. (second-hand)": {"question_match": 57.5, "interaction_match": 38.6},
        },
        "cosql/dev": {
            "T5-3B": {"question_match": 53.8, "interaction_match": 21.8},
            "T5-3B with PICARD": {"question_match": 56.9, "interaction_match": 24.2},
        },
        "spider/dev": {
            "T5-3B": {"question_match": 71.5, "execution": 74.4},
            "T5-3B with PICARD": {"question_match": 75.5, "execution": 79.3},
        },
    }

    def ignored_settings(self) -> dict[str, str]:
        """A checked greedy text always reads as a query, so it could never call for the beam."""
        unchecked = {"top_k": "checking is off"} if self.settings.checking == "off" else {}
        return super().ignored_settings() | unchecked | {"greedy_first": "a query always comes from the whole beam"}

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The beam's texts that pass the checker, read as SQL."""
        writer = CheckedWriter(self.write, self.featurizer.tokens.decode, self.end_token, self.settings)
        schemas = [context.database.schema for context in contexts]
        return write_queries(lambda inputs, _: writer(inputs, schemas), contexts)
