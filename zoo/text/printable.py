"""Users' text, made safe to show."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, lines: bool = False) -> str:
    """Text with its control characters spelled out, so that a cell cannot move the cursor or change colours."""
    return _CONTROL.sub(lambda match: match[0] if lines and match[0] == "\n" else ascii(match[0])[1:-1], text)
