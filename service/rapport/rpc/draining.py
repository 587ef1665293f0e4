"""Stops the gRPC server so that a call it will not serve ends in UNAVAILABLE.

grpc's own stop answers CANCELLED, which clients don't retry, to the calls that are just arriving.
So we turn those away ourselves, and close the connections once nothing is being served.
"""

import asyncio
import os
import socket
from contextlib import suppress

import grpc

# Past this, clients are better sent elsewhere by grpc than turned away call by call.
_TURN_AWAY_SECONDS = 1.0
_PAUSE_SECONDS = 0.05


class Drain:
    def __init__(self) -> None:
        self.has_begun = False
        self.calls_in_flight = 0

    async def stop(self, server: grpc.aio.Server, port: int, seconds: float) -> None:
        self.has_begun = True
        now = asyncio.get_running_loop().time
        start = now()
        while self.calls_in_flight and now() < start + min(seconds, _TURN_AWAY_SECONDS):
            await asyncio.sleep(_PAUSE_SECONDS)
        if not self.calls_in_flight:
            await asyncio.sleep(_PAUSE_SECONDS)  # for the last replies to leave
            _hang_up(port)
        await server.stop(max(0, start + seconds - now()))


def _hang_up(port: int) -> None:
    """grpc offers no way to its connections, so they are found among this process's files."""
    for descriptor in os.listdir("/dev/fd"):
        with suppress(OSError):  # It is no socket, or not a connected one.
            connection = socket.socket(fileno=int(descriptor))
            try:
                is_tcp = connection.family in (socket.AF_INET, socket.AF_INET6)
                if is_tcp and connection.getsockname()[1] == port and connection.getpeername():
                    connection.shutdown(socket.SHUT_RDWR)
            finally:
                connection.detach()
