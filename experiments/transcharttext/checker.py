"""What the claim checker misses, and what it wrongly rejects, among model-labelled sentences.

Run `python -m experiments.transcharttext.checker` in the checkout. The sentences are `written` about invented charts,
or are those of a `model` or a `reference` on Chart2Text's dev split. The checker was not tuned on them.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zoo.captions.claims import Checker, Verdict
from zoo.captions.prose import tokenize
from zoo.captions.sheet import Sheet
from zoo.data import Chart, read_examples
from zoo.training.folder import checkout_commit

LABELLED = Path(__file__).with_name("labelled_sentences.jsonl")


def verdicts(record: dict[str, Any], dev: dict[str, Chart], trusted: bool) -> Iterator[Verdict]:
    """A written sentence stands alone, and the others in their captions. The file has no text of a reference."""
    chart = dev[record["chart"]] if "chart" in record else Chart("", record["title"], record["header"], record["rows"])
    checker = Checker(Sheet(chart.title, chart.header, chart.rows), None if trusted else ())
    texts = [text for text, _ in record["sentences"]]
    if record["source"] == "reference":
        texts = [f"{text} ." for text in f"{chart.caption} ".split(" . ") if text.strip()]
    for place in range(len(texts)):
        first = place if record["source"] == "written" else 0
        yield checker(tokenize(" ".join(texts[first : place + 1])))[-1]


def main() -> None:
    """Print how many of each source and label pass, as the metric checks them and as a decoder's are."""
    dev = {chart.id: chart for chart in read_examples("chart2text", "dev")}
    counts: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
    missed = []
    for record in map(json.loads, LABELLED.read_bytes().splitlines()):
        judged = (verdicts(record, dev, trusted) for trusted in (True, False))
        for (text, label), metric, decoder in zip(record["sentences"], *judged, strict=True):
            own = counts[record["source"]][label]
            own["sentences"] += 1
            own["pass_the_metric"] += not metric.faults
            own["pass_in_decoding"] += not decoder.faults
            missed += [text] if text and label == "false" and not metric.faults else []
    facts = {"command": "python -m experiments.transcharttext.checker", "commit": checkout_commit()}
    print(json.dumps(facts | {"counts": counts, "false_and_passed": missed}, indent=2))


if __name__ == "__main__":
    main()
