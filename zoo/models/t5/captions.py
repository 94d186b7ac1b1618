"""T5 on the `caption` task: the title and the table in, a caption out."""

from collections.abc import Iterator, Sequence

from zoo.captions.sheet import Sheet
from zoo.captions.support import Support
from zoo.data.caption.examples import Chart
from zoo.models.t5.featurizer import Part
from zoo.models.t5.module import Seq2Seq
from zoo.models.tasks.caption import CaptionModel, Draft


def chart_parts(sheet: Sheet) -> list[Part]:
    """`title | name , name | cell , cell | ...`. Of a long table it keeps the first rows and the last."""
    rows = [sheet.header, *([cell.text for cell in row] for row in sheet.rows)]
    ranks = [*range(len(rows) - 1), 1]
    return [Part(sheet.title, -1), *(Part(f"| {' , '.join(row)}", rank) for row, rank in zip(rows, ranks, strict=True))]


class T5Captions(Seq2Seq, CaptionModel):
    """The common baseline, for captions."""

    @staticmethod
    def pairs(example: Chart) -> Iterator[tuple[list[Part], str | None]]:
        """The caption is in the benchmark's tokens."""
        yield chart_parts(Sheet(example.title, example.header, example.rows)), example.caption

    def ignored_settings(self) -> dict[str, str]:
        """Its search is the same for every caption."""
        own = {"greedy_first": "a caption always comes from the whole beam", "own_names": "it can bar no word"}
        return super().ignored_settings() | own

    def drafts(
        self, sheets: Sequence[Sheet], supports: Sequence[Support], strict: bool, own_names: bool
    ) -> list[list[Draft]]:
        """Nothing is barred, so being strict can only choose among the beam's captions."""
        return [[text.split() for text, _ in each.texts] for each in self.write(list(map(chart_parts, sheets)))]
