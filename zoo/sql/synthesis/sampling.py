"""Carrying a query, and the one before it, over to another database."""

from random import Random

from zoo.sql.joins import JoinGraph
from zoo.sql.printing import to_sql
from zoo.sql.synthesis.choices import NotApplicableError
from zoo.sql.synthesis.filling import FILL_ATTEMPTS, draw_slots, fill
from zoo.sql.synthesis.profile import Profile
from zoo.sql.synthesis.templates import Slots, Template
from zoo.sql.tree import Query

ROWS_READ = 10


def shared_templates(queries: list[Query], profile: Profile) -> list[Template]:
    """A template for each query, all over the same slots. There are none if a query joins a table to itself."""
    slots = Slots(queries, profile)
    tables = [table for table in slots.tables if not slots.is_bridge(table)]
    return [] if slots.beyond_templates else [slots.template(query, tables) for query in queries]


def sample_queries(templates: list[Template], profile: Profile, rng: Random) -> list[Query]:
    """The templates with the same columns and values in their slots, if the last query then finds something.

    A count of 0 or a mean of NULL is what most wrong queries give too, so such a result could confirm nothing.
    """
    joins = JoinGraph(profile.schema)
    for _ in range(FILL_ATTEMPTS if templates else 0):
        try:
            drawn = draw_slots(templates[-1], profile, rng)
            queries = [fill(template, joins, *drawn).query for template in templates]
        except NotApplicableError:
            continue
        if any(map(any, profile.rows(to_sql(queries[-1], profile.schema), ROWS_READ) or ())):
            return queries
    return []
