"""The grammar of the SQL that a text model may write, and a parser that takes it one terminal at a time."""

from dataclasses import dataclass, field
from functools import cache, lru_cache

from lark import Lark, Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

END = "$END"

# It covers what `to_sql` prints of a parsed query. The declared terminals say what role a name or a bracket has, so
# that scopes can follow from the terminals alone. `<=` is two signs, because T5 decodes it as `< =`.
_GRAMMAR = """
%declare TABLE RENAMED_TABLE ALIAS QUALIFIER COLUMN TEXT INTEGER REAL_NUMBER OPEN_QUERY CLOSE_QUERY

start: query{items} ";"?
query{selected}: block{selected} order? limit?
    | block{selected} (("union" | "intersect" | "except") block{selected})+
block{selected}: "select" "distinct"? selected "from" sources where? group? having?

sources: source ("inner"? "join" source on?)* | OPEN_QUERY query{items} CLOSE_QUERY
source: TABLE | RENAMED_TABLE "as" ALIAS
on: "on" column "=" column ("and" column "=" column)*
where: "where" condition{value}
group: "group" "by" column ("," column)*
having: "having" condition{measure}
order: "order" "by" key ("," key)*
key: measure ("asc" | "desc")?
limit: "limit" INTEGER

items: item ("," item)*
item: "*" | measure
measure: value | "count" "(" "*" ")" | ("count" | "sum" | "avg" | "min" | "max") "(" "distinct"? value ")"
value: column (("+" | "-" | "*" | "/") column)? | "cast" "(" column "as" "real" ")" "/" column
column: (QUALIFIER ".")? COLUMN

condition{left}: test{left} (("and" | "or") test{left})*
test{left}: left predicate | "(" condition{left} ")"
predicate: ("=" | "!" "=" | "<>" | "<" "="? | ">" "="?) operand
    | "between" operand "and" operand
    | "not"? "like" (operand | TEXT "escape" TEXT)
    | "not"? "in" (subquery | "(" literal ("," literal)* ")")
    | "is" "not"? "null"
operand: literal | column | subquery
literal: TEXT | "-"? (INTEGER | REAL_NUMBER)
subquery: OPEN_QUERY query{item} CLOSE_QUERY
"""


@dataclass(frozen=True)
class Syntax:
    """A state of the LALR parser. Two with the same `stack` accept the same continuations."""

    stack: tuple[int, ...]
    parser: InteractiveParser = field(compare=False, repr=False)


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def fixed_words() -> dict[str, str]:
    """The terminal of each keyword and sign. A keyword's is the word in capitals."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


@cache
def beginning() -> Syntax:
    """The state before any text."""
    parser = _lark().parse_interactive("")
    return Syntax(tuple(parser.parser_state.state_stack), parser)


@lru_cache(maxsize=50_000)
def advance(syntax: Syntax, terminal: str) -> Syntax | None:
    """The state after a terminal, or None if it cannot come next. All hypotheses and databases share the answers."""
    parser = syntax.parser.copy(deepcopy_values=False)  # Nothing reads the trees that it builds.
    try:
        parser.feed_token(Token(terminal, ""))
    except UnexpectedToken:
        return None
    return Syntax(tuple(parser.parser_state.state_stack), parser)
