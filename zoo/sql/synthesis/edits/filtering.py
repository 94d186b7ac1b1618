"""Follow-ups that change which rows are meant."""

from dataclasses import replace

from zoo.sql.synthesis import choices
from zoo.sql.synthesis.choices import narrowed, pick, require
from zoo.sql.synthesis.edits.focus import Focus
from zoo.sql.synthesis.wording import Description, Draft, Speaker, column_of, constants, item
from zoo.sql.tree import INEQUALITIES, Comparison, Item, Query, Value
from zoo.text.english import indefinite


def _narrow(focus: Focus, speaker: Speaker, query: Query, table: int, words: Description) -> Draft:
    """Ask for fewer rows. "Which of them" would be wrong after a LIMIT or an aggregate, which WHERE comes before."""
    if focus.lists_rows and query.limit is None and not query.distinct:
        forms = [
            "which of [them|those|these|those {rows}] {predicate}?",
            "which [ones|of them] {predicate}?",
            "[only|just|now only] [show |list |keep |][those|the ones] {modifier}.",
            "[narrow that down|limit that|restrict the list] to [those|the ones|{rows}] {modifier}.",
            "[of those|among them], which {predicate}?",
        ]
    elif focus.summarises and query.select[0].aggregate == "count" and not query.select[0].distinct:
        forms = ["[and |]how many of [them|those|these] {predicate}?"] * 3 + ["[only|just] count those {modifier}."]
    else:
        forms = [
            "[only|just] [consider|include|look at] [the |]{rows} {modifier}.",
            "what if we only [consider|include|look at] {rows} {modifier}?",
            "[same question|do the same|same thing], but only for [the |]{rows} {modifier}.",
            "and among just the {rows} {modifier}?",
        ]
    return speaker.draft(query, *forms, rows=speaker.nouns(table), modifier=words.modifier, predicate=words.predicate)


def _filtered_table(focus: Focus, speaker: Speaker) -> int:
    """The subject, except that groups by a category are filtered through the rows that they gather."""
    require(focus.simple)
    by_category = any(speaker.profile.roles[column.id] != "key" for column in focus.query.group_by)
    return focus.grain if by_category and focus.grain is not None else focus.subject


def _plain_tests(focus: Focus) -> tuple[Comparison, ...]:
    """The comparisons of a WHERE without OR that compare a bare column with constants."""
    require(focus.simple and len(focus.query.where) == 1)
    return tuple(
        test
        for test in focus.query.where[0]
        if test.item.column
        and test.item == item(test.item.column.id)
        and test.operator in ("=", "!=", "like", *INEQUALITIES)
        and len(constants(test)) == len(test.operands)
        and sum(other.item == test.item for other in focus.query.where[0]) == 1
    )


def _without(query: Query, old: Comparison) -> Query:
    kept = tuple(test for test in query.where[0] if test != old)
    return replace(query, where=(kept,) if kept else ())


def _swapped(query: Query, old: Comparison, new: Comparison) -> Query:
    return replace(query, where=(tuple(new if test == old else test for test in query.where[0]),))


def _other_value(focus: Focus, speaker: Speaker, old: Comparison) -> Comparison:
    values = choices.present_values(speaker, _without(focus.query, old), column_of(old))
    value = pick(speaker, [cell for cell in values if str(cell).lower() != str(constants(old)[0]).lower()])
    return replace(old, operands=(Value(value),))


def add_filter(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the rows that meet one more condition."""
    table = _filtered_table(focus, speaker)
    comparison = choices.condition(speaker, focus.query, choices.filter_column(speaker, focus.query, table))
    return _narrow(focus, speaker, narrowed(focus.query, comparison), table, speaker.describe(comparison, table))


def filter_related(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the rows whose related row meets a condition."""
    table = _filtered_table(focus, speaker)
    require(Item() not in focus.query.select)
    # A join to many rows repeats each row, which would distort counts, sums and limits.
    may_repeat = focus.lists_rows and focus.query.limit is None
    routes = [route for route in speaker.profile.routes(table) if may_repeat or not route[0].to_many]
    route = pick(speaker, routes)
    query = choices.joined(focus.query, route)
    require(len(query.tables) <= 4)
    comparison = choices.condition(speaker, query, choices.filter_column(speaker, query, route[-1].table))
    return _narrow(focus, speaker, narrowed(query, comparison), table, speaker.describe(comparison, table))


def filter_by_average(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the rows above or below the average of the whole table."""
    table = _filtered_table(focus, speaker)
    require(len(focus.query.where) < 2 and not focus.query.group_by)
    tested = [test.item for alternative in focus.query.where for test in alternative]
    column = pick(speaker, [c for c in speaker.profile.columns(table, "number") if item(c) not in tested])
    comparison, side = choices.against_average(speaker, table, column)
    average = "the [overall average|average of all {rows}]" if focus.query.where else "[the |]average"
    label = indefinite(speaker.label(column, table))
    had = speaker.say("{label} {side} " + average, label=label, side=side, rows=speaker.nouns(table))
    return _narrow(focus, speaker, narrowed(focus.query, comparison), table, Description(f"with {had}", f"have {had}"))


def filter_by_membership(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the rows that another table refers to, or those that it does not."""
    require(focus.simple and not focus.query.group_by and len(focus.query.tables) == 1 and len(focus.query.where) < 2)
    link, negated = choices.child_link(speaker, focus.subject), speaker.chance(0.7)
    comparison = choices.membership(link, "not in" if negated else "in")
    require(all(test.item != comparison.item for alternative in focus.query.where for test in alternative))
    had = f"no {speaker.nouns(link.table)}" if negated else f"at least one {speaker.noun(link.table)}"
    words = Description(f"with {had}", f"have {had}")
    return _narrow(focus, speaker, narrowed(focus.query, comparison), focus.subject, words)


def replace_filter(focus: Focus, speaker: Speaker) -> Draft:
    """Put a condition on another column in place of the only one."""
    old, table = pick(speaker, _plain_tests(focus)), _filtered_table(focus, speaker)
    require(len(focus.query.where[0]) == 1)
    new = choices.condition(speaker, _without(focus.query, old), choices.filter_column(speaker, focus.query, table))
    return speaker.draft(
        _swapped(focus.query, old, new),
        "[what|how] about [the {rows}|{rows}|the ones] {modifier} instead?",
        "[instead|forget that condition], [use|look at|take] [the |]{rows} {modifier}.",
        "[do the same|same question] for [the |]{rows} {modifier} instead.",
        rows=speaker.nouns(table),
        modifier=speaker.describe(new, table).modifier,
    )


def change_value(focus: Focus, speaker: Speaker) -> Draft:
    """Ask the same about another value."""
    old = pick(speaker, [test for test in _plain_tests(focus) if test.operator in ("=", "<", "<=", ">", ">=")])
    new, table = _other_value(focus, speaker, old), _filtered_table(focus, speaker)
    forms = ["[change|switch] {old} to {value}.", "[use|try] {value} instead of {old}."]
    if len(focus.query.where[0]) == 1 or (old.operator == "=" and isinstance(constants(new)[0], str)):
        forms += ["[what about|what about|how about|and] {bound}?"] * 4 + ["[now|same for|and for] {bound}."]
        forms += ["[what|how] about [those|the ones] {modifier}?"] * 2
    else:
        require(sum(constants(old)[0] in constants(test) for test in focus.query.where[0]) == 1)
    return speaker.draft(
        _swapped(focus.query, old, new),
        *forms,
        old=speaker.value(constants(old)[0]),
        value=speaker.value(constants(new)[0]),
        bound=speaker.bound(new),
        modifier=speaker.describe(new, table).modifier,
    )


def change_operator(focus: Focus, speaker: Speaker) -> Draft:
    """Compare the same column in another way."""
    old, table = pick(speaker, _plain_tests(focus)), _filtered_table(focus, speaker)
    new = choices.condition(speaker, _without(focus.query, old), column_of(old))
    require(new.operator != old.operator)
    forms = [
        "[what|how] about [those|the ones|{rows}] {modifier} instead?",
        "[make that|change it to] {rows} {modifier}.",
    ]
    if len(focus.query.where[0]) > 1:
        forms = ["keep the rest, but [take|use] [those|the ones] {modifier} instead."]
    modifier = speaker.describe(new, table).modifier
    return speaker.draft(_swapped(focus.query, old, new), *forms, rows=speaker.nouns(table), modifier=modifier)


def add_alternative(focus: Focus, speaker: Speaker) -> Draft:
    """Let in the rows that meet another condition."""
    old, table = pick(speaker, _plain_tests(focus)), _filtered_table(focus, speaker)
    require(len(focus.query.where[0]) == 1)
    if old.operator == "=":
        new = _other_value(focus, speaker, old)
    else:
        new = choices.condition(speaker, _without(focus.query, old), choices.filter_column(speaker, focus.query, table))
    return speaker.draft(
        replace(focus.query, where=((old,), (new,))),
        "[also include|add|also take in] [those|the ones|the {rows}] {modifier}.",
        "include [those|the ones|{rows}] {modifier} [too|as well].",
        "[can you|could we] also include [those|{rows}] {modifier}?",
        rows=speaker.nouns(table),
        modifier=speaker.describe(new, table).modifier,
    )


def drop_filter(focus: Focus, speaker: Speaker) -> Draft:
    """Remove a condition."""
    old, table = pick(speaker, _plain_tests(focus)), _filtered_table(focus, speaker)
    forms = [
        "[drop|remove|ignore|forget] the [{label} condition|{label} filter|condition on {label}].",
        "[same thing|do that again], [regardless of|whatever the] {label}.",
    ]
    if len(focus.query.where[0]) == 1:
        forms += ["[what about|how about|and] for all {rows}?", "[now do|do] that for all [the |]{rows}."]
    label = speaker.label(column_of(old), table)
    return speaker.draft(_without(focus.query, old), *forms, label=label, rows=speaker.nouns(table))
