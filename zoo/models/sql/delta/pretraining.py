"""DELTA's rewriter: trained on rewrite pairs, and then by dual learning against its simplifier."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import transformers
from lightning.pytorch.utilities import move_data_to_device
from torch import Tensor
from torch.nn import functional

from zoo.data.sql.examples import Conversation
from zoo.errors import ConfigError
from zoo.models.components.seq2seq.features import IGNORED, Part, TextBatch, TextPair
from zoo.models.components.seq2seq.stage import QuestionWriter
from zoo.models.layers.tensors import pad
from zoo.models.loading import export_of, load
from zoo.models.sql.delta.features import Direction, FollowUp, RewriteBatch, RewriteFeaturizer, rewrite_parts
from zoo.models.sql.delta.losses import policy_loss, word_rewards
from zoo.models.sql.delta.network import FluencyJudge, parses_right
from zoo.models.sql.delta.settings import RewriterSettings
from zoo.models.tasks.sql import SQLModel
from zoo.text.words import STOP_WORDS, singular, split_words

FLUENCY_WEIGHT = 0.1


class Rewriter(QuestionWriter):
    """Turns a follow-up into a question that needs no context, and back (Chen et al., 2021).

    Given a `parser`, each step adds dual learning to the supervised pairs.
    """

    settings: RewriterSettings
    featurizer: RewriteFeaturizer
    loss_terms = ("tokens", "rewrite_policy", "rewrite_recovery", "simplify_policy", "simplify_recovery")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.featurizer = RewriteFeaturizer(self.settings, self.pairs)
        self._judges: tuple[SQLModel, FluencyJudge | None] | None = None
        if self.settings.pretrained is not None:
            self.start_from(export_of(Rewriter, self.settings.pretrained).folder)

    @staticmethod
    def pairs(example: Conversation) -> Iterator[tuple[list[Part], str | None]]:
        """The words for a random network's vocabulary. The rewrites are first turns too, so none is missed."""
        return (
            (rewrite_parts(way, (), turn.utterance), None) for turn in example.turns for way in ("rewrite", "simplify")
        )

    def prepare(self) -> None:
        """Fetch and check the judge too."""
        super().prepare()
        if self.settings.judge:
            FluencyJudge(self.settings.judge, self.device)

    def fit_vocabulary(self, data: str, examples: Sequence[Conversation]) -> None:
        """The pairs are found among the examples, also by a rewriter that has its vocabulary already."""
        super().fit_vocabulary(data, examples)
        self.featurizer.collect(examples)

    def on_fit_start(self) -> None:
        """Load the judges. They stay in a tuple, where torch does not look for weights to train and save."""
        super().on_fit_start()
        if (path := self.settings.parser) is not None:
            if not isinstance(parser := load(path, str(self.device), settings={"model.beam": 1}), SQLModel):
                raise ConfigError(f"{path} holds no text-to-SQL model. Give a parser's export as `parser`.")
            self._judges = parser, FluencyJudge(self.settings.judge, self.device) if self.settings.judge else None

    def losses(self, batch: RewriteBatch) -> dict[str, Tensor]:  # type: ignore[override]
        """The supervised pairs. One loop starts from the follow-ups without a rewrite, and one from the rewrites."""
        terms = super().losses(batch.pairs) if batch.pairs else {}
        if self._judges is not None:
            terms |= self._loop("rewrite", [turn for turn in batch.follow_ups if not turn.question])
            terms |= self._loop("simplify", [turn for turn in batch.follow_ups if turn.question])
        return terms

    def _loop(self, direction: Direction, follow_ups: list[FollowUp]) -> dict[str, Tensor]:
        """Reinforce outputs that are drawn in one direction, and teach the other to recover the input from them."""
        if not follow_ups:
            return {}
        featurizer, count = self.featurizer, self.settings.samples
        turns = [turn for turn in follow_ups for _ in range(count)]
        given = [turn.utterance if direction == "rewrite" else turn.question for turn in turns]
        sources = [featurizer.pair(direction, t.history, text, "").source for t, text in zip(turns, given, strict=True)]
        drawn = self.sampled(sources)
        texts = [featurizer.tokens.decode(tokens) for tokens in drawn]

        batch = self._batch(list(map(TextPair, sources, drawn)))
        costs = functional.cross_entropy(self.logits(batch).flatten(0, 1), batch.target.flatten(), reduction="none")
        rewards = pad(self.rewards(direction, turns, drawn)).to(self.device)
        self.extra_logs[f"reward/{direction}"] = rewards.sum(1).mean()
        grouped = (part.reshape(len(follow_ups), count, -1) for part in (-costs, rewards, batch.target != IGNORED))

        back: Direction = "simplify" if direction == "rewrite" else "rewrite"
        recovered = [
            featurizer.pair(back, turn.history, text.strip(), original)
            for turn, text, original in zip(turns, texts, given, strict=True)
        ]
        recovery = super().losses(self._batch(recovered))["tokens"]
        return {f"{direction}_policy": policy_loss(*grouped), f"{direction}_recovery": recovery}

    def sampled(self, sources: list[list[int]]) -> list[list[int]]:
        """An output for each input, drawn from the whole distribution. It has its end token, unless it was cut off."""
        batch, end = self._batch([TextPair(source, []) for source in sources]), self.network.config.eos_token_id
        plain = transformers.GenerationConfig(
            do_sample=True,
            top_k=0,
            num_beams=1,
            no_repeat_ngram_size=0,
            max_new_tokens=self.settings.max_target,
            decoder_start_token_id=self.first_token,
            eos_token_id=end,
            pad_token_id=end,
        )
        with self.predicting():
            rows = self.network.generate(batch.source, attention_mask=batch.mask, generation_config=plain)[
                :, 1:
            ].tolist()
        return [row[: row.index(end) + 1] if end in row else row for row in rows]

    def rewards(self, direction: Direction, turns: list[FollowUp], drawn: list[list[int]]) -> list[np.ndarray]:
        """Each token's. The simplifier's have the other sign. The last token also gets those of the whole sentence."""
        assert self._judges is not None
        (parser, judge), decode = self._judges, self.featurizer.tokens.decode
        texts, databases = list(map(decode, drawn)), [self.featurizer.databases[turn.database] for turn in turns]
        sentences = FLUENCY_WEIGHT * np.array(judge([text.strip() for text in texts]) if judge else [0.0] * len(texts))
        if direction == "rewrite":
            sentences += parses_right(parser, list(zip(databases, texts, (turn.sql for turn in turns), strict=True)))
        rewards = []
        for database, tokens, text, sentence in zip(databases, drawn, texts, sentences, strict=True):
            names = {singular(word.text) for item in database.schema.items for word in split_words(item.label)}
            ends = [len(decode(tokens[:count])) for count in range(1, len(tokens) + 1)]
            words = np.array(word_rewards(text, ends, names - STOP_WORDS), dtype=np.float32)
            rewards.append(words if direction == "rewrite" else -words)
            rewards[-1][-1] += sentence
        return rewards

    def _batch(self, pairs: Sequence[TextPair]) -> TextBatch:
        return move_data_to_device(TextBatch.of(pairs), self.device)
