"""Where Rapport may listen: on loopback, with TLS, or behind a mesh that supplies it."""

import ipaddress
import socket

from rapport.errors import SetupError
from rapport.settings import Settings

_DEFAULT_WEB_ADDRESS = "127.0.0.1:8080"


def split_address(address: str, flag: str, settings: Settings) -> tuple[str, int]:
    """The host as it was written, and the port."""
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise SetupError(f"{flag} must be HOST:PORT, such as 127.0.0.1:50051")
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise SetupError("--tls-cert and --tls-key go together")
    if not (_is_loopback(host) or settings.tls_cert or settings.behind_mesh):
        raise SetupError(
            f"{flag} {address} is reachable from other machines, and keys and facts would travel "
            "in plain text: give --tls-cert and --tls-key, or --behind-mesh if a mesh supplies TLS"
        )
    return host, int(port)


def web_socket(settings: Settings) -> tuple[socket.socket, str]:
    """The listening socket for pages and MCP, and its URL."""
    address = settings.web_listen or _DEFAULT_WEB_ADDRESS
    host, port = split_address(address, "--web-listen", settings)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        if settings.web_listen:
            raise SetupError(f"can't listen on {address}: {error.strerror}") from None
        listener = socket.create_server((host, 0))
    scheme = "https" if settings.tls_cert else "http"
    return listener, f"{scheme}://{host}:{listener.getsockname()[1]}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
