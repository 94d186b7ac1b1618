"""The sample of charts: random numbers about invented places, and captions from templates."""

from random import Random

from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import CaptionReader

CHARTS = {"train": 300, "dev": 24}
PLACES = {
    "train": ("Avenport", "Brill Island", "Corvale", "Dunmere", "East Harrow", "Fenwick Bay", "Galder", "Holm Valley"),
    "dev": ("Isling", "North Jarrow", "Kestrel Point"),
}
MEASURES = (
    *(("exports", "million", "euros"), ("revenue", "billion", "dollars"), ("rainfall", "", "millimetres")),
    *(("wheat production", "thousand", "tons"), ("ferry traffic", "million", "passengers")),
    *(("unemployment", "percent", ""), ("inflation", "percent", ""), ("forest area", "", "hectares")),
)
GROUPS = {
    "Region": ("Coast", "Highlands", "Lake District", "River Delta", "Old Town", "Plains"),
    "Company": ("Alder Works", "Birch and Sons", "Cedar Group", "Elm Trading", "Hazel", "Rowan Mills"),
}


class ChartSample(CaptionReader):
    """Dev is about places that train does not have."""

    name = "chart-sample"
    public = True

    def examples(self, split: str) -> list[Chart]:
        """The same charts every time."""
        random = Random(prefix := f"{self.name}-{split}")
        return [_chart(f"{prefix}-{number}", random.choice(PLACES[split]), random) for number in range(CHARTS[split])]


def _chart(key: str, place: str, random: Random) -> Chart:
    measure, scale, unit = random.choice(MEASURES)
    year, count, units = random.randint(2010, 2025), random.randint(3, 6), f"{scale} {unit}".strip()
    values = [number / 10 for number in random.sample(range(11, 200 if scale == "percent" else 9000), count)]
    said = [f"{value:g} {units}" for value in values]
    cells = [f"{value:g}{'%' if scale == 'percent' else ''}" for value in values]
    heading = measure.capitalize() if scale == "percent" else f"{measure.capitalize()} in {units}"
    if random.random() < 0.5:
        labels, name = [str(year - back) for back in range(count)], "Year"
        title = f"{measure.capitalize()} in {place} {labels[-1]} to {year}"
        caption = f"This chart shows {measure} in {place} from {labels[-1]} to {year} . "
        caption += f"In {year} , it {'rose' if values[0] > values[1] else 'fell'} to {said[0]} ."
    else:
        name = random.choice(list(GROUPS))
        labels, top = random.sample(GROUPS[name], count), values.index(max(values))
        title = f"{measure.capitalize()} in {place} {year} , by {name.lower()}"
        caption = f"This chart compares {measure} in {place} in {year} , by {name.lower()} . "
        caption += f"{labels[top]} led with {said[top]} ."
    return Chart(key, title, (name, heading), tuple(zip(labels, cells, strict=True)), caption)
