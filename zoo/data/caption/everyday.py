"""Chart2Text's tables as other people keep theirs, each with a caption that is computed from it."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from random import Random

from zoo.captions.composing import everyday_caption
from zoo.captions.periods import MONTHS, YEAR
from zoo.captions.sheet import Sheet
from zoo.captions.subjects import series_name, unit_of
from zoo.captions.timeline import WEEKDAYS, row_timeline
from zoo.data.caption.chart2text import Chart2Text
from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import CaptionReader

MOST_ROWS = 16
MOST_SERIES = 5
SINGLE_SERIES = 0.5
"""The share of the tables of one series that is used. They outnumber the others, which are all used."""

_TITLE_YEARS = re.compile(rf"\s*,?\s*(from |in )?({YEAR.pattern})(/\d\d)?(\s*(-|to)\s*({YEAR.pattern}))?")


class EverydayCharts(CaptionReader):
    """Each split is made from Chart2Text's split of its name, with each chart's id as the seed."""

    name = "everyday-charts"

    def __init__(self) -> None:
        self._source = Chart2Text()

    def prepare(self) -> None:
        """Fetch the benchmark that has the tables."""
        self._source.prepare()

    def examples(self, split: str) -> list[Chart]:
        """No chart is `familiar`, so that a model does not learn from it to copy a like chart's caption."""
        charts = []
        for chart in self._source.read(split):
            rng = Random(chart.id)
            if len(chart.header) > 2 or rng.random() < SINGLE_SERIES:
                for step in _STEPS:
                    chart = step(chart, rng)
                if caption := everyday_caption(_sheet(chart), rng):
                    charts.append(
                        Chart(f"everyday-{chart.id}", chart.title, chart.header, chart.rows, caption, familiar=False)
                    )
        return charts


def _sheet(chart: Chart) -> Sheet:
    return Sheet(chart.title, chart.header, chart.rows)


def _trimmed(chart: Chart, rng: Random) -> Chart:
    """Fewer rows and series, and no footnotes."""
    width, count = rng.randint(3, MOST_SERIES + 1), rng.randint(4, MOST_ROWS)
    rows = tuple(tuple(cell.rstrip("*") for cell in row[:width]) for row in chart.rows[:count])
    title = _TITLE_YEARS.sub("", chart.title) if _sheet(chart).dated and len(rows) < len(chart.rows) else chart.title
    return replace(chart, title=title, header=chart.header[:width], rows=rows)


def _relabelled(chart: Chart, rng: Random) -> Chart:
    """Some years become months, quarters or weekdays."""
    if not (times := row_timeline(_sheet(chart))) or len(times) < len(chart.rows) or rng.random() > 0.35:
        return chart
    year, start = rng.randint(2015, 2026), rng.randrange(12) * (rng.random() < 0.5)
    name, most, label = rng.choice([
        ("Month", 12, lambda n: MONTHS[(start + n) % 12]),
        ("Month", 12, lambda n: MONTHS[n][:3]),
        ("Month", MOST_ROWS, lambda n: f"{MONTHS[(start + n) % 12][:3]} {year + (start + n) // 12}"),
        ("Month", MOST_ROWS, lambda n: f"{year + (start + n) // 12}-{(start + n) % 12 + 1:02}"),
        ("Quarter", MOST_ROWS, lambda n: f"Q{n % 4 + 1} {year + n // 4}"),
        ("Quarter", 4, lambda n: f"Q{n + 1}"),
        ("Day", 7, lambda n: WEEKDAYS[n]),
        ("Week", MOST_ROWS, lambda n: f"Week {n + 1}"),
    ])  # fmt: skip
    rows = tuple((label(n), *chart.rows[row][1:]) for n, row in enumerate(times[:most]))
    title = re.sub(r"(?i)annual |quarterly |monthly |\s*, by (month|quarter)", "", _TITLE_YEARS.sub("", chart.title))
    return replace(chart, title=title, header=(name, *chart.header[1:]), rows=rows)


def _centred(chart: Chart, rng: Random) -> Chart:
    """Some figures become balances, on both sides of zero."""
    if len(chart.header) > 2 or rng.random() > 0.15:
        return chart
    cells = _sheet(chart).columns[1]
    if not (values := sorted(cell.value for cell in cells if cell.value is not None)):
        return chart
    middle = rng.choice(values) + Decimal(1).scaleb(int(values[0].as_tuple().exponent))
    texts = ("" if cell.value is None else f"{cell.value - middle:f}{'%' * ('%' in cell.text)}" for cell in cells)
    return replace(chart, rows=tuple((row[0], text) for row, text in zip(chart.rows, texts, strict=True)))


def _reheaded(chart: Chart, rng: Random) -> Chart:
    """The unit moves into brackets or into the title, or is left out."""
    sheet, draw = _sheet(chart), rng.random()
    if len(chart.header) > 2 or sheet.amounts != [1] or sheet.sources != [0, 1]:
        return chart
    name, unit, title = series_name(sheet, 1), unit_of(sheet, 1), chart.title
    if unit and unit != "percent" and draw < 0.5:
        name, title = (f"{name} ({unit})", title) if draw < 0.3 else (name, f"{title} (in {unit})")
    elif draw < 0.7:
        name = rng.choice((name, name.lower().replace(" ", "_"), "Value", name.rpartition(" ")[2].capitalize()))
    else:
        return chart
    return replace(chart, title=title, header=(chart.header[0], name))


def _retitled(chart: Chart, rng: Random) -> Chart:
    """Some titles are cut short, and some tables have none."""
    if (draw := rng.random()) < 0.1:
        return replace(chart, title="")
    short = re.split(r" (?:in|of|for|by|from) | ?[,(]", _TITLE_YEARS.sub("", chart.title).rpartition(": ")[2])[
        0
    ].strip()
    return replace(chart, title=short[:1].upper() + short[1:]) if draw < 0.35 else chart


def _shuffled(chart: Chart, rng: Random) -> Chart:
    return replace(
        chart, rows=rng.choice((chart.rows, chart.rows[::-1], tuple(rng.sample(chart.rows, len(chart.rows)))))
    )


_STEPS: tuple[Callable[[Chart, Random], Chart], ...] = (
    _trimmed,
    _relabelled,
    _centred,
    _reheaded,
    _retitled,
    _shuffled,
)
