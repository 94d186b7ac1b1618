"""GraPPa's corpus: questions drawn from a grammar that is induced from the training examples, and real questions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from zoo.data.core.cache import remembered
from zoo.data.core.records import from_plain, to_plain
from zoo.data.sql.examples import Conversation
from zoo.errors import DataError
from zoo.models.components.grammar_parser.features import TurnFeatures
from zoo.models.components.pretraining.column_stage import CorpusBatch, CorpusFeaturizer
from zoo.models.sql.grappa.settings import GraPPaPretrainingSettings
from zoo.progress import track
from zoo.sql.synthesis.filling import draw_questions
from zoo.sql.synthesis.induction import Rule, induce


class QuestionFeaturizer(CorpusFeaturizer):
    """Single questions. Of a conversation only the first is read, since the later ones need their context."""

    settings: GraPPaPretrainingSettings
    features: type = TurnFeatures
    entries = (*CorpusFeaturizer.entries, "grammar")

    def fit(self, examples: Sequence[Conversation]) -> None:
        """Also induce the grammar."""
        rules = remembered(f"grammar of {self.settings.rules}", examples, lambda: self._induced(examples))
        if not rules:
            raise DataError(
                "No training question names all the columns and values of its SQL, so there is no grammar to "
                "pretrain on. Add examples that do, or use --stages.pretrain.skip true."
            )
        super().fit(examples)
        self.vocabulary = self.fitted | {"grammar": rules}

    def _induced(self, examples: Sequence[Conversation]) -> list[dict[str, Any]]:
        pairs = (
            (example.turns[0].utterance, query, self.profile(example.database))
            for example in track(examples, "Inducing a grammar")
            if (query := example.turns[0].gold(example.database.schema))
        )
        return [to_plain(rule) for rule in induce(pairs, self.settings.rules)]

    @cached_property
    def grammar(self) -> list[Rule]:
        """The rules, the commonest first."""
        return [from_plain(Rule, rule, "grammar") for rule in self.fitted["grammar"]]

    def encode(self, example: Conversation) -> list[TurnFeatures]:
        """The questions that are drawn for an example, and with `mlm` its own, without labels."""
        drawn = draw_questions(self.grammar, *self.source(example), self.settings.draws)
        rows = [self.row(example.database, [draft.utterance], draft.query) for draft in drawn]
        return [*rows, self.row(example.database, [example.turns[0].utterance])] if self.settings.mlm else rows

    def bucket(self, features: TurnFeatures) -> int:
        """Rows of like length share a batch."""
        return self.length(features)

    def collate(self, features: Sequence[TurnFeatures], rng: np.random.Generator) -> CorpusBatch:
        """With `mlm` every row is masked, a synthetic one too."""
        return self.batch(features, [self.settings.mlm] * len(features), rng)
