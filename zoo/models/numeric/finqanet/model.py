"""Stage two: from the retrieved facts to a program. This is the baseline, and MGCC only adds losses to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.errors import ConfigError, RunError
from zoo.models.components.linking.facts import Fact
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.retriever import MGCCRetriever, keys_of
from zoo.models.numeric.mgcc.answers import best_answer
from zoo.models.numeric.mgcc.decoder import Decoder
from zoo.models.numeric.mgcc.losses import program_loss
from zoo.models.numeric.mgcc.search import beam_search
from zoo.models.numeric.mgcc.stage import PageStage
from zoo.models.numeric.mgcc.targets import Batch, ProgramFeaturizer, Ranker, by_overlap
from zoo.models.registry import MODULES
from zoo.models.tasks.numeric import NumericModel
from zoo.progress import track

QUESTIONS_PER_PASS = 128
KEYS_KEPT = 3


class FinQANet(PageStage, NumericModel):
    """Numeric questions over a report: retrieve facts, then write an arithmetic program (Chen et al., 2021).

    Args:
        retriever: An export of `MGCCRetriever`, which the model keeps. Without one, facts are ranked by word overlap.
        from_retriever: Start the encoder from the retriever's, and not from its published weights.
        facts: How many of the best-ranked facts the generator reads.
        cell_features: Give each number the names of its row and column.
        pointer_cues: Tell the decoder how each number stands to the last two that it took, such as in the same row.
        any_order: Learn sums and products with their operands in the page's order, whatever the label's is.
        any_mention: Count each mention of an operand's value as right, and not only the likeliest source.
        beam: How many programs are searched. Those that fail to run are dropped, and those of equal value pooled.
    """

    stage_arguments = ("retriever",)
    decoding_settings = ("facts", "beam")
    featurizer: ProgramFeaturizer

    def __init__(
        self,
        *,
        retriever: str | Path | None = None,
        from_retriever: bool = False,
        facts: int = 3,
        cell_features: bool = False,
        pointer_cues: bool = False,
        any_order: bool = False,
        any_mention: bool = False,
        beam: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if facts < 1 or not 1 <= beam <= 32:
            raise ConfigError("facts must be at least 1, and beam from 1 to 32.")
        self.save_hyperparameters()
        self.featurizer = ProgramFeaturizer(self.hparams)
        self._given = None if retriever is None else self._checked(Export.find(retriever))

    @classmethod
    def agreed_settings(cls, settings: Mapping[str, Any]) -> tuple[str, ...]:
        """The stages must count the same things as facts. They need one encoder only if they share its weights."""
        return cls.setting_names("shared") if settings["from_retriever"] else ("unit",)

    def _checked(self, export: Export) -> Export:
        if not MODULES.means(export.module, MGCCRetriever):
            raise ConfigError(f"{export.folder} holds no retriever. Give the folder stages/retriever of a run.")
        for name in self.agreed_settings(self.hparams):
            if (own := export.settings[name]) != self.hparams[name]:
                raise ConfigError(f"{export.folder} was trained with {name}={own!r}. Use the same preset and {name}.")
        return export

    def fit_vocabulary(self, data: str, examples: Sequence[PageQuestion]) -> None:
        """Take in the retriever, and build the network at once, since features are made from its rankings."""
        if self._given and not self.built:
            own = self._given.vocabulary()
            if self.featurizer.vocabulary is None and self.hparams["from_retriever"]:
                self.featurizer.vocabulary = own
            super().fit_vocabulary(data, examples)
            described = {"settings": self._given.settings, "vocabulary": own, "weights": self._given.weights_sha256}
            self.featurizer.vocabulary = self.featurizer.fitted | {"retriever": described}
        super().fit_vocabulary(data, examples)
        self.configure_model()
        self.featurizer.rank = self._ranker
        if self.retriever is not None and self._trainer is not None:
            self.retriever.to(self.trainer.strategy.root_device)

    def build(self, fresh: bool) -> None:
        """The encoder and the decoder, and the retriever if there is one. Its weights stay as they are."""
        settings, borrowing = self.hparams, bool(fresh and self._given and self.hparams["from_retriever"])
        self.build_reader(fresh and not borrowing)
        self.decoder = Decoder(self.reader.width, *(settings[n] for n in ("dropout", "cell_features", "pointer_cues")))
        self.retriever = None
        if described := self.featurizer.fitted.get("retriever"):
            self.retriever = MGCCRetriever(**described["settings"])
            self.retriever.build_saved(described["vocabulary"])
            self.retriever.requires_grad_(False)
            if self._given:
                self.retriever.load_state_dict(self._given.weights())
            if borrowing:
                self._borrow_reader(self.retriever)

    def _borrow_reader(self, retriever: MGCCRetriever) -> None:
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
        own = {name: weight for name, weight in export.weights().items() if not name.startswith("retriever.")}
        return own | {f"retriever.{name}": weight for name, weight in self._given.weights().items()}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The program's tokens under teacher forcing, and whatever a subclass adds."""
        states = self.reader(batch.inputs)
        program = program_loss(self.decoder(states, batch.inputs, batch.right), batch.right)
        return {"program": program} | self.added_losses(states, batch)

    def added_losses(self, states: Tensor, batch: Batch) -> dict[str, Tensor]:
        """Further terms on the encoder's states. The baseline has none."""
        return {}

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """Retrieve, generate and execute."""
        answers = []
        for start in track(range(0, len(examples), QUESTIONS_PER_PASS), "Predicting"):
            queries = [self.featurizer.query(example) for example in examples[start : start + QUESTIONS_PER_PASS]]
            rankings = self._ranker(queries)
            found = self._answer(queries, [ranked[: self.hparams["facts"]] for ranked in rankings])
            for answer, ranked in zip(found, rankings, strict=True):
                answers.append(replace(answer, retrieved=keys_of(ranked)[: max(self.hparams["facts"], KEYS_KEPT)]))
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
            searched = beam_search(self.decoder, self.decoder.start(self.reader(inputs), inputs), self.hparams["beam"])
            for place, found in zip(places, searched, strict=True):
                answers[readable[place]] = best_answer(found, readings[readable[place]])
        return answers

    def _refusal(self, query: Query) -> str:
        if not query.facts:
            return "The page has no sentence and no table."
        return f"No fact fits beside the question in {self.hparams['max_length']} word pieces. Shorten the question."
