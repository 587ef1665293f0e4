"""Jobs that repeat for as long as the process serves."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta

from rapport.errors import LostRaceError, RapportError

log = logging.getLogger(__name__)


@asynccontextmanager
async def repeating(
    name: str, job: Callable[[], Awaitable[object]], pause: timedelta
) -> AsyncIterator[None]:
    """Runs the job now and after each pause, whatever became of the last run."""

    async def repeat() -> None:
        while True:
            try:
                await job()
            except LostRaceError:
                pass
            except RapportError as error:
                fields = {"job": name, "reason": error.reason.name}
                log.warning("background job put off", extra={"fields": fields})
            except Exception:
                log.exception("background job failed", extra={"fields": {"job": name}})
            # Uneven, so that replicas that started together drift apart.
            await asyncio.sleep(pause.total_seconds() * random.uniform(0.8, 1.0))

    task = asyncio.create_task(repeat(), name=name)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=1)
