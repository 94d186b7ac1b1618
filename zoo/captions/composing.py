"""Captions that the checker accepts: computed from a table, or cut from a reference and made whole."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from random import Random

from zoo.captions.claims import Checker, Verdict, sentences_of
from zoo.captions.claims.vocabulary import FALLING, RISING
from zoo.captions.digest import Digest
from zoo.captions.frames import CHANGE, INTRO, PLANS, USUAL_INTRO, Frames, varied
from zoo.captions.prose import Tokens, tokenize
from zoo.captions.pruning import pruned
from zoo.captions.sheet import Sheet

_FURTHER_CELLS = re.compile(r"\{(previous|second|bottom|trailer|first\})")


def everyday_caption(sheet: Sheet, rng: Random) -> str:
    """All that matters in a chart, in the benchmarks' tokens."""
    digest = Digest(sheet)
    return " ".join(_extended([], (INTRO, *PLANS[digest.shape]), digest, Checker(sheet), rng))


def supported_caption(sheet: Sheet, caption: str, rng: Random) -> str:
    """What a chart supports of a reference. It gets an introduction, a main fact and a change, where it has none.

    Those cite as few cells as they can, so that the caption stays close to the reference.
    """
    digest, checker = Digest(sheet), Checker(sheet)
    verdicts, tokens = list[Verdict](), list[str]()

    def judge(sentence: Tokens) -> Verdict:
        return checker([*tokens, *sentence])[-1]

    for sentence in sentences_of(tokenize(caption)):
        if not (verdict := pruned(judge(sentence), judge)).faults:
            verdicts.append(verdict)
            tokens += verdict.tokens
    if not any(verdict.introduces for verdict in verdicts):
        intro = _extended([], (USUAL_INTRO,), digest, checker, rng)
        tokens = [token for verdict in checker([*intro, *tokens]) if not verdict.faults for token in verdict.tokens]
    wanted = [] if any(not verdict.introduces for verdict in verdicts) else [*PLANS[digest.shape][:1]]
    moves = any(not verdict.introduces and not (RISING | FALLING).isdisjoint(verdict.tokens) for verdict in verdicts)
    wanted += [CHANGE] if digest.shape == "time" and not moves else []
    brief = [frames[:1] + tuple(filterfalse(_FURTHER_CELLS.search, frames[1:])) for frames in wanted]
    return " ".join(_extended(tokens, brief, digest, checker, rng))


def _extended(
    tokens: Sequence[str], plan: Iterable[Frames], digest: Digest, checker: Checker, rng: Random
) -> list[str]:
    """For each step of a plan, one more sentence that holds."""
    said = list(tokens)
    for frames in plan:
        longer = ([*said, *(t for piece in pieces for t in tokenize(piece))] for pieces in varied(digest, frames, rng))
        said = next((draft for draft in longer if not any(verdict.faults for verdict in checker(draft))), said)
    return said
