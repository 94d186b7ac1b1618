"""T5 on each task. Given data of another task than `sql`, `zoo train t5` takes that task's class."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoo.captions.sheet import Sheet
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.data.sql.examples import SQLPrediction
from zoo.models.components.seq2seq.caption import chart_pairs, write_captions
from zoo.models.components.seq2seq.model import Seq2Seq
from zoo.models.components.seq2seq.numeric import page_pairs, write_programs
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.components.seq2seq.sql import turn_pairs, write_queries
from zoo.models.settings import setting
from zoo.models.tasks.caption import CaptionModel, CaptionSettings, Draft, Limits
from zoo.models.tasks.numeric import NumericModel
from zoo.models.tasks.sql import SQLModel
from zoo.serving.chat import Context


class T5Programs(Seq2Seq, NumericModel):
    """The common baseline, for numeric questions."""

    pairs = staticmethod(page_pairs)

    def propose(self, examples: Sequence[PageQuestion]) -> list[NumericPrediction]:
        """The likeliest text that runs as a program, or that quotes the page."""
        return write_programs(self.write, examples)


@dataclass(frozen=True, kw_only=True)
class T5CaptionSettings(Seq2SeqSettings, CaptionSettings):
    """Those of a text model and of a caption model."""

    stop_penalty: float = setting(0.0, "What ending the caption loses in log-probability.", "decoding")


class T5Captions(Seq2Seq, CaptionModel):
    """The common baseline, for captions."""

    settings: T5CaptionSettings
    pairs = staticmethod(chart_pairs)

    @property
    def stop_penalty(self) -> float:
        """The likeliest caption is shorter than most references."""
        return self.settings.stop_penalty

    def ignored_settings(self) -> dict[str, str]:
        """Its search is the same for every caption."""
        unused = {"greedy_first": "a caption always comes from the whole beam", "own_names": "it can bar no word"}
        return super().ignored_settings() | unused

    def drafts(self, sheets: Sequence[Sheet], limits: Sequence[Limits]) -> list[list[Draft]]:
        """Nothing is barred, so the limits can only choose among the beam's captions."""
        return write_captions(self.write, sheets)


class T5(Seq2Seq, SQLModel):
    """The common baseline: one network with text in and text out (Raffel et al., 2020)."""

    citation = (
        "Raffel, Shazeer, Roberts, Lee, Narang, Matena, Zhou, Li and Liu (2020). Exploring the Limits of Transfer "
        "Learning with a Unified Text-to-Text Transformer. Journal of Machine Learning Research 21(140)."
    )
    other_modules = {"numeric": T5Programs, "caption": T5Captions}
    pairs = staticmethod(turn_pairs)

    def propose(self, contexts: Sequence[Context]) -> list[list[SQLPrediction]]:
        """The beam's texts, read as SQL."""
        return write_queries(self.write, contexts)
