"""What a column of numbers shows and one cell cannot: its unit, its scale, and whether they are amounts at all."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zoo.tables import subjects
from zoo.tables.table import Remark, UnclearError
from zoo.text.numbers import scale_of, units

SAMPLE = 1_000
NEIGHBOURS = 20
"""Numbers in a list, such as rooms 101 and 102, are often this close, and the groups of an amount seldom are."""

# Eurostat's flags, such as p for provisional, and the marks of footnotes.
_FLAG = r"^(.*[\d%):])( [bcdefnprsuz]{1,3}| ?\([a-z]\)| ?\[\w{1,2}\]| ?[*†‡]{1,3})$"
_UNIT_LIKE = r"\d [bcdfnrsuz]{1,3}$"
_TRIPLES = r"^[1-9]\d\d(,[1-9]\d\d)*$"


def _matching(texts: pa.Array, pattern: str) -> pa.Array:
    return texts.filter(pc.match_substring_regex(texts, pattern))


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def are_numerals(texts: pa.Array) -> bool:
    """Whether none is written as only an amount is: with a unit, brackets or a comma."""
    return _all_match(_matching(texts, r"\d"), r"^[-+]?[\d.]+$") and bool(len(_matching(texts, r"\d")))


def without_flags(texts: pa.Array) -> pa.Array:
    """Numbers such as "12000 p" and "7.5*" without their marks. Letters after most numbers are likelier a unit."""
    pence = len(_matching(texts, r"\d [pc]$")) and len(_matching(texts, "[$€£]"))
    if pence or 2 * len(_matching(texts, _UNIT_LIKE)) > len(texts):
        return texts
    return pc.replace_substring_regex(texts, _FLAG, r"\1")


def _shapes(texts: pa.Array) -> list[str]:
    """The first text with each combination of signs and letters."""
    marks = pc.replace_substring_regex(texts, "[-0-9.,]+", "0")
    return list(texts.take(pc.index_in(marks.unique(), marks)).to_pylist())


def signs_of(texts: pa.Array) -> dict[str, str]:
    """Each currency or percent sign, with the first cell that has it."""
    return {sign: text for text in reversed(_shapes(texts)) for sign in units(text)}


def scales_are_meant(texts: pa.Array) -> bool:
    """Whether any letters after the numbers multiply them. Alone, 12B is a seat, 4K a screen and 5 m a length."""
    scaled = {scale_of(text): text for text in _shapes(texts) if scale_of(text)}
    if not scaled or any(
        units(text) or scale.lower() not in ("k", "m", "mm", "b", "t") for scale, text in scaled.items()
    ):
        return True
    if len(_matching(texts, r"\d( [A-Za-z]|m|mm|t)$")):
        return False
    fractions = len(_matching(texts, r"[.,]\d\d?[KMB]$"))
    return bool(fractions) or "k" in scaled or ("K" in scaled and len(scaled) > 1)


def check_amounts(header: str, texts: pa.Array, signs: dict[str, str], decimal: str) -> None:
    """Raise UnclearError if the numbers are in several units, or may be versions or lists."""
    if len(named := sorted(signs)) > 1:
        raise UnclearError(Remark(signs[named[1]], f"but others are in {named[0]}. Use one unit."))
    if signs:
        return
    dotted = _matching(texts, r"^\d+\.\d+$") if decimal == "." else texts[:0]
    padded = _matching(dotted, r"\.[1-9]\d*0$")
    merging = padded.filter(pc.is_in(pc.utf8_rtrim(padded, "0"), dotted))
    for text in merging[:1].to_pylist():
        clause = f"which as a number would equal {text.rstrip('0')!r}. If they are amounts, write them alike."
        raise UnclearError(Remark(text, clause))
    # Amounts have a last zero throughout or nowhere, so 3.10 follows 3.9.
    short = {text.partition(".")[0] for text in _matching(dotted, r"\.\d$")[:SAMPLE].to_pylist()}
    tenth = [text for text in _matching(padded, r"\.[12]0$")[:SAMPLE].to_pylist() if text.partition(".")[0] in short]
    if tenth and not subjects.AMOUNT(header):
        raise UnclearError(Remark(tenth[0], "which may be a version. If they are amounts, write them alike."))
    if decimal == "," and subjects.CODE(header.removesuffix("s")) and len(listed := _matching(texts, r"^\d+,\d+$")):
        raise UnclearError(Remark(listed[0].as_py(), "which may be a list or a fraction."))
    if len(dotted) and subjects.VERSION(header):
        raise UnclearError(Remark(dotted[0].as_py(), "which is a version and no amount."))
    if decimal == "." and _all_match(texts, _TRIPLES) and _may_be_lists(header, texts):
        text = _matching(texts, ",")[0].as_py()
        raise UnclearError(Remark(text, "which may be a list or one number. Write no marks between thousands."))


def _may_be_lists(header: str, texts: pa.Array) -> bool:
    """Amounts would seldom be all either in the hundreds or in the hundred thousands."""
    groups = [list(map(int, text.split(","))) for text in _matching(texts, ",")[:SAMPLE].to_pylist()]
    close = all(0 < step <= NEIGHBOURS for group in groups for step in np.diff(group))
    lone = len(groups) < len(texts)
    coded = subjects.CODE(header.removesuffix("s"))
    return bool(groups) and (coded or (close and len(texts) > 1) or (lone and not subjects.AMOUNT(header)))


def on_one_scale(texts: pa.Array, values: pa.Array, signs: dict[str, str]) -> tuple[pa.Array, list[Remark]]:
    """Beside 12%, a bare 0.5 may be half or half a percent. It is taken for whichever is nearer to the others."""
    if "%" not in signs:
        return values, []
    numbers, signed = values.cast(pa.float64()).to_numpy(), pc.match_substring(texts, "%").to_numpy(False)
    sizes = np.abs(numbers)
    unclear = ~signed & (sizes > 0) & (sizes <= 1)
    if not unclear.any():
        return values, []
    # In ratio, 100 times a number is nearer than the number itself to anything over 10 times it.
    fractions = np.median(sizes[signed]) > 10 * np.median(sizes[unclear])
    numbers = np.where(unclear & fractions, (100 * numbers).round(10), numbers)
    place = int(unclear.argmax())
    clause = f"without the percent sign of other cells. It is taken for {numbers[place]:g}%. Write them all one way."
    return pa.array(numbers), [Remark(texts[place].as_py(), clause)]
