"""R2SQL in two stages: EditSQL with explicit relations, and then a reranker of that parser's queries."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, ClassVar

from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from zoo.artifacts.export import Export
from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.models.components.edit_decoder.model import EditModule, EditParser
from zoo.models.components.grammar_parser.featurizer import texts_of
from zoo.models.layers.pretrained import PretrainedEncoder, describe_encoder, prepare_encoder
from zoo.models.sql.r2sql.decoding import reranked
from zoo.models.sql.r2sql.features import CandidateFeaturizer, PairFeaturizer, RelationFeaturizer, without_literals
from zoo.models.sql.r2sql.network import HybridRelationEncoder, Reranker
from zoo.models.sql.r2sql.settings import R2SQLParserSettings, R2SQLSettings
from zoo.serving.chat import Context
from zoo.sql.tokens import KEYWORDS

PAIRS_PER_BATCH = 128


class R2SQLParser(EditModule):
    """R2SQL's first stage: EditSQL with explicit relations between words and schema, which fade with age."""

    settings: R2SQLParserSettings
    featurizer_class: ClassVar[type[RelationFeaturizer]] = RelationFeaturizer

    def context_encoder(self, inputs: int) -> HybridRelationEncoder:
        """EditSQL's, with one relation-aware layer."""
        return HybridRelationEncoder(inputs, self.settings)


class R2SQL(R2SQLParser, EditParser):
    """Conversational text-to-SQL with hybrid relations, memory decay and a reranker (Hui et al., 2021).

    Given a `pretrained` parser it trains a reranker for it. Otherwise it trains the parser, and keeps any reranker.
    """

    settings: R2SQLSettings
    featurizer: PairFeaturizer
    featurizer_class = PairFeaturizer
    other_modules = {"parser": R2SQLParser}
    loss_terms = (*EditParser.loss_terms, "reranking")
    citation = (
        "Hui et al. (2021). Dynamic Hybrid Relation Network for Cross-Domain Context-Dependent Semantic Parsing. "
        "AAAI 2021. arXiv:2101.01686."
    )
    published = {
        "sparc/dev": {"R2SQL with BERT-base": {"question_match": 54.1, "interaction_match": 35.2}},
        "cosql/dev": {"R2SQL with BERT-base": {"question_match": 45.7, "interaction_match": 19.5}},
    }

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        if self.settings.pretrained is not None:
            self.featurizer = CandidateFeaturizer(self.settings)
            self.featurizer.parse = self._parse
            self.start_from(self.settings.pretrained)

    @property
    def _trains_reranker(self) -> bool:
        return self.settings.pretrained is not None

    def prepare(self) -> None:
        """Fetch and check both encoders."""
        super().prepare()
        prepare_encoder(self.settings.reranker, self.settings.reranker_config or {}, self.settings.reranker_length)

    def fit_vocabulary(self, data: str, examples: Sequence[Conversation]) -> None:
        """Add the reranker's tokenizer, and ready the parser, since the features are its queries."""
        super().fit_vocabulary(data, examples)
        if not self._trains_reranker or self._start is None:
            return
        settings, known = self.settings, self.featurizer.fitted.get("reranker")
        texts = (*KEYWORDS, "from join on limit", *texts_of(examples))
        described = known or describe_encoder(settings.reranker, settings.reranker_config or {}, texts)
        # The parser's checksum keys the cached features.
        self.featurizer.fitted["reranker"] = described | {"parser": self._start.weights_sha256}
        self.configure_model()
        if self._trainer is not None:
            self.to(self.trainer.strategy.root_device)

    def build(self, fresh: bool) -> None:
        """The parser, and the reranker if there is one. Only one of the two is trained."""
        super().build(fresh)
        if self._trains_reranker:
            self.requires_grad_(False)
        self.reranker = None
        if described := self.featurizer.fitted.get("reranker"):
            new = self._start is not None and "reranker" not in self._start.vocabularies
            source, settings = self.settings.reranker if new else None, self.settings
            encoder = PretrainedEncoder(described, source, settings.reranker_length, settings.train_embeddings)
            self.reranker = Reranker(encoder)
            if not self._trains_reranker:
                self.reranker.requires_grad_(False)

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """A reranker that the export lacks keeps the weights that it was built with."""
        built = {} if self.reranker is None or "reranker" in export.vocabularies else self.reranker.state_dict()
        return export.weights() | {f"reranker.{name}": weight for name, weight in built.items()}

    def losses(self, batch: Any) -> dict[str, Tensor]:
        """Whether each query is right, or else the parser's losses."""
        if self._trains_reranker and self.reranker is not None:
            return {"reranking": binary_cross_entropy_with_logits(self.reranker(batch.pairs), batch.right)}
        return super().losses(batch)

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The parser's best well-formed queries in the reranker's order, and after them the rest of its beam."""
        beams = super().propose(contexts)
        if self.reranker is None:
            return beams
        best = [[candidate for candidate in beam if candidate.query][: self.settings.reranked] for beam in beams]
        inputs = [
            self.featurizer.pair(context, without_literals(candidate.query, context))
            for context, candidates in zip(contexts, best, strict=True)
            for candidate in candidates
            if candidate.query
        ]
        chances: list[float] = []
        for start in range(0, len(inputs), PAIRS_PER_BATCH):
            pairs = self.featurizer.pairs(inputs[start : start + PAIRS_PER_BATCH])
            chances += self.reranker(move_data_to_device(pairs, self.device)).sigmoid().tolist()
        pending = iter(chances)
        return [
            reranked(candidates, list(islice(pending, len(candidates))), context.database.schema)
            + [candidate for candidate in beam if candidate not in candidates]
            for context, candidates, beam in zip(contexts, best, beams, strict=True)
        ]

    def _parse(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        with self.predicting():
            return super().propose(contexts)
