"""Questions in everyday wording about annual reports, asked as `zoo ask` asks them, and how long that takes.

They are model-written and model-labelled, and no model trains on them. A line of the file names a `page` beside it,
and has a `question` with its right `value`. Run `python -m experiments.mgcc.practice RUN FILE` on an idle machine.
"""

import argparse
import json
import math
import time
from pathlib import Path
from typing import Any

import zoo
from experiments.practice import summary
from zoo.data import read_page
from zoo.models import NumericModel
from zoo.training import hardware
from zoo.training.folder import checkout_commit


def measured(model: NumericModel, path: Path, records: list[dict[str, Any]]) -> dict[str, Any]:
    """The first question's time includes cutting the page into facts."""
    start, page = time.perf_counter(), read_page(path)
    reading, judged = time.perf_counter() - start, []
    for record in records:
        start, answer = time.perf_counter(), model.ask(page, record["question"])
        right = isinstance(answer.value, float) and math.isclose(answer.value, record["value"], rel_tol=1.0e-4)
        trusted = not (answer.error or answer.doubt)
        judged.append({"right": right, "trusted": trusted, "seconds": time.perf_counter() - start})
    size = {"sentences": len(page.sentences), "tables": len(page.tables), "reading_seconds": round(reading, 2)}
    return summary(judged) | size | {"slowest_seconds": round(max(each["seconds"] for each in judged), 2)}


def main() -> None:
    """Print the scores on each page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--whole", nargs=2, metavar=("PAGE", "FILING"), help="also ask a page's questions of its filing"
    )
    arguments = parser.parse_args()
    model, records = zoo.load(arguments.run), list(map(json.loads, arguments.file.read_bytes().splitlines()))
    pages = {record["page"]: record["page"] for record in records}
    pages |= {arguments.whole[1]: arguments.whole[0]} if arguments.whole else {}
    scores = {
        name: measured(model, arguments.file.parent / name, [record for record in records if record["page"] == page])
        for name, page in pages.items()
    }
    facts = {"commit": checkout_commit(), "hardware": hardware.describe(model.device)}
    print(json.dumps(facts | {"scores": scores}, indent=2))


if __name__ == "__main__":
    main()
