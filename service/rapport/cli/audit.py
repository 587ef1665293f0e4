"""`rapport audit`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from rapport.cli.output import json_option, moment, print_items
from rapport.cli.remote import by_account_option, connected, limit_option, person_id, up_to

if TYPE_CHECKING:
    from rapport.client import Client
    from rapport.v1.people_facts_pb2 import AuditEvent

_COLUMNS: dict[str, Callable[["AuditEvent"], str]] = {
    "TIME": lambda event: moment(event.time),
    "OPERATOR": lambda event: event.operator,
    "ACTION": lambda event: event.action,
    "PERSON": lambda event: event.person_id,
    "TARGET": lambda event: event.target_id,
}


@click.command()
@click.argument("person", default="")
@by_account_option
@limit_option
@json_option
@connected
def audit(
    client: "Client", person: str, by_account: bool, limit: int | None, as_json: bool
) -> None:
    """List what operators did, newest first.

    With PERSON, only what they did to that person's data.
    """
    subject = person_id(client, person, by_account)
    events = up_to(limit, client.list_audit_events.all, person_id=subject)
    print_items(events, _COLUMNS, as_json, "There are no such events.")
