"""The connection pool, and the one place where Postgres's errors become ours.

Postgres quotes rows in its errors, so none of its words pass this module.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypeAlias

import asyncpg
from asyncpg import exceptions as pg

from rapport.errors import LostRaceError, RapportError, Reason

Row: TypeAlias = asyncpg.Record
if TYPE_CHECKING:
    Transaction: TypeAlias = asyncpg.pool.PoolConnectionProxy[Row]
else:
    Transaction = asyncpg.pool.PoolConnectionProxy

_REFUSAL = "RP000"  # raised by the SQL function `refuse`
_CONNECT_SECONDS = 3
_LOST_RACE = (
    pg.SerializationError,
    pg.DeadlockDetectedError,
    pg.ForeignKeyViolationError,  # the row's person or run was deleted meanwhile
    pg.InvalidCachedStatementError,
    pg.OutdatedSchemaCacheError,
)
_UNREACHABLE = (
    OSError,
    pg.ConnectionDoesNotExistError,
    pg.PostgresConnectionError,
    pg.OperatorInterventionError,
    pg.InsufficientResourcesError,
    pg.InvalidAuthorizationSpecificationError,
    pg.InvalidCatalogNameError,
    pg.ReadOnlySQLTransactionError,
    pg.TargetServerAttributeNotMatched,
)


class Queries(Protocol):
    """The pool or a transaction."""

    async def fetch(self, query: str, /, *args: object) -> list[Row]: ...
    async def fetchrow(self, query: str, /, *args: object) -> Row | None: ...
    async def fetchval(self, query: str, /, *args: object) -> Any: ...
    async def execute(self, query: str, /, *args: object) -> str: ...


class Database:
    def __init__(self, pool: "asyncpg.Pool[Row]") -> None:
        self._pool = pool

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, size: int) -> AsyncIterator[Self]:
        pool = await asyncpg.create_pool(
            url,
            min_size=0,
            max_size=size,
            timeout=_CONNECT_SECONDS,
            reset=_keep_as_is,
            max_inactive_connection_lifetime=0,
            max_queries=2**62,
            server_settings={"application_name": "rapport"},
        )
        try:
            yield cls(pool)
        finally:
            pool.terminate()

    async def fetch(self, query: str, /, *args: object) -> list[Row]:
        with _OUR_ERRORS:
            return await self._pool.fetch(query, *args)

    async def fetchrow(self, query: str, /, *args: object) -> Row | None:
        with _OUR_ERRORS:
            return await self._pool.fetchrow(query, *args)

    async def fetchval(self, query: str, /, *args: object) -> Any:
        with _OUR_ERRORS:
            return await self._pool.fetchval(query, *args)

    async def execute(self, query: str, /, *args: object) -> str:
        with _OUR_ERRORS:
            return await self._pool.execute(query, *args)

    @asynccontextmanager
    async def transaction(self, *, snapshot: bool = False) -> AsyncIterator[Transaction]:
        """With `snapshot`, every statement in it sees the same moment."""
        isolation: Literal["repeatable_read", "read_committed"]
        isolation = "repeatable_read" if snapshot else "read_committed"
        with _OUR_ERRORS:
            async with self._pool.acquire() as tx, tx.transaction(isolation=isolation):
                yield tx


async def _keep_as_is(connection: object) -> None:
    """Saves the pool's round trip on release. Rapport keeps no session state to reset."""


class _OurErrors:
    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, asyncpg.PostgresError) and error.sqlstate == _REFUSAL:
            raise RapportError(Reason[error.args[0]]) from None
        if isinstance(error, _LOST_RACE):
            raise LostRaceError from None
        # A plain InterfaceError says that the connection closed under us.
        if isinstance(error, _UNREACHABLE) or type(error) is asyncpg.InterfaceError:
            raise RapportError(Reason.DATABASE_UNAVAILABLE) from None


_OUR_ERRORS = _OurErrors()
