"""Chooses which of the visible facts a block shows."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from rapport.context.visible import VisibleFact, VisibleFacts, Wording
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
    matches = []
    taken: set[Wording] = set()
    sender_room = MAX_SENDER_FACTS
    for fact in visible.matching(query):
        if (wording := fact[:2]) in taken:
            continue
        if fact.person_id == sender_id:
            if MAX_SENDER_FACTS - sender_room == MAX_SENDER_MATCHES:
                continue
            sender_room -= 1
        taken.add(wording)
        matches.append(fact)
        if len(matches) == MAX_MATCHES:
            break

    senders_hand = islice(visible.of(sender_id, taken, background=False), sender_room)
    hands = deque([senders_hand, *[visible.of(one, taken, background=False) for one in other_ids]])
    preferences: list[VisibleFact] = []
    while hands and len(preferences) < MAX_PREFERENCES:
        if dealt := next(hands[0], None):
            preferences.append(dealt)
            sender_room -= hands[0] is senders_hand
            hands.rotate(-1)
        else:
            hands.popleft()
    background = islice(visible.of(sender_id, taken, background=True), sender_room)
    return Selection(matches, preferences, list(background))


def choose_for_header(visible: VisibleFacts, person_id: str) -> list[VisibleFact]:
    preferences = visible.of(person_id, set(), background=False)
    background = visible.of(person_id, set(), background=True)
    return list(islice(chain(preferences, background), MAX_HEADER_FACTS))
