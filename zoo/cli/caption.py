"""Write a caption for a table, and show the cells that it cites."""

import argparse
import json
from pathlib import Path

from zoo.cli import flags
from zoo.errors import ConfigError, RunError

PICTURES = (".png", ".svg", ".pdf")


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_run(parser)
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, xlsx, Parquet or JSON; its first column labels the rows"
    )
    flags.add(parser, "--table")
    parser.add_argument("--title", help="by default what stands above the header, or else the file's name")
    parser.add_argument("--allow-unsupported", action="store_true", help="do not check the caption against the table")
    flags.add_output(parser, "draw the chart with the cited cells marked, as .png, .svg or .pdf", flag="--plot")
    flags.add(parser, "--encoding", "--json")


def run(arguments: argparse.Namespace) -> None:
    from zoo.cli.answers import as_json, print_lines
    from zoo.data.caption.files import as_chart
    from zoo.serving.wording import FALLBACK

    if flags.find_export(arguments).task != "caption":
        raise RunError(f"{arguments.run} holds no model that writes captions. Give a run of transcharttext.")
    picture = arguments.plot and flags.Output(arguments.plot, arguments.overwrite, "--plot")
    if picture:
        picture.protect([Path(arguments.file), Path(arguments.run)])
        if picture.path.suffix.lower() not in PICTURES:
            raise ConfigError(f"{picture.path} names no kind of picture. End it in {', '.join(PICTURES)}.")
    # A fault in it shows before the slow import.
    chart = as_chart(arguments.file, arguments.title, arguments.table, arguments.encoding)
    caption = flags.load_run(arguments, "caption").caption(chart, strict=not arguments.allow_unsupported)
    if picture:
        from zoo.serving.pictures import save_picture

        with picture.drafted() as draft:
            save_picture(chart, caption, draft, picture.path.suffix[1:].lower())
    if arguments.json:
        print(json.dumps(as_json(caption)))
        return
    lines = [FALLBACK if caption.fallback else None, caption.text, "From:" if caption.cells else None]
    for cell in caption.cells:
        row = f'row "{cell.label}", ' if cell.label != cell.value else ""
        lines.append(f'  {cell.value} in {row}column "{cell.header}"')
    if caption.unsupported:
        lines.append(f"Not in the table: {'; '.join(caption.unsupported)}")
    print_lines(*lines)
