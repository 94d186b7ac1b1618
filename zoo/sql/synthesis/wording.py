"""Words for the parts of a query: tables, columns, values, comparisons and orderings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from zoo.sql.synthesis.profile import Cell, Profile
from zoo.sql.tree import Aggregate, ColumnRef, Comparison, Item, Query, Value
from zoo.text.english import indefinite, phrase, plural, series, singular
from zoo.text.words import STOP_WORDS

SHOW = "[show|show me|list|give me|find|tell me|get|return|display]"

_PEOPLE = re.compile(
    r"(.* )?(actor|architect|artist|athlete|author|captain|client|coach|customer|doctor|driver|editor|employee|"
    r"engineer|guest|guide|instructor|keeper|manager|member|musician|nurse|owner|patient|person|physician|pilot|"
    r"player|professor|reader|resident|scientist|singer|student|teacher|user|visitor|volunteer|wrestler|writer)"
)
_PLACES = ("city", "continent", "country", "county", "location", "region", "state", "town")
_AGGREGATES = {
    "avg": "[average|average|mean]",
    "sum": "[total|total|combined]",
    "min": "[minimum|lowest|smallest]",
    "max": "[maximum|highest|largest]",
}
_AMOUNTS = {
    ">": "[above|over|greater than|higher than|more than] {value}",
    "<": "[below|under|less than|lower than|smaller than] {value}",
    ">=": "[at least {value}|{value} or more|no less than {value}]",
    "<=": "[at most {value}|{value} or less|no more than {value}]",
}
_TIMES = {
    ">": "[after|later than] {value}",
    "<": "[before|earlier than] {value}",
    ">=": "{value} or later",
    "<=": "{value} or earlier",
}
_COUNTS = {
    ">": "more than {value}",
    "<": "[fewer|less] than {value}",
    ">=": "[at least {value}|{value} or more]",
    "=": "exactly {value}",
}
_EXTREMES = {
    "age": ("youngest", "oldest"),
    "price": ("cheapest", "most expensive"),
    "weight": ("lightest", "heaviest"),
    "height": ("shortest", "tallest"),
    "length": ("shortest", "longest"),
}


@dataclass(frozen=True)
class Draft:
    """A proposed turn, not yet checked."""

    query: Query
    utterance: str


@dataclass(frozen=True)
class Description:
    """A condition said in two ways: after a noun ("with a price above 5") and after a plural subject ("have ...")."""

    modifier: str
    predicate: str


class Speaker:
    """Makes the random choices of wording for one database."""

    def __init__(self, profile: Profile, rng: Random) -> None:
        self.profile = profile
        self.schema = profile.schema
        self.rng = rng

    def say(self, *templates: str, **slots: object) -> str:
        """One of the templates, filled in."""
        return phrase(self.rng, *templates, **slots)

    def draft(self, query: Query, *templates: str, **slots: object) -> Draft:
        """A query with one of the templates as its utterance."""
        return Draft(query, self.say(*templates, **slots))

    def chance(self, probability: float) -> bool:
        """True with this probability."""
        return self.rng.random() < probability

    def noun(self, table: int) -> str:
        """What one row of a table is called."""
        return singular(self.schema.tables[table].label.removeprefix("ref "))

    def nouns(self, table: int) -> str:
        """What a table's rows are called."""
        return plural(self.noun(table))

    def is_person(self, table: int) -> bool:
        """Whether "who" suits a table's rows."""
        return bool(_PEOPLE.fullmatch(self.noun(table)))

    def label(self, column: int, subject: int) -> str:
        """A column's name, with its table's where the talk is of another table and without where it is of its own."""
        table, label = self.schema.columns[column].table, self.schema.columns[column].label
        noun = self.noun(table)
        if subject != table:
            return label if noun in label else f"{noun} {label}"
        short = label.removeprefix(f"{noun} ")
        return label if self.schema.find_column(table, short) is not None else short

    def labels(self, columns: Sequence[int], subject: int, *, many: bool = True) -> str:
        """Several columns as a list."""
        return series([plural(self.label(c, subject)) if many else self.label(c, subject) for c in columns])

    def measure(self, aggregate: Aggregate, column: int, subject: int) -> str:
        """An aggregate of a column: "average price"."""
        return f"{self.adjective(aggregate, column)} {self.label(column, subject)}"

    def adjective(self, aggregate: Aggregate, column: int) -> str:
        """The word for an aggregate other than COUNT."""
        if self.profile.roles[column] == "date" and aggregate in ("min", "max"):
            return self.extreme(column, aggregate == "max")
        return self.say(_AGGREGATES[aggregate])

    def extreme(self, column: int, descending: bool) -> str:
        """The word for the end of a column that an ordering puts first."""
        if self.profile.roles[column] == "date":
            return self.say("[latest|most recent]" if descending else "earliest")
        return self.say("[highest|highest|largest|greatest]" if descending else "[lowest|lowest|smallest]")

    def superlative(self, column: int, descending: bool) -> str | None:
        """A word such as "oldest" that names both the column and the direction, if there is one."""
        words = _EXTREMES.get(self.label(column, self.schema.columns[column].table))
        return words[descending] if words else None

    def direction(self, column: int, descending: bool) -> str:
        """How a sort order is asked for, with its leading space or comma. Ascending often goes without saying."""
        role = self.profile.roles[column]
        if role == "number":
            specific = "[ from high to low|, highest first]" if descending else "[ from low to high|, lowest first]"
        elif role == "date":
            specific = "[, latest first|, most recent first]" if descending else ", earliest first"
        else:
            specific = " in reverse alphabetical order" if descending else " [alphabetically|in alphabetical order]"
        return self.say(specific, "[ in descending order|, descending]" if descending else "[ in ascending order|]")

    def value(self, cell: Cell) -> str:
        """A literal as someone types it: mostly as it is stored, sometimes quoted or in lower case."""
        if not isinstance(cell, str):
            return str(cell)
        if cell.lower() in STOP_WORDS or cell.count(" ") > 3 or not cell[-1].isalnum() or self.chance(0.15):
            return f'"{cell}"' if "'" in cell or self.chance(0.5) else f"'{cell}'"
        return cell.lower() if cell.isascii() and len(cell) > 2 and self.chance(0.15) else cell

    def how_many(self, comparison: Comparison) -> str:
        """A comparison of a count with a constant: "at least 2"."""
        return self.say(_COUNTS[comparison.operator], value=constants(comparison)[0])

    def bound(self, comparison: Comparison) -> str:
        """A comparison without its column, as it follows "is": "above 5", "not Oslo"."""
        values = [self.value(cell) for cell in constants(comparison)]
        if comparison.operator == "between":
            return f"between {values[0]} and {values[1]}"
        if comparison.operator in ("=", "!="):
            return f"not {values[0]}" if comparison.operator == "!=" else values[0]
        ranges = _TIMES if self.profile.roles[column_of(comparison)] == "date" else _AMOUNTS
        return self.say(ranges[comparison.operator], value=values[0])

    def describe(self, comparison: Comparison, subject: int) -> Description:
        """A comparison of a column with constants, as a property of the subject's rows."""
        column = column_of(comparison)
        table = self.schema.columns[column].table
        if table != subject:
            other = f"{indefinite(self.noun(table))} {self.describe(comparison, table).modifier}"
            return Description(self.say("[with|with|that have|linked to] {other}", other=other), f"have {other}")
        label = self.label(column, subject)
        if comparison.operator == "like":
            return self._pattern(label, str(constants(comparison)[0]))
        if (idiom := self._idiom(comparison, label, table)) and self.chance(0.8):
            return Description(idiom, f"are {idiom}")
        bound, ranged = self.bound(comparison), self.profile.roles[column] in ("number", "date")
        if comparison.operator == "!=":
            had = f"{indefinite(label)} other than {bound.removeprefix('not ')}"
        elif comparison.operator == "=" and (not ranged or self.profile.roles[column] == "date"):
            had = self.say("[the |]{label} {bound}", label=label, bound=bound)
        else:
            of = "of " if re.match(r"at |no |more |[\W\d]", bound) else ""
            had = f"{indefinite(label)} {of}{bound}"
        verb = "are" if singular(label) != label else "is"
        forms = ("with {had}", "with {had}", "whose {label} {verb} {bound}", "[whose|where the] {label} {verb} {bound}")
        return Description(self.say(*forms, had=had, label=label, verb=verb, bound=bound), f"have {had}")

    def _pattern(self, label: str, pattern: str) -> Description:
        verb, participle = ("contains", "containing") if pattern[0] == "%" else ("starts with", "starting with")
        if singular(label) != label:
            verb = verb.replace("s with", " with").removesuffix("s")
        part = self.say("['{part}'|\"{part}\"|{part}]" if len(pattern) > 4 else "'{part}'", part=pattern.strip("%"))
        had = f"{indefinite(label)} {self.rng.choice([participle, f'that {verb}'])} {part}"
        return Description(self.rng.choice([f"with {had}", f"whose {label} {verb} {part}"]), f"have {had}")

    def _idiom(self, comparison: Comparison, label: str, table: int) -> str | None:
        """A phrase that implies its column, as "in Oslo" does."""
        operator, value = comparison.operator, self.value(constants(comparison)[0])
        forms: dict[str, str] = {}
        if label in _PLACES and isinstance(constants(comparison)[0], str):
            place = "[in|from]" if self.is_person(table) else "[in|in|located in]"
            forms = {"=": place, "!=": f"not {place}"}
        elif label in ("name", "title"):
            forms = {"=": "[named|called]" if label == "name" else "[titled|called]"}
        elif label == "age":
            forms = {">": "older than", "<": "younger than", "=": "aged"}
        elif label == "price":
            forms = {">": "[more expensive than|priced above]", "<": "[cheaper than|priced below]"}
        elif label in ("built", "founded", "opened") and self.profile.roles[column_of(comparison)] == "date":
            forms = {"=": f"{label} in", ">": f"{label} after", "<": f"{label} before"}
        elif label == "date":
            forms = {"=": "[on|dated]", ">": "[after|dated after]", "<": "[before|dated before]"}
        elif label == "year" and len(self.profile.columns(table, "date")) == 1:
            forms = {"=": "from", ">": "from after", "<": "from before"}
        return f"{self.say(forms[operator])} {value}" if operator in forms else None


def item(column: int, aggregate: Aggregate | None = None) -> Item:
    """A column, or an aggregate of one."""
    return Item(ColumnRef(column), aggregate)


def column_of(comparison: Comparison) -> int:
    """The column on the left of a comparison that has one."""
    assert comparison.item.column is not None
    return comparison.item.column.id


def constants(comparison: Comparison) -> list[Cell]:
    """The literals on the right of a comparison."""
    return [operand.value for operand in comparison.operands if isinstance(operand, Value)]
