"""Removes what has expired, in small batches that skip the rows which others hold."""

import asyncio
import time
from datetime import datetime, timedelta

from rapport.database import Database
from rapport.service import Service
from rapport.turn_keys import first_turn_id_at

BATCH = 200
# Leaves the database to the calls most of the time, and still clears thousands of rows a second.
_REST_TO_WORK = 7


def _batch(table: str, key: str, due: str) -> str:
    """A condition for the next batch of a table's due rows."""
    return f"""workspace_id = $1 AND {key} = ANY (ARRAY(
        SELECT {key} FROM {table} candidate WHERE workspace_id = $1 AND {due}
        LIMIT {BATCH} FOR UPDATE SKIP LOCKED))"""


def _delete(table: str, key: str, due: str) -> str:
    return f"DELETE FROM {table} WHERE {_batch(table, key, due)}"


_MESSAGE_TEXT = f"""
UPDATE turns SET text = NULL, undreamed = false
WHERE {_batch("turns", "turn_id", "text IS NOT NULL AND token_expire_time < $2")}"""

# A participant goes with their last turn in the thread.
_TURNS = f"""
WITH old AS (
    SELECT turn_id, person_id, conversation, thread_id, send_time FROM turns
    WHERE {_batch("turns", "turn_id", "turn_id < $2 AND token_expire_time < now()")}
), departed AS (
    DELETE FROM participants p USING old
    WHERE p.workspace_id = $1 AND p.active_time <= old.send_time
      AND (p.person_id, p.conversation, p.thread_id)
          = (old.person_id, old.conversation, old.thread_id))
DELETE FROM turns WHERE workspace_id = $1 AND turn_id = ANY (ARRAY(SELECT turn_id FROM old))"""

# A root stays while it has children, since they read their context from it.
_RUNS = _delete(
    "runs",
    "run_id",
    """finish_time < $2 AND NOT EXISTS (
        SELECT 1 FROM runs child WHERE child.workspace_id = $1 AND child.root_id = candidate.run_id
          AND child.run_id <> candidate.run_id)""",
)
_OBSERVATIONS = _delete("facts", "fact_id", "expire_time < $2")
_MARKS = _delete("message_marks", "message_key", "mark_time < $2")
_QUESTIONS = _delete("questions", "question_id", "end_time < $2")
_LINK_CODES = _delete("link_codes", "code_hash", "expire_time < $2")
_LINKS = _delete("links", "link_id", "expire_time < $2")
_SIGN_INS = _delete("sign_ins", "secret_hash", "expire_time < $2")
_DREAMS = _delete("dreams", "dream_id", "end_time < $2")
_AUDIT_EVENTS = _delete("audit_events", "event_id", "time < $2")


async def sweep(service: Service, *, dreaming: bool) -> None:
    db, settings = service.db, service.settings
    text_outlives_token = timedelta(0)
    if dreaming:
        text_outlives_token = max(
            settings.message_retention - settings.token_lifetime, timedelta(0)
        )
    now: datetime = await db.fetchval("SELECT now()")
    oldest_turn = first_turn_id_at(time.time() - settings.turn_retention.total_seconds())
    cutoffs = {
        _MESSAGE_TEXT: now - text_outlives_token,
        _TURNS: oldest_turn,
        _MARKS: now - settings.turn_retention,
        _LINK_CODES: now - settings.turn_retention,
        _RUNS: now - settings.run_retention,
        _QUESTIONS: now - settings.run_retention,
        _DREAMS: now - settings.run_retention,
        _AUDIT_EVENTS: now - settings.audit_retention,
        _OBSERVATIONS: now,
        _LINKS: now,
        _SIGN_INS: now,
    }
    for (workspace,) in await db.fetch("SELECT workspace_id FROM workspaces"):
        for statement, cutoff in cutoffs.items():
            await _clear(db, statement, workspace, cutoff)


async def _clear(db: Database, statement: str, workspace: int, cutoff: object) -> None:
    while True:
        start = time.monotonic()
        if int((await db.execute(statement, workspace, cutoff)).split()[-1]) < BATCH:
            return
        await asyncio.sleep(min((time.monotonic() - start) * _REST_TO_WORK, 1))
