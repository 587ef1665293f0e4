"""What a type checker knows of the clients."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Strict mypy reports an ignore that hides nothing, so each one asserts an error.
PROGRAM = """
from collections.abc import AsyncIterator, Iterator
from typing import assert_type

from rapport.client import AsyncClient, Client, Conversation, ConversationKind, Person
from rapport.v1.people_facts_pb2 import GetPersonRequest, RememberResponse


async def use(client: Client, later: AsyncClient) -> None:
    assert_type(client.get_person(person_id="ann").person, Person)
    assert_type(client.get_person(GetPersonRequest()).person, Person)
    assert_type(client.list_people.all(query="a"), Iterator[Person])
    assert_type(later.list_people.all(query="a"), AsyncIterator[Person])
    assert_type(await later.for_turn("token").remember(text="likes tea"), RememberResponse)
    client.start_run(deliver_to=Conversation(kind=ConversationKind.CONVERSATION_KIND_GROUP))
    client.get_person(person="ann")  # type: ignore[call-overload]
    client.get_person(person_id=1)  # type: ignore[call-overload]
    later.get_person(person_id="ann")  # type: ignore[unused-coroutine]
"""


def test_fields_and_results_are_typed():
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "-c", PROGRAM]
    flags = ["--follow-imports=silent", "--cache-dir=.mypy_cache/client"]

    checked = subprocess.run([*command, *flags], cwd=ROOT, capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout + checked.stderr
