"""EditSQL: an utterance-table encoder, and a decoder with a switch between writing and copying."""

from zoo.models.components.edit_decoder.encoders import UtteranceTableEncoder
from zoo.models.components.edit_decoder.model import EditParser
from zoo.models.components.edit_decoder.settings import UtteranceTableSettings


class EditSQL(EditParser):
    """Conversational text-to-SQL that copies from its previous query, token by token (Zhang et al., 2019)."""

    settings: UtteranceTableSettings
    citation = (
        "Zhang et al. (2019). Editing-Based SQL Query Generation for Cross-Domain Context-Dependent Questions. "
        "EMNLP 2019. arXiv:1909.00786."
    )
    published = {
        "sparc/dev": {"EditSQL with BERT-base": {"question_match": 47.2, "interaction_match": 29.5}},
        "cosql/dev": {"EditSQL with BERT-base": {"question_match": 39.9, "interaction_match": 12.3}},
    }

    def context_encoder(self, inputs: int) -> UtteranceTableEncoder:
        """The interaction encoder, and attention between the words and the schema."""
        return UtteranceTableEncoder(inputs, self.settings.width, self.settings.context_width)
