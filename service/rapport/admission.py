"""Gives each workspace the same share of a worker, and a bounded queue for its other calls."""

import asyncio
import time
from collections import deque
from typing import NoReturn

from rapport.errors import RapportError, Reason

# Enough to keep both the worker and the database busy.
MOST_RUNNING = 48
# Past this many full queues in all, a workspace may have only one call open.
_FULL_QUEUES = 4
# A refusal costs half an answer. After a burst a workspace's are spaced out, so that callers who
# repeat at once can't turn the worker's time into refusals.
_REFUSALS_A_SECOND = 400
_REFUSAL_BURST_SECONDS = 0.5
_SLOWEST_REFUSAL_SECONDS = 1

# A lull is time that the loop sleeps with so few calls open. A worker that has less of it than
# this for each call may have a backlog inside grpc.
_FEW_CALLS, _LULL_SECONDS_EACH = 3, 0.00005
_CALLS_UNTIL_PAUSE = 1000
_CALLS_UNTIL_PAUSE_IN_BACKLOG = 256
_TICK_SECONDS = 0.002
_LONGEST_PAUSE_TICKS = 125
# Taking in calls only as fast as they could be served leaves the loop less busy than this.
_IDLE_SHARE = 0.4


def _seconds_asleep() -> float:
    """A clock that stands still while this thread works."""
    return time.monotonic() - time.thread_time()


class Admission:
    def __init__(self, most_open: int) -> None:
        """`most_open` counts a workspace's running and waiting calls."""
        self._most_open = most_open
        self._open = 0
        self._lull_start = _seconds_asleep()
        self._running: dict[int, int] = {}
        self._queues: dict[int, deque[asyncio.Future[None]]] = {}
        self._last_refusals: dict[int, float] = {}
        self._calls_until_pause = _CALLS_UNTIL_PAUSE
        self._pause: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        return self._open - sum(list(self._running.values()))  # Another thread may ask.

    async def enter(self, workspace: int) -> None:
        """Returns when the call may run. It must then `leave`."""
        running, queue = self._running.get(workspace, 0), self._queues.get(workspace, ())
        crowded = self._open >= _FULL_QUEUES * self._most_open
        if running + len(queue) >= (1 if crowded else self._most_open):
            await self._refuse(workspace)
        if self._open <= _FEW_CALLS:
            self._count_lull()
        self._open += 1
        if queue or self._pause or running >= MOST_RUNNING:
            await self._wait(workspace)
        else:
            self._running[workspace] = running + 1

    def leave(self, workspace: int) -> None:
        self._open -= 1
        if running := self._running.pop(workspace) - 1:
            self._running[workspace] = running
        elif workspace not in self._queues:
            self._last_refusals.pop(workspace, None)
        self._calls_until_pause -= 1
        if self._open == _FEW_CALLS:
            self._lull_start = _seconds_asleep()
        if self._pause:
            return
        if self._calls_until_pause <= 0:
            self._pause = asyncio.create_task(self._take_in_backlog())
        elif workspace in self._queues:
            self._start_waiting_calls(workspace)

    def _count_lull(self) -> None:
        start, self._lull_start = self._lull_start, _seconds_asleep()
        earned = round((self._lull_start - start) / _LULL_SECONDS_EACH)
        self._calls_until_pause = min(self._calls_until_pause + earned, _CALLS_UNTIL_PAUSE)

    async def _take_in_backlog(self) -> None:
        """Starts no call until grpc has handed over all that it holds.

        grpc keeps one line for all workspaces and the health checks. It hands over one call in
        every few turns of the event loop, so it stays long while the turns are long.
        """
        for _ in range(_LONGEST_PAUSE_TICKS):
            work, start = time.thread_time(), time.monotonic()
            await asyncio.sleep(_TICK_SECONDS)
            if time.thread_time() - work < _IDLE_SHARE * (time.monotonic() - start):
                break
        self._pause = None
        has_backlog = self._open > 2 * MOST_RUNNING
        self._calls_until_pause = (
            _CALLS_UNTIL_PAUSE_IN_BACKLOG if has_backlog else _CALLS_UNTIL_PAUSE
        )
        for workspace in list(self._queues):
            self._start_waiting_calls(workspace)

    def _start_waiting_calls(self, workspace: int) -> None:
        queue = self._queues[workspace]
        while queue and (running := self._running.get(workspace, 0)) < MOST_RUNNING:
            if not (waiter := queue.popleft()).cancelled():
                self._running[workspace] = running + 1
                waiter.set_result(None)
        if not queue:
            del self._queues[workspace]

    async def _wait(self, workspace: int) -> None:
        queue = self._queues.setdefault(workspace, deque())
        waiter = asyncio.get_running_loop().create_future()
        queue.append(waiter)
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled():
                self.leave(workspace)
                raise
            self._open -= 1
            if waiter in queue:
                queue.remove(waiter)
                if not queue:
                    del self._queues[workspace]
            raise

    async def _refuse(self, workspace: int) -> NoReturn:
        now = time.monotonic()
        last = max(self._last_refusals.get(workspace, 0), now - _REFUSAL_BURST_SECONDS)
        due = min(last + 1 / _REFUSALS_A_SECOND, now + _SLOWEST_REFUSAL_SECONDS)
        self._last_refusals[workspace] = due
        if due > now:
            await asyncio.sleep(due - now)
        raise RapportError(Reason.OVERLOADED)
