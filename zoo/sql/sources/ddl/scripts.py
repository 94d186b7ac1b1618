"""Cutting a SQL script into the statements that shape its tables, whichever engine it was written for.

sqlglot's tokenizer must be told the engine, fails as a whole at one stray quote, and makes an object of every value.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zoo.sql.sources.ddl.quoting import BREAK, Quoting
from zoo.sql.sources.ddl.tokens import Token

OPEN_BRACKET = "a bracket is never closed"

_DEFINING = {"CREATE", "ALTER", "DROP", "RENAME", "USE", "SET", "SP_RENAME"}
_MENTIONING = {"GRANT", "REVOKE", "DENY", "SHOW", "AUDIT"}
"""These can hold the words CREATE TABLE, and create none."""
_HEEDED = "|".join(sorted({*_DEFINING, *_MENTIONING, "COPY", "DELIMITER", "DO", "PROMPT", "REM"}))
_LEXEME = re.compile(
    r"""\s*(?:
        (?P<remark>--[^\n]*|\\[a-z][^\n]*)
      | (?P<comment>/\*)
      | (?P<dollars>\$(?:[^\W\d]\w*)?\$)
      | (?P<quote>n?q'|['"`])
      | (?P<bracketed>(?<!array)\[(?![\['])(?:[^\]\n]|\]\]){1,256}\])
      | (?P<word>[\w@$][\w$#]*)
      | (?P<mark>::|\S)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_GO = re.compile(r"GO(?:[ \t]+\d+)?[ \t;]*(?:--.*)?$", re.IGNORECASE | re.MULTILINE)
_DELIMITER = re.compile(r"DELIMITER[ \t]+([^\w\s]\S*|GO)[ \t]*(?:--.*)?$", re.IGNORECASE | re.MULTILINE)
_CONNECT = re.compile(r"""\\c(?:onnect)?\s+(?:-\S+\s+"dbname='([^']*)'|"([^"]+)"|([^\s;]+))""")
_FROM_STDIN = re.compile(r"\bFROM\s+STDIN\b", re.IGNORECASE)
_END_OF_ROWS = re.compile(r"\n\\\.[ \t]*$", re.MULTILINE)
_ROUTINE = re.compile(
    r"(?:CREATE|ALTER)\s+(?:OR\s+\w+\s+)?(?:DEFINER\s*=\s*(?:`[^`]*`|'[^']*'|[^\s`'])+\s+)?"
    r"(?:(?:TEMP|TEMPORARY|AGGREGATE|CONSTRAINT)\s+)?"
    r"(?:PROC|PROCEDURE|FUNCTION|TRIGGER|EVENT)\b",
    re.IGNORECASE,
)
_COMMENTED_ROUTINE = re.compile(r"/\*!\d+ CREATE\*/")
"""mysqldump wraps some routines in comments, and their bodies may have comments of their own."""
_NO_BLOCK = re.compile(
    r"BEGIN\s+(?:TRAN|TRANSACTION|DISTRIBUTED)\b|END\s+(?:IF|LOOP|WHILE|REPEAT|FOR)\b", re.IGNORECASE
)
_NEXT_TABLE = re.compile(r"(?:CREATE|ALTER)\s+TABLE\b", re.IGNORECASE)
_NEXT_STATEMENT = re.compile(
    r"(?:CREATE|INSERT|USE|EXEC|EXECUTE|PRINT|DECLARE|GRANT|DELIMITER|COPY|DROP\s+TABLE|UPDATE\s+\S+\s+SET)\b",
    re.IGNORECASE,
)
_END = Token(";", "end")


@dataclass(frozen=True)
class Statement:
    """A statement with its brackets nested. If it has a `flaw`, its tokens go only as far as that.

    `has_schemas` says that its engine is known to have schemas inside its databases, as MySQL has not.
    """

    line: int
    tokens: list[Token]
    flaw: str = ""
    has_schemas: bool = False


def statements(text: str) -> Iterator[Statement]:
    """Those that define something or choose a schema, and any with a flaw. Rows and routines are passed over."""
    return iter(_Script(text))


def _fillers(texts: str) -> re.Pattern[str]:
    """What most of a dump is: words, values and marks that begin nothing. The bound keeps the matcher's stack small."""
    words = rf"(?i:INTO) [\w.]+|(?!(?i:{_HEEDED})\b(?!\s*[,)]))[\w@][\w$#]*"
    return re.compile(rf"(?:[\s,;.()=+:]+|\d+\b|{texts}|{words}|\[\w+]|`\w+`|-(?!-)){{1,500}}")


class _Script:
    def __init__(self, text: str) -> None:
        self.text, self.quoting = text, Quoting(text)
        self.place, self.delimiter = 0, ";"
        self.block_end = -1
        self.counted, self.lines = 0, 1

    def __iter__(self) -> Iterator[Statement]:
        fillers = _fillers(self.quoting.plain_texts())
        while self.place < len(self.text):
            if filler := fillers.match(self.text, self.place):
                self.place = filler.end()
            token = self._next()
            if token.kind == "broken":
                yield Statement(self._line(token), [], token.text)
            elif token.kind == "database":
                yield Statement(self._line(token), [Token("USE", "word"), Token(token.text, "name")], has_schemas=True)
            elif token.word in _DEFINING and _ROUTINE.match(self.text, token.start):
                self._pass_routine()
            elif token.word in _DEFINING:
                yield self._statement(token)
            elif token.word:
                self._pass(token)

    def _pass(self, token: Token) -> None:
        """Go past what a word begins, if that could be mistaken for statements."""
        if token.word in _MENTIONING:
            self._statement(token)
        elif token.word == "COPY":
            self._statement(token)
            self._pass_rows(token.start)
        elif token.word == "DO":
            self._enter_block()
        elif token.opens_line and (chosen := _DELIMITER.match(self.text, token.start)):
            self.delimiter, self.place = chosen[1], chosen.end()
        elif token.opens_line and token.word in ("PROMPT", "REM"):
            self._pass_line()

    def _statement(self, first: Token) -> Statement:
        """Up to a semicolon or to the next statement, since SQL Server needs none and people forget them."""
        levels, flaw = [[first]], ""
        while (token := self._next()).kind != "end":
            if token.kind == "broken":
                flaw = token.text
                break
            if token.kind == "database" or self._begins_another(token, first, len(levels) > 1):
                self.place = token.start
                break
            if token.mark == ")" and len(levels) > 1:
                levels.pop()
            elif token.mark == "(":
                levels[-1].append(group := Token("(", "group", token.start, inner=[]))
                levels.append(group.inner)
            else:
                levels[-1].append(token)
        flaw = flaw or (OPEN_BRACKET if len(levels) > 1 else "")
        return Statement(self._line(first), levels[0], flaw, self.quoting.batched or self.quoting.mysql is False)

    def _begins_another(self, token: Token, first: Token, in_brackets: bool) -> bool:
        if token.word in ("CREATE", "ALTER") and _NEXT_TABLE.match(self.text, token.start):
            return token.opens_line or first.word not in _MENTIONING
        return token.opens_line and not in_brackets and bool(_NEXT_STATEMENT.match(self.text, token.start))

    def _pass_routine(self) -> None:
        """Its body ends with the client's batch if there are batches, or else at a semicolon outside BEGIN and END."""
        batched = self.delimiter != ";" or self.quoting.batched
        depth, first_end, before, quoted = 0, None, _END, False
        while self.place < len(self.text):
            token = self._next()
            quoted |= before.word == "AS" and token.kind == "text" and not (batched or depth)
            if quoted and token.word and _NEXT_TABLE.match(self.text, token.start):  # The semicolon was forgotten.
                self.place = token.start
                return
            if token.kind == "end":
                if token.text != ";" or not (batched or depth > 0):
                    return
                first_end = first_end or self.place
            elif before.mark != "." and before.word != "END" and token.word in ("BEGIN", "CASE", "END"):
                depth += 0 if _NO_BLOCK.match(self.text, token.start) else -1 if token.word == "END" else 1
            before = token
        if depth > 0 and first_end:  # The word was a name.
            self.place = first_end

    def _enter_block(self) -> None:
        """What stands in PostgreSQL's `DO $$ ... $$` is run at once, and migrations add their keys there."""
        if (found := _LEXEME.match(self.text, self.place)) and found["dollars"]:
            self.place, self.block_end = found.end(), self.text.find(found["dollars"], found.end())

    def _pass_rows(self, start: int) -> None:
        if _FROM_STDIN.search(self.text, start, self.place):
            end = _END_OF_ROWS.search(self.text, self.place)
            self.place = end.end() if end else len(self.text)

    def _pass_line(self) -> None:
        self.place = end if (end := self.text.find("\n", self.place)) >= 0 else len(self.text)

    def _next(self) -> Token:
        """The next token that is no comment. The end of the text is the end of a statement."""
        while found := _LEXEME.match(self.text, self.place):
            kind = str(found.lastgroup)
            text, start, self.place = found[kind], found.start(kind), found.end()
            if self.delimiter != ";" and kind != "remark" and self.text.startswith(self.delimiter, start):
                self.place = start + len(self.delimiter)
                return Token(self.delimiter, "end")
            if token := self._token(kind, text, start):
                return token
        self.place = len(self.text)
        return _END

    def _token(self, kind: str, text: str, start: int) -> Token | None:
        if kind == "word":
            return self._word(text, start)
        if kind == "bracketed":
            return Token(text[1:-1].replace("]]", "]"), "name", start, self._opens_line(start))
        if kind == "remark":
            return self._remark(text, start)
        if kind == "mark":
            if text == "#" and self.quoting.hash_is_comment(start):
                self._pass_line()
                return None
            return _END if text == ";" else Token(text, "mark", start)
        if start == self.block_end:
            return _END
        if self.delimiter != ";" and _COMMENTED_ROUTINE.match(self.text, start):
            self.place = max(self.text.find(f"{self.delimiter}\n", start), start + 1)
            return None
        if (end := self.quoting.end_of(text, start)) is None:
            return self._broken("comment" if kind == "comment" else "quote", start)
        self.place = end
        if kind == "comment":
            return None
        if len(text) > 1:
            return Token("", "text", start)
        inner = self.text[start + 1 : end - 1].replace(text * 2, text)
        return Token(inner, "text" if text == "'" else "name", start, self._opens_line(start))

    def _word(self, text: str, start: int) -> Token:
        if (cut := text.find(self.delimiter)) > 0 and not self.delimiter.isalpha():  # As in `END$$`.
            text, self.place = text[:cut], start + cut
        opens_line = self._opens_line(start)
        if opens_line and _GO.match(self.text, start):
            return Token("GO", "end")
        return Token(text, "word", start, opens_line)

    def _remark(self, text: str, start: int) -> Token | None:
        """A comment, or a line for psql."""
        if text.lower().startswith("\\copy"):
            self._pass_rows(start)
        connect = _CONNECT.match(text)
        return Token(connect[connect.lastindex or 0], "database", start) if connect else None

    def _broken(self, what: str, start: int) -> Token:
        """Reading goes on at the next place that looks like the start of a statement."""
        resumed = BREAK.search(self.text, start)
        self.place = resumed.end() if resumed else len(self.text)
        return Token(f"a {what} is never closed", "broken", start)

    def _opens_line(self, start: int) -> bool:
        while start and self.text[start - 1] in " \t":
            start -= 1
        return not start or self.text[start - 1] == "\n"

    def _line(self, token: Token) -> int:
        self.lines += self.text.count("\n", self.counted, token.start)
        self.counted = token.start
        return self.lines
