"""Sends a workspace's concurrent runs of one statement to Postgres together.

A call on a quiet server goes at once. On a busy one, calls that arrive close together share a round
trip, a wake-up and a commit, which cost more than the statement itself.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rapport.pool import LANE

Arguments = tuple[object, ...]

_FULL = 8
# While grpc has calls waiting, the next one reaches us within this many turns of the event loop.
_QUIET_TURNS = 6
# No call waits longer for a slow batch ahead of it.
_LONGEST_WAIT = 0.003


@dataclass(slots=True)
class _Batch:
    calls: dict[asyncio.Future[Any], Arguments] = field(default_factory=dict)
    is_sent: bool = False
    task: asyncio.Task[None] = field(init=False)


class Batcher:
    """`run` takes a statement and each call's arguments, and returns each call's result."""

    def __init__(self, run: Callable[[str, list[Arguments]], Awaitable[list[Any]]]) -> None:
        self._run = run
        self._latest: dict[tuple[int, str], _Batch] = {}

    async def call(self, query: str, arguments: Arguments) -> Any:
        """Raises the batch's error, whichever of its calls caused it."""
        key = LANE.get(), query
        batch = ahead = self._latest.get(key)
        if batch is None or batch.is_sent or len(batch.calls) == _FULL:
            batch = self._latest[key] = _Batch()
            batch.task = asyncio.create_task(self._settle(query, batch, ahead))
            batch.task.add_done_callback(partial(self._forget, key, batch))
        result = asyncio.get_running_loop().create_future()
        batch.calls[result] = arguments
        try:
            return await result
        except asyncio.CancelledError:
            del batch.calls[result]
            if not batch.calls:
                batch.is_sent = True
                batch.task.cancel()
            raise

    def _forget(self, key: tuple[int, str], batch: _Batch, task: object) -> None:
        if self._latest.get(key) is batch:
            del self._latest[key]

    async def _settle(self, query: str, batch: _Batch, ahead: _Batch | None) -> None:
        if ahead:
            await asyncio.wait([ahead.task], timeout=_LONGEST_WAIT)
        size, quiet_turns = len(batch.calls), 0
        while quiet_turns < _QUIET_TURNS and size < _FULL:
            await asyncio.sleep(0)
            quiet_turns = quiet_turns + 1 if size == len(batch.calls) else 0
            size = len(batch.calls)
        batch.is_sent = True
        results = list(batch.calls)
        try:
            values = await self._run(query, list(batch.calls.values()))
        except Exception as error:
            for result in results:
                if not result.done():
                    result.set_exception(error)
        else:
            for result, value in zip(results, values, strict=True):
                if not result.done():
                    result.set_result(value)
