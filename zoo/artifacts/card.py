"""The model card of an export, and what it must say of the training text that the export holds."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from zoo.artifacts.export import Export
from zoo.artifacts.hub import SCHEME
from zoo.data.licences import LICENCES


class _Task(NamedTuple):
    tag: str
    does: str
    use: str
    limit: str


_TASKS = {
    "sql": _Task(
        "table-question-answering",
        "turns a question about a database or a table into SQL",
        'ask("sales.csv", "How many orders are there?").sql',
        "Its SQL is often wrong. Read the query before you trust its rows.",
    ),
    "numeric": _Task(
        "table-question-answering",
        "answers a question about a report's text and tables",
        'ask("report.html", "By what percent did sales grow?").value',
        "Its answers are often wrong. Read the arithmetic and the cited cells before you trust one.",
    ),
    "caption": _Task(
        "text-generation",
        "writes a caption for a table",
        'caption("sales.csv", title="Sales by year").text',
        "Its captions are checked by rule, and a few false or garbled sentences pass.",
    ),
}
_OTHER_TASK = _Task("other", "does a task that another package defines", "predict(examples)", "It may be wrong.")
_TEXTS = {
    "examples": "its training questions, with their tables' headers",
    "neighbours": "its training titles and captions",
    "symbols": "words and cells of its training tables",
}
_NO_TEXT = ("encoder", "kinds", "states", "switches")


def training_text(settings: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> list[str]:
    """What a reader of an export can see of its training data. An entry that we do not know may be anything."""

    def held() -> Iterator[str]:
        for name, content in vocabulary.items():
            if is_stage(content):
                yield from training_text(content["settings"], content["vocabulary"])
            elif name == "tokenizer":
                encoder = str(settings.get("encoder"))  # A folder may be an earlier stage's, with a random start.
                yield from ["words of its training data"] * (encoder == "random")
                yield from ["any words that its tokenizer took from training data"] * Path(encoder).is_absolute()
            elif name == "prompt" and isinstance(content, dict) and "shots" in content:
                yield from ["the training examples that its prompt shows"] * bool(content["shots"])
            elif content and name not in _NO_TEXT:
                yield _TEXTS.get(name, f"whatever it keeps of its training data in {name}.json")

    return list(dict.fromkeys(held()))


def is_stage(entry: Any) -> bool:
    """Whether an entry of a vocabulary is an earlier stage that the model has taken in, as MGCC does its retriever."""
    return isinstance(entry, dict) and entry.keys() == {"settings", "vocabulary", "weights"}


def model_card(
    repository: str, export: Export, result: Mapping[str, Any], texts: list[str], citation: str, outside: bool
) -> str:
    """`result` has the scores and their splits by data set, or is empty. An `outside` model needs trust to load."""
    task = _TASKS.get(export.task, _OTHER_TASK)
    about = {"library_name": "tablezoo", "pipeline_tag": task.tag, "language": ["en"], "tags": ["tablezoo", "tables"]}
    data = dict.fromkeys(part for mixture in export.trained_on for part in mixture.split("+"))
    limits = [task.limit, "It reads English only.", *(f"Its files hold {_text(text)}." for text in texts)]
    limits += [f"Loading it imports {_text(export.module)}, which is not TableZoo's."] * outside
    sections = [
        f"---\n{yaml.safe_dump(about, sort_keys=False)}---",
        f"# {_text(repository)}\n\nA TableZoo model of the kind {_text(export.module)}. It {task.does}.",
        f'```python\nimport zoo\nmodel = zoo.load("{SCHEME}{repository}"{", trust=True" * outside})\n'
        f"print(model.{task.use})\n```",
        "## Training data",
        _table(("Data", "Makers and licence"), [(name, LICENCES.get(name, "The uploader's own")) for name in data]),
        "## Scores",
        _scores(result),
        "## Limits",
        "\n".join(f"- {limit}" for limit in limits),
        "## Settings",
        _table(("Setting", "Value"), [(name, json.dumps(value)) for name, value in export.settings.items()]),
        *(("## Citation", _text(citation)) if citation else ()),
    ]
    return "\n\n".join(sections) + "\n"


def _scores(result: Mapping[str, Any]) -> str:
    rows = [
        (data, result["splits"][data], name.replace("_", " "), f"{score:.1f}")
        for data, scores in result.get("scores", {}).items()
        for name, score in scores.items()
        if isinstance(score, float)
    ]
    if not rows:
        return "None were recorded with this export. `zoo evaluate` measures them."
    run = f"One run of the preset {result['preset']}, with seed {result['seed']}, on {result['hardware']}."
    return f"{_text(run)}\n\n{_table(('Data', 'Split', 'Score', 'Value'), rows)}"


def _table(header: tuple[str, ...], rows: list[Any]) -> str:
    lines = [header, ["---"] * len(header), *(list(map(_text, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    """On one line, and with nothing that Markdown or HTML would act on."""
    return "".join(f"\\{letter}" if letter in "\\`*[]<>|&~$" else letter for letter in " ".join(text.split()))
