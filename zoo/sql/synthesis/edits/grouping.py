"""Follow-ups that form groups, or choose among them."""

from dataclasses import replace

from zoo.sql.synthesis import choices
from zoo.sql.synthesis.choices import pick, require
from zoo.sql.synthesis.edits.focus import Focus
from zoo.sql.synthesis.rules import COUNT
from zoo.sql.synthesis.wording import Draft, Speaker, item
from zoo.sql.tree import ColumnRef, Comparison, Item, Ordering, Query, comparisons


def _per_parent(focus: Focus, speaker: Speaker) -> tuple[Query, int]:
    """The listed rows grouped with the rows that refer to them, and the table of those."""
    require(focus.lists_rows and focus.countable and Item() not in focus.query.select)
    link = choices.child_link(speaker, focus.subject)
    require(all(test.item != item(link.pairs[0][0]) for test in comparisons(focus.query)))
    return replace(choices.per_parent(focus.query, link), order_by=()), link.table


def _counted(focus: Focus, speaker: Speaker) -> int:
    """The table whose rows are counted in each group."""
    require(focus.has_groups and focus.shown and focus.query.limit is None)
    return pick(speaker, [] if focus.grain is None else [focus.grain])


def _amount(speaker: Speaker, bound: Comparison, table: int) -> str:
    return f"{speaker.how_many(bound)} {speaker.noun(table) if choices.ONE in bound.operands else speaker.nouns(table)}"


def add_grouping(focus: Focus, speaker: Speaker) -> Draft:
    """Give a count, or the aggregates already asked for, for each value of a category."""
    require(focus.countable)
    column = choices.free_column(speaker, focus.query, speaker.profile.columns(focus.subject, "category"))
    require(all(selected.column != ColumnRef(column) for selected in focus.query.select if selected.aggregate))
    if focus.summarises:
        figures = focus.query.select
        forms = [
            "[break that down|split that|show that] by {label}.",
            "[what about|and|how about] [for each|per] {label}?",
        ]
    else:
        figures = (COUNT,)
        forms = ["how many [of them |]are there [for each|per] {label}?", "count [them|those] by {label}."]
    query = replace(focus.query, select=(item(column), *figures), group_by=(ColumnRef(column),), order_by=())
    return speaker.draft(query, *forms, label=speaker.label(column, focus.subject))


def most_common(focus: Focus, speaker: Speaker) -> Draft:
    """Ask which value of a category most of the rows have."""
    require(focus.countable)
    column = choices.free_column(speaker, focus.query, speaker.profile.columns(focus.subject, "category"))
    descending = speaker.chance(0.8)
    query = replace(focus.query, select=(item(column),), group_by=(ColumnRef(column),))
    return speaker.draft(
        replace(query, order_by=(Ordering(COUNT, descending),), limit=1),
        "[what is|what's] the {most} [common|frequent] {label} among [them|those {rows}]?",
        "which {label} [is {most} common among them|occurs {most} often among those]?",
        most="most" if descending else "least",
        label=speaker.label(column, focus.subject),
        rows=speaker.nouns(focus.subject),
    )


def add_group_filter(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the groups, or the listed rows, that have a certain number of rows."""
    query, table = _per_parent(focus, speaker) if focus.lists_rows else (focus.query, _counted(focus, speaker))
    require(not query.having and query.order_by == focus.query.order_by)
    bound = choices.count_bound(speaker)
    return speaker.draft(
        replace(query, having=((bound,),)),
        "which [of them|of those|ones] have {amount}?",
        "[only|just] [show |keep |list |][those|the ones] [with|that have] {amount}.",
        amount=_amount(speaker, bound, table),
    )


def top_group(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the group, or the listed row, with the most or the fewest rows, or with the extreme of its aggregate."""
    query, table = _per_parent(focus, speaker) if focus.lists_rows else (focus.query, _counted(focus, speaker))
    figures, descending = [selected for selected in query.select if selected.aggregate], speaker.chance(0.75)
    figure = pick(speaker, figures or [COUNT])
    if figure == COUNT:
        best = speaker.say("[most|most|largest number of]" if descending else "[fewest|smallest number of]")
        best += f" {speaker.nouns(table)}"
    else:
        best = _best_figure(focus, speaker, figure, descending)
    shown = tuple(selected for selected in query.select if not selected.aggregate)
    person = speaker.is_person(focus.subject) and table != focus.subject
    return speaker.draft(
        replace(query, select=shown, order_by=(Ordering(figure, descending),), limit=1),
        "{which} has the {best}?",
        which=speaker.say("[who|who|which of them]" if person else "which [one|one|of them|of those]"),
        best=best,
    )


def _best_figure(focus: Focus, speaker: Speaker, figure: Item, descending: bool) -> str:
    require(figure.aggregate in ("avg", "sum") and figure.column and not figure.arithmetic)
    assert figure.aggregate and figure.column
    measure = speaker.measure(figure.aggregate, figure.column.id, focus.subject)
    return f"{speaker.extreme(figure.column.id, descending)} {measure}"


def sort_groups(focus: Focus, speaker: Speaker) -> Draft:
    """Sort the groups by their count."""
    table, descending = _counted(focus, speaker), speaker.chance(0.65)
    require(COUNT in focus.query.select and not focus.query.order_by)
    return speaker.draft(
        replace(focus.query, order_by=(Ordering(COUNT, descending),)),
        "[sort|order] [them|that|the results] by [the count|that number|the number of {rows}]{direction}.",
        rows=speaker.nouns(table),
        direction=speaker.say(
            "[ in descending order|, highest first| from most to fewest]"
            if descending
            else "[ in ascending order|, lowest first| from fewest to most]"
        ),
    )


def show_count(focus: Focus, speaker: Speaker) -> Draft:
    """Also show how many rows each group, or each listed row, has."""
    if focus.lists_rows:
        require(not focus.query.order_by)
        query, table = _per_parent(focus, speaker)
    else:
        require(focus.has_groups and focus.shown and COUNT not in focus.query.select)
        query, table = focus.query, pick(speaker, [] if focus.grain is None else [focus.grain])
    one = "do they" if speaker.is_person(focus.subject) and table != focus.subject else "does it"
    return speaker.draft(
        replace(query, select=(*query.select, COUNT)),
        "[and |]how many {rows} {each} have?",
        "[also show|add|include] the number of {rows}{for_each}.",
        rows=speaker.nouns(table),
        each=one if query.limit == 1 else speaker.say("does each [one |of them |]").strip(),
        for_each="" if query.limit == 1 else " for each",
    )
