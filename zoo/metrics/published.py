"""Other people's scores on the benchmarks, to show beside ours."""

from zoo.metrics.base import Scores

PUBLISHED: dict[tuple[str, str], dict[str, Scores]] = {
    ("sparc", "dev"): {
        "EditSQL with BERT-base": {"question_match": 47.2, "interaction_match": 29.5},
        "STAR with ELECTRA-large": {"question_match": 66.9, "interaction_match": 46.9},
    },
    ("cosql", "dev"): {
        "EditSQL with BERT-base": {"question_match": 39.9, "interaction_match": 12.3},
        "STAR with ELECTRA-large": {"question_match": 59.5, "interaction_match": 30.0},
    },
    ("wikisql", "test"): {
        "SQLova with BERT-large, on all 56,355, headers only": {"logical_form": 80.7, "execution": 86.2},
    },
    ("finqa", "test"): {
        "FinQANet with BERT-base": {"execution": 50.0, "program": 48.0},
        "MGCC with BERT-base": {"execution": 51.3, "program": 49.4},
        "MGCC with RoBERTa-large": {"execution": 64.6, "program": 62.5},
    },
    ("chart2text", "test"): {
        "Chart2Text's outputs, which never see the title": {"bleu": 18.5, "cell_precision": 54.5, "cell_recall": 64.7},
    },
}
"""By data and split. The cell scores of Chart2Text's outputs are by our scorer."""
