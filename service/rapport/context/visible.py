"""The facts that a block's reader may see. Few are shown, so few are unpacked."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from rapport.database import Row
from rapport.enums import AUDIENCES, BASES, FACT_KINDS
from rapport.search.ranking import Query, best_matches

_KINDS, _BASES, _AUDIENCES = (
    {word[0]: number for word, number in names.number.items() if word}
    for names in (FACT_KINDS, BASES, AUDIENCES)
)
_BACKGROUND = "b"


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


# A person and a text's key: what the copies under several audiences have in common.
Wording: TypeAlias = tuple[str, ...]


class VisibleFacts:
    """Stated facts come before observed, then the newest first."""

    __slots__ = ("_lines", "_packed")

    def __init__(self, packed: Row | None) -> None:
        self._packed = packed
        self._lines: list[str] = packed["lines"].split("\n") if packed else []

    def __iter__(self) -> Iterator[VisibleFact]:
        return map(_unpack, self._lines)

    def matching(self, query: Query) -> Iterator[VisibleFact]:
        """The best first, with their copies."""
        if self._packed:
            terms, embeddings = self._packed["terms"].split("\n"), self._packed["embeddings"]
            for position in best_matches(query, terms, embeddings or ()):
                yield _unpack(self._lines[position])

    def of(self, person_id: str, but: set[Wording], *, background: bool) -> Iterator[VisibleFact]:
        """Either a person's background or their other facts, each by its first copy."""
        start, seen = f"{person_id}\t", but.copy()
        for line in self._lines:
            if line.startswith(start):
                fact = _unpack(line)
                if (wording := fact[:2]) not in seen:
                    seen.add(wording)
                    if (fact.kind == _BACKGROUND) == background:
                        yield fact


def _unpack(line: str) -> VisibleFact:
    return tuple.__new__(VisibleFact, line.split("\t", 6))  # Half the cost of the constructor.
