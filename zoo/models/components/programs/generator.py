"""Stage two: from the retrieved facts to a program. FinQANet and MGCC both extend it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.errors import ConfigError, RunError
from zoo.models.components.linking.facts import Fact
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.decoder import Decoder
from zoo.models.components.programs.decoding import beam_search, best_answer
from zoo.models.components.programs.losses import program_loss
from zoo.models.components.programs.reader import PageStage
from zoo.models.components.programs.retriever import MGCCRetriever, keys_of
from zoo.models.components.programs.settings import GeneratorSettings
from zoo.models.components.programs.targets import ProgramBatch, ProgramFeaturizer, Ranker, by_overlap
from zoo.models.registry import MODULES
from zoo.models.tasks.numeric import NumericModel
from zoo.progress import track

QUESTIONS_PER_PASS = 128
KEYS_KEPT = 3


class ProgramGenerator(PageStage, NumericModel):
    """Retrieves facts, writes an arithmetic program over them, and runs it. A subclass may write `added_losses`."""

    settings: GeneratorSettings
    featurizer: ProgramFeaturizer
    loss_terms: ClassVar[tuple[str, ...]] = ("program",)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = ProgramFeaturizer(self.settings)
        retriever = self.settings.retriever
        self._given = None if retriever is None else self._checked(Export.find(retriever))

    @classmethod
    def agreed_settings(cls, settings: Mapping[str, Any]) -> tuple[str, ...]:
        """The stages must count the same things as facts. They need one encoder only if they share its weights."""
        return cls.setting_names("shared") if settings["from_retriever"] else ("unit",)

    def _checked(self, export: Export) -> Export:
        if not MODULES.means(export.module, MGCCRetriever):
            raise ConfigError(f"{export.folder} holds no retriever. Give the folder stages/retriever of a run.")
        self.check_agreement(export, self.agreed_settings(self.hparams))
        return export

    def fit_vocabulary(self, data: str, examples: Sequence[PageQuestion]) -> None:
        """Take in the retriever, and build the network at once, since features are made from its rankings."""
        if self._given and not self.built:
            theirs = self._given.vocabulary()
            if self.featurizer.vocabulary is None and self.settings.from_retriever:
                self.featurizer.vocabulary = theirs
            super().fit_vocabulary(data, examples)
            described = {"settings": self._given.settings, "vocabulary": theirs, "weights": self._given.weights_sha256}
            self.featurizer.vocabulary = self.featurizer.fitted | {"retriever": described}
        super().fit_vocabulary(data, examples)
        self.configure_model()
        self.featurizer.rank = self._ranker
        if self.retriever is not None and self._trainer is not None:
            self.retriever.to(self.trainer.strategy.root_device)

    def build(self, fresh: bool) -> None:
        """The encoder and the decoder, and the retriever if there is one. Its weights stay as they are."""
        settings, inherits = self.settings, bool(fresh and self._given and self.settings.from_retriever)
        self.build_reader(fresh and not inherits)
        self.decoder = Decoder(self.reader.width, settings.dropout, settings.cell_features, settings.pointer_cues)
        self.retriever = None
        if described := self.featurizer.fitted.get("retriever"):
            self.retriever = MGCCRetriever(**described["settings"])
            self.retriever.build_saved(described["vocabulary"])
            self.retriever.requires_grad_(False)
            if self._given:
                self.retriever.load_state_dict(self._given.weights())
            if inherits:
                self._inherit_reader(self.retriever)

    def _inherit_reader(self, retriever: MGCCRetriever) -> None:
        try:
            self.reader.load_state_dict(retriever.reader.state_dict())
        except RuntimeError as error:
            raise RunError(
                f"The retriever's weights do not fit the reader of {type(self).__name__}. Rename or wrap its modules "
                "after `super().build`, or turn from_retriever off."
            ) from error

    @property
    def _ranker(self) -> Ranker:
        return by_overlap if self.retriever is None else self.retriever.rank

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """A retriever that was given takes the place of the export's."""
        if self._given is None:
            return export.weights()
        kept = {name: weight for name, weight in export.weights().items() if not name.startswith("retriever.")}
        return kept | {f"retriever.{name}": weight for name, weight in self._given.weights().items()}

    def losses(self, batch: ProgramBatch) -> dict[str, Tensor]:
        """The program's tokens under teacher forcing, and whatever a subclass adds."""
        states = self.reader(batch.inputs)
        program = program_loss(self.decoder(states, batch.inputs, batch.right), batch.right)
        return {"program": program} | self.added_losses(states, batch)

    def added_losses(self, states: Tensor, batch: Any) -> dict[str, Tensor]:
        """Further terms, from the encoder's states and a batch of the subclass's featurizer."""
        return {}

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """Retrieve, generate and execute."""
        answers = []
        for start in track(range(0, len(examples), QUESTIONS_PER_PASS), "Predicting"):
            queries = [self.featurizer.query(example) for example in examples[start : start + QUESTIONS_PER_PASS]]
            rankings = self._ranker(queries)
            found = self._answer(queries, [ranked[: self.settings.facts] for ranked in rankings])
            for answer, ranked in zip(found, rankings, strict=True):
                answers.append(replace(answer, retrieved=keys_of(ranked)[: max(self.settings.facts, KEYS_KEPT)]))
        return answers

    def predict_with_gold(
        self, examples: Sequence[PageQuestion], predictions: Sequence[NumericPrediction]
    ) -> dict[str, list[NumericPrediction]]:
        """The generator alone: it reads the gold facts and no others. Nothing, if no example has any."""
        if not any(example.facts for example in examples):
            return {}
        queries = [self.featurizer.query(example) for example in examples]
        gold = [[f for f in query.ranked if f.key in e.facts] for e, query in zip(examples, queries, strict=True)]
        with self.predicting():
            return {"gold_facts": self._answer(queries, gold)}

    def _answer(self, queries: Sequence[Query], facts: Sequence[list[Fact]]) -> list[NumericPrediction]:
        readings = [self.featurizer.layout.read(*pair) for pair in zip(queries, facts, strict=True)]
        answers = [NumericPrediction(error=self._refusal(query)) for query in queries]
        readable = [place for place, reading in enumerate(readings) if reading.facts]
        for places, inputs in self.batched([readings[place].input for place in readable]):
            searched = beam_search(self.decoder, self.decoder.start(self.reader(inputs), inputs), self.settings.beam)
            for place, found in zip(places, searched, strict=True):
                answers[readable[place]] = best_answer(found, readings[readable[place]])
        return answers

    def _refusal(self, query: Query) -> str:
        if not query.facts:
            return "The page has no sentence and no table."
        return f"No fact fits beside the question in {self.settings.max_length} word pieces. Shorten the question."
