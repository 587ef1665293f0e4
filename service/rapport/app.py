"""Wires the parts into a running service."""

import asyncio
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial

from starlette.types import ASGIApp

from rapport.auth.keyring import REFRESH_PAUSE, Keyring
from rapport.background import repeating
from rapport.calls import Calls
from rapport.database import Database
from rapport.errors import SetupError
from rapport.http_server import http_server
from rapport.lifecycle.retention import sweep
from rapport.operations import OPERATIONS
from rapport.rpc.server import grpc_server
from rapport.search.meaning import Embedder, ModelError
from rapport.secrets import load_scanner
from rapport.service import Service
from rapport.settings import Settings

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_service(settings: Settings, database_url: str) -> AsyncIterator[Service]:
    """Over a database that has been migrated."""
    load_scanner()
    try:
        embedder = Embedder.load(settings.embedding_model) if settings.embedding_model else None
    except ModelError as error:
        raise SetupError(str(error)) from None
    async with Database.open(database_url, settings.pool_size) as db:
        keyring = await Keyring.load(db)
        async with repeating("signing secrets", keyring.refresh, REFRESH_PAUSE):
            yield Service(db, settings, keyring, embedder)


async def serve(settings: Settings, database_url: str, web_listener: socket.socket) -> None:
    """Serves until SIGTERM or SIGINT, then drains."""
    stop = stop_signal()
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        service = await enter(open_service(settings, database_url))
        calls = Calls(service, OPERATIONS)
        await enter(repeating("retention", partial(sweep, service), settings.retention_interval))
        address = await enter(grpc_server(calls, await enter(Database.open(database_url, 1))))
        await enter(
            http_server(settings, web_listener, partial(_pages, calls), partial(_mcp, calls))
        )
        log.info("serving", extra={"fields": {"grpc": address, "web": settings.web_url}})
        await stop.wait()
        log.info("draining")


def _pages(calls: Calls) -> AbstractAsyncContextManager[ASGIApp]:
    from rapport.web.app import web_app

    return nullcontext(web_app(calls))


def _mcp(calls: Calls) -> AbstractAsyncContextManager[ASGIApp]:
    from rapport.mcp.app import mcp_app

    return mcp_app(calls)


def stop_signal() -> asyncio.Event:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
