"""STAR: the grammar parser on a pretrained encoder that reads the previous query's schema state."""

from torch import Tensor

from zoo.models.components.grammar_parser.batches import ParserBatch
from zoo.models.components.grammar_parser.model import GrammarParser, ParserOutput
from zoo.models.sql.star.features import STARFeaturizer
from zoo.models.sql.star.network import StateTracking
from zoo.models.sql.star.pretraining import STARPretraining
from zoo.models.sql.star.settings import STARSettings


class STAR(StateTracking, GrammarParser):
    """Conversational text-to-SQL: STAR's encoder (Cai et al., 2022) under a relation-aware grammar parser."""

    settings: STARSettings
    featurizer: STARFeaturizer
    featurizer_class = STARFeaturizer
    other_modules = {"pretraining": STARPretraining}
    loss_terms = (*GrammarParser.loss_terms, "sst")
    citation = (
        "Cai et al. (2022). STAR: SQL Guided Pre-Training for Context-dependent Text-to-SQL Parsing. "
        "Findings of EMNLP 2022. arXiv:2210.11888."
    )
    published = {
        "sparc/dev": {"STAR with ELECTRA-large": {"question_match": 66.9, "interaction_match": 46.9}},
        "cosql/dev": {"STAR with ELECTRA-large": {"question_match": 59.5, "interaction_match": 30.0}},
    }

    def further_losses(self, output: ParserOutput, batch: ParserBatch) -> dict[str, Tensor]:
        """Schema state tracking goes on during fine-tuning."""
        if not self.tracks_states():
            return {}
        return {"sst": self.settings.sst_weight * self.schema_state(output.encoded, batch.turns)}

    def tracks_states(self) -> bool:
        """A weight of 0 leaves the head out."""
        return self.settings.sst_weight > 0
