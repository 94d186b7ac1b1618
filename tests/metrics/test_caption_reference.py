"""The caption metrics against the recorded scores of published outputs and simple baselines."""

import json

import pytest

from zoo.data import read_examples
from zoo.data.caption.submissions import CaptionReader
from zoo.metrics.caption import chart2text
from zoo.metrics.evaluation import evaluate

pytestmark = pytest.mark.slow

KEYS = {
    "bleu": "sacre_none",
    "bleu_13a": "sacre_13a",
    "rouge_l": "rougeL_F",
    "cell_precision": "cell_P",
    "cell_recall": "cell_R",
    "cell_order": "cell_CO",
    "cs_authors": "cs_authors",
}
SYSTEMS = [f"hyp.{name}" for name in ("chart2text", "no_variables", "rule_based")] + [
    f"floor.{name}" for name in ("title_only", "fixed_template", "nn_copy", "nn_subst", "nn_subst_all_words")
]


def lines(path):
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


@pytest.fixture(scope="module")
def recorded(reference):
    return json.loads((reference / "charts" / "scores.json").read_bytes())


@pytest.fixture(scope="module")
def charts(benchmarks):
    return read_examples("chart2text", "test")


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_recorded_score_on_chart2text(system, charts, reference, recorded):
    wanted = recorded["chart2text_2020"][system.removeprefix("hyp.")]
    own = evaluate(CaptionReader.metrics, lines(reference / "charts" / "chart2text_2020" / f"{system}.txt"), charts)
    assert {key: round(own.scores[key], 2) for key in KEYS} == {key: wanted[name] for key, name in KEYS.items()}
    assert wanted["multi_bleu"].startswith(f"BLEU = {own.scores['bleu']:.2f},")
    assert sum(verdict["cell_order"] is not None for verdict in own.verdicts) == wanted["co_n"]
    assert sum(group["charts"] for group in own.scores["by_neighbour"].values()) == own.scores["charts"] == 1222


@pytest.mark.parametrize(
    ("corpus", "prefix", "system"),
    [("rotowire_90", "", "hierarchical_output1")]
    + [("statista_2022", "sample500.", system) for system in ("tab_t5", "tab_bart", "ocr_t5")],
)
def test_recorded_bleu_on_other_corpora(corpus, prefix, system, reference, recorded):
    wanted = recorded[corpus][prefix.replace(".", "/") + system]
    texts = [lines(reference / "charts" / corpus / f"{prefix}{name}.txt") for name in (f"hyp.{system}", "ref")]
    assert wanted["multi_bleu"].startswith(f"BLEU = {chart2text.bleu(*texts):.2f},")
    assert round(chart2text.bleu_13a(*texts), 2) == wanted["sacre_13a"]
