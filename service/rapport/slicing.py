"""Cuts the work of a large request into slices, between which other calls run."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from itertools import islice
from typing import TypeVar

from rapport.database import Database

Item = TypeVar("Item")

# Under a millisecond of the event loop, or of a core of the database.
_SLICE = 12
_PAUSE_SECONDS = 0.012
# Pauses end after this long, since the request may hold locks and has a deadline.
_PATIENCE_SECONDS = 0.5


class Slicer:
    """For one request."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._end_of_pauses = time.monotonic() + _PATIENCE_SECONDS

    async def slices(self, items: Iterable[Item]) -> AsyncIterator[list[Item]]:
        rest = iter(items)
        while some := list(islice(rest, _SLICE)):
            yield some
            if len(some) == _SLICE:
                gives_way = self._db.is_busy and time.monotonic() < self._end_of_pauses
                await asyncio.sleep(_PAUSE_SECONDS if gives_way else 0)
