"""The submission format of captions: one a line, in the order of the split."""

from collections.abc import Sequence

from zoo.data.caption.examples import CaptionPrediction, Chart
from zoo.data.core.reader import Reader
from zoo.errors import DataError
from zoo.progress import log

Prediction = CaptionPrediction | str
"""A model's prediction, or anyone's caption."""


def caption_line(prediction: Prediction) -> str:
    """A caption as the scorers are given it."""
    return " ".join((prediction if isinstance(prediction, str) else prediction.tokens).split())


class CaptionReader(Reader):
    """A data set of tables with captions."""

    task = "caption"
    metrics = ("caption_overlap", "cell_mentions", "supported")

    def format_submission(self, predictions: Sequence[Prediction], examples: Sequence[Chart]) -> str:
        """A caption a line."""
        return "".join(f"{caption_line(prediction)}\n" for prediction in predictions)

    def parse_submission(self, text: str, examples: Sequence[Chart]) -> list[str]:
        """A blank line is an empty caption, and so is each that is missing at the end."""
        lines = text.rstrip().split("\n") if text.strip() else []
        if len(lines) > len(examples):
            raise DataError(
                f"There are {len(lines):,} captions, but {self.name} has {len(examples):,} tables here. "
                "Check the data and the split."
            )
        if missing := len(examples) - len(lines):
            log.warning(f"Captions are missing for the last {missing:,} tables. They count as empty.")
        return lines + [""] * missing
