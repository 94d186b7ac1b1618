"""Made-up games in MLB's format, through the reader and each caption model."""

import json

import pytest

import zoo
from zoo.data import read_examples
from zoo.errors import DownloadError

PLAYERS = {
    "46": {"full_name": "Bo Li", "team": "Bears", "pos": "P", "p_ip1": "5", "p_ip2": "1/3", "p_so": "7"},
    "3": {"full_name": "Ann Ek", "team": "Owls", "pos": "SS", "ab": "4", "hr": "1"},
    "4": {"full_name": "Cy Os", "team": "Owls"},
    "5": {},
}
HOMER = {"event": "Home Run", "runs": 2, "batter": "Ann Ek", "home_team_runs": "2", "away_team_runs": "1"}


def line(name, city, result, runs):
    return {"team_name": name, "team_city": city, "result": result, "team_runs": runs, "team_hits": 6, "team_errors": 0}


def game(day):
    keys = {key for player in PLAYERS.values() for key in player}
    return {
        **{"day": day, "home_name": "Owls", "home_city": "Oslo", "vis_name": "Bears", "vis_city": "Bergen"},
        "home_line": line("Owls", "Oslo", "win", 2),
        "vis_line": line("Bears", "Bergen", "loss", 1),
        "box_score": {key: {number: player.get(key, "N/A") for number, player in PLAYERS.items()} for key in keys},
        "play_by_play": {
            "10": {"top": [{"event": "Walk", "runs": 0}], "bottom": [HOMER]},
            "2": {"top": [{"event": "Wild Pitch", "runs": 1}]},
        },
        "summary": ["Ek", "hit", "1", ".", "*NEWPARAGRAPH*", "Oslo", "won", "."],
    }


@pytest.fixture(autouse=True)
def files(data_folder):
    (data_folder / "mlb").mkdir(parents=True)
    for day, stem in enumerate(("train2", "train10", "valid", "test"), 1):
        (data_folder / f"mlb/{stem}.json").write_text(json.dumps([game(f"02_0{day}_31")]))


def test_a_game_has_its_teams_those_who_played_and_its_scoring_plays():
    first, second = read_examples("mlb", "train")
    assert (first.title, second.id) == ("Bergen Bears at Oslo Owls on Saturday , February 1 , 2031", "mlb-train-1")
    assert first.caption == "Ek hit 1 . Oslo won ."
    rows = [{name: cell for name, cell in zip(first.header, row, strict=True) if cell} for row in first.rows]
    assert rows[0] == {"name": "Owls", "team": "Oslo", "result": "win", "runs": "2", "hits": "6", "errors": "0"}
    assert rows[2:] == [
        {"name": "Ann Ek", "team": "Owls", "position": "SS", "at bats": "4", "home runs": "1"},
        {"name": "Bo Li", "team": "Bears", "position": "P", "innings pitched": "5 1/3", "strikeouts thrown": "7"},
        {"team": "Bears", "runs": "1", "inning": "2", "play": "Wild Pitch"},
        {"name": "Ann Ek", "team": "Owls", "runs": "2", "inning": "10", "play": "Home Run", "score": "2-1"},
    ]


def test_a_missing_split_names_the_publishers_folder(data_folder):
    (data_folder / "mlb/valid.json").unlink()
    with pytest.raises(DownloadError, match=r"valid\.json is not on disk\. Download it from https"):
        read_examples("mlb", "dev")


@pytest.mark.parametrize("model", ["transcharttext", "datatrans", "ws2017", "chen2019", "ncp2019", "hdtag", "t5"])
def test_each_caption_model_trains_and_its_submission_scores_as_the_run_did(model, tmp_path, command):
    run = zoo.train(model, preset="tiny", data="mlb", out=tmp_path / "run", settings={"trainer.max_steps": 2})
    scored = json.loads(command("score", "mlb", run.path / "predictions/mlb-test.txt", "--json")[1])
    assert (scored["charts"], scored) == (1, run.scores)
