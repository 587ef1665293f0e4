"""Remembering and forgetting, as an agent does it for the speaker."""

from rapport.auth.callers import Caller, turn_caller
from rapport.database import IN_BATCH
from rapport.enums import FACT_KINDS
from rapport.facts.echoes import echo_pattern
from rapport.facts.wording import new_fact_id, prepare_wording
from rapport.messages import shown_fact
from rapport.service import Service, operation
from rapport.text import identifier, optional_identifier
from rapport.v1 import people_facts_pb2 as pb


@operation()
async def remember(
    service: Service, caller: Caller, request: pb.RememberRequest
) -> pb.RememberResponse:
    turn = turn_caller(caller)
    stored = await service.db.fetch_batched(
        "SELECT remember($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        turn.workspace,
        turn.turn_id,
        new_fact_id(),
        *await prepare_wording(service, turn.workspace, request.text),
        FACT_KINDS.optional(request.kind, "kind"),
        optional_identifier(request.replaces, "replaces") or None,
        IN_BATCH,
    )
    return pb.RememberResponse(fact=shown_fact(stored), created=stored["created"])


@operation()
async def forget(service: Service, caller: Caller, request: pb.ForgetRequest) -> pb.ForgetResponse:
    turn = turn_caller(caller)
    fact_id = identifier(request.fact_id, "fact_id")
    async with service.db.transaction() as tx:
        await tx.execute("SELECT lock_turn($1, $2, true)", turn.workspace, turn.turn_id)
        text = await tx.fetchval(
            "SELECT text FROM facts WHERE workspace_id = $1 AND fact_id = $2",
            turn.workspace,
            fact_id,
        )
        echo = text and echo_pattern(text)
        await tx.execute(
            "SELECT forget($1, $2, $3, $4)", turn.workspace, turn.turn_id, fact_id, echo
        )
    return pb.ForgetResponse()
