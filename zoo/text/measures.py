"""Units of measure, as people type them after a number and as headers name them."""

import re

_SPELLINGS = """mg g,gram kg,kilo,kilogram lb,pound oz,ounce mm,millimeter,millimetre cm,centimeter,centimetre
km,kilometer,kilometre meter,metre ft,feet,foot mi,mile ms,millisecond sec,second min,minute h,hr,hour
byte kb,kilobyte mb,megabyte gb,gigabyte tb,terabyte ml,cc liter,litre hp kw kwh mph kph"""
_UNITS = {name + s: names for names in _SPELLINGS.split() for name in names.split(",") for s in ("", "s")}
_OTHER_WORDS = {"min", "second", "pound", "pounds"}
"""In a header, these more often mean something else."""

MEASURE = re.compile(rf"(\d[\d,.]*) ?({'|'.join(_UNITS)})\b", re.IGNORECASE)
"""A number, and its unit."""


def differs_from(unit: str, label: str) -> bool:
    """Whether a column's label names units, and none that is this one."""
    words = set(re.findall(r"[a-z]+", label.lower()))
    named = {_UNITS[word] for word in words if word in _UNITS}
    return _UNITS[unit.lower()] not in named and any(word in _UNITS for word in words - _OTHER_WORDS)
