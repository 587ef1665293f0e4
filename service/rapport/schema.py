"""Brings a database to the schema that this version of Rapport needs."""

import hashlib
import secrets
from functools import cache
from pathlib import Path

from rapport.database import Database, Queries
from rapport.errors import SetupError

_OLDEST_POSTGRES = 15
_MIGRATION_LOCK = 0x726170706F7274  # "rapport"

_LEDGER = """
CREATE TABLE IF NOT EXISTS schema_migrations (
    name text PRIMARY KEY,
    checksum text NOT NULL,
    apply_time timestamptz NOT NULL DEFAULT now()
)"""
_RECORD = """
INSERT INTO schema_migrations (name, checksum) VALUES ($1, $2)
ON CONFLICT (name) DO UPDATE SET checksum = excluded.checksum, apply_time = excluded.apply_time"""
_FUNCTIONS = "functions"


@cache
def _scripts() -> dict[str, str]:
    """The numbered migrations in order, then all the functions as one script."""
    package = Path(__file__).parent
    folder = package / "migrations"
    if not folder.is_dir():  # Only a wheel holds them in the package.
        folder = package.parents[1] / "migrations"
    scripts = {file.stem: file.read_text("utf-8") for file in sorted(folder.glob("*.sql"))}
    functions = (file.read_text("utf-8") for file in sorted((folder / _FUNCTIONS).glob("*.sql")))
    # Unchecked, so that a function may call one that a later file defines.
    scripts[_FUNCTIONS] = "\n".join(["SET LOCAL check_function_bodies = off;", *functions])
    return scripts


def _checksum(script: str) -> str:
    return hashlib.sha256(script.encode()).hexdigest()


async def migrate(db: Database) -> list[str]:
    """Applies what is missing in one transaction, and returns the names of what it applied."""
    async with db.transaction() as tx:
        await _check_server(tx)
        await tx.execute("SELECT pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        await tx.execute(_LEDGER)
        applied = await _applied(tx)
        if unknown := sorted(applied.keys() - _scripts().keys()):
            raise SetupError(
                f"the database's schema is newer than this Rapport (it has {unknown[-1]}): "
                "upgrade Rapport"
            )
        due = [name for name in _scripts() if name not in applied]
        if _FUNCTIONS not in due and (
            due or applied[_FUNCTIONS] != _checksum(_scripts()[_FUNCTIONS])
        ):
            due.append(_FUNCTIONS)
        for name in due:
            await tx.execute(_scripts()[name])
            await tx.execute(_RECORD, name, _checksum(_scripts()[name]))
        if not applied:
            await tx.execute("INSERT INTO hash_secret VALUES (true, $1)", secrets.token_bytes(32))
            await tx.execute("INSERT INTO signing_secrets VALUES (1, $1)", secrets.token_bytes(32))
        return due


async def is_current(db: Queries) -> bool:
    """Whether the database has exactly the migrations that this Rapport knows."""
    return (await _applied(db)).keys() == _scripts().keys()


async def _applied(db: Queries) -> dict[str, str]:
    rows = await db.fetch("SELECT name, checksum FROM schema_migrations")
    return {row["name"]: row["checksum"] for row in rows}


async def _check_server(db: Queries) -> None:
    major = await db.fetchval("SELECT current_setting('server_version_num')::int / 10000")
    if major < _OLDEST_POSTGRES:
        raise SetupError(f"Rapport needs PostgreSQL {_OLDEST_POSTGRES} or newer, not {major}")
    encoding = await db.fetchval("SELECT current_setting('server_encoding')")
    if encoding != "UTF8":
        raise SetupError(f"the database's encoding must be UTF8, not {encoding}")
