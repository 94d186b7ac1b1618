"""The whole name of each row: its own, and those of the groups that it stands in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from zoo.tables.filings.cells import Line, is_figure

LEAST_INDENT = 2.0

_TOTAL = re.compile(r"(sub-?)?total\b|net cash\b|cash (generated|used|provided)\b", re.IGNORECASE)
_GOES_ON = re.compile(r"(,|[-/]|\b(and|or|of|for|to|in|on|by|from|with|the))$")
_VAGUE = re.compile(r"(sub-?)?total|basic|diluted|other|current|deferred", re.IGNORECASE)


def unwrapped(body: Sequence[Line], edge: float) -> list[Line]:
    """A long name takes several lines. Its figures, which start at `edge`, stand on one of them or between two."""
    lines: list[Line] = []
    for line in body:
        (name, *cells), above = line, lines[-1] if lines else None
        if above is None or above[0].text.endswith(":") or is_figure(above[0].text):
            lines.append(line)
        elif len(above) == 1 and is_figure(name.text) and name.right > edge:
            lines[-1] = [*above, *line]
        elif name.left < edge and (
            (len(above) == 1 and _GOES_ON.search(above[0].text))
            or (1 in (len(above), len(line)) and re.match("[a-z]{2}", name.text))
        ):
            lines[-1] = [replace(above[0], text=f"{above[0].text} {name.text}"), *above[1:], *cells]
        else:
            lines.append(line)
    return lines


@dataclass(frozen=True)
class _Group:
    name: str
    indent: float
    indented: bool
    """Whether its rows stand further right than its name."""


def grouped(rows: Sequence[tuple[float, list[str]]]) -> Iterator[list[str]]:
    """Rows come with their indents. One with only a name heads those that are indented under it.

    Without indents nothing shows where a group ends. Its row then stays, and it leads only names that say too little.
    """
    groups: list[_Group] = []
    counts = Counter(name for _, (name, *cells) in rows if any(cells))
    for number, (indent, (name, *cells)) in enumerate(rows):
        heading = not any(cells) and number + 1 < len(rows)
        while name and groups and (groups[-1].indented or heading) and indent < groups[-1].indent + LEAST_INDENT:
            groups.pop()
        if heading:
            groups.append(_Group(name.rstrip(": "), indent, rows[number + 1][0] >= indent + LEAST_INDENT))
            yield from [] if groups[-1].indented else [[name, *cells]]
            continue
        named = [place for place, group in enumerate(groups) if group.name.lower() in name.lower()]
        if (total := _TOTAL.match(name)) and named:
            del groups[named[0] :]
        vague = counts[name] > 1 or _VAGUE.fullmatch(name) or not name
        above = [group.name for place, group in enumerate(groups) if place not in named and (group.indented or vague)]
        yield [": ".join(filter(None, [*above, name])), *cells]
        if total and groups and not (named or groups[-1].indented):
            groups.pop()
