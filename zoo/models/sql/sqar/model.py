"""SQAR: abstract a question, retrieve the pattern of similar ones, and ground that pattern in the table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.registry import open_readers
from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.errors import ConfigError, DataError
from zoo.models.components.single_table.execution_guidance import execution_guided
from zoo.models.components.single_table.inputs import Inputs
from zoo.models.components.single_table.linking import LinkedInput, TableQuestion
from zoo.models.layers.tensors import by_length
from zoo.models.sql.sqar.decoding import PartialQuery, PointerSteps, beam_search, query_of, steps_of
from zoo.models.sql.sqar.features import Batch, IndexEntry, Labels, QuestionFeaturizer
from zoo.models.sql.sqar.losses import (
    anchor_loss,
    declining_loss,
    grounding_loss,
    in_batch_loss,
    operator_counter_loss,
    sampled_loss,
)
from zoo.models.sql.sqar.network import (
    Abstraction,
    Grounder,
    Guesses,
    OperatorCounter,
    PatternClassifier,
    Retriever,
    Vote,
)
from zoo.models.sql.sqar.pretraining import SQARParaphrasing, SQARStage
from zoo.models.sql.sqar.settings import SQARSettings
from zoo.models.tasks.sql import SQLModel
from zoo.progress import log, track
from zoo.serving.chat import Context
from zoo.serving.confidence.calibration import DECLINED
from zoo.serving.confidence.screen import Language
from zoo.sql.patterns import WIDE_PATTERNS, Pattern, form_of

QUESTIONS_PER_BATCH = 32
GUIDED_PATTERNS, GUIDED_BEAM = 4, 5
"""Execution guidance needs candidates to choose from: so many patterns, each with at least this beam."""
MAX_BORROWED = 5
POINTER_BIAS_RATE = 20
"""A weight of the pointer bias must grow to several units, so it learns this many times faster than other new ones."""


class SQAR(SQARStage, SQLModel):
    """Text-to-SQL from few examples (Hwang et al., 2020): borrow the pattern of similar questions, then fill it."""

    citation = (
        "Hwang, Yim, Park and Seo (2020). Syntactic Question Abstraction and Retrieval for Data-Scarce Semantic "
        "Parsing. AKBC."
    )
    published = {
        "wikisql/test": {
            "SQLova with BERT-large, on all 56,355, headers only": {"logical_form": 80.7, "execution": 86.2},
        },
    }
    other_modules = {"paraphrasing": SQARParaphrasing}
    loss_terms = ("retrieval", "grounding", "tally", "declining")
    sample = "table-sample"
    settings: SQARSettings
    featurizer: QuestionFeaturizer

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = QuestionFeaturizer(self.settings)
        if self.settings.pretrained is not None:
            self.start_from(self.settings.pretrained)

    @property
    def language(self) -> Language:
        """That of its patterns."""
        return self.settings.grammar

    def build(self, fresh: bool) -> None:
        """The abstractor, the retriever and the grounder."""
        settings = self.settings
        self.build_abstractor(fresh, settings.marks)
        width, dropout = self.abstractor.encoder.width, settings.dropout
        self.tally = OperatorCounter(width, settings.syntax_size, dropout, settings.wide) if settings.tally else None
        self.retriever = Retriever(settings.syntax_size)
        self.grounder = Grounder(
            width, settings.decoder_size, dropout, not settings.elements, settings.pointer_cues, settings.wide
        )
        self.classifier = PatternClassifier(settings.syntax_size) if settings.classifier else None
        self.declining = nn.Linear(2 * settings.decoder_size, 1) if settings.wide else None

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The retriever's contrast, and the grounder's steps under the gold pattern and teacher forcing."""
        self.retriever.clear()
        abstraction, guesses = self._abstract(batch.inputs)
        losses, count = {}, len(batch.labels.pattern) if batch.labels else 0
        if labels := batch.labels:
            log_probabilities = self.grounder(self.grounder.remember(abstraction), labels.steps)
            losses["retrieval"] = self._retrieval_loss(abstraction.syntax[:count], labels)
            losses["grounding"] = grounding_loss(log_probabilities, labels.right, count)
        if labels and guesses:
            operators, selected = guesses.operators[:count, : labels.tags.shape[1]], guesses.selected[:count]
            losses["tally"] = operator_counter_loss(operators, labels.tags, selected, labels.selected)
        if self.declining:
            losses["declining"] = declining_loss(self.declining(abstraction.lexical)[:, 0], count)
        return losses

    def _retrieval_loss(self, syntax: Tensor, batch: Labels) -> Tensor:
        """With `in_batch`, the first half of q is contrasted by its head and the second by its operators."""
        if self.classifier:
            return cross_entropy(self.classifier(syntax), batch.pattern)
        if batch.drawn:
            others = torch.cat([self._abstract(part)[0].syntax for part in batch.drawn.parts])
            return sampled_loss(syntax, others[batch.drawn.rows], batch.drawn.present)
        labels, halves = (batch.head, batch.operator_set), syntax.chunk(2, -1)
        anchored = map(anchor_loss, halves, labels, self.tally.anchors()) if self.tally else ()
        return torch.stack([*map(in_batch_loss, halves, labels), *anchored]).sum()

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Answer each context's latest question by itself."""
        return self._propose(contexts, None)

    def _propose(self, contexts: Sequence[Context], patterns: list[Pattern] | None) -> list[list[SQLPrediction]]:
        """Abstract, retrieve and ground. Given `patterns` take the place of the retrieved ones."""
        self._complete_index()
        questions = [self.featurizer.read_best_table(context.utterances[-1], context.database) for context in contexts]
        proposed = [[SQLPrediction(None, error=self.featurizer.refusal(question))] for question in questions]
        lengths = {place: asked.linked.length for place, asked in enumerate(questions) if self.featurizer.fits(asked)}
        for places in by_length(lengths, QUESTIONS_PER_BATCH):
            batch = [questions[place] for place in places]
            abstraction = self._encode([question.linked for question in batch])
            columns = [len(question.columns) for question in batch]
            if patterns is None:
                votes = self._retrieve(abstraction.syntax, columns)
            else:
                given = zip((patterns[place] for place in places), columns, strict=True)
                votes = [[Vote(pattern, 1.0, ())] if len(pattern.operators) <= most else [] for pattern, most in given]
            for place, candidates in zip(places, self._ground(abstraction, batch, votes), strict=True):
                proposed[place] = candidates
        return proposed

    def _abstract(self, inputs: Inputs) -> tuple[Abstraction, Guesses | None]:
        """The syntax vector q, the lexical vector g, and a vector for each word piece and column."""
        abstraction = self.abstractor(inputs)
        if self.tally is None:
            return abstraction, None
        syntax, guesses = self.tally(abstraction, inputs)
        return replace(abstraction, syntax=syntax), guesses

    def _retrieve(self, syntax: Tensor, columns: list[int]) -> list[list[Vote]]:
        """The patterns of each question's nearest stored questions, by their votes."""
        if self.classifier:
            return self.classifier.votes(syntax, columns)
        count, temperature = self.settings.neighbours, self.settings.temperature
        return self.retriever.votes(syntax, columns, self.featurizer.stored, count, temperature)

    def _ground(
        self, abstraction: Abstraction, questions: list[TableQuestion], votes: list[list[Vote]]
    ) -> list[list[SQLPrediction]]:
        """Fill the slots of the winning pattern. A query's probability is its pattern's share times the grounder's."""
        settings, memory = self.settings, self.grounder.remember(abstraction)
        guided = settings.execution_guided
        count, width = (GUIDED_PATTERNS, max(settings.beam, GUIDED_BEAM)) if guided else (1, settings.beam)
        tried = [(row, vote) for row, ranked in enumerate(votes) for vote in ranked[:count]]
        starts = [
            PartialQuery(
                questions[row].linked, vote.pattern, steps_of(vote.pattern, settings.values_first), (), settings.wide
            )
            for row, vote in tried
        ]

        def point(steps: PointerSteps) -> Tensor:
            return self.grounder(memory, move_data_to_device(steps, self.device))

        beams = beam_search(point, starts, [row for row, _ in tried], width)
        found: list[list[SQLPrediction]] = [[] for _ in questions]
        declined = (
            self.declining(abstraction.lexical)[:, 0].sigmoid().tolist() if self.declining else [0.0] * len(found)
        )
        for (row, vote), beam in zip(tried, beams, strict=True):
            question, borrowed = questions[row], vote.voters[:MAX_BORROWED]
            pruned = len(question.columns) < len(question.database.schema.columns)
            grounds = ConfidenceFeatures(signs=((DECLINED, declined[row]),) if self.declining else ())
            for hypothesis in beam:
                probability = (1 - declined[row]) * vote.share * math.exp(hypothesis.score)
                if query := query_of(question, hypothesis.state):
                    found[row].append(
                        SQLPrediction(query, probability, pruned=pruned, borrowed=borrowed, grounds=grounds)
                    )
        if not guided:
            return found
        return [
            execution_guided(sorted(candidates, key=lambda candidate: -candidate.confidence), question.database)
            for candidates, question in zip(found, questions, strict=True)
        ]

    def add_examples(self, examples: Sequence[Conversation] | str | Path) -> int:
        """Teach patterns without training: add labelled questions to the index. Gives the number that were new.

        Takes examples or a JSON Lines file. If one of them cannot be used, none is added.
        """
        if self.settings.classifier:
            raise ConfigError("This model classifies its patterns, so it cannot be taught. Train it with --init.")
        if isinstance(examples, str | Path):
            examples = [one for reader in open_readers(str(examples), self) for one in reader.read("train")]
        with self.predicting():
            if long := next((example for example in examples if len(example.turns) != 1), None):
                raise DataError(f"{long.id} has {len(long.turns)} turns. SQAR learns from single questions.")
            entries = [self.featurizer.entry(example) for example in examples]
            added = self.featurizer.store(entries)
            self._complete_index()
        if outvoted := self._outvoted(entries):
            log.warning(
                f"Nearby questions of another pattern still outvote {len(outvoted):,} of the examples, such as "
                f"{outvoted[0]}. Add more like them, or ask with --model.neighbours 1."
            )
        if added < len(examples):
            log.info(f"{len(examples) - added:,} of the examples were in the index already, or are repeated.")
        return added

    def _outvoted(self, entries: list[IndexEntry]) -> list[str]:
        """The ids of the stored entries whose own question does not get their pattern."""
        if not entries:
            return []
        places = {entry["key"]: place for place, entry in enumerate(self.featurizer.stored)}
        syntax = self.retriever.vectors[[places[entry["key"]] for entry in entries]]
        votes = self._retrieve(syntax, [len(entry["reading"]["headers"]) for entry in entries])
        winners = (ranked[0].pattern for ranked in votes)
        return [
            entry["id"] for entry, won in zip(entries, winners, strict=True) if won != WIDE_PATTERNS[entry["pattern"]]
        ]

    def _complete_index(self) -> None:
        """Encode the stored questions that have no vector: all of them after training, or those just added."""
        if pending := self.featurizer.stored[len(self.retriever.vectors) :]:
            self.retriever.extend(self.index_vectors(pending))

    def index_vectors(self, entries: Sequence[IndexEntry]) -> Tensor:
        """Each entry's q, on the CPU."""
        inputs = list(map(self.featurizer.input_of, entries))
        vectors = torch.empty(len(inputs), self.settings.syntax_size)
        lengths = {place: linked.length for place, linked in enumerate(inputs)}
        for places in track(by_length(lengths, QUESTIONS_PER_BATCH), "Building the index"):
            vectors[places] = self._encode([inputs[place] for place in places]).syntax.cpu()
        return vectors

    def _encode(self, questions: Sequence[LinkedInput]) -> Abstraction:
        return self._abstract(move_data_to_device(self.featurizer.layout.batch(questions), self.device))[0]

    def fit_vocabulary(self, data: str, examples: Sequence[Conversation]) -> None:
        """The training examples join those that the model has stored."""
        super().fit_vocabulary(data, examples)
        self.featurizer.store_training_set(examples)

    def export(self, path: str | Path) -> None:
        """Write the weights and the index as a folder that `zoo.load` opens."""
        with self.predicting():
            self._complete_index()
        super().export(path)

    def predict_with_gold(
        self, examples: Sequence[Conversation], predictions: Sequence[list[SQLPrediction]]
    ) -> dict[str, list[list[SQLPrediction]]]:
        """The grounder alone: each turn whose pattern was wrong is answered again, with the gold pattern.

        Labels reach the ordinary predictions too where a scored question is a stored one, and a warning says so.
        """
        stored = {(entry["id"], entry["question"]) for entry in self.featurizer.stored}
        if known := sum((example.id, example.turns[0].utterance) in stored for example in examples):
            log.warning(
                f"{known:,} of these questions are in the index with their own pattern, which lifts the scores."
            )
        helped, places, contexts, patterns = [list(turns) for turns in predictions], [], [], []
        for number, example in enumerate(examples):
            schema = example.database.schema
            for place, (turn, prediction) in enumerate(zip(example.turns, predictions[number], strict=True)):
                gold, form = (
                    form_of(query, schema, self.settings.wide) for query in (turn.gold(schema), prediction.query)
                )
                if gold and form and gold.pattern != form.pattern:
                    places.append((number, place))
                    contexts.append(Context(example.database, (turn.utterance,), None))
                    patterns.append(gold.pattern)
        with self.predicting():
            proposed = self._propose(contexts, patterns)
            for (number, place), context, candidates in zip(places, contexts, proposed, strict=True):
                helped[number][place] = self.first_executable(candidates, context)[0]
        return {"gold_pattern": helped}

    def own_rates(self) -> dict[str, float]:
        """The projection belongs with the encoder, as in the paper."""
        projection = {f"abstractor.projection.{name}": self.settings.encoder_lr for name in ("weight", "bias")}
        return {"grounder.cues": POINTER_BIAS_RATE * self.settings.lr} | projection

    def ignored_settings(self) -> dict[str, str]:
        """Those that another switch leaves without effect."""
        ignored = super().ignored_settings()
        if self.settings.in_batch:
            ignored["negatives"] = "in_batch is on, which draws none"
        if self.settings.classifier:
            retrieval = "in_batch", "negatives", "neighbours", "temperature", "index_size"
            ignored |= dict.fromkeys(retrieval, "classifier is on")
        if not self.settings.cells:
            ignored |= dict.fromkeys(("hide_cells", "meanings"), "cells is off")
        return ignored
