"""Ways to make calls wait."""

from contextlib import asynccontextmanager

import asyncpg

from rapport.v1.people_facts_pb2 import RememberRequest
from rapport.v1.people_facts_pb2_grpc import PeopleFactsStub


@asynccontextmanager
async def person_locked(workspace, person_id):
    connection = await asyncpg.connect(workspace.database_url, statement_cache_size=0)
    try:
        await connection.execute("BEGIN")
        await connection.execute(
            "SELECT 1 FROM people WHERE workspace_id = $1 AND person_id = $2 FOR UPDATE",
            workspace.id,
            person_id,
        )
        yield
    finally:
        await connection.close()


def start_remembering(turn, text, timeout):
    return PeopleFactsStub(turn.channel).Remember.future(
        RememberRequest(text=text),
        metadata=[("authorization", f"Bearer {turn.credential}")],
        timeout=timeout,
    )
