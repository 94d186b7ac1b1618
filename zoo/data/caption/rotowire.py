"""The reader of RotoWire (Wiseman et al., 2017)."""

from datetime import datetime
from typing import Any

from zoo.data.caption.examples import Chart
from zoo.data.caption.submissions import CaptionReader
from zoo.data.core.downloads import Archive
from zoo.data.core.reader import Benchmark, published_records
from zoo.errors import DataError

STATISTICS = {
    "PTS": "points",
    "REB": "rebounds",
    "AST": "assists",
    "WINS": "wins",
    "LOSSES": "losses",
    "STL": "steals",
    "BLK": "blocks",
    "TO": "turnovers",
    "MIN": "minutes",
    "FGM": "field goals made",
    "FGA": "field goals attempted",
    "FG_PCT": "field goal percentage",
    "FG3M": "three pointers made",
    "FG3A": "three pointers attempted",
    "FG3_PCT": "three point percentage",
    "FTM": "free throws made",
    "FTA": "free throws attempted",
    "FT_PCT": "free throw percentage",
    "OREB": "offensive rebounds",
    "DREB": "defensive rebounds",
    "PF": "fouls",
    "PTS_QTR1": "first quarter points",
    "PTS_QTR2": "second quarter points",
    "PTS_QTR3": "third quarter points",
    "PTS_QTR4": "fourth quarter points",
    "START_POSITION": "starting position",
}
"""The header of each of the publisher's keys. Teams and players share a column where both have the statistic."""
HEADER = ("name", "city", "home or away", *STATISTICS.values())

_FILES = {"train": "train.json", "dev": "valid.json", "test": "test.json"}
ABSENT = "N/A"


class RotoWire(Benchmark, CaptionReader):
    """Reports of basketball games, each with its box score as one table."""

    name = folder_name = "rotowire"
    url = "https://github.com/harvardnlp/boxscore-data/raw/master/rotowire.tar.bz2"

    def prepare(self) -> None:
        """Fetch the archive unless some split is there."""
        if not any((self.folder / name).exists() for name in _FILES.values()):
            Archive("rotowire.tar.bz2", self.url, tuple(_FILES.values())).provide(self.folder)

    def examples(self, split: str) -> list[Chart]:
        """The games of one file. An id ends in its place there, counted from 0."""
        if not (path := self.folder / _FILES[split]).exists():
            raise DataError(f"{path} is missing, so {split} cannot be read. Complete the folder from {self.url}.")
        with published_records(path) as games:
            return [_game(f"{self.name}-{split}-{i}", game) for i, game in enumerate(games)]


class RotoWireValid(RotoWire):
    """For a copy without the training split: it trains on the validation games, and tests on other games."""

    name = "rotowire-valid"
    splits = ("train", "test")

    def examples(self, split: str) -> list[Chart]:
        """The publisher split by report, and some games have several."""
        trained = super().examples("dev")
        games = {chart.title for chart in trained}
        return trained if split == "train" else [chart for chart in super().examples(split) if chart.title not in games]


def _game(name: str, game: dict[str, Any]) -> Chart:
    home, away, box = game["home_city"], game["vis_city"], game["box_score"]
    rows = []
    for prefix, side in (("home", "home"), ("vis", "away")):
        line = {key.removeprefix("TEAM-"): value for key, value in game[f"{prefix}_line"].items()}
        rows.append(_row(game[f"{prefix}_name"], game[f"{prefix}_city"], side, line | {"TO": line["TOV"]}))
    # Only the city ties a player to a team, which says nothing when both teams are from Los Angeles.
    sides = {home: "home", away: "away"} if home != away else {}
    for number in sorted(box["PLAYER_NAME"], key=int):
        line = {key: column[number] for key, column in box.items()}
        if line["MIN"] != ABSENT:
            rows.append(_row(line["PLAYER_NAME"], line["TEAM_CITY"], sides.get(line["TEAM_CITY"], ""), line))
    return Chart(name, game_title(game), HEADER, tuple(rows), " ".join(game["summary"]))


def game_title(game: dict[str, Any]) -> str:
    """The teams and the day. Reports name the day of the week, and a model could not work it out."""
    day = datetime.strptime(game["day"], "%m_%d_%y")
    away, home = (f"{game[f'{side}_city']} {game[f'{side}_name']}" for side in ("vis", "home"))
    return f"{away} at {home} on {day:%A , %B} {day.day} , {day.year}"


def _row(name: str, city: str, side: str, line: dict[str, Any]) -> tuple[str, ...]:
    values = (str(line.get(key, ABSENT)) for key in STATISTICS)
    return (name, city, side, *("" if value == ABSENT else value for value in values))
