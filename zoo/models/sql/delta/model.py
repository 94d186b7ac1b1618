"""DELTA: a rewriter makes each follow-up a whole question, and a single-turn parser reads only that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor

from zoo.artifacts.export import Export
from zoo.data.core.cache import remembered
from zoo.data.sql.examples import Conversation, SQLPrediction
from zoo.models.components.grammar_parser.continued import ContinuedParser
from zoo.models.components.grammar_parser.plain import PlainFeaturizer
from zoo.models.loading import export_of
from zoo.models.sql.delta.features import rewrite_parts
from zoo.models.sql.delta.pretraining import Rewriter
from zoo.models.sql.delta.settings import DELTASettings
from zoo.serving.chat import Context
from zoo.text.words import split_words


class DELTA(ContinuedParser):
    """Conversational text-to-SQL by rewriting each turn, and then parsing it alone (Chen et al., 2021).

    Without a rewriter it is the plain parser, which reads the earlier utterances itself.
    """

    settings: DELTASettings
    featurizer_class = PlainFeaturizer
    other_modules = {"rewriter": Rewriter}
    citation = (
        "Chen, Chen, Li, Cao, Ma, Wu and Yu (2021). Decoupled Dialogue Modeling and Semantic Parsing for Multi-Turn "
        "Text-to-SQL. Findings of ACL 2021. arXiv:2106.02282."
    )
    published = {
        "sparc/dev": {"DELTA with BART-large (second-hand)": {"question_match": 58.6, "interaction_match": 35.6}},
        "cosql/dev": {"DELTA with BART-large (second-hand)": {"question_match": 51.7, "interaction_match": 21.5}},
    }

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._given = None if self.settings.rewriter is None else export_of(Rewriter, self.settings.rewriter)

    def fit_vocabulary(self, data: str, examples: Sequence[Conversation]) -> None:
        """Add all that is needed to build the rewriter."""
        super().fit_vocabulary(data, examples)
        if given := self._given:
            settings = {name: given.settings[name] for name in ("max_length", "max_target")}
            described = {"settings": settings, "vocabulary": given.vocabulary(), "weights": given.weights_sha256}
            self.featurizer.fitted["rewriter"] = described

    def build(self, fresh: bool) -> None:
        """The parser, and the frozen rewriter if there is one."""
        super().build(fresh)
        self.rewriter = None
        if described := self.featurizer.fitted.get("rewriter"):
            self.rewriter = Rewriter(**described["settings"])
            self.rewriter.build_saved(described["vocabulary"])
            self.rewriter.requires_grad_(False)
            if self._given:
                self.rewriter.load_state_dict(self._given.weights())

    def starting_weights(self, export: Export) -> dict[str, Tensor]:
        """A rewriter that a stage gives keeps the weights that it was built with."""
        return export.weights() | (
            self.rewriter.state_dict(prefix="rewriter.") if self._given and self.rewriter else {}
        )

    def rewrite(self, conversations: Sequence[Sequence[str]]) -> list[str]:
        """Each conversation's last utterance, as a question that needs no context. A first turn is one already."""
        questions = [said[-1] for said in conversations]
        if self.rewriter is not None:
            follow_ups = {number: said for number, said in enumerate(conversations) if len(said) > 1}
            inputs = [rewrite_parts("rewrite", said[:-1], said[-1]) for said in follow_ups.values()]
            for number, text in zip(follow_ups, self.rewriter.questions(inputs), strict=True):
                questions[number] = text if split_words(text) else questions[number]
        return questions

    def derived_examples(self, examples: Sequence[Conversation], held_out: Callable[[], list[Any]]) -> Sequence[Any]:
        """Every training turn, rewritten, as a question by itself."""
        if self.rewriter is None:
            return examples
        self.to_training_device()
        said = [[turn.utterance for turn in example.turns] for example in examples]
        prefixes = [utterances[:end] for utterances in said for end in range(1, len(utterances) + 1)]
        recipe = f"rewrites by {self.featurizer.fitted['rewriter']['weights']}"
        questions = iter(remembered(recipe, examples, lambda: self.rewrite(prefixes)))
        return [
            replace(example, turns=(replace(turn, utterance=next(questions)),))
            for example in examples
            for turn in example.turns
        ]

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The history reaches the parser only through the rewrite."""
        if self.rewriter is None:
            return super().propose(contexts)
        questions = self.rewrite([context.utterances for context in contexts])
        asked = zip(contexts, questions, strict=True)
        return super().propose([Context(context.database, (question,), None) for context, question in asked])
