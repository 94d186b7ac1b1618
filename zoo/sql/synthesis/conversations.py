"""The flow of a conversation, and the checks that each of its turns must pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from zoo.errors import QueryError
from zoo.sql.database import Database
from zoo.sql.parsing import parse_sql
from zoo.sql.printing import to_sql
from zoo.sql.synthesis.choices import NotApplicableError
from zoo.sql.synthesis.edits import EDITS
from zoo.sql.synthesis.edits.focus import focus_on
from zoo.sql.synthesis.joins import prune, tables_of
from zoo.sql.synthesis.openings import OPENINGS
from zoo.sql.synthesis.profile import Profile, Role
from zoo.sql.synthesis.rules import in_grammar, is_grounded
from zoo.sql.synthesis.wording import Draft, Speaker
from zoo.sql.tree import Query, blocks, narrowed

LENGTHS = (2, 3, 3, 4, 4, 5)
SWITCH, RETURN = 0.25, 0.10
GIVEN_OPENINGS = 0.7
EMPTY_ANSWERS = 0.1
TURN_ATTEMPTS = 40
CONVERSATION_ATTEMPTS = 10
CHAIN_LENGTH, CHAIN_FOLLOW_UPS = 4, 0.8
CHAIN_EDITS = ("switch", *(make.__name__ for make in (*OPENINGS, *EDITS)))
"""The `edit` of a turn in `chains`: a new topic, the kind of a first turn, or that of a follow-up."""

_CONTENT: tuple[Role, ...] = ("number", "date", "category", "text")


@dataclass(frozen=True)
class SyntheticTurn:
    """`edit` names how the turn was made, and `base` is the index of the turn it edits.

    A turn that starts a topic has no base, and its edit is "opening" or "given_opening", except in `chains`.
    """

    utterance: str
    sql: str
    edit: str
    base: int | None


def synthesize(
    database: Database, count: int, *, seed: int = 0, openings: Sequence[tuple[str, str]] = ()
) -> Iterator[tuple[SyntheticTurn, ...]]:
    """Make up `count` conversations of two to five turns, or fewer if the database offers too little to ask about.

    `openings` are (question, SQL) pairs that need no context. Most topics start from one of those that pass the
    same checks as every other turn.
    """
    # The name is part of the seed so that different databases do not all get the same sequence of edits.
    writer = _Writer(Profile(database), Random(f"{seed} {database.name}"), openings)
    for _ in range(count if writer.profile.tables else 0):
        with database.connected():  # No connection stays open while the caller has control.
            attempts = (writer.conversation() for _ in range(CONVERSATION_ATTEMPTS))
            turns = next((turns for turns in attempts if len(turns) > 1), None)
        if turns is None:
            return
        yield turns


def chains(profile: Profile, rng: Random, count: int) -> list[tuple[SyntheticTurn, ...]]:
    """Up to `count` conversations of at most four turns. Each turn edits the one just before it or starts a topic."""
    writer = _ChainWriter(profile, rng, ())
    with profile.database.connected():
        return [turns for _ in range(count if profile.tables else 0) if (turns := writer.conversation())]


class _Writer:
    """Writes conversations about one database. `turns` and `queries` hold the one in progress."""

    def __init__(self, profile: Profile, rng: Random, openings: Sequence[tuple[str, str]]) -> None:
        self.profile, self.schema, self.rng = profile, profile.schema, rng
        self.speaker = Speaker(profile, rng)
        self.given = list(openings)
        self.turns: list[SyntheticTurn] = []
        self.queries: list[Query] = []
        self.answered = self.unanswered = 0
        self.weights = [0.2 + min(4, len(profile.columns(table, *_CONTENT))) for table in profile.tables]

    def conversation(self) -> tuple[SyntheticTurn, ...]:
        self.turns, self.queries = [], []
        length = self.rng.choice(LENGTHS)
        while len(self.turns) < length and self.next_turn():
            pass
        return tuple(self.turns)

    def next_turn(self) -> bool:
        if not self.turns:
            return self.open_topic()
        move = self.rng.random()
        if move < SWITCH:
            return self.open_topic()
        if move < SWITCH + RETURN and self.go_back():
            return True
        return self.follow_up(len(self.turns) - 1) or self.open_topic()

    def open_topic(self) -> bool:
        if self.given and self.speaker.chance(GIVEN_OPENINGS) and self.open_given():
            return True
        for opening in self.rng.choices(list(OPENINGS), list(OPENINGS.values()), k=TURN_ATTEMPTS):
            (table,) = self.rng.choices(self.profile.tables, self.weights)
            try:
                draft = opening(self.speaker, table)
            except NotApplicableError:
                continue
            lead = self.speaker.say("[|||||new question: |something else: |on another note, ]") if self.turns else ""
            if self.accept(self.typed(draft, lead), self.opening_edit(opening.__name__), None):
                return True
        return False

    def opening_edit(self, kind: str) -> str:
        return "opening"

    def open_given(self) -> bool:
        for question, sql in self.rng.sample(self.given, min(len(self.given), TURN_ATTEMPTS)):
            try:
                query = parse_sql(sql, self.schema)
            except QueryError:
                continue
            if query != narrowed(query):  # The edits and their wording know only Spider's SQL.
                continue
            if is_grounded(query, question) and self.accept(Draft(query, question), "given_opening", None):
                return True
        return False

    def go_back(self) -> bool:
        """Edit an older turn that words can single out: the first, or the last about a table since left."""
        subjects = [focus_on(query, self.schema).subject for query in self.queries]
        left = [index for index, subject in enumerate(subjects[:-1]) if subject not in subjects[index + 1 :]]
        if left:
            base, lead = self.rng.choice(left), "[back to|going back to|returning to] the {rows}[:|,] "
        elif len(subjects) > 1:
            base, lead = 0, "[back to|going back to] my first question about [the |]{rows}[:|,] "
        else:
            return False
        return self.follow_up(base, self.speaker.say(lead, rows=self.speaker.nouns(subjects[base])))

    def follow_up(self, base: int, lead: str = "") -> bool:
        focus = focus_on(self.queries[base], self.schema)
        for edit in self.rng.choices(list(EDITS), list(EDITS.values()), k=TURN_ATTEMPTS):
            try:
                draft = edit(focus, self.speaker)
            except NotApplicableError:
                continue
            if lead and draft.utterance.startswith(("and ", "now ")):
                continue
            draft = replace(draft, query=prune(draft.query, self.schema))
            if self.accept(self.typed(draft, lead), edit.__name__, base):
                return True
        return False

    def typed(self, draft: Draft, lead: str) -> Draft:
        """The draft as a sentence, now and then without its capital or its final mark."""
        text = lead + draft.utterance
        if self.speaker.chance(0.93):
            text = text[0].upper() + text[1:]
        return replace(draft, utterance=text[:-1] if self.speaker.chance(0.07) else text)

    def accept(self, draft: Draft, edit: str, base: int | None) -> bool:
        """Add the turn if it passes every check. The cheap ones come first."""
        query = draft.query
        said = "\n".join([*(turn.utterance for turn in self.turns), draft.utterance])
        if query in self.queries or not in_grammar(query, self.schema) or not is_grounded(query, said):
            return False
        try:
            sql = to_sql(query, self.schema)
            rows = self.profile.rows(sql, 1)
            waived = any(table in self.profile.empty for block in blocks(query) for table in tables_of(block))
            if rows is None or not (rows or waived or self.may_be_empty()) or parse_sql(sql, self.schema) != query:
                return False
        except QueryError:
            return False
        self.answered += bool(rows)
        self.unanswered += not (rows or waived)
        self.turns.append(SyntheticTurn(draft.utterance, sql, edit, base))
        self.queries.append(query)
        return True

    def may_be_empty(self) -> bool:
        return self.unanswered + 1 <= EMPTY_ANSWERS * self.answered and self.speaker.chance(0.3)


class _ChainWriter(_Writer):
    """Never returns to an older turn, so that a turn's edit is its whole difference from the one before."""

    def conversation(self) -> tuple[SyntheticTurn, ...]:
        self.turns, self.queries = [], []
        while len(self.turns) < CHAIN_LENGTH and self.next_turn():
            pass
        return tuple(self.turns)

    def next_turn(self) -> bool:
        follows = bool(self.turns) and self.speaker.chance(CHAIN_FOLLOW_UPS)
        return (follows and self.follow_up(len(self.turns) - 1)) or self.open_topic()

    def opening_edit(self, kind: str) -> str:
        return "switch" if self.turns else kind
