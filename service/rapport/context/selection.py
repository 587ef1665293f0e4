"""Chooses which of the visible facts a block shows."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from rapport.context.visible import VisibleFact, VisibleFacts
from rapport.search.ranking import Query

MAX_SENDER_FACTS = 8
MAX_MATCHES = 8
MAX_SENDER_MATCHES = 5
MAX_PREFERENCES = 8
MAX_HEADER_FACTS = 5


class Selection(NamedTuple):
    """Each list runs from the most wanted to the least."""

    matches: list[VisibleFact]
    preferences: list[VisibleFact]
    background: list[VisibleFact]


def choose_for_block(
    query: Query, visible: VisibleFacts, sender_id: str, other_ids: Sequence[str]
) -> Selection:
    matches: list[VisibleFact] = []
    sender_room = MAX_SENDER_FACTS
    for fact in visible.matching(query):
        if fact.person_id == sender_id:
            if MAX_SENDER_FACTS - sender_room == MAX_SENDER_MATCHES:
                continue
            sender_room -= 1
        matches.append(fact)
        if len(matches) == MAX_MATCHES:
            break

    def unmatched(person_id: str, background: bool = False) -> Iterator[VisibleFact]:
        return filterfalse(matches.__contains__, visible.of(person_id, background=background))

    senders_hand = islice(unmatched(sender_id), sender_room)
    hands = deque([senders_hand, *map(unmatched, other_ids)])
    preferences: list[VisibleFact] = []
    while hands and len(preferences) < MAX_PREFERENCES:
        if dealt := next(hands[0], None):
            preferences.append(dealt)
            sender_room -= hands[0] is senders_hand
            hands.rotate(-1)
        else:
            hands.popleft()
    background = islice(unmatched(sender_id, background=True), sender_room)
    return Selection(matches, preferences, list(background))


def choose_for_header(visible: VisibleFacts, person_id: str) -> list[VisibleFact]:
    preferences = visible.of(person_id, background=False)
    background = visible.of(person_id, background=True)
    return list(islice(chain(preferences, background), MAX_HEADER_FACTS))
