"""One port's slow request does not put off the other's drain."""

import socket
from urllib.parse import urlsplit
from urllib.request import urlopen

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.servers import Server, eventually


def is_ready(server):
    try:
        check = health_pb2_grpc.HealthStub(server.channel).Check
        return check(health_pb2.HealthCheckRequest(), timeout=5).status == 1
    except grpc.RpcError:
        return False


def test_readiness_ends_while_a_web_request_is_in_flight(database_url):
    with Server(database_url, "--drain-time", "10m") as server:
        web = urlsplit(server.serving["web"])
        with socket.create_connection((web.hostname, web.port)) as upload:
            upload.sendall(
                b"POST /sign-in HTTP/1.1\r\nHost: %b\r\nContent-Length: 9\r\n"
                b"Content-Type: application/x-www-form-urlencoded\r\n\r\n" % web.netloc.encode()
            )
            urlopen(server.serving["web"]).close()  # By now the upload has been taken up.
            server.process.terminate()
            eventually(lambda: not is_ready(server), 5)
            assert server.process.poll() is None
