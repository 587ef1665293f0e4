"""The facts that a block's reader may see. Few are shown, so few are unpacked."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import NamedTuple

from rapport.database import Row
from rapport.enums import AUDIENCES, BASES, FACT_KINDS
from rapport.search.ranking import Query, best_matches

_KINDS, _BASES, _AUDIENCES = (
    {word[0]: number for word, number in names.number.items() if word}
    for names in (FACT_KINDS, BASES, AUDIENCES)
)
_BACKGROUND = "b"
_TEXT_KEY_END = 25  # A tab and 16 bytes in base64 follow the person's id.


class VisibleFact(NamedTuple):
    """The parts of `facts.line`. The three enums are given by their initials."""

    person_id: str
    text_key: str
    kind: str
    basis: str
    audience: str
    fact_id: str
    text: str

    def add_to(self, add: Callable[..., object]) -> None:
        """Takes the `add` of a repeated field of facts."""
        person_id, _, kind, basis, audience, fact_id, text = self
        add(
            id=fact_id,
            text=text,
            kind=_KINDS[kind],
            basis=_BASES[basis],
            audience=_AUDIENCES[audience],
            person_id=person_id,
        )


class VisibleFacts:
    """Stated facts come before observed, then the newest first. Of copies, it keeps the first."""

    __slots__ = ("_embeddings", "_lines", "_terms")

    def __init__(self, packed: Row | None) -> None:
        lines, terms, embeddings = packed or (None, None, None)
        self._lines: list[str] = lines.split("\n") if lines else []
        self._terms: list[str] = terms.split("\n") if terms is not None else []
        self._embeddings: list[bytes | None] = embeddings or []
        wordings = [line[: line.index("\t") + _TEXT_KEY_END] for line in self._lines]
        if len(set(wordings)) < len(wordings):
            firsts = {wording: place for place, wording in reversed(list(enumerate(wordings)))}
            is_first = [firsts[wording] == place for place, wording in enumerate(wordings)]
            self._lines = list(compress(self._lines, is_first))
            self._terms = list(compress(self._terms, is_first))
            self._embeddings = list(compress(self._embeddings, is_first))

    def matching(self, query: Query) -> Iterator[VisibleFact]:
        """The best first."""
        positions = best_matches(query, self._terms, self._embeddings)
        return map(_unpack, map(self._lines.__getitem__, positions))

    def of(self, person_id: str, *, background: bool) -> Iterator[VisibleFact]:
        """Either a person's background or their other facts."""
        start, kind_at = f"{person_id}\t", len(person_id) + _TEXT_KEY_END + 1
        for line in self._lines:
            if line.startswith(start) and (line[kind_at] == _BACKGROUND) == background:
                yield _unpack(line)


def visible_ids(packed: Row | None) -> set[str]:
    """Of the copies too."""
    return {_unpack(line).fact_id for line in packed["lines"].split("\n")} if packed else set()


def _unpack(line: str) -> VisibleFact:
    return tuple.__new__(VisibleFact, line.split("\t", 6))  # Half the cost of the constructor.
