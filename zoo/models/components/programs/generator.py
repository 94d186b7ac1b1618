"""Stage two: from the retrieved facts to a program. FinQANet and MGCC both extend it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.numeric.examples import NO_ANSWER, NumericPrediction, PageQuestion
from zoo.errors import ConfigError, RunError
from zoo.models.components.linking.facts import Fact, keys_of
from zoo.models.components.linking.overlap import Query
from zoo.models.components.programs.decoder import Decoder
from zoo.models.components.programs.decoding import beam_search, best_answer
from zoo.models.components.programs.labels import KINDS, PROGRAM, Labels, kind_of
from zoo.models.components.programs.layout import Reading
from zoo.models.components.programs.losses import program_loss
from zoo.models.components.programs.quoting import quoted_answers
from zoo.models.components.programs.reader import Inputs, PageStage
from zoo.models.components.programs.retriever import MGCCRetriever
from zoo.models.components.programs.settings import GeneratorSettings
from zoo.models.components.programs.spans import SpanHead
from zoo.models.components.programs.targets import ProgramBatch, ProgramFeaturizer, Ranker, by_overlap
from zoo.models.registry import MODULES
from zoo.models.tasks.numeric import NumericModel
from zoo.progress import track
from zoo.serving.confidence.calibration import DECLINED
from zoo.serving.sources import with_sources

QUESTIONS_PER_PASS = 128
KEYS_KEPT = 3
WEIGHTS = {"kind": 0.25, "span": 0.25}


class ProgramGenerator(PageStage, NumericModel):
    """Retrieves facts, writes an arithmetic program over them, and runs it. A subclass may write `added_losses`.

    Trained on answers of other kinds, it gets a span head, and can also quote, count and decline.
    """

    settings: GeneratorSettings
    featurizer: ProgramFeaturizer
    loss_terms: ClassVar[tuple[str, ...]] = ("program", "kind", "span")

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
        known = self.featurizer.fitted.get("kinds", [PROGRAM])
        if not self.built and (kinds := sorted({*known, *map(kind_of, examples)})) != known:
            self.featurizer.vocabulary = self.featurizer.fitted | {"kinds": kinds}
        self.configure_model()
        self.featurizer.rank = self._ranker
        if self.retriever is not None and self._trainer is not None:
            self.retriever.to(self.trainer.strategy.root_device)

    def build(self, fresh: bool) -> None:
        """The encoder and the decoder, and the retriever if there is one. Its weights stay as they are."""
        settings, inherits = self.settings, bool(fresh and self._given and self.settings.from_retriever)
        self.build_reader(fresh and not inherits)
        self.decoder = Decoder(self.reader.width, settings.dropout, settings.cell_features, settings.pointer_cues)
        self.spans = SpanHead(self.reader.width, settings.dropout) if "kinds" in self.featurizer.fitted else None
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
        """A retriever that was given takes the place of the export's. A span head that it lacks starts at random."""
        weights = {name: weight for name, weight in self.state_dict().items() if name.startswith("spans.")}
        weights |= export.weights()
        if self._given is None:
            return weights
        kept = {name: weight for name, weight in weights.items() if not name.startswith("retriever.")}
        return kept | {f"retriever.{name}": weight for name, weight in self._given.weights().items()}

    def losses(self, batch: ProgramBatch) -> dict[str, Tensor]:
        """The program's tokens under teacher forcing, and whatever a subclass adds."""
        states = self.reader(batch.inputs)
        logits = self.decoder(states[batch.programs], batch.inputs.take(batch.programs), batch.right)
        quoting = self.spans.losses(states, batch.inputs, batch.kinds, batch.mentions) if self.spans else {}
        return {"program": program_loss(logits, batch.right)} | quoting | self.added_losses(states, batch)

    def total_loss(self, losses: dict[str, Tensor]) -> Tensor:
        """The program's loss is a mean over tokens, so those of whole answers are scaled down to match."""
        return super().total_loss({name: loss * WEIGHTS.get(name, 1) for name, loss in losses.items()})

    def added_losses(self, states: Tensor, batch: Any) -> dict[str, Tensor]:
        """Further terms, from the encoder's states and a batch of the subclass's featurizer."""
        return {}

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """Retrieve, generate and execute."""
        answers = []
        for start in track(range(0, len(examples), QUESTIONS_PER_PASS), "Predicting"):
            queries = [self.featurizer.query(example) for example in examples[start : start + QUESTIONS_PER_PASS]]
            shortlists, rankings = zip(*self.featurizer.shortlists(queries, self._ranker), strict=True)
            for answer, ranked in zip(self._answer(queries, shortlists), rankings, strict=True):
                answers.append(replace(answer, retrieved=keys_of(ranked)[: max(self.settings.facts, KEYS_KEPT)]))
        return answers

    def predict_with_gold(
        self, examples: Sequence[PageQuestion], predictions: Sequence[NumericPrediction]
    ) -> dict[str, list[NumericPrediction]]:
        """The generator alone: it reads the gold facts and no others. Nothing, if no example has any."""
        if not any(example.facts for example in examples):
            return {}
        queries = [self.featurizer.query(example) for example in examples]
        keys = (Labels(example, query).keys for example, query in zip(examples, queries, strict=True))
        gold = [[fact for fact in query.ranked if fact.key in own] for own, query in zip(keys, queries, strict=True)]
        with self.predicting():
            answers = zip(self._answer(queries, gold), examples, strict=True)
            return {"gold_facts": [with_sources(answer, example.page) for answer, example in answers]}

    def _answer(self, queries: Sequence[Query], facts: Sequence[list[Fact]]) -> list[NumericPrediction]:
        readings = [self.featurizer.layout.read(*pair) for pair in zip(queries, facts, strict=True)]
        answers = [NumericPrediction(error=self._refusal(query)) for query in queries]
        readable = [place for place, reading in enumerate(readings) if reading.facts]
        for places, inputs in self.batched([readings[place].input for place in readable]):
            decoded = self._decode(inputs, [readings[readable[place]] for place in places])
            for place, answer in zip(places, decoded, strict=True):
                answers[readable[place]] = answer
        return answers

    def _decode(self, inputs: Inputs, readings: list[Reading]) -> list[NumericPrediction]:
        """The likeliest kind of answer that the model was taught. Declining is no kind, and only raises doubt."""
        states = self.reader(inputs)
        if self.spans is None:
            return self._programs(states, inputs, readings)
        taught = self.featurizer.fitted["kinds"]
        logits = self.spans.kinds(states, inputs)[:, [KINDS.index(kind) for kind in taught]]
        chances = [dict(zip(taught, row, strict=True)) for row in logits.softmax(-1).tolist()]
        kinds = [
            max((kind for kind in own if kind != NO_ANSWER), key=own.__getitem__) if reading.words else PROGRAM
            for own, reading in zip(chances, readings, strict=True)
        ]
        answers: dict[int, NumericPrediction] = {}
        for computed in (True, False):
            if rows := [row for row, kind in enumerate(kinds) if (kind == PROGRAM) == computed]:
                some = states[rows], inputs.take(inputs.asked.new_tensor(rows)), [readings[row] for row in rows]
                found = (
                    self._programs(*some) if computed else quoted_answers(self.spans, *some, [kinds[r] for r in rows])
                )
                answers |= zip(rows, found, strict=True)
        for row, (own, kind) in enumerate(zip(chances, kinds, strict=True)):
            grounds = ConfidenceFeatures(signs=((DECLINED, own[NO_ANSWER]),) if NO_ANSWER in own else ())
            answers[row] = replace(answers[row], confidence=answers[row].confidence * own[kind], grounds=grounds)
        return [answers[row] for row in range(len(readings))]

    def _programs(self, states: Tensor, inputs: Inputs, readings: list[Reading]) -> list[NumericPrediction]:
        searched = beam_search(self.decoder, self.decoder.start(states, inputs), self.settings.beam)
        return list(map(best_answer, searched, readings))

    def _refusal(self, query: Query) -> str:
        if not query.facts:
            return "The page has no sentence and no table."
        return f"No fact fits beside the question in {self.settings.max_length} word pieces. Shorten the question."
