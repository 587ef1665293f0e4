"""Chooses which of the visible facts a block shows."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from rapport.database import Row
from rapport.facts.copies import without_copies
from rapport.search.ranking import Query, best_matches

MAX_SENDER_FACTS = 8
MAX_MATCHES = 8
MAX_SENDER_MATCHES = 5
MAX_PREFERENCES = 8
MAX_HEADER_FACTS = 5


class Selection(NamedTuple):
    """Each list runs from the most wanted to the least."""

    matches: list[Row]
    preferences: list[Row]
    background: list[Row]


def choose_for_block(
    query: Query, visible: Sequence[Row], sender_id: str, other_ids: Sequence[str]
) -> Selection:
    """`visible` comes with stated facts before observed, then the newest first."""
    facts = without_copies(visible)
    matches = []
    sender_room = MAX_SENDER_FACTS
    for fact in best_matches(query, facts, len(facts)):
        if fact["person_id"] == sender_id:
            if MAX_SENDER_FACTS - sender_room == MAX_SENDER_MATCHES:
                continue
            sender_room -= 1
        matches.append(fact)
        if len(matches) == MAX_MATCHES:
            break

    hands: dict[str, list[Row]] = {person_id: [] for person_id in (sender_id, *other_ids)}
    background = []
    taken = set(map(id, matches))
    for fact in facts:
        if id(fact) in taken:
            continue
        if fact["kind"] != "background":
            hands[fact["person_id"]].append(fact)
        elif fact["person_id"] == sender_id:
            background.append(fact)

    del hands[sender_id][sender_room:]
    rounds = zip_longest(*hands.values())
    dealt = (fact for one_round in rounds for fact in one_round if fact is not None)
    preferences = list(islice(dealt, MAX_PREFERENCES))
    sender_room -= sum(fact["person_id"] == sender_id for fact in preferences)
    return Selection(matches, preferences, background[:sender_room])


def choose_for_header(visible: Sequence[Row]) -> list[Row]:
    facts = without_copies(visible)
    return sorted(facts, key=lambda fact: fact["kind"] == "background")[:MAX_HEADER_FACTS]
