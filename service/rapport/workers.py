"""Runs several worker processes on one port, and replaces those that die."""

import asyncio
import logging
import multiprocessing
import socket
import sys
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import uvloop

from rapport import app
from rapport.errors import RapportError, SetupError
from rapport.listening import reserve_shared_port
from rapport.logs import configure_logs
from rapport.settings import Settings

log = logging.getLogger(__name__)

# Spawned, not forked: grpc's threads don't survive a fork.
_PROCESSES = multiprocessing.get_context("spawn")
_RETRY_SECONDS = 1
_EXIT_GRACE_SECONDS = 15


async def serve_with_workers(
    settings: Settings, database_url: str, web_listener: socket.socket
) -> None:
    """Serves until SIGTERM or SIGINT, then has every worker drain."""
    stop = app.stop_signal()
    reservation, address = reserve_shared_port(settings)
    settings = replace(settings, listen=address)
    workers = [_Worker(settings, database_url, web_listener) for _ in range(settings.workers)]
    keepers: list[asyncio.Task[None]] = []
    try:
        for failure in await asyncio.gather(*(worker.start() for worker in workers)):
            if failure:
                raise SetupError(failure)
        app.log_serving(settings, address, workers=[worker.process.pid for worker in workers])
        keepers = [asyncio.create_task(worker.keep_alive()) for worker in workers]
        await stop.wait()
    finally:
        for keeper in keepers:
            keeper.cancel()
        for worker in workers:
            worker.process.terminate()
        for worker in workers:
            worker.process.join(settings.drain_time.total_seconds() + _EXIT_GRACE_SECONDS)
            worker.process.kill()
        reservation.close()


class _Worker:
    process: BaseProcess

    def __init__(self, settings: Settings, database_url: str, web_listener: socket.socket) -> None:
        self._arguments = (settings, database_url, web_listener)

    async def start(self) -> str:
        """Returns once it serves; with the cause, if it can't."""
        reports, reporter = _PROCESSES.Pipe(duplex=False)
        self.process = _PROCESSES.Process(target=_work, args=(*self._arguments, reporter))
        self.process.start()
        reporter.close()
        with reports:
            await _readable(reports.fileno())
            try:
                return str(reports.recv())
            except EOFError:
                return "a worker died while starting"

    async def keep_alive(self) -> None:
        while True:
            await _readable(self.process.sentinel)
            self.process.join()
            fields = {"pid": self.process.pid, "status": self.process.exitcode}
            log.warning("worker died", extra={"fields": fields})
            while failure := await self.start():
                log.warning("worker can't start", extra={"fields": {"cause": failure}})
                await asyncio.sleep(_RETRY_SECONDS)
            log.info("worker started", extra={"fields": {"pid": self.process.pid}})


def _work(
    settings: Settings, database_url: str, web_listener: socket.socket, reporter: Connection
) -> None:
    async def serve() -> None:
        stop = app.stop_signal()
        if parent := multiprocessing.parent_process():  # so that a killed parent leaves no orphan
            _once_readable(parent.sentinel, stop.set)
        async with app.serving(settings, database_url, web_listener):
            reporter.send("")
            await stop.wait()

    configure_logs()
    try:
        uvloop.run(serve())
    except (SetupError, RapportError) as error:
        reporter.send(str(error))
        sys.exit(1)


def _once_readable(descriptor: int, act: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()

    def act_once() -> None:
        loop.remove_reader(descriptor)
        act()

    loop.add_reader(descriptor, act_once)


async def _readable(descriptor: int) -> None:
    ready = asyncio.Event()
    _once_readable(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        asyncio.get_running_loop().remove_reader(descriptor)
