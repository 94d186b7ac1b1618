"""A caption's chart, drawn."""

from pathlib import Path
from typing import BinaryIO

from zoo.captions.plotting import save_plot
from zoo.captions.sheet import Sheet
from zoo.data.caption.examples import CaptionPrediction, Chart


def save_picture(chart: Chart, caption: CaptionPrediction, file: Path | BinaryIO, kind: str, text: bool = True) -> None:
    """With the cited cells marked, and with `text` the caption below it. `kind` is a format, such as png."""
    sheet = Sheet(chart.title, chart.header, chart.rows)
    cited = {(cell.row, sheet.sources.index(cell.column)) for cell in caption.cells}
    save_plot(sheet, cited, caption.text if text else "", file, kind)
