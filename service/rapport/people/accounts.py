"""Accounts, as requests bring them and as the database keeps them."""

from typing import NamedTuple

from rapport.auth.keyring import Keyring
from rapport.database import Row
from rapport.people.words import indexed, name_words
from rapport.text import MAX_CONNECTOR_BYTES, identifier, line
from rapport.v1.resources_pb2 import Account


class Labels(NamedTuple):
    display_name: str
    real_name: str
    handle: str


def account_key(keyring: Keyring, workspace: int, account: Account, field: str) -> bytes:
    connector = identifier(account.connector, f"{field}.connector", MAX_CONNECTOR_BYTES)
    external_id = identifier(account.external_id, f"{field}.external_id")
    return keyring.digest(workspace, b"account", f"{connector}\n{external_id}")


def clean_labels(account: Account, field: str) -> Labels:
    return Labels(
        line(account.display_name, f"{field}.display_name"),
        line(account.real_name, f"{field}.real_name"),
        line(account.handle, f"{field}.handle"),
    )


def account_words(workspace: int, account: Account, labels: Labels) -> list[str]:
    return indexed(workspace, name_words(account.external_id, *labels))


def reported_as_bot(account: Account) -> bool | None:
    return account.is_bot if account.HasField("is_bot") else None


def account_message(row: Row) -> Account:
    return Account(
        connector=row["connector"],
        external_id=row["external_id"],
        display_name=row["display_name"],
        real_name=row["real_name"],
        handle=row["handle"],
        is_bot=row["is_bot"] or None,
        insider=row["insider"],
    )
