"""A question that asks for a whole query, and so needs none of the turns that led to it."""

from zoo.sql.synthesis.choices import NotApplicableError, require
from zoo.sql.synthesis.edits.focus import Focus, focus_on
from zoo.sql.synthesis.rules import COUNT, is_grounded
from zoo.sql.synthesis.wording import SHOW, Speaker, constants
from zoo.sql.tree import Comparison, Item, Query, comparisons
from zoo.text.english import plural, series


def whole_question(query: Query, speaker: Speaker) -> str | None:
    """The question for one of the synthesiser's queries. There is none for nested SQL, or for a set operation."""
    focus = focus_on(query, speaker.schema)
    if not focus.simple or not all(0 < len(constants(test)) == len(test.operands) for test in comparisons(query)):
        return None
    try:
        text = _Wording(focus, speaker).question()
    except NotApplicableError:
        return None
    return text[0].upper() + text[1:] if is_grounded(query, text) else None


class _Wording:
    def __init__(self, focus: Focus, speaker: Speaker) -> None:
        self.focus, self.query, self.subject, self.speaker = focus, focus.query, focus.subject, speaker

    def question(self) -> str:
        query, speaker = self.query, self.speaker
        filters = " or ".join(
            " and ".join(speaker.describe(test, self.subject).modifier for test in tests) for tests in query.where
        )
        rows = f"{speaker.nouns(self.subject)} {filters}".rstrip()
        rest = self.groups() + self.order()
        if query.select == (COUNT,) and not rest:
            return speaker.say("how many {rows} are there?", "[what is|find|count] the number of {rows}?", rows=rows)
        many = self.focus.lists_rows and query.limit != 1
        shown = "different " * query.distinct + series([self.item(item, many) for item in query.select])
        asking = "what are" if many or len(query.select) > 1 else "what is"
        forms = (
            f"{SHOW} the {{shown}} [of|for] {{rows}}{{rest}}.",
            f"{asking} the {{shown}} of [the |]{{rows}}{{rest}}?",
        )
        return speaker.say(*forms, shown=shown, rows=rows, rest=rest)

    def item(self, item: Item, many: bool = False) -> str:
        require(not item.arithmetic)
        if item.column is None:
            return f"number of {self.counted()}" if item.aggregate else "details"
        label = self.speaker.label(item.column.id, self.subject)
        if item.aggregate == "count":
            return f"number of {'different ' * item.distinct}{plural(label)}"
        if item.aggregate:
            return self.speaker.measure(item.aggregate, item.column.id, self.subject)
        return plural(label) if many else label

    def counted(self) -> str:
        return self.speaker.nouns(self.subject if self.focus.grain is None else self.focus.grain)

    def groups(self) -> str:
        keys = [self.speaker.label(column.id, self.subject) for column in self.query.group_by]
        tests = " or ".join(" and ".join(map(self.group_test, tests)) for tests in self.query.having)
        return f" for each {series(keys)} {tests}".rstrip() if keys else ""

    def group_test(self, test: Comparison) -> str:
        if test.item == COUNT:
            require(test.operator in (">", "<", ">=", "="))
            return f"with {self.speaker.how_many(test)} {self.counted()}"
        require(test.item.column)
        return f"where the {self.item(test.item)} is {self.speaker.bound(test)}"

    def order(self) -> str:
        if not self.query.order_by:
            return ""
        keys, limit = self.query.order_by, self.query.limit
        if limit is None:
            return ", sorted by " + " and then by ".join(self.item(k.item) + " descending" * k.descending for k in keys)
        require(len(keys) == 1)
        extreme = self.speaker.say("[highest|largest]" if keys[0].descending else "[lowest|smallest]")
        return f"{'' if limit == 1 else f', for the {limit}'} with the {extreme} {self.item(keys[0].item)}"
