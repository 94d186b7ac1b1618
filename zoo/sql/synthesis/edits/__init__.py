"""Follow-up turns. An edit is a function from a query to a new query and the words that ask for the change."""

from collections.abc import Callable

from zoo.sql.synthesis.edits import filtering, grouping, ordering, selection
from zoo.sql.synthesis.edits.focus import Focus
from zoo.sql.synthesis.wording import Draft, Speaker

EDITS: dict[Callable[[Focus, Speaker], Draft], float] = {
    selection.replace_selection: 5,
    selection.extend_selection: 4,
    selection.select_related: 3,
    selection.drop_selection: 1,
    selection.distinct: 3,
    selection.count: 3,
    selection.list_counted: 8,
    selection.aggregate: 2,
    selection.change_aggregate: 6,
    selection.add_aggregate: 1.5,
    filtering.add_filter: 7,
    filtering.filter_related: 3,
    filtering.filter_by_average: 0.8,
    filtering.filter_by_membership: 1.2,
    filtering.replace_filter: 1.2,
    filtering.change_value: 5,
    filtering.change_operator: 2,
    filtering.add_alternative: 1.5,
    filtering.drop_filter: 1.2,
    ordering.add_ordering: 2.5,
    ordering.superlative: 5,
    ordering.flip_direction: 6,
    ordering.change_limit: 2.5,
    grouping.add_grouping: 2,
    grouping.most_common: 1,
    grouping.add_group_filter: 2,
    grouping.top_group: 4,
    grouping.sort_groups: 3,
    grouping.show_count: 2,
}
"""Each edit, with the weight by which it is tried. Those that seldom apply weigh more."""
