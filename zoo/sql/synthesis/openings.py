"""Questions that start a topic and need no context."""

from collections.abc import Callable
from dataclasses import replace

from zoo.sql.synthesis import choices
from zoo.sql.synthesis.choices import first_columns, narrowed, pick, require, select
from zoo.sql.synthesis.rules import COUNT
from zoo.sql.synthesis.wording import SHOW, Draft, Speaker, item
from zoo.sql.tree import ColumnRef, Item, Ordering, Query, SetOperator, Source
from zoo.text.english import indefinite, plural


def _ask(speaker: Speaker, query: Query, table: int, which: str, predicate: str | None = None) -> Draft:
    """Ask for the selected columns of the rows that `which` describes."""
    shown = [selected.column.id for selected in query.select if selected.column]
    rows = f"{speaker.nouns(table)} {which}".rstrip()
    forms = [
        f"{SHOW} the {{columns}} of [the |all |all the |]{{rows}}.",
        f"{SHOW} the {{columns}} [of|for] [the |all |]{{rows}}.",
        "what are the {columns} of [the |all |]{rows}?",
        "[can|could] you [list|show|give me] the {columns} of [the|all] {rows}?",
        "[I want|I'd like|I need] [to see |]the {columns} of [the|all] {rows}.",
    ]
    if shown == [speaker.profile.name_column(table)] and speaker.label(shown[0], table) in ("name", "title"):
        forms += ["[name|list|show] [the|all|all the] {rows}.", "{what} are the {rows}?"]
        forms += ["which {nouns} {predicate}?"] * (4 if predicate else 0)
    slots = {"rows": rows, "nouns": speaker.nouns(table), "what": "who" if speaker.is_person(table) else "what"}
    return speaker.draft(query, *forms, columns=speaker.labels(shown, table), predicate=predicate, **slots)


def _sometimes_filtered(speaker: Speaker, query: Query, table: int, probability: float) -> tuple[Query, str]:
    """The query, perhaps with a condition, and the words for its rows."""
    if table in speaker.profile.empty or not speaker.chance(probability):
        return query, speaker.nouns(table)
    comparison = choices.condition(speaker, query, choices.filter_column(speaker, query, table))
    return narrowed(query, comparison), f"{speaker.nouns(table)} {speaker.describe(comparison, table).modifier}"


def everything(speaker: Speaker, table: int) -> Draft:
    """All columns of a table."""
    query, rows = _sometimes_filtered(speaker, Query((Item(),), (Source(table),)), table, 0.3)
    return speaker.draft(
        query,
        "[show|show me|give me|list] [all|all the] [information|details|data] [about|on|for] [the |]{rows}.",
        "[tell|show] me everything about [the |]{rows}.",
        "what do we know about the {rows}?",
        rows=rows,
    )


def listing(speaker: Speaker, table: int) -> Draft:
    """Some columns of all rows."""
    return _ask(speaker, select(table, first_columns(speaker, table)), table, "")


def filtered(speaker: Speaker, table: int) -> Draft:
    """Some columns of the rows that meet a condition."""
    query = select(table, first_columns(speaker, table))
    comparison = choices.condition(speaker, query, choices.filter_column(speaker, query, table))
    words = speaker.describe(comparison, table)
    return _ask(speaker, narrowed(query, comparison), table, words.modifier, words.predicate)


def filtered_by_related(speaker: Speaker, table: int) -> Draft:
    """The rows whose related row, one or two foreign keys away, meets a condition."""
    route = pick(speaker, speaker.profile.routes(table))
    query = choices.joined(select(table, first_columns(speaker, table)), route)
    comparison = choices.condition(speaker, query, choices.filter_column(speaker, query, route[-1].table))
    words = speaker.describe(comparison, table)
    return _ask(speaker, narrowed(query, comparison), table, words.modifier, words.predicate)


def with_related(speaker: Speaker, table: int) -> Draft:
    """Columns of each row and of the row it refers to."""
    link = pick(speaker, [link for link in speaker.profile.links(table) if not link.to_many])
    near, other = first_columns(speaker, table, most=2), first_columns(speaker, link.table, link.far_columns, most=1)
    return speaker.draft(
        choices.joined(select(table, near + other), (link,)),
        f"for [each|every] {{noun}}, {SHOW} the {{own}} and the {{other}} of {{its}} {{parent}}.",
        f"{SHOW} the {{own}} of each {{noun}} [along with|together with|and] {{its}} {{parent}}'s {{other}}.",
        noun=speaker.noun(table),
        own=speaker.labels(near, table, many=False),
        other=speaker.labels(other, link.table, many=False),
        its="their" if speaker.is_person(table) else "its",
        parent=speaker.noun(link.table),
    )


def counted(speaker: Speaker, table: int) -> Draft:
    """The number of rows."""
    query, rows = _sometimes_filtered(speaker, Query((COUNT,), (Source(table),)), table, 0.5)
    return speaker.draft(
        query,
        "how many {rows} [are there|are there|do we have|are on record]?",
        "[what is|what's] the [total |]number of {rows}?",
        "[count the|find the number of|give me the number of|tell me the number of] {rows}.",
        rows=rows,
    )


def different(speaker: Speaker, table: int) -> Draft:
    """The distinct values of a category."""
    column = pick(speaker, speaker.profile.columns(table, "category"))
    return speaker.draft(
        replace(select(table, [column]), distinct=True),
        f"{SHOW} [the|all] [different|distinct|unique] {{labels}} of [the |]{{rows}}.",
        "what are the [different|distinct] {labels} [of|among] [the |]{rows}?",
        labels=speaker.labels([column], table),
        rows=speaker.nouns(table),
    )


def summary(speaker: Speaker, table: int) -> Draft:
    """An aggregate of a number."""
    column = pick(speaker, speaker.profile.columns(table, "number"))
    aggregate = pick(speaker, choices.aggregates(speaker, column))
    query, rows = _sometimes_filtered(speaker, Query((item(column, aggregate),), (Source(table),)), table, 0.35)
    return speaker.draft(
        query,
        "[what is|what's] the {measure} [of|for|across] [the |all |]{rows}?",
        "[find|give me|show|tell me|work out] the {measure} of [the |all |]{rows}.",
        measure=speaker.measure(aggregate, column, table),
        rows=rows,
    )


def ranked(speaker: Speaker, table: int) -> Draft:
    """The first few rows by a number or a date."""
    column = pick(speaker, speaker.profile.columns(table, "number", "date"))
    shown, descending = first_columns(speaker, table, [column], most=2), speaker.chance(0.7)
    limit = speaker.rng.choice([1, 1, 1, 3, 5])
    query = replace(select(table, shown), order_by=(Ordering(item(column), descending),), limit=limit)
    number, noun = ("", speaker.noun(table)) if limit == 1 else (f"{limit} ", speaker.nouns(table))
    word = speaker.superlative(column, descending)
    by = f"with the {speaker.extreme(column, descending)} {speaker.label(column, table)}"
    return speaker.draft(
        query,
        "what {verb} the {columns} of the {rows}?",
        f"{SHOW} the {{columns}} of the {{rows}}.",
        verb="is" if limit == len(shown) == 1 else "are",
        columns=speaker.labels(shown, table, many=limit > 1),
        rows=f"{number}{word} {noun}" if word and speaker.chance(0.7) else f"{number}{noun} {by}",
    )


def grouped(speaker: Speaker, table: int) -> Draft:
    """A count or an aggregate for each value of a category."""
    column = pick(speaker, speaker.profile.columns(table, "category"))
    query = Query((item(column), COUNT), (Source(table),), group_by=(ColumnRef(column),))
    slots = {"rows": speaker.nouns(table), "label": speaker.label(column, table)}
    if (numbers := speaker.profile.columns(table, "number")) and speaker.chance(0.4):
        number = pick(speaker, numbers)
        aggregate = pick(speaker, choices.aggregates(speaker, number))
        return speaker.draft(
            replace(query, select=(item(column), item(number, aggregate))),
            "what is the {measure} of [the |]{rows} [for each|per|by] {label}?",
            f"for each {{label}}, {SHOW} the {{measure}} of [the |]{{rows}}.",
            measure=speaker.measure(aggregate, number, table),
            **slots,
        )
    return speaker.draft(
        query,
        "how many {rows} are there [for each|per] {label}?",
        f"{SHOW} the number of {{rows}} [for each|per|by] {{label}}.",
        "[count the|count] {rows} by {label}.",
        "for each {label}, how many {rows} are there?",
        **slots,
    )


def frequent(speaker: Speaker, table: int) -> Draft:
    """The values of a category that many rows have, or the most."""
    column = pick(speaker, speaker.profile.columns(table, "category"))
    query = replace(select(table, [column]), group_by=(ColumnRef(column),))
    label, rows = speaker.label(column, table), speaker.nouns(table)
    if speaker.chance(0.5):
        return speaker.draft(
            replace(query, order_by=(Ordering(COUNT, descending=True),), limit=1),
            "which {label} has the [most|largest number of] {rows}?",
            "what is the most [common|frequent] {label} [of|among] [the |]{rows}?",
            label=label,
            rows=rows,
        )
    bound = choices.count_bound(speaker)
    return speaker.draft(
        replace(query, having=((bound,),)),
        "which {labels} have {bound} {rows}?",
        f"{SHOW} the {{labels}} [with|that have|shared by] {{bound}} {{rows}}.",
        labels=plural(label),
        bound=speaker.how_many(bound),
        rows=speaker.noun(table) if bound.operands[0] == choices.ONE else rows,
    )


def by_related_count(speaker: Speaker, table: int) -> Draft:
    """How many rows refer to each row, or which row has the most."""
    link = choices.child_link(speaker, table)
    shown = first_columns(speaker, table, most=1)
    query = choices.per_parent(select(table, shown), link)
    label = speaker.label(shown[0], table)
    slots = {"label": label, "noun": speaker.noun(table), "others": speaker.nouns(link.table)}
    if speaker.chance(0.4):
        forms = [f"{SHOW} the {{label}} of each {{noun}} and [the number of {{others}}|how many {{others}} each has]."]
        forms += ["how many {others} does each {noun} have?"] if label == "name" else []
        return speaker.draft(replace(query, select=(*query.select, COUNT)), *forms, **slots)
    forms = ["what is the {label} of the {noun} with the [most|largest number of] {others}?"]
    if label == "name":
        forms += ["which {noun} has the most {others}?"] * 2
    return speaker.draft(replace(query, order_by=(Ordering(COUNT, descending=True),), limit=1), *forms, **slots)


def beyond_average(speaker: Speaker, table: int) -> Draft:
    """The rows above or below a column's average."""
    column = pick(speaker, speaker.profile.columns(table, "number"))
    comparison, side = choices.against_average(speaker, table, column)
    had = speaker.say("{label} {side} [the |]average", label=indefinite(speaker.label(column, table)), side=side)
    query = narrowed(select(table, first_columns(speaker, table)), comparison)
    return _ask(speaker, query, table, f"with {had}", f"have {had}")


def unrelated(speaker: Speaker, table: int) -> Draft:
    """The rows that nothing in another table refers to."""
    link = choices.child_link(speaker, table)
    query = narrowed(select(table, first_columns(speaker, table)), choices.membership(link, "not in"))
    others = speaker.nouns(link.table)
    which = speaker.say("[with no|without any|that have no|that do not have any] {others}", others=others)
    return _ask(speaker, query, table, which, speaker.say("[have no|don't have any] {others}", others=others))


def combined(speaker: Speaker, table: int) -> Draft:
    """A set operation on the values of a category in two groups of rows."""
    column = pick(speaker, speaker.profile.columns(table, "category"))
    query = select(table, [column])
    tests = [choices.condition(speaker, query, choices.filter_column(speaker, query, table)) for _ in range(2)]
    require(tests[0] != tests[1])
    forms: dict[SetOperator, str] = {
        "intersect": "have both {rows} {first} and {rows} {second}",
        "except": "have {rows} {first} but [no|not any] {rows} {second}",
        "union": "have either {rows} {first} or {rows} {second}",
    }
    operator = pick(speaker, list(forms))
    return speaker.draft(
        replace(narrowed(query, tests[0]), compound=(operator, narrowed(query, tests[1]))),
        f"which {{labels}} {forms[operator]}?",
        f"{SHOW} the {{labels}} that {forms[operator]}.",
        labels=speaker.labels([column], table),
        rows=speaker.nouns(table),
        first=speaker.describe(tests[0], table).modifier,
        second=speaker.describe(tests[1], table).modifier,
    )


OPENINGS: dict[Callable[[Speaker, int], Draft], float] = {
    everything: 1.5,
    listing: 6,
    filtered: 6,
    filtered_by_related: 3,
    with_related: 1.5,
    counted: 3,
    different: 1,
    summary: 2,
    ranked: 2,
    grouped: 2.5,
    frequent: 1.5,
    by_related_count: 2.5,
    beyond_average: 1,
    unrelated: 1.5,
    combined: 1.5,
}
"""Each kind of opening, with the weight by which it is tried."""
