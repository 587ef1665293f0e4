"""Wires the parts into a running service."""

import asyncio
import gc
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
from rapport.dreaming.presence import dreaming_is_on
from rapport.errors import SetupError
from rapport.facts.embeddings import FILL_IN_PAUSE, fill_in
from rapport.http_server import http_server
from rapport.lifecycle.retention import sweep
from rapport.metrics import observe_pool
from rapport.operations import OPERATIONS
from rapport.rpc.server import grpc_server
from rapport.search.meaning import Embedder, ModelError
from rapport.secrets import load_scanner
from rapport.service import Service
from rapport.settings import Settings
from rapport.telemetry import exporting

log = logging.getLogger(__name__)

# Above the rows of a batch, which are freed by their counts and only slow the collector down.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@asynccontextmanager
async def open_service(settings: Settings, database_url: str) -> AsyncIterator[Service]:
    """Over a database that has been migrated."""
    load_scanner()
    try:
        embedder = Embedder.load(settings.embedding_model) if settings.embedding_model else None
    except ModelError as error:
        raise SetupError(str(error)) from None
    async with Database.open(database_url, settings.pool_size, settings.max_queue) as db:
        observe_pool(db.pool)
        keyring = await Keyring.load(db)
        async with repeating("signing secrets", keyring.refresh, REFRESH_PAUSE):
            yield Service(db, settings, keyring, embedder)


async def serve(settings: Settings, database_url: str, web_listener: socket.socket) -> None:
    """Serves in this process until SIGTERM or SIGINT, then drains."""
    stop = stop_signal()
    async with serving(settings, database_url, web_listener) as address:
        log_serving(settings, address)
        await stop.wait()


def log_serving(settings: Settings, address: str, **more: object) -> None:
    log.info("serving", extra={"fields": {"grpc": address, "web": settings.web_url, **more}})


@asynccontextmanager
async def serving(
    settings: Settings, database_url: str, web_listener: socket.socket
) -> AsyncIterator[str]:
    """Yields the gRPC address. Leaving it drains the calls in flight."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        telemetry = stack.enter_context(exporting())
        service = await enter(open_service(settings, database_url))
        calls = Calls(service, OPERATIONS, telemetry)
        await enter(repeating("retention", partial(_sweep, service), settings.retention_interval))
        await enter(_dreaming(service))
        if service.embedder:
            embed_facts = partial(fill_in, service.db, service.embedder)
            await enter(repeating("embeddings", embed_facts, FILL_IN_PAUSE))
        health_db = await enter(Database.open(database_url, 1))
        rpc, web = AsyncExitStack(), AsyncExitStack()
        # Together, or a slow web request would keep a stopping server ready for gRPC calls.
        stack.push_async_callback(lambda: asyncio.gather(rpc.aclose(), web.aclose()))
        address = await rpc.enter_async_context(grpc_server(calls, health_db))
        await web.enter_async_context(
            http_server(settings, web_listener, partial(_pages, calls), partial(_mcp, calls))
        )
        # What start-up made lives for good; the collector need not walk it again.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        yield address
        log.info("draining")


async def dream(settings: Settings, database_url: str) -> None:
    """Runs Dreaming alone, until SIGTERM or SIGINT."""
    stop = stop_signal()
    with exporting():
        async with open_service(settings, database_url) as service, _dreaming(service):
            log.info("dreaming")
            await stop.wait()


async def _sweep(service: Service) -> None:
    await sweep(service, dreaming=await dreaming_is_on(service))


def _dreaming(service: Service) -> AbstractAsyncContextManager[None]:
    if not (service.settings.model_url and service.settings.model):
        return nullcontext()
    from rapport.dreaming.worker import dreaming

    return dreaming(service, service.settings.model_url, service.settings.model)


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
