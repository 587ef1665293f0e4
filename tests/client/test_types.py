"""What a type checker knows of the clients."""

import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from rapport.client import timestamp
from tests.docs.test_pages import DOCS, SNIPPET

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


def assert_types_check(cache, *arguments):
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", *arguments]
    flags = ["--follow-imports=silent", f"--cache-dir=.mypy_cache/{cache}"]

    checked = subprocess.run([*command, *flags], cwd=ROOT, capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_fields_and_results_are_typed():
    assert_types_check("client", "-c", PROGRAM)


def test_the_docs_use_the_client_as_a_type_checker_wants(tmp_path):
    for page in ("getting-started", "integrating", "slack"):
        snippets = SNIPPET.findall((DOCS / f"{page}.md").read_text())
        (tmp_path / f"{page}_page.py").write_text("".join(code for code, _ in snippets))
    programs = [*tmp_path.iterdir(), *(DOCS / "examples").glob("*.py")]

    assert_types_check("docs", "--allow-untyped-defs", "--allow-untyped-calls", *programs)


def test_a_timestamp_needs_a_zone():
    assert timestamp(datetime.fromisoformat("1970-01-01T03:00:05+03:00")).seconds == 5
    with pytest.raises(ValueError, match="no zone"):
        timestamp(datetime.now())
