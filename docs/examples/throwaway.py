"""A real `rapport serve` on free ports, with a database that is deleted afterwards."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rapport.client import Client

RAPPORT = str(Path(sys.executable).with_name("rapport"))


@contextmanager
def throwaway_server():
    """Yields a client with an admin key."""
    with tempfile.TemporaryDirectory() as folder:
        # Settings meant for another server, its database above all, must not reach this one.
        env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("RAPPORT_", "OTEL_")) or name == "RAPPORT_POSTGRES_BIN"
        }
        env["RAPPORT_DATA_DIR"] = folder
        serve = [RAPPORT, "serve", "--listen", "127.0.0.1:0", "--web-listen", "127.0.0.1:0"]
        with subprocess.Popen(serve, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = _wait_for_address(server)
                create = [RAPPORT, "keys", "create", "--workspace", "demo", "--scope", "admin"]
                with Client(address, subprocess.check_output(create, env=env, text=True)) as client:
                    yield client
            finally:
                server.terminate()
                server.communicate()


def _wait_for_address(server):
    said = []
    for line in server.stderr:
        if line.startswith("{") and (entry := json.loads(line))["message"] == "serving":
            return entry["grpc"]
        said.append(line)
    sys.exit("".join(said))
