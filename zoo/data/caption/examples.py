"""The examples and predictions of the `caption` task."""

from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Chart:
    """An example of the `caption` task: a table with its title. Cells are text as written, and all rows are whole.

    `caption` is the label. `content` has the authors' marks on its tokens, for their content-selection score.
    `familiar` says whether the training split has a chart with nearly this title. No prediction reads these two.
    """

    id: str
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str | None = None
    content: tuple[bool, ...] | None = field(default=None, repr=False)
    familiar: bool | None = field(default=None, repr=False)

    @property
    def labelled(self) -> bool:
        """Whether it has a caption."""
        return self.caption is not None

    def without_labels(self) -> Self:
        """The table and its title alone."""
        return replace(self, caption=None, content=None, familiar=None)

    def fingerprint(self) -> str:
        """Text that changes with the table, the title or the caption."""
        return ascii((self.title, self.header, self.rows, self.caption))


@dataclass(frozen=True)
class CitedCell:
    """A cell that a caption mentions. `row` and `column` count from 0, and row 0 is the first below the header."""

    row: int
    column: int
    label: str
    """The cell that names its row."""
    header: str
    value: str


@dataclass(frozen=True)
class CaptionPrediction:
    """A model's caption. `text` is for people, and `tokens` is the same with spaces where the benchmarks have them.

    `cells` are those that it mentions, in order. `unsupported` has an unchecked caption's numbers that the chart lacks.
    With `fallback`, none of the model's claims held, and the caption is the chart's main facts in fixed words.
    """

    text: str
    tokens: str
    cells: tuple[CitedCell, ...] = ()
    unsupported: tuple[str, ...] = ()
    fallback: bool = False
