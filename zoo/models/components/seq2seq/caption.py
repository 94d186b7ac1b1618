"""The `caption` task as text: the title and the table in, a caption out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zoo.captions.sheet import Sheet
from zoo.data.caption.examples import Chart
from zoo.models.components.seq2seq.features import Part
from zoo.models.components.seq2seq.settings import Seq2SeqSettings
from zoo.models.components.seq2seq.writing import TextModel, Write
from zoo.models.settings import setting
from zoo.models.tasks.caption import CaptionModel, CaptionSettings, Draft, Limits


def chart_parts(sheet: Sheet) -> list[Part]:
    """`title | name , name | cell , cell | ...`. Of a long table it keeps the first rows and the last."""
    rows = [sheet.header, *([cell.text for cell in row] for row in sheet.rows)]
    ranks = [*range(len(rows) - 1), 1]
    return [Part(sheet.title, -1), *(Part(f"| {' , '.join(row)}", rank) for row, rank in zip(rows, ranks, strict=True))]


def chart_pairs(example: Chart) -> Iterator[tuple[list[Part], str | None]]:
    """The chart, and its caption in the benchmark's tokens."""
    yield chart_parts(Sheet(example.title, example.header, example.rows)), example.caption


def write_captions(write: Write, sheets: Sequence[Sheet]) -> list[list[Draft]]:
    """The model's texts for each chart, as words."""
    return [[text.split() for text, _ in written.texts] for written in write(list(map(chart_parts, sheets)), None)]


@dataclass(frozen=True, kw_only=True)
class TextCaptionSettings(Seq2SeqSettings, CaptionSettings):
    """Those of a text model and of a caption model."""

    stop_penalty: float = setting(0.0, "What ending the caption loses in log-probability.", "decoding")


class TextCaptions(TextModel, CaptionModel):
    """A text model on this task."""

    settings: TextCaptionSettings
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
