"""Drawing questions from an induced grammar: each slot is filled once, for the question and for its SQL."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from zoo.sql import tree
from zoo.sql.joins import JoinGraph
from zoo.sql.printing import to_sql
from zoo.sql.synthesis.choices import NotApplicableError, require
from zoo.sql.synthesis.induction import Rule
from zoo.sql.synthesis.profile import Cell, Profile
from zoo.sql.synthesis.templates import Template, ValueSlot, identifies, parent_tables, role_of, table_references
from zoo.sql.synthesis.wording import Draft
from zoo.sql.tree import ColumnRef, Comparison, Query, Source, Value
from zoo.text.english import plural, singular

RULE_ATTEMPTS, FILL_ATTEMPTS = 20, 10
COUNTS = range(1, 11)

T = TypeVar("T")


def draw_questions(rules: Sequence[Rule], profile: Profile, rng: Random, count: int) -> list[Draft]:
    """`count` questions whose SQL runs, or fewer if the database suits few of the rules.

    A rule is drawn uniformly, and then one of its templates, so a rare pattern is as likely as a common one.
    """
    joins = JoinGraph(profile.schema)

    def attempts() -> Iterator[Draft]:
        for rule in rng.choices(rules, k=RULE_ATTEMPTS):
            for template in rng.choices(rule.templates, k=FILL_ATTEMPTS):
                try:
                    draft = fill(template, joins, *draw_slots(template, profile, rng))
                except NotApplicableError:
                    continue
                if profile.rows(to_sql(draft.query, profile.schema), 1) is not None:
                    yield draft

    with profile.database.connected():
        return [draft for _ in range(count) if (draft := next(attempts(), None))]


def draw_slots(template: Template, profile: Profile, rng: Random) -> tuple[list[int], list[int], list[Cell]]:
    """Tables, columns and values for a template. NotApplicableError if the tables that were drawn lack some."""
    tables = _tables(template, profile, rng)
    columns = _columns(template, tables, profile, rng)
    return tables, columns, _values(template, columns, profile, rng)


def fill(
    template: Template, joins: JoinGraph, tables: Sequence[int], columns: Sequence[int], values: Sequence[Cell]
) -> Draft:
    """A template with these in its slots, and with FROM restored from the keys."""
    schema = joins.schema
    labels = {f"t{slot}": singular(schema.tables[table].label) for slot, table in enumerate(tables)}
    labels |= {f"c{slot}": schema.columns[column].label for slot, column in enumerate(columns)}
    said = labels | {f"{field}s": plural(label) for field, label in labels.items()}
    said |= {f"v{slot}": str(value) for slot, value in enumerate(values)}
    literals = [
        Value(value if slot.form == "{}" else slot.form.format(value))
        for slot, value in zip(template.values, values, strict=True)
    ]

    def comparison(old: Comparison) -> Comparison:
        return replace(old, operands=tuple(literals[int(o.value)] if isinstance(o, Value) else o for o in old.operands))

    def block(old: Query) -> Query:
        new = tree.map_comparisons(tree.map_columns(old, lambda column: ColumnRef(columns[column.id])), comparison)
        return replace(new, tables=_joined([tables[source.table] for source in old.tables], joins))

    return Draft(tree.map_blocks(template.query, block), template.question.format_map(said))


def _pick(options: Sequence[T], rng: Random) -> T:
    require(options)
    return rng.choice(options)


def _tables(template: Template, profile: Profile, rng: Random) -> list[int]:
    """Different tables, each within two keys of an earlier one, that refer to each other as the template's did."""
    chosen, references = [_pick(profile.tables, rng)], table_references(profile.schema)
    while len(chosen) < template.tables:
        near = {route[-1].table for table in chosen for route in profile.routes(table)} - set(chosen)
        due = [pair for pair in template.references if max(pair) == len(chosen)]
        trials = ([*chosen, table] for table in sorted(near))
        chosen = _pick([trial for trial in trials if all((trial[a], trial[b]) in references for a, b in due)], rng)
    return chosen


def _columns(template: Template, tables: list[int], profile: Profile, rng: Random) -> list[int]:
    schema, chosen = profile.schema, list[int]()
    for slot in template.columns:
        options = [c for c in schema.columns_of(tables[slot.table]) if role_of(c, profile) == slot.role]
        if slot.identify:
            options = [c for c in options if identifies(c, schema)]
        if slot.parent is not None:
            options = [c for c in options if tables[slot.parent] in parent_tables(c, schema)]
        chosen.append(_pick([c for c in options if c not in chosen], rng))
    return chosen


def _values(template: Template, columns: list[int], profile: Profile, rng: Random) -> list[Cell]:
    """Different values, of which the two ends of a BETWEEN are in order."""
    chosen: list[Cell] = []
    for slot in template.values:
        cells = COUNTS if slot.column is None else profile.values[columns[slot.column]]
        chosen.append(_part(_pick([cell for cell in cells if cell not in chosen], rng), slot, rng))
    for test in tree.all_comparisons(template.query):
        ends = [int(operand.value) for operand in test.operands if isinstance(operand, Value)]
        if test.operator == "between" and len(ends) == 2:
            low, high = ends
            chosen[low], chosen[high] = sorted((chosen[low], chosen[high]), key=lambda c: (isinstance(c, str), c))
    return chosen


def _part(cell: Cell, slot: ValueSlot, rng: Random) -> Cell:
    """For LIKE, a word or a letter of the cell, from where the wildcards allow one."""
    if slot.form == "{}":
        return cell
    parts = [letter for letter in str(cell) if letter.isalnum()] if slot.letter else str(cell).split()
    return rng.choice(parts) if slot.form == "%{}%" else parts[0 if slot.form == "{}%" else -1]


def _joined(tables: list[int], joins: JoinGraph) -> tuple[Source, ...]:
    sources: list[Source] = []
    for table in joins.connect(tables) if tables else ():
        on = next(iter(joins.ways_to_join(sources, table).values()), ())
        require(on or not sources)
        sources.append(Source(table, on))
    return tuple(sources)
