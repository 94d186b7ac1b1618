"""Where a quoted text or a comment ends, in a script that may not say which engine it is for."""

import re
from functools import cached_property

BREAK = re.compile(
    r"(?:;[ \t]*|\n[ \t]*)(?=CREATE\s+TABLE\b|ALTER\s+TABLE\b|INSERT\s+INTO\b)",
    re.IGNORECASE,
)
"""What stands before a statement, to go on from after a quote that is never closed."""

_BATCH = re.compile(r"\n[ \t]*GO[ \t]*(?:\n|\Z)", re.IGNORECASE)
_ENGINE = re.compile(
    r"(?P<mysql>-- (?:MySQL|MariaDB|phpMyAdmin) |/\*M?!\d|\) ?ENGINE ?=)"
    r"|-- PostgreSQL |SET standard_conforming_strings = on|PRAGMA |SET ANSI_NULLS "
)
_E_PREFIX = re.compile(r"(?<=\b[eE])'")
_ENDS_VALUE = re.compile(r"\s*(?:[,);]|\Z)")
_MAY_FOLLOW = re.compile(r"[\s:|+=<>!\].(]|--")
_BEGINS_VALUE = re.compile(r"[(,=]\s*N?\Z")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_HASH_OF_CODE = re.compile(r"(?<=TABLE )#|(?<=INTO )#|(?<=#)#|(?<=\S )#[>-]|(?<=\S)#[>-]", re.IGNORECASE)
_CLOSERS = dict(zip("([{<", ")]}>", strict=True))


class Quoting:
    """One script's habits. `mysql` is None if nothing names its engine, and `batched` says that it has GO lines."""

    def __init__(self, text: str) -> None:
        self.text = text
        engine = _ENGINE.search(text)
        self.mysql = bool(engine["mysql"]) if engine else None
        self.batched = (not engine or engine[0].startswith("SET ANSI")) and bool(_BATCH.search(text))

    def end_of(self, opening: str, start: int) -> int | None:
        """The place after whatever closes a comment or a quote, if anything does."""
        if opening == "/*":
            return self._end_of_comment(start)
        if opening.startswith("$"):
            return self._after(opening, start + len(opening))
        if len(opening) > 1:  # Oracle's q'[...]'
            mark = self.text[start + len(opening) : start + len(opening) + 1]
            return self._after(_CLOSERS.get(mark, mark) + "'", start + len(opening) + 1)
        end = self._end_of_quote(start)
        # After a stray quote, what is taken for a text is the code up to the next text's first quote.
        return None if end and not self._fit(end) and BREAK.search(self.text, start, end) else end

    def plain_texts(self) -> str:
        """A pattern for the values that leave no doubt where they end, so that they can be passed over in bulk."""
        patterns = []
        for mark in "'\"":
            escapes = self.mysql if self.mysql is not None else mark in self._escaped_marks
            pair = r"\\." if escapes else rf"\\[^{mark}]|\\{mark}(?=\w)"
            run = rf"[^{mark}\\\n]*"
            patterns.append(rf"(?<![qQ]){mark}{run}(?:(?:{mark}{mark}|{pair}){run}){{0,500}}{mark}(?=\s*[,);])")
        return "|".join(patterns)

    def hash_is_comment(self, start: int) -> bool:
        """It is in MySQL. In SQL Server it begins a temporary table's name, and in PostgreSQL an operator."""
        if self.mysql is None:
            return not self.batched and not _HASH_OF_CODE.match(self.text, start)
        return self.mysql

    def _after(self, closing: str, place: int) -> int | None:
        return found + len(closing) if (found := self.text.find(closing, place)) >= 0 else None

    def _end_of_comment(self, start: int) -> int | None:
        """Comments nest in PostgreSQL and SQL Server. Where that leaves one open, they do not."""
        depth = 0
        for mark in () if self.mysql else _COMMENT_MARK.finditer(self.text, start):
            if not (depth := depth + (1 if mark[0] == "/*" else -1)):
                return mark.end()
        return self._after("*/", start + 2)

    def _end_of_quote(self, start: int) -> int | None:
        r"""A backslash escapes the quote in `'it\'s'` and not in `'C:\'`. What follows each ending tells which."""
        plain = self._closed(start, escapes=False)
        if self.text[start] == "`" or self.text.find("\\" + self.text[start], start, plain) < 0:
            return plain
        escaped = self._closed(start, escapes=True)
        if not (plain and escaped) or _E_PREFIX.match(self.text, start):
            return escaped or plain
        fits = self._fit(plain), self._fit(escaped)
        if not all(fits):
            return plain if fits[0] else escaped
        if self.mysql is not None:
            return escaped if self.mysql else plain
        first, last = sorted((plain, escaped))
        if BREAK.search(self.text, first, last):
            return first
        if self.text[start] in self._escaped_marks:
            return escaped
        opens_another = _BEGINS_VALUE.search(self.text, max(first, last - 10), last - 1)
        return first if opens_another or self._fit(last) < self._fit(first) else last

    @cached_property
    def _escaped_marks(self) -> str:
        """The quotes that a backslash surely escapes somewhere, since a letter follows."""
        return "".join(mark for mark in "'\"" if re.search(rf"\\{mark}\w", self.text))

    def _closed(self, start: int, escapes: bool) -> int | None:
        mark, place = self.text[start], start + 1
        while end := self._after(mark, place):
            before = end - 1
            while escapes and self.text[before - 1] == "\\":
                before -= 1
            if (end - 1 - before) % 2:
                place = end
            elif self.text.startswith(mark, end):
                place = end + 1
            else:
                return end
        return None

    def _fit(self, end: int) -> int:
        """2 where a value of a list could end, 1 where any text could, and 0 where none could."""
        return 2 if _ENDS_VALUE.match(self.text, end) else 1 if _MAY_FOLLOW.match(self.text, end) else 0
