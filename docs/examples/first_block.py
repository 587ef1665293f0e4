"""Stores a fact, then reads it back in a sender block, a requester header and a child run."""

import sys
from uuid import uuid4

from rapport.client import (
    Account,
    CallError,
    Client,
    Conversation,
    ConversationKind,
    Message,
    Person,
    RunStatus,
)

ACCOUNT = Account(connector="example", external_id="anna")
CHAT = Conversation(id="chat-with-anna", kind=ConversationKind.CONVERSATION_KIND_DIRECT)


def main(rapport):
    anna = Person(person_id="example-anna", name="Anna Urakova", role="operator", unit="core")
    anna.accounts.append(ACCOUNT)
    rapport.upsert_people(people=[anna])

    # A message arrives, and the agent's tool stores what it says under that turn's token.
    message = Message(id=uuid4().hex, text="Please keep your answers concise.")
    turn = rapport.begin_turn(agent_id="omni", speaker=ACCOUNT, conversation=CHAT, message=message)
    rapport.for_turn(turn.turn_token).remember(text="prefers concise answers")

    block = rapport.get_sender_context(agent_id="omni", speaker=ACCOUNT, conversation=CHAT)
    print(f"# What intake gets with Anna's next message\n{block.context.text}\n")

    task = uuid4().hex
    run = rapport.start_run(run_id=task, project="omni", title="First task", turn_id=turn.turn_id)
    print(f"# What the dispatcher gets for her task\n{run.run_context.text}\n")

    child = rapport.delegate(parent_run_id=task, run_ids=[f"{task}/child"])
    print(f"# What a child run gets\n{child.run_context.text}")

    for run_id in (f"{task}/child", task):
        rapport.update_run(run_id=run_id, status=RunStatus.RUN_STATUS_COMPLETED)


try:
    with Client(retry_for=3) as client:  # Reads RAPPORT_KEY and RAPPORT_ADDRESS.
        main(client)
except CallError as error:
    sys.exit(f"{error}\nIs `make run` running, and is RAPPORT_KEY set to the key that it showed?")
