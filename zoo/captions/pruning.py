"""Cutting out of a sentence the phrases that its chart does not support, so that the rest still reads as English."""

from collections.abc import Callable, Iterator

from zoo.captions.amounts import POWERS
from zoo.captions.claims import Verdict
from zoo.captions.claims.vocabulary import SHOWING
from zoo.captions.periods import MONTHS
from zoo.captions.prose import STOPS, Tokens

MOST_CUTS = 4

Span = tuple[int, int]

_MODIFIERS = """real average median fiscal financial calendar global worldwide globally national nationwide
    international annual annually daily monthly adult gross net currently today significantly sharply dramatically
    official estimated projected largest leading top major popular"""
_PREPOSITIONS = "in of for among amongst during on with by at across according as throughout per within due since from"
_VERBS = """was were is are had has have will would amounted stood reached ranked accounted came said stated
    led generated lived increased decreased grew rose fell"""
MODIFIERS, PREPOSITIONS = (frozenset(words.split()) for words in (_MODIFIERS, _PREPOSITIONS))
VERBS = SHOWING | frozenset(_VERBS.split())
_ENDS = (PREPOSITIONS - {"of"}) | VERBS | {*STOPS, ",", "(", "between", "over", "until"}
_BOUND = VERBS | {"as", "according", "well", "such", "ahead", "start", "end", ","}
"""The phrase after one of these cannot go."""
_RELATIVE = frozenset(("who", "which", "that", "because"))


def pruned(verdict: Verdict, judge: Callable[[Tokens], Verdict]) -> Verdict:
    """Each cut is the one that leaves the fewest faults, and the shortest of those. Some faults may remain."""
    for _ in range(MOST_CUTS):
        if not verdict.faults:
            break
        tokens = verdict.tokens
        spans = sorted({*_clauses(tokens), *_phrases(tokens, verdict.unstated)}, key=lambda s: (s[1] - s[0], s))
        shorter = (judge(rest) for span in spans if not VERBS.isdisjoint(rest := _without(tokens, span)))
        best = min(shorter, key=lambda other: len(other.faults), default=verdict)
        if len(best.faults) >= len(verdict.faults):
            break
        verdict = best
    return verdict


def _without(tokens: Tokens, span: Span) -> Tokens:
    first, *rest = (*tokens[: span[0]], *tokens[span[1] :])
    return (first[0].upper() + first[1:] if first.islower() else first, *rest)


def _clauses(tokens: Tokens) -> Iterator[Span]:
    """An opening such as "According to the source ,", an aside between two commas, and all that follows a comma."""
    outside = (at for at in range(len(tokens) - 2) if tokens[:at].count("(") == tokens[:at].count(")"))
    commas = [at for at in outside if tokens[at] == "," and not _in_date(tokens, at)]
    if commas and (tokens[0].lower() in PREPOSITIONS or commas[0] == 1):
        yield 0, commas.pop(0) + 1
    for comma, following in zip(commas, [*commas[1:], None], strict=False):
        if not VERBS.isdisjoint(tokens[:comma]):
            yield comma, len(tokens) - 1
        elif following and tokens[following + 1] in VERBS:
            yield comma, following + 1


def _phrases(tokens: Tokens, unstated: frozenset[str]) -> Iterator[Span]:
    """Brackets, modifiers, days and months, names before a noun, and phrases after a preposition."""
    foreign = [token.lower() in unstated for token in tokens]
    for at in range(1, len(tokens) - 1):
        token, before, after = tokens[at], tokens[at - 1], tokens[at + 1]
        if token == "(" and ")" in tokens[at:]:
            yield at, tokens.index(")", at) + 1
        elif token in MODIFIERS and before not in ("a", "an", "on", "most") and after not in ("of", "to"):
            yield at, at + 1
        elif token in MONTHS and before.lower() != "on":
            year = at + 3 if _in_date(tokens, at + 2) else at + 1
            yield from [(at, year)] if foreign[at] and tokens[year].isdigit() else ()
        elif token in PREPOSITIONS and before.lower() not in _BOUND and not before.endswith("ed"):
            ends = (n for n in range(at + 2, len(tokens)) if tokens[n] in _ENDS and not _in_date(tokens, n))
            end = next(ends, at)
            yield from [(at, end)] if any(foreign[at:end]) and _RELATIVE.isdisjoint(tokens[at:end]) else ()
        elif before == "the" and token[0].isupper():
            end = next((n for n in range(at, len(tokens)) if not tokens[n][0].isupper()), at)
            yield from [(at, end)] if any(foreign[at:end]) and tokens[end] not in _ENDS | {"of", "and"} else ()
        elif tokens[at - 1 - (before in POWERS)][0].isdigit():
            end = at + 1 + token[0].isupper()
            yield from [(at, end)] if foreign[end - 1] and tokens[end - 1] in ("dollars", "euros", "pounds") else ()


def _in_date(tokens: Tokens, at: int) -> bool:
    """Whether a token is the comma of "May 3 , 2019"."""
    return 1 < at < len(tokens) - 1 and tokens[at] == "," and tokens[at - 2] in MONTHS and len(tokens[at - 1]) <= 2
