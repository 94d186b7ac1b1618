"""What an answer's confidence is worked out from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ConfidenceFeatures:
    """The probability that the model gave an answer, and named signs of how well the answer fits its question.

    `objection` says why the question cannot have been answered, where that is plain from its words.
    """

    probability: float = 0.0
    signs: tuple[tuple[str, float], ...] = ()
    objection: str | None = None
