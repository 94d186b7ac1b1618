"""Write a caption for the table in a CSV file, and show the cells that it cites."""

import argparse
import json
from dataclasses import asdict

from zoo.cli import flags
from zoo.cli.terminal import printable
from zoo.errors import RunError


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument("file", metavar="FILE", help="a CSV or TSV file whose first column labels the rows")
    parser.add_argument("--title", help="by default what stands above the header, or else the file's name")
    parser.add_argument("--allow-unsupported", action="store_true", help="allow numbers and names that the table lacks")
    flags.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from zoo.data.chart_files import as_chart

    chart = as_chart(arguments.file, arguments.title)  # A fault in the file shows before the slow import.
    from zoo.models.caption import CaptionModel

    if not isinstance(model := flags.load_run(arguments), CaptionModel):
        raise RunError(f"{arguments.run} holds no model that writes captions. Give a run of transcharttext.")
    caption = model.caption(chart, strict=not arguments.allow_unsupported)
    if arguments.json:
        print(json.dumps({key: value for key, value in asdict(caption).items() if key != "tokens"}))
        return
    lines = [caption.text, *["From:"] * bool(caption.cells)]
    for cell in caption.cells:
        row = f'row "{cell.label}", ' * (cell.label != cell.value)
        lines.append(f'  {cell.value} in {row}column "{cell.header}"')
    if caption.unsupported:
        lines.append(f"Not in the table: {'; '.join(caption.unsupported)}")
    print(*map(printable, lines), sep="\n")
