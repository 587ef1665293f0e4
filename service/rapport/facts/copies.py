"""A person's copies of one text, under several audiences, show once."""

from collections.abc import Sequence
from operator import itemgetter

from rapport.database import Row

_TEXT = itemgetter("text_key")


def without_copies(facts: Sequence[Row]) -> Sequence[Row]:
    """Keeps the first of each person's copies."""
    if len(set(map(_TEXT, facts))) == len(facts):
        return facts
    first: dict[tuple[str, bytes], Row] = {}
    for fact in facts:
        first.setdefault((fact["person_id"], fact["text_key"]), fact)
    return list(first.values())
