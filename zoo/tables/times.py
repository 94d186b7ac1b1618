"""What a whole column of dates shows and one cell cannot: its century and its time zones."""

from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from zoo.tables import subjects
from zoo.tables.cells import TEXT, text_column
from zoo.tables.table import Remark
from zoo.text.dates import lacks_century

SERIALS = range(18_264, 54_790)
"""The days from 1950 to 2049 as Excel counts them. Under a header that says "date", such numbers are dates."""
YEARS_AHEAD = 20
"""A year of two digits that would lie further ahead than this is of the last century."""

_SERIAL_ZERO = datetime(1899, 12, 30)
_OFFSET = r":\d\d(\.\d+)?[-+]\d\d:\d\d$"


def serial_dates(days: pa.Array) -> pa.Array | None:
    """The dates that some numbers are to Excel, if they are all likely ones."""
    if not all(extreme.as_py() in SERIALS for extreme in pc.min_max(pc.floor(days)).values()):
        return None
    return text_column(_SERIAL_ZERO + timedelta(seconds=round(86_400 * day)) for day in days.to_pylist())


def on_one_clock(header: str, texts: pa.Array, dates: pa.Array) -> tuple[pa.Array, list[Remark]]:
    """The ISO dates of some texts, changed so that they sort by time, and what was assumed for that."""
    dates, century = _in_century(header, texts, dates)
    dates, zone = _in_one_zone(texts, dates)
    return dates, [*century, *zone]


def _in_century(header: str, texts: pa.Array, dates: pa.Array) -> tuple[pa.Array, list[Remark]]:
    unlike_iso = pc.indices_nonzero(pc.invert(pc.match_substring_regex(texts, r"\d{4}")))
    pairs = zip(unlike_iso.to_pylist(), texts.take(unlike_iso).to_pylist(), strict=True)
    if not (short := [place for place, text in pairs if lacks_century(text)]):
        return dates, []
    born, today, read = subjects.BIRTH(header), date.today(), dates.to_pylist()
    latest = f"{today}z" if born else "9999" if subjects.DEADLINE(header) else str(today.year + YEARS_AHEAD)
    early = [place for place in short if read[place] > latest]
    for place in early:
        read[place] = f"{int(read[place][:4]) - 100}{read[place][4:]}"
    place = (early or short)[0]
    remark = Remark(texts[place].as_py(), f"taken for {read[place]}. Write years in full.", bool(early) and not born)
    return pa.array(read, TEXT), [remark]


def _in_one_zone(texts: pa.Array, dates: pa.Array) -> tuple[pa.Array, list[Remark]]:
    zoned = pc.match_substring_regex(dates, _OFFSET)
    offsets, remarks = pc.utf8_slice_codeunits(dates.filter(zoned), -6).unique(), []
    if len(offsets) and (bare := pc.and_(pc.invert(zoned), pc.match_substring(dates, ":")).index(True).as_py()) >= 0:
        remarks.append(Remark(texts[bare].as_py(), "without the time zone that other cells have. Give each one."))
    if len(offsets) > 1:
        pairs = zip(dates.to_pylist(), zoned.to_pylist(), strict=True)
        dates = pa.array([_in_utc(text) if has_zone else text for text, has_zone in pairs], TEXT)
        place = zoned.index(True).as_py()
        remarks.append(Remark(texts[place].as_py(), f"written as {dates[place]}, since the time zones differ.", False))
    return dates, remarks


def _in_utc(text: str) -> str:
    try:
        return str(datetime.fromisoformat(text).astimezone(UTC))
    except (ValueError, OverflowError):  # An offset of over a day, or an instant before the year 1.
        return text
