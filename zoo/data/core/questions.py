"""What may be asked."""

from zoo.errors import DataError
from zoo.text.words import split_words

MAX_QUESTION = 2_000


def check_question(question: str, subject: str) -> None:
    """Refuse a question about a database or a page that is empty or too long."""
    if not isinstance(question, str):
        raise DataError(f"A question is text, not a {type(question).__name__}.")
    if len(question) > MAX_QUESTION:
        raise DataError(f"The question has {len(question):,} characters. Keep it to {MAX_QUESTION:,}.")
    if not split_words(question):
        raise DataError(f"The question is empty. Ask something about the {subject}.")
