"""Orders the facts that an asker may see by how well they match a query."""

from collections.abc import Sequence
from math import log
from typing import Any, Protocol, TypeVar

from rapport.search.terms import query_terms

_K1 = 1.2
_B = 0.75


class Searchable(Protocol):
    """A row with `terms` and `embedding`."""

    def __getitem__(self, key: str, /) -> Any: ...


Fact = TypeVar("Fact", bound=Searchable)


class Query:
    """What is searched for: a question, or the message that a block answers."""

    __slots__ = ("embedding", "terms")

    def __init__(self, text: str, embedding: bytes | None = None) -> None:
        self.terms = query_terms(text)
        self.embedding = embedding


def best_matches(
    query: Query, facts: Sequence[Fact], limit: int, corpus_size: int | None = None
) -> list[Fact]:
    """The facts that match, best first. Equal ones keep their order."""
    scores = _word_scores(query, facts, corpus_size or len(facts))
    return [facts[i] for i in sorted(scores, key=scores.__getitem__, reverse=True)[:limit]]


def _word_scores(query: Query, facts: Sequence[Searchable], corpus_size: int) -> dict[int, float]:
    wanted = set(query.terms)
    documents = [fact["terms"].split() for fact in facts]
    shared = {
        i: wanted.intersection(d) for i, d in enumerate(documents) if not wanted.isdisjoint(d)
    }
    if not shared:
        return {}
    counts: dict[str, int] = {}
    for terms in shared.values():
        for term in terms:
            counts[term] = counts.get(term, 0) + 1
    weights = {term: log((corpus_size + 1) / (count + 0.5)) for term, count in counts.items()}
    mean_length = sum(map(len, documents)) / len(documents)
    return {
        i: sum(weights[t] for t in terms)
        / (1 + _K1 * (1 - _B + _B * len(documents[i]) / mean_length))
        for i, terms in shared.items()
    }
