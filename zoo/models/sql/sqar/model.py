"""SQAR's last stage: retrieve a pattern, then ground it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor

from zoo.data.registry import open_readers
from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.errors import ConfigError, DataError
from zoo.models.sql.sqar.abstractor import Abstract
from zoo.models.sql.sqar.batches import Batch
from zoo.models.sql.sqar.decoding import Decoding
from zoo.models.sql.sqar.featurizer import QuestionFeaturizer
from zoo.models.sql.sqar.grounder import Grounder
from zoo.models.sql.sqar.inputs import Inputs
from zoo.models.sql.sqar.losses import anchor_loss, grounding_loss, in_batch_loss, sampled_loss, tally_loss
from zoo.models.sql.sqar.pretraining import SQARParaphrasing
from zoo.models.sql.sqar.reach import BEYOND_PATTERNS
from zoo.models.sql.sqar.reading import Question, Reading, likeliest, narrowed
from zoo.models.sql.sqar.retriever import Retriever, Vote
from zoo.models.sql.sqar.stage import SQARStage
from zoo.models.sql.sqar.tally import Tallied, Tally
from zoo.models.tasks.sql import SQLModel
from zoo.progress import log, track
from zoo.serving.chat import Context
from zoo.sql.patterns import OPERATOR_SETS, PATTERNS, Pattern, form_of

QUESTIONS_PER_BATCH = 32
CUE_RATE = 20
"""A cue's weight must grow to several units, so it learns this many times faster than other new weights."""


class SQAR(SQARStage, SQLModel):
    """Text-to-SQL from few examples (Hwang et al., 2020): borrow the pattern of similar questions, then fill it.

    Args:
        pretrained: The export of SQARParaphrasing to start from.
        dropout: Dropout in the grounder.
        marks: Add learned vectors for capitals, numbers and links to the encoder's input and output.
        types: Let marks and cues say which columns hold numbers.
        cells: Let marks and cues say which parts of the question are cells, and of which columns.
        hide_cells: The share of training questions that are shown as if their table had no rows.
        packed_headers: Put no [SEP] between headers, and represent each by the mean of its pieces, not by the first.
        tally: Build q from guesses at the selected column and the operators too, and train those guesses.
        in_batch: Contrast a question with its batch, for its aggregate and its operators apart, and draw no negatives.
        values_first: Ground each value before its column, in any order, and the selected column last.
        pointer_cues: Let links, types and the slots already filled add to the pointer's scores directly.
        swap_to: Fill a small training set up to about this size, with copies about other columns and values.
        index_size: Store only a sample of this many training questions, and up to ten of each rarer pattern.
        neighbours: How many of the nearest stored questions vote.
        temperature: Weigh each vote by exp(-distance / temperature). Without it, all count alike.
        beam: Hypotheses per pattern when grounding.
        execution_guided: Prefer a candidate that finds something in the table.
    """

    sample = "table-sample"
    beyond = BEYOND_PATTERNS
    other_modules = {"paraphrasing": SQARParaphrasing}
    stage_arguments = ("pretrained",)
    decoding_settings = ("neighbours", "temperature", "beam", "execution_guided")
    featurizer: QuestionFeaturizer

    def __init__(
        self,
        *,
        pretrained: str | Path | None = None,
        dropout: float = 0.3,
        marks: bool = False,
        types: bool = False,
        cells: bool = False,
        hide_cells: float = 0.0,
        packed_headers: bool = False,
        tally: bool = False,
        in_batch: bool = False,
        values_first: bool = False,
        pointer_cues: bool = False,
        swap_to: int = 0,
        index_size: int | None = None,
        neighbours: int = 10,
        temperature: float | None = None,
        beam: int = 1,
        execution_guided: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if min(neighbours, beam, swap_to + 1) < 1 or any(x is not None and x <= 0 for x in (index_size, temperature)):
            raise ConfigError("neighbours, beam, index_size and temperature must be above 0, and swap_to at least 0.")
        if not (0 <= dropout < 1 and 0 <= hide_cells <= 1):
            raise ConfigError("dropout and hide_cells are shares between 0 and 1.")
        if (types or cells or packed_headers) and not marks:
            raise ConfigError("types, cells and packed_headers need marks. Turn marks on, or those off.")
        self.save_hyperparameters()
        self.featurizer = QuestionFeaturizer(self.hparams)
        if pretrained is not None:
            self.start_from(pretrained)

    def ignored_settings(self) -> dict[str, str]:
        """Those that a switch takes the use of."""
        ignored = super().ignored_settings()
        if self.hparams["in_batch"]:
            ignored["negatives"] = "in_batch is on, which draws none"
        if not self.hparams["cells"]:
            ignored["hide_cells"] = "cells is off"
        return ignored

    def fit_vocabulary(self, data: str, examples: Sequence[Conversation]) -> None:
        """The training examples join those that the model has stored."""
        super().fit_vocabulary(data, examples)
        self.featurizer.remember(examples)

    def build(self, fresh: bool) -> None:
        """The abstractor, the retriever and the grounder."""
        settings = self.hparams
        self.build_abstractor(fresh, settings["marks"])
        width, size, dropout = self.abstractor.encoder.width, settings["syntax_size"], settings["dropout"]
        self.tally = Tally(width, size, dropout) if settings["tally"] else None
        self.retriever = Retriever(size)
        self.grounder = Grounder(
            width, settings["decoder_size"], dropout, not settings["elements"], settings["pointer_cues"]
        )

    def own_rates(self) -> dict[str, float]:
        """The projection belongs with the encoder, as in the paper."""
        projection = (f"abstractor.projection.{name}" for name in ("weight", "bias"))
        return {"grounder.cues": CUE_RATE * self.hparams["lr"]} | dict.fromkeys(projection, self.hparams["encoder_lr"])

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The retriever's contrast, and the grounder's steps under the gold pattern and teacher forcing."""
        self.retriever.clear()
        abstract, tallied = self._abstract(batch.inputs)
        pointed = self.grounder(self.grounder.remember(abstract), batch.steps)
        losses = {
            "retrieval": self._contrast(abstract.syntax, batch),
            "grounding": grounding_loss(pointed, batch.right, len(batch.pattern)),
        }
        if tallied:
            losses["tally"] = tally_loss(tallied.operators, batch.tags, tallied.selected, batch.selected)
        return losses

    def _abstract(self, inputs: Inputs) -> tuple[Abstract, Tallied | None]:
        abstract = self.abstractor(inputs)
        if self.tally is None:
            return abstract, None
        tallied = self.tally(abstract, inputs)
        return replace(abstract, syntax=tallied.syntax), tallied

    def _contrast(self, syntax: Tensor, batch: Batch) -> Tensor:
        if batch.drawn:
            others = self._abstract(batch.drawn.inputs)[0].syntax.unflatten(0, batch.drawn.present.shape)
            return sampled_loss(syntax, others, batch.drawn.present)
        labels = batch.pattern // len(OPERATOR_SETS), batch.pattern % len(OPERATOR_SETS)
        halves = syntax.chunk(2, -1)
        anchored = map(anchor_loss, halves, labels, self.tally.anchors()) if self.tally else ()
        return torch.stack([*map(in_batch_loss, halves, labels), *anchored]).sum()

    def add_examples(self, examples: Sequence[Conversation] | str | Path) -> int:
        """Teach patterns without training: add labelled questions to the index. Gives the number that were new.

        Takes examples or a JSON Lines file. If one of them cannot be used, none is added.
        """
        if isinstance(examples, str | Path):
            examples = [each for reader in open_readers(str(examples), self) for each in reader.read("train")]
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

    def _outvoted(self, entries: list[dict[str, Any]]) -> list[str]:
        """The ids of the stored entries whose own question does not get their pattern."""
        if not entries:
            return []
        places = {each["key"]: place for place, each in enumerate(self.featurizer.stored)}
        syntax = self.retriever.vectors[[places[each["key"]] for each in entries]]
        votes = self._votes(syntax, [len(each["reading"]["headers"]) for each in entries])
        return [e["id"] for e, own in zip(entries, votes, strict=True) if own[0].pattern != PATTERNS[e["pattern"]]]

    def _votes(self, syntax: Tensor, columns: list[int]) -> list[list[Vote]]:
        count, temperature = self.hparams["neighbours"], self.hparams["temperature"]
        return self.retriever.votes(syntax, columns, self.featurizer.stored, count, temperature)

    def export(self, path: str | Path) -> None:
        """Write the weights and the index as a folder that `zoo.load` opens."""
        with self.predicting():
            self._complete_index()
        super().export(path)

    def _complete_index(self) -> None:
        """Encode the stored questions that have no vector: all of them after training, or those just added."""
        pending = list(map(self.featurizer.reading_of, self.featurizer.stored[len(self.retriever.vectors) :]))
        if pending:
            vectors = torch.empty(len(pending), self.hparams["syntax_size"])
            for some in track(list(_batched(pending)), "Building the index"):
                vectors[some] = self._encode([pending[place] for place in some]).syntax.cpu()
            self.retriever.extend(vectors)

    def _encode(self, readings: Sequence[Reading]) -> Abstract:
        return self._abstract(move_data_to_device(self.featurizer.layout.batch(readings), self.device))[0]

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """Answer each context's latest question by itself."""
        return self._propose(contexts, None)

    def predict_with_gold(
        self, examples: Sequence[Conversation], predictions: Sequence[list[SQLPrediction]]
    ) -> dict[str, list[list[SQLPrediction]]]:
        """The grounder alone: each turn whose pattern was wrong is answered again, with the gold pattern.

        Labels reach the ordinary predictions too where a scored question is a stored one, and a warning says so.
        """
        stored = {(each["id"], each["question"]) for each in self.featurizer.stored}
        if known := sum((example.id, example.turns[0].utterance) in stored for example in examples):
            log.warning(
                f"{known:,} of these questions are in the index with their own pattern, which lifts the scores."
            )
        helped, places, contexts, patterns = [list(each) for each in predictions], [], [], []
        for number, example in enumerate(examples):
            schema = example.database.schema
            for place, (turn, own) in enumerate(zip(example.turns, predictions[number], strict=True)):
                gold, form = form_of(turn.gold(schema), schema), form_of(own.query, schema)
                if gold and form and gold.pattern != form.pattern:
                    places.append((number, place))
                    contexts.append(Context(example.database, (turn.utterance,), None))
                    patterns.append(gold.pattern)
        with self.predicting():
            for (number, place), context, each in zip(places, contexts, self._propose(contexts, patterns), strict=True):
                helped[number][place] = self.first_executable(each, context)[0]
        return {"gold_pattern": helped}

    def _propose(self, contexts: Sequence[Context], patterns: list[Pattern] | None) -> list[list[SQLPrediction]]:
        self._complete_index()
        questions = [self._read(context) for context in contexts]
        proposed = [[SQLPrediction(None, error=self._refusal(question))] for question in questions]
        readable = [place for place, question in enumerate(questions) if self.featurizer.fits(question)]
        for some in _batched([questions[place].reading for place in readable]):
            places = [readable[each] for each in some]
            decoded = self._decode([questions[p] for p in places], patterns and [patterns[p] for p in places])
            for place, candidates in zip(places, decoded, strict=True):
                proposed[place] = candidates
        return proposed

    def _read(self, context: Context) -> Question:
        tables = range(len(context.database.schema.tables))
        question = likeliest([self.featurizer.read(context.utterances[-1], context.database, each) for each in tables])
        if self.featurizer.fits(question):
            return question
        taken = self.featurizer.layout.length(replace(question.reading, headers=[]))
        return narrowed(question, self.hparams["max_length"] - taken)

    def _refusal(self, question: Question) -> str:
        if not question.offsets:
            return "The question has no word that the model can read."
        length, most = self.featurizer.layout.length(question.reading), self.hparams["max_length"]
        return (
            f"The question and the table's headers take {length:,} word pieces, and the model reads {most}. "
            "Shorten the question."
        )

    def _decode(self, questions: list[Question], patterns: list[Pattern] | None) -> list[list[SQLPrediction]]:
        settings, abstract = self.hparams, self._encode([question.reading for question in questions])
        columns = [len(question.columns) for question in questions]
        if patterns:
            votes = [[Vote(p, 1.0, ())] * (len(p.operators) <= most) for p, most in zip(patterns, columns, strict=True)]
        else:
            votes = self._votes(abstract.syntax, columns)
        ground = self.grounder.remember(abstract)
        decoding = Decoding(settings["values_first"], settings["beam"], settings["execution_guided"])
        return decoding.candidates(self.grounder, ground, questions, votes)


def _batched(readings: Sequence[Reading]) -> Iterator[list[int]]:
    """Positions of readings of like length."""
    order = sorted(range(len(readings)), key=lambda place: readings[place].length)
    return (order[start : start + QUESTIONS_PER_BATCH] for start in range(0, len(order), QUESTIONS_PER_BATCH))
