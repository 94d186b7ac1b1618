"""How large a user's table may be."""

from dataclasses import dataclass
from pathlib import Path

from zoo.errors import DataError

MAX_COLUMNS = 2_000  # SQLite's own limit.


@dataclass(frozen=True)
class Limit:
    """The most bytes in a file and cells in a table, and the cure for more."""

    size: int
    cells: int
    cure: str

    def check_file(self, path: Path, size: int | None = None, state: str = "") -> None:
        """Refuse a file by its size on disk, or by the `size` that it has in another `state`."""
        try:
            size = path.stat().st_size if size is None else size
        except OSError as error:
            raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
        if size > self.size:
            most = f"{self.size // 10**9} GB" if self.size >= 10**9 else f"{self.size // 10**6} MB"
            raise DataError(f"{path} is over the limit of {most}{state}. {self.cure}")

    def check_shape(self, source: str, rows: int, columns: int) -> None:
        """Refuse a table by its columns, or by its cells so far."""
        if columns > MAX_COLUMNS:
            raise DataError(f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Remove some.")
        if rows * columns > self.cells:
            raise DataError(f"{source} has more than the limit of {self.cells:,} cells. {self.cure}")


# A text file of this size has no room for more cells, but short rows and packed files could stand for any number.
TO_QUERY = Limit(10**9, 500_000_000, "Import it into a SQLite file.")
