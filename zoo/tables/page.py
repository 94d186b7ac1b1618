"""A page of a report: sentences, and tables that stand between them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class PageTable:
    """Cells as they are written. Row 0 names the columns and column 0 the rows. A row may be short.

    `after` is the number of the page's sentences that come before it, and `title` its caption or else its heading.
    `place` says where a reader finds it, as `page 12` or `section "Sales"`.
    """

    rows: tuple[tuple[str, ...], ...]
    after: int = 0
    title: str = ""
    place: str = field(default="", compare=False)


@dataclass(frozen=True)
class Page:
    """What a numeric question is asked of. `decimal` is the decimal mark of its numbers, a point or a comma.

    Its facts have FinQA's keys: `text_k` is sentence k, and `table_i` is row i, counted on through all the tables.
    `places` says where a reader finds each sentence, if that is known.
    """

    sentences: tuple[str, ...] = ()
    tables: tuple[PageTable, ...] = ()
    decimal: str = "."
    places: tuple[str, ...] = field(default=(), compare=False)

    def row_of(self, table: int, key: str) -> int:
        """The place in its own table of the row with a key."""
        return int(key.removeprefix("table_")) - sum(len(earlier.rows) for earlier in self.tables[:table])
