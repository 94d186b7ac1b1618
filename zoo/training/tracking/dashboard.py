"""A W&B workspace with panels for what the loop logs."""

from collections.abc import Iterable, Mapping

import wandb
import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from zoo.errors import ConfigError, DownloadError
from zoo.models.registry import MODELS
from zoo.training.config.resolving import resolve

NAME = "TableZoo"

Boards = Mapping[str, Mapping[str, tuple[str, ...]]]

BOARDS: Boards = {
    "sql": {
        "sparc/dev": ("question_match", "interaction_match", "execution"),
        "cosql/dev": ("question_match", "interaction_match", "execution"),
        "spider/dev": ("question_match", "execution"),
        "spider-syn/dev": ("question_match", "execution"),
        "spider-dk/test": ("question_match", "execution"),
        "everyday/dev": ("execution",),
        "everyday-tables/dev": ("execution",),
        "wikisql/test": ("logical_form", "execution"),
        "wikisql-1000/test": ("logical_form", "execution"),
    },
    "numeric": {
        "finqa/test": ("execution", "program", "recall_at_3"),
        "tatqa/dev": ("exact_match", "f1", "scale"),
        "everyday-pages/dev": ("execution",),
    },
    "caption": {"chart2text/test": ("bleu", "cell_precision", "cell_recall", "supported")},
}
"""For each task, the scores that rank the runs on each data set and split."""

SAMPLE_BOARDS: Boards = {
    "sql": {"sample/dev": BOARDS["sql"]["sparc/dev"], "table-sample/dev": BOARDS["sql"]["wikisql/test"]},
    "numeric": {"page-sample/dev": BOARDS["numeric"]["finqa/test"]},
    "caption": {"chart-sample/dev": BOARDS["caption"]["chart2text/test"]},
}

_BREAKDOWNS = (
    ("turn", "interaction_match", ("1", "2", "3", "4")),
    ("hardness", "question_match", ("easy", "medium", "hard", "extra")),
)
"""Each with the score that marks the data sets which have it, and its groups."""


def loss_terms(models: Iterable[str]) -> dict[str, list[str]]:
    """By the name of a stage, the terms that it has in any of the models."""
    terms: dict[str, list[str]] = {}
    for model in models:
        for name, stage in resolve({"name": model}).stages.items():
            terms[name] = list(dict.fromkeys([*terms.get(name, ["total"]), *stage.module_class.loss_terms]))
    return terms


def sections(boards: Boards, models: Iterable[str] = MODELS.paths) -> list[workspaces.Section]:
    """A leaderboard for each task, then the breakdowns, the curves and the predictions."""
    scored = {data: names for board in boards.values() for data, names in board.items()}
    made: dict[str, list] = {
        f"Leaderboard: {task}": [_bars(f"{data}: {name}", [f"{data}/{name}"]) for data in board for name in board[data]]
        for task, board in boards.items()
    }
    made["By turn and hardness"] = [
        _bars(f"{data}: question match by {kind}", [f"{data}/by_{kind}/{key}/question_match" for key in keys])
        for data, names in scored.items()
        for kind, needed, keys in _BREAKDOWNS
        if needed in names
    ]
    losses = loss_terms(models)
    made["Loss terms"] = [_line(stage, f"loss/{term}") for stage, terms in losses.items() for term in terms]
    made["Throughput"] = [
        *(_line(stage, "examples_per_second") for stage in losses),
        *(_bars(name, [name]) for name in ("seconds_per_example", "parameters")),
    ]
    made["Predictions"] = [panels.WeavePanelSummaryTable(table_name=f"predictions/{data}") for data in scored]
    return [workspaces.Section(name=name, panels=shown, is_open=True) for name, shown in made.items()]


def _bars(title: str, names: list[str]) -> panels.BarPlot:
    return panels.BarPlot(title=title, metrics=[f"scores/{name}" for name in names])


def _line(stage: str, name: str) -> panels.LinePlot:
    return panels.LinePlot(title=f"{stage}: {name}", x=f"{stage}/step", y=[f"{stage}/{name}"])


def save_dashboard(entity: str | None, project: str, boards: Boards, url: str | None = None) -> str:
    """Save the panels as a new view of a project, or into the view at `url`, and give the view's address."""
    try:
        if not wandb.login(prompt=False, verify=False):
            raise ConfigError("A dashboard lives on W&B's server. Run `wandb login` first, or use `zoo report`.")
        if url:
            view = workspaces.Workspace.from_url(url)
        else:
            view = workspaces.Workspace(entity=entity or str(wandb.Api().default_entity), project=project, name=NAME)
        view.sections = sections(boards)
        return str(view.save().url)
    except (wandb.Error, ValueError, RuntimeError) as error:
        raise DownloadError(
            f"W&B did not save the dashboard ({str(error).partition(chr(10))[0][:200]}). "
            "Check the login, and that the project has a run."
        ) from error
