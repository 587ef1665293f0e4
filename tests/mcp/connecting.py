"""The official MCP client, connected to a test's server."""

from contextlib import asynccontextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client


def bearer(credential):
    return {"authorization": f"Bearer {credential}"} if credential else {}


@asynccontextmanager
async def connected(server, token, mode="auto"):
    async with httpx2.AsyncClient(headers=bearer(token), timeout=60, trust_env=False) as http:
        transport = streamable_http_client(f"{server.serving['web']}/mcp", http_client=http)
        async with mcp.Client(transport, mode=mode) as client:
            yield client
