"""Follow-ups that change what is shown."""

from dataclasses import replace

from zoo.sql.synthesis import choices
from zoo.sql.synthesis.choices import fixed_columns, other_columns, pick, require
from zoo.sql.synthesis.edits.focus import Focus
from zoo.sql.synthesis.rules import COUNT
from zoo.sql.synthesis.wording import SHOW, Draft, Speaker, item
from zoo.sql.tree import Item, Query


def _shows_subject_rows(focus: Focus, speaker: Speaker) -> bool:
    """Whether each row of the answer is one of the subject's, so that its other columns can be shown."""
    if focus.has_groups and focus.shown and focus.grain != focus.subject:
        return speaker.profile.roles[focus.query.group_by[0].id] == "key"
    return focus.lists_rows and not focus.query.distinct


def _words(focus: Focus, speaker: Speaker, columns: list[int]) -> dict[str, str]:
    """The slots that speak of columns of the one row, or the several, in the last answer."""
    one = focus.query.limit == 1 or speaker.profile.name_column(focus.subject) in fixed_columns(focus.query)
    noun = speaker.noun(focus.subject)
    return {
        "columns": speaker.labels(columns, focus.subject, many=not one),
        "their": "its" if one and not speaker.is_person(focus.subject) else "their",
        "are": "is" if one and len(columns) == 1 else "are",
        "those": f"that {noun}" if one else speaker.say("[those|these] {rows}", rows=speaker.nouns(focus.subject)),
    }


def replace_selection(focus: Focus, speaker: Speaker) -> Draft:
    """Show other columns of the same rows."""
    require(_shows_subject_rows(focus, speaker))
    require(not any(selected.aggregate for selected in focus.query.select))
    columns = other_columns(speaker, focus.subject, focus.shown + fixed_columns(focus.query))
    instead = "[.| only.]" if Item() in focus.query.select else " instead."
    return speaker.draft(
        replace(focus.query, select=tuple(item(column) for column in columns)),
        "what {are} {their} {columns}?",
        "what {are} the {columns} of {those}?",
        f"{SHOW} {{their}} {{columns}}{instead}",
        "[just|only] [show|give me|list] [the|{their}] {columns}.",
        "[I only need|I just want|now just] [the|{their}] {columns}.",
        **_words(focus, speaker, columns),
    )


def extend_selection(focus: Focus, speaker: Speaker) -> Draft:
    """Show more columns."""
    require(_shows_subject_rows(focus, speaker) and Item() not in focus.query.select)
    columns = other_columns(speaker, focus.subject, focus.shown + fixed_columns(focus.query), most=2)
    return speaker.draft(
        replace(focus.query, select=(*focus.query.select, *(item(column) for column in columns))),
        "also [show|list|give me|include] {their} {columns}.",
        "[add|include] [the|{their}] {columns}[| too| as well].",
        "[can|could] you [also show|add|include] [the|{their}] {columns}?",
        "[show|give me|I'd like|and] {their} {columns} [too|as well].",
        "also [show|give] the {columns} of {those}.",
        **_words(focus, speaker, columns),
    )


def select_related(focus: Focus, speaker: Speaker) -> Draft:
    """Also show a column of the row that each row refers to."""
    require(focus.lists_rows and not focus.query.distinct and Item() not in focus.query.select)
    routes = [route for route in speaker.profile.routes(focus.subject) if not any(link.to_many for link in route)]
    route = pick(speaker, routes)
    (column,) = choices.first_columns(speaker, route[-1].table, focus.shown + route[-1].far_columns, most=1)
    query = choices.joined(focus.query, route)
    return speaker.draft(
        replace(query, select=(*query.select, item(column))),
        "also [show|give me|include] the {label} of {their} {other}.",
        "[add|include] the {other}'s {label}[| too| as well].",
        "[can|could] you [add|also show] the {label} of the {other}?",
        "[show|list] the {columns} [too|as well].",
        label=speaker.label(column, route[-1].table),
        other=speaker.noun(route[-1].table),
        **_words(focus, speaker, [column]),
    )


def drop_selection(focus: Focus, speaker: Speaker) -> Draft:
    """Stop showing one column. The first stays, since it says what the rows are."""
    require(focus.lists_rows and len(focus.shown) == len(focus.query.select))
    column = pick(speaker, focus.shown[1:])
    kept = tuple(selected for selected in focus.query.select if selected != item(column))
    require(0 < len(kept) < len(focus.query.select))
    return speaker.draft(
        replace(focus.query, select=kept),
        "[leave out|hide|don't show|drop] the {columns}.",
        "I don't need [to see |]{their} {columns}.",
        "[same|the same list|show that again] without the {columns}.",
        **_words(focus, speaker, [column]),
    )


def distinct(focus: Focus, speaker: Speaker) -> Draft:
    """Show each value once."""
    require(focus.lists_rows and not focus.query.distinct and not focus.query.order_by)
    require(len(focus.shown) == len(focus.query.select) == 1)
    require(speaker.profile.roles[focus.shown[0]] == "category" or focus.grain != focus.subject)
    return speaker.draft(
        replace(focus.query, distinct=True),
        "[remove|drop|leave out] [the |any ]duplicates.",
        "[show|list] each [one|{label}] only once.",
        "[just|only] the [distinct|different|unique] [ones|{labels}][, please|].",
        "[same thing|again, but] without [repeats|duplicates].",
        label=speaker.label(focus.shown[0], focus.subject),
        labels=speaker.labels(focus.shown, focus.subject),
    )


def count(focus: Focus, speaker: Speaker) -> Draft:
    """Count the rows of the last answer."""
    query = focus.query
    require(query.limit is None)
    forms = ["how many [are there|are there|is that|of them are there]?", "[count them|just give me the count]."]
    if focus.lists_rows and focus.countable:
        forms += ["how many [such {rows} are there|{rows} is that]?", "what is the number of [those|these] {rows}?"]
        query = replace(query, select=(COUNT,), order_by=())
    elif focus.lists_rows and query.distinct and len(query.select) == len(focus.shown) == 1:
        counted = replace(query.select[0], aggregate="count", distinct=True)
        query = replace(query, select=(counted,), distinct=False, order_by=())
    else:
        require(query.compound or (query.having and len(focus.shown) == len(query.select)))
        query = Query((COUNT,), subquery=replace(query, order_by=()))
    return speaker.draft(query, *forms, rows=speaker.nouns(focus.subject))


def list_counted(focus: Focus, speaker: Speaker) -> Draft:
    """Show the rows that were counted."""
    require(focus.summarises and focus.countable and focus.query.select == (COUNT,))
    columns = choices.first_columns(speaker, focus.subject, fixed_columns(focus.query), most=2)
    forms = ["what are their {columns}?", f"{SHOW} their {{columns}}.", "what are the {columns} of those {rows}?"]
    if speaker.labels(columns, focus.subject) in ("names", "titles"):
        forms += [
            "who are they?" if speaker.is_person(focus.subject) else "which [ones |]are they?",
            "[list|name] them.",
        ]
    query = replace(focus.query, select=tuple(item(column) for column in columns))
    return speaker.draft(
        query, *forms, columns=speaker.labels(columns, focus.subject), rows=speaker.nouns(focus.subject)
    )


def aggregate(focus: Focus, speaker: Speaker) -> Draft:
    """Ask for an aggregate over the same rows."""
    require(focus.countable)
    column = choices.free_column(speaker, focus.query, speaker.profile.columns(focus.subject, "number"))
    function = pick(speaker, choices.aggregates(speaker, column))
    return speaker.draft(
        replace(focus.query, select=(item(column, function),), order_by=()),
        "[what is|what's] their {measure}?",
        "what is the {measure} [among them|of those {rows}|for these {rows}]?",
        "[give me|find|now show|tell me] their {measure}.",
        measure=speaker.measure(function, column, focus.subject),
        rows=speaker.nouns(focus.subject),
    )


def change_aggregate(focus: Focus, speaker: Speaker) -> Draft:
    """Ask for another aggregate of the same column."""
    query = focus.query
    require(focus.simple and not query.order_by and not query.having)
    measures = [selected for selected in query.select if selected.aggregate]
    require(len(measures) == 1 and measures[0].aggregate != "count" and not measures[0].arithmetic)
    old = measures[0]
    column = pick(speaker, [old.column.id] if old.column else [])
    function = pick(speaker, [name for name in choices.aggregates(speaker, column) if name != old.aggregate])
    return speaker.draft(
        replace(query, select=tuple(item(column, function) if shown == old else shown for shown in query.select)),
        "[what about|how about|and] the {word}[| {label}]?",
        "[show|give me|I meant|make that] the {word}[| {label}] instead.",
        word=speaker.adjective(function, column),
        label=speaker.label(column, focus.subject),
    )


def add_aggregate(focus: Focus, speaker: Speaker) -> Draft:
    """Show one more aggregate beside those shown."""
    require((focus.summarises or focus.has_groups) and any(selected.aggregate for selected in focus.query.select))
    table = pick(speaker, [] if focus.grain is None else [focus.grain])
    column = choices.free_column(speaker, focus.query, speaker.profile.columns(table, "number"))
    function = pick(speaker, choices.aggregates(speaker, column))
    require(item(column, function) not in focus.query.select)
    return speaker.draft(
        replace(focus.query, select=(*focus.query.select, item(column, function))),
        "[also show|also give me|add|include] the {measure}{each}.",
        "[can you show|can I see] the {measure}{each} [too|as well]?",
        measure=speaker.measure(function, column, focus.subject),
        each=speaker.say("[| for each]") if focus.has_groups and focus.query.limit != 1 else "",
    )
