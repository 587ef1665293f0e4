"""Empties grpc's own line of arriving calls, which all workspaces and the health checks share.

grpc hands over one call in every few turns of the event loop, so its line stays long while the
turns are long. Nothing shows its length.
"""

import asyncio
import time
from collections.abc import Callable

# A lull is time that the loop sleeps with so few calls open. A worker that has less of it than
# this for each call may have a backlog.
_FEW_CALLS, _LULL_SECONDS_EACH = 3, 0.00005
# A needless pause delays about ten calls, which must stay well under one in a hundred.
_CALLS_UNTIL_PAUSE = 3000
_CALLS_UNTIL_PAUSE_IN_BACKLOG = 256
_BACKLOG_CALLS = 96
_TICK_SECONDS = 0.002
_LONGEST_PAUSE_TICKS = 125
# Taking in calls only as fast as they could be served leaves the loop less busy than this.
_IDLE_SHARE = 0.4


def _seconds_asleep() -> float:
    """A clock that stands still while this thread works."""
    return time.monotonic() - time.thread_time()


class BacklogWatch:
    """No call may start while there is a `pause`. `resume` is called at its end."""

    def __init__(self, resume: Callable[[], None]) -> None:
        self.open_calls = 0
        self.pause: asyncio.Task[None] | None = None
        self._resume = resume
        self._lull_start = _seconds_asleep()
        self._calls_until_pause = _CALLS_UNTIL_PAUSE

    def opened(self) -> None:
        if self.open_calls <= _FEW_CALLS:
            start, self._lull_start = self._lull_start, _seconds_asleep()
            earned = round((self._lull_start - start) / _LULL_SECONDS_EACH)
            self._calls_until_pause = min(self._calls_until_pause + earned, _CALLS_UNTIL_PAUSE)
        self.open_calls += 1

    def closed(self) -> None:
        self.open_calls -= 1
        self._calls_until_pause -= 1
        if self.open_calls == _FEW_CALLS:
            self._lull_start = _seconds_asleep()
        if self._calls_until_pause <= 0 and not self.pause:
            self.pause = asyncio.create_task(self._take_in_backlog())

    async def _take_in_backlog(self) -> None:
        for _ in range(_LONGEST_PAUSE_TICKS):
            work, start = time.thread_time(), time.monotonic()
            await asyncio.sleep(_TICK_SECONDS)
            if time.thread_time() - work < _IDLE_SHARE * (time.monotonic() - start):
                break
        self.pause = None
        has_backlog = self.open_calls > _BACKLOG_CALLS
        self._calls_until_pause = (
            _CALLS_UNTIL_PAUSE_IN_BACKLOG if has_backlog else _CALLS_UNTIL_PAUSE
        )
        self._resume()
