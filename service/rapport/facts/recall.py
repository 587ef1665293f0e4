"""Plain search over all that a turn may see."""

import asyncio
from functools import partial

from rapport.auth.callers import Caller, TurnCaller, turn_caller
from rapport.database import Row
from rapport.facts.copies import without_copies
from rapport.messages import shown_fact
from rapport.paging import Pager
from rapport.search.ranking import Query, best_matches
from rapport.service import Service, operation
from rapport.text import line
from rapport.v1 import people_facts_pb2 as pb

MAX_QUERY = 10_000

_OWN_FACTS = """
SELECT ARRAY(
    SELECT show_fact(f, NULL) FROM visible_facts($1, turn.viewer) f
    WHERE f.person_id = (turn.viewer).person_id ORDER BY f.basis, f.write_time DESC)
FROM require_turn($1, $2) turn"""

# The name under which this conversation knows a person: its own connector's comes first.
_LABELS = """
SELECT person.id, coalesce(
    CASE WHEN may_see(person.id, 'workspace', '', turn.viewer) THEN nullif(p.name, '') END,
    (SELECT coalesce(nullif(display_name, ''), nullif(real_name, ''), nullif(handle, ''),
                     external_id)
     FROM accounts a WHERE a.workspace_id = $1 AND a.person_id = person.id
     ORDER BY connector <> split_part((turn.viewer).conversation, E'\\n', 2), external_id LIMIT 1),
    '')
FROM require_turn($1, $2) turn, unnest($3::text[]) person (id)
JOIN people p ON p.workspace_id = $1 AND p.person_id = person.id"""


@operation()
async def recall(service: Service, caller: Caller, request: pb.RecallRequest) -> pb.RecallResponse:
    turn = turn_caller(caller)
    text = line(request.query, "query", MAX_QUERY)
    pager = Pager(service.keyring, turn.workspace, request, turn.turn_id, text, size=20)
    start = pager.cursor or 0
    if text:
        found = await _search(service, turn, await service.query(text), start + pager.size + 1)
    else:
        own = await service.db.fetchval(_OWN_FACTS, turn.workspace, turn.turn_id)
        found = list(without_copies(own))
    facts, token = pager.fill(
        enumerate(found[start:], start + 1), lambda row: shown_fact(row[1]), lambda row: row[0]
    )
    people = list({fact.person_id for fact in facts})
    labels = await service.db.fetch(_LABELS, turn.workspace, turn.turn_id, people) if people else []
    return pb.RecallResponse(
        facts=facts, labels={row[0]: row[1] for row in labels}, next_page_token=token
    )


async def _search(service: Service, turn: TurnCaller, query: Query, wanted: int) -> list[Row]:
    """The first `wanted` matches or more, in an order that does not depend on `wanted`."""
    candidates = await service.db.fetchval(
        "SELECT recall_candidates($1, $2, $3, $4, $5)",
        turn.workspace,
        turn.turn_id,
        query.terms,
        service.embedding_model,
        query.embedding.sketch if query.embedding else None,
    )
    rank = partial(
        best_matches,
        query,
        without_copies(candidates["facts"]),
        wanted,
        round(candidates["corpus_size"]),
        dict(zip(candidates["terms"], candidates["term_counts"], strict=True)),
    )
    found = await asyncio.to_thread(rank) if query.embedding else rank()

    # Past the ranked candidates, the other matches follow newest first.
    has_more, limit = candidates["has_more"], wanted
    while has_more and len(found) < wanted:
        limit *= 2
        newest = await service.db.fetchval(
            "SELECT newest_matches($1, $2, $3, $4)",
            turn.workspace,
            turn.turn_id,
            query.terms,
            limit,
        )
        found = list(without_copies([*found, *newest]))
        has_more = len(newest) == limit
    return found
