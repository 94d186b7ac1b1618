"""The confidence features of a program: how much of its question the cited facts account for."""

from zoo.data.core.examples import ConfidenceFeatures
from zoo.data.numeric.examples import NumericPrediction, PageQuestion
from zoo.serving.confidence.page_wording import (
    BEYOND_PROGRAMS,
    PLAIN_TALK,
    is_unrelated,
    objection_to,
    share,
    subject_of,
)
from zoo.text.mentions import read_mentions
from zoo.text.words import keys_of, stem

OFF_TOPIC = "The page has hardly any of the question's words."

_ARITHMETIC = """billion change decline dollar drop fall fell grew grow growth million percent percentage portion
    proportion rate ratio rise rose share thousand year"""
_TALK = PLAIN_TALK | frozenset(map(stem, _ARITHMETIC.split()))


def program_features(example: PageQuestion, answer: NumericPrediction) -> ConfidenceFeatures:
    """The answer's `confidence` is still the model's own probability."""
    page = example.page
    cells = (text for table in page.tables for row in ((table.title,), *table.rows) for text in row)
    written = " ".join([*page.sentences, *cells])
    cited = " ".join(
        f"{used.text} {used.row or ''} {used.column or ''}" for used in answer.evidence if used.fact != "question"
    )
    subject, on_page = subject_of(example.question, _TALK), keys_of(written)
    years = {str(word.year) for word in read_mentions(example.question) if word.year}
    signs = {
        "unknown_words": share(subject - on_page, subject),
        "uncited_words": share((subject & on_page) - keys_of(cited), subject),
        "uncited_years": share((year for year in years if year not in cited), years),
        "absent_year": float(any(year not in written for year in years)),
        "steps": float(len(answer.steps)),
    }
    objection = objection_to(example.question, BEYOND_PROGRAMS, on_page) or (
        OFF_TOPIC if is_unrelated(subject, on_page) else None
    )
    return ConfidenceFeatures(answer.confidence, tuple(signs.items()), objection)
