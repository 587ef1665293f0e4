"""What the tests of `rapport` as a process share."""

import asyncio
import socket
import subprocess
from contextlib import contextmanager

import asyncpg
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support.servers import RAPPORT, clean_environment

FACT = "prefers concise answers"
_ANY_PORTS = {"RAPPORT_LISTEN": "127.0.0.1:0", "RAPPORT_WEB_LISTEN": "127.0.0.1:0"}


def rapport(*arguments):
    """Runs a command that must succeed, and returns what it printed."""
    done = _run(arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def refusal(*arguments):
    """Runs a command that must fail with a plain message, and returns that."""
    done = _run(arguments)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr, done.stderr
    return done.stderr


def _run(arguments):
    return subprocess.run(
        [RAPPORT, *map(str, arguments)],
        env=clean_environment(**_ANY_PORTS),
        capture_output=True,
        text=True,
        timeout=120,
    )


def is_ready(channel, service=""):
    request = health_pb2.HealthCheckRequest(service=service)
    answer = health_pb2_grpc.HealthStub(channel).Check(request, timeout=30)
    return answer.status == answer.SERVING


def is_listening(address):
    host, _, port = address.rpartition(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def is_running(pid):
    """A zombie is not: an orphan stays one where nothing reaps it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@contextmanager
def open_transaction(url, statement):
    """Holds the statement's locks until the block ends."""
    with asyncio.Runner() as runner:
        connection = runner.run(asyncpg.connect(url))
        try:
            runner.run(connection.execute(f"BEGIN; {statement}"))
            yield
        finally:
            runner.run(connection.close())


def run_main_job(workspace, reader=None):
    """Stores a fact for "anna", and reads it back in a block and in a child run's header."""
    reader, root = reader or workspace, f"root-{workspace.name}"
    workspace.member("anna")
    turn = workspace.turn("anna")
    turn.remember(FACT)
    workspace.StartRun(run_id=root, title="a task", turn_id=turn.id)
    workspace.Delegate(parent_run_id=root, run_ids=["child"])
    assert FACT in workspace.block("anna").text
    assert FACT in reader.GetRunContext(run_id="child").run_context.text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]
