"""The reader of MLB (Puduppully et al., 2019)."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from zoo.data.caption.examples import Chart
from zoo.data.caption.rotowire import ABSENT, game_title
from zoo.data.caption.submissions import CaptionReader
from zoo.data.core.reader import Benchmark, published_records
from zoo.errors import DownloadError

COLUMNS = {
    "name": "name",
    "team": "team",
    "pos": "position",
    "result": "result",
    "r": "runs",
    "h": "hits",
    "e": "errors",
    "ab": "at bats",
    "rbi": "runs batted in",
    "hr": "home runs",
    "d": "doubles",
    "bb": "walks",
    "sb": "stolen bases",
    "pitched": "innings pitched",
    "p_h": "hits allowed",
    "p_r": "runs allowed",
    "p_bb": "walks allowed",
    "p_so": "strikeouts thrown",
    "p_w": "wins",
    "p_l": "losses",
    "p_sv": "saves",
    "inning": "inning",
    "event": "play",
    "pitcher": "pitcher",
    "score": "score",
}
"""The header of each key. Teams, players and scoring plays share a column where more than one has it."""

_FILES = {"train": "train*.json", "dev": "valid.json", "test": "test.json"}
_PARAGRAPH = "*NEWPARAGRAPH*"
_NAMES = ("full_name", "first_name", "last_name", "team")


class MLB(Benchmark, CaptionReader):
    """Reports of baseball games, each with its teams, its players and its scoring plays as one table."""

    name = folder_name = "mlb"
    url = "https://drive.google.com/drive/folders/1G4iIE-02icAU2-5skvLlTEPWDQQj1ss4"

    def prepare(self) -> None:
        """Its publisher shares a folder, whose files have no address of their own."""
        if not any(self.folder.glob("*.json")):
            self._paths("test")

    def _paths(self, split: str) -> list[Path]:
        """Training has a file for each thousand games."""
        if not (paths := sorted(self.folder.glob(_FILES[split]), key=lambda path: (len(path.name), path.name))):
            raise DownloadError(f"{_FILES[split]} is not on disk. Download it from {self.url} into {self.folder}.")
        return paths

    def examples(self, split: str) -> list[Chart]:
        """An id ends in the game's place in its split, counted from 0."""
        charts: list[Chart] = []
        for path in self._paths(split):
            with published_records(path) as games:
                charts += [_game(f"mlb-{split}-{number}", game) for number, game in enumerate(games, len(charts))]
        return charts


def _game(name: str, game: dict[str, Any]) -> Chart:
    lines = (*_teams(game), *_players(game["box_score"]), *_scoring_plays(game))
    rows = tuple(tuple(str(line.get(key, "")) for key in COLUMNS) for line in lines)
    report = " ".join(token for token in game["summary"] if token != _PARAGRAPH)
    return Chart(name, game_title(game), tuple(COLUMNS.values()), rows, report)


def _teams(game: dict[str, Any]) -> Iterator[Mapping[str, Any]]:
    for line in (game["home_line"], game["vis_line"]):
        totals = {"r": line["team_runs"], "h": line["team_hits"], "e": line["team_errors"]}
        yield {"name": line["team_name"], "team": line["team_city"], "result": line["result"]} | totals


def _players(box: dict[str, dict[str, str]]) -> Iterator[Mapping[str, Any]]:
    """One who did not play has only names."""
    for number in sorted(box["full_name"], key=int):
        line = {key: column[number] for key, column in box.items() if column.get(number, ABSENT) != ABSENT}
        if line.keys() - _NAMES:
            pitched = " ".join(line[key] for key in ("p_ip1", "p_ip2") if key in line)
            yield line | {"name": line.get("full_name", ""), "pitched": pitched}


def _scoring_plays(game: dict[str, Any]) -> Iterator[Mapping[str, Any]]:
    for inning, halves in sorted(game["play_by_play"].items(), key=lambda item: int(item[0])):
        for half, side in (("top", "vis_name"), ("bottom", "home_name")):
            for play in (play for play in halves.get(half, ()) if int(play["runs"])):
                score = "-".join(str(play[key]) for key in ("home_team_runs", "away_team_runs") if key in play)
                named = {"name": play.get("batter", ""), "team": game[side], "pitcher": play.get("pitcher", "")}
                yield named | {"r": play["runs"], "inning": inning, "event": play["event"], "score": score}
