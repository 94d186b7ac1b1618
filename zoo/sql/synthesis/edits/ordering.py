"""Follow-ups that sort the answer or keep its first rows."""

from dataclasses import replace

from zoo.sql.synthesis import choices
from zoo.sql.synthesis.choices import pick, require
from zoo.sql.synthesis.edits.focus import Focus
from zoo.sql.synthesis.wording import Draft, Speaker, item
from zoo.sql.tree import Ordering

LIMITS = (2, 3, 3, 4, 5, 5, 10)


def add_ordering(focus: Focus, speaker: Speaker) -> Draft:
    """Sort the rows, in place of any earlier order."""
    require(focus.lists_rows and focus.query.limit is None)
    options = [column for column in focus.shown if speaker.profile.roles[column] not in ("key", "other")]
    if not focus.query.distinct:
        options += speaker.profile.columns(focus.subject, "number", "date")
    column, descending = choices.free_column(speaker, focus.query, options), speaker.chance(0.5)
    return speaker.draft(
        replace(focus.query, order_by=(Ordering(item(column), descending),)),
        "[sort|order] [them|those|the list|the results] by {label}{direction}{instead}.",
        "[list|show] them [sorted|ordered] by {label}{direction}{instead}.",
        "[can|could] you [sort|order] [them|that] by {label}{direction}{instead}?",
        label=speaker.label(column, focus.subject),
        direction=speaker.direction(column, descending),
        instead=" instead" if focus.query.order_by else "",
    )


def superlative(focus: Focus, speaker: Speaker) -> Draft:
    """Keep the one row, or the few, at one end of a column."""
    require(focus.lists_rows and focus.query.limit is None and not focus.query.distinct)
    require(speaker.profile.name_column(focus.subject) not in choices.fixed_columns(focus.query))
    column = choices.free_column(speaker, focus.query, speaker.profile.columns(focus.subject, "number", "date"))
    descending, limit = speaker.chance(0.65), 1 if speaker.chance(0.7) else pick(speaker, LIMITS)
    word = speaker.superlative(column, descending)
    if limit > 1:
        forms = [
            "which {limit} [of them |]have the {extreme} {label}?",
            "[just|only] show the {limit} with the {best}.",
        ]
        forms += ["[which are|what about just] the {limit} {word}?"] * (2 if word else 0)
    else:
        forms = ["{which} has the {best}?"] * 3 + ["[just|only] [show|give me] the one with the {best}."]
        forms += ["{which} is the {word}?"] * (5 if word else 0)
    extreme, label = speaker.extreme(column, descending), speaker.label(column, focus.subject)
    which = "[who|which one|which of them]" if speaker.is_person(focus.subject) else "which [one|one|of them|of those]"
    query = replace(focus.query, order_by=(Ordering(item(column), descending),), limit=limit)
    slots = {"extreme": extreme, "label": label, "best": f"{extreme} {label}", "which": speaker.say(which)}
    return speaker.draft(query, *forms, limit=limit, word=word, **slots)


def flip_direction(focus: Focus, speaker: Speaker) -> Draft:
    """Sort the other way, or ask about the other end."""
    require(focus.simple and len(focus.query.order_by) == 1)
    key = focus.query.order_by[0]
    descending, limit = not key.descending, focus.query.limit
    query = replace(focus.query, order_by=(replace(key, descending=descending),))
    if limit is None:
        return speaker.draft(
            query,
            "[reverse|flip] the order.",
            "[sort|order|list] them the other way [round|around].",
            "[make it|now in|show them in] {order} order[| instead].",
            order="descending" if descending else "ascending",
        )
    if key.item.column and key.item.aggregate != "count":
        require(speaker.profile.roles[key.item.column.id] in ("number", "date"))
        special = None if key.item.aggregate else speaker.superlative(key.item.column.id, descending)
        word = special or speaker.extreme(key.item.column.id, descending)
    else:
        word = speaker.say("most" if descending else "[fewest|least]")
    forms = ("[what about|how about|and] the {end}?", "[now|and now|now show] the {end}[| instead].")
    with_the = " with the" if key.item.aggregate == "count" else ""
    return speaker.draft(query, *forms, end=word if limit == 1 else f"{limit}{with_the} {word}")


def change_limit(focus: Focus, speaker: Speaker) -> Draft:
    """Keep another number of the sorted rows."""
    require(focus.simple and focus.query.order_by)
    old = focus.query.limit
    limit = pick(speaker, [number for number in LIMITS if number != old])
    first = "[top|first]" if focus.query.order_by[0].descending else "first"
    if old is None:
        forms = [
            f"[just|only] [show |keep |give me |]the {first} {{limit}}.",
            "limit [that|it] to {limit} [rows|results].",
        ]
    else:
        forms = [f"[what|how] about the {first} {{limit}}?", f"[show|give me] the {first} {{limit}} instead."]
        forms += ["make [that|it] {limit} [rows|results]."] if old > 1 else []
    return speaker.draft(replace(focus.query, limit=limit), *forms, limit=limit)
