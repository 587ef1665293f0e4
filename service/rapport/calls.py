"""Runs one call for any edge: under a deadline, measured, and failing only in safe words."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from rapport.auth.callers import Caller
from rapport.errors import RapportError, Reason
from rapport.service import Operation, Service

log = logging.getLogger(__name__)


class Calls:
    """What an edge (gRPC, web, MCP) holds. It decodes a credential and a request, then calls."""

    def __init__(self, service: Service, operations: Mapping[str, Operation[Any, Any]]) -> None:
        self.service = service
        self._operations = operations
        self._default_seconds = service.settings.default_deadline.total_seconds()

    async def call(
        self, name: str, caller: Caller, request: Message, seconds: float | None = None
    ) -> Any:
        """Returns the call's response, or raises RapportError."""
        try:
            async with asyncio.timeout(self._default_seconds if seconds is None else seconds):
                return await self._operations[name](self.service, caller, request)
        except RapportError:
            raise
        except TimeoutError:
            raise RapportError(Reason.DEADLINE_EXCEEDED) from None
        except Exception:
            log.exception("call failed", extra={"fields": {"call": name}})
            raise RapportError(Reason.INTERNAL) from None
