"""The base of data sets that only teach which questions are alike."""

from collections.abc import Sequence
from typing import Any, NoReturn

from zoo.data.reader import Reader
from zoo.errors import ConfigError


class ParaphraseReader(Reader):
    """Pairs of questions, for training only. Nothing is predicted of them, so there is nothing to submit or score."""

    task = "paraphrase"
    metrics = ()
    splits = ("train",)
    reported_split = None

    def format_submission(self, predictions: Sequence[Any], examples: Sequence[Any]) -> NoReturn:
        """Raise ConfigError."""
        raise self._refusal()

    def parse_submission(self, text: str, examples: Sequence[Any]) -> NoReturn:
        """Raise ConfigError."""
        raise self._refusal()

    def _refusal(self) -> ConfigError:
        return ConfigError(f"{self.name} is for training only and has no submission format. Score on wikisql instead.")
