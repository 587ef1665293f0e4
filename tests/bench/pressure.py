"""Latency at half the top rate, with and without background work; and overload."""

import csv
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import partial

from rapport.turn_keys import first_turn_id_at
from tests.bench import corpus
from tests.bench.load import drive
from tests.bench.stage import HOT_CALLS, print_table
from tests.dreaming.scripted_model import Endpoint
from tests.support.servers import RAPPORT, clean_environment, eventually
from tests.support.workspaces import Workspace

_SECONDS = 5
_MODEL_SECONDS = 0.2
_OVERLOAD_IN_FLIGHT = 1000

_EXPIRED_TURNS = """
INSERT INTO turns (workspace_id, turn_id, message_key, agent_id, person_id, conversation, kind,
                   thread_id, message_id, state, undreamed, send_time, token_expire_time)
SELECT $1, $2::text || n, decode(md5(random()::text), 'hex'), 'omni', 'gone', 'old', 'direct', '',
       n, 'whole', false, now() - interval '40 days', now() - interval '40 days'
FROM generate_series(1, 400000) n"""
_WORK_DONE = """
SELECT (SELECT count(*) FROM dreams WHERE workspace_id = $1),
       (SELECT count(*) FROM turns WHERE workspace_id = $1 AND turn_id < $2)"""


def latency(stage):
    halves = {name: stage.load(call).rate / 2 for name, call in HOT_CALLS.items()}

    def at_half_rate(name, server):
        count = int(halves[name] * _SECONDS)
        pace = {"per_second": halves[name], "in_flight": _OVERLOAD_IN_FLIGHT}
        calls = stage.traffic.prepared(partial(HOT_CALLS[name], stage.traffic), count)
        tally = drive(server.address, calls, _SECONDS, **pace)
        if tally.failed:
            return [f"{tally.failed:,} of {count:,} unanswered", ""]
        return [f"{tally.milliseconds(percentile):.1f} ms" for percentile in (50, 99)]

    rows = [[name, f"{halves[name]:,.0f}", *at_half_rate(name, stage.server)] for name in halves]
    with _background_work(stage) as (server, importing):
        for row in rows:
            with importing():
                row += at_half_rate(row[0], server)
    header = ["call", "calls/s", "median", "p99", "median, busy", "p99, busy"]
    print_table("At half the top rate", header, rows)


@contextmanager
def _background_work(stage):
    """A server that is dreaming and deleting expired turns, and a way to import beside that."""
    workspace, expired = stage.workspace, first_turn_id_at(1)
    with Endpoint() as model, tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        model.script.fault = lambda asked: time.sleep(_MODEL_SECONDS)
        model.script.propose("prefers written updates", on="draft")
        people = ((f"new-{n}", corpus.full_name(n), corpus.job_title(n)) for n in range(100_000))
        csv.writer(file).writerows([("person_id", "name", "job_title"), *people])
        file.flush()

        @contextmanager
        def importing():
            target = Workspace(server)
            env = clean_environment(RAPPORT_ADDRESS=server.address, RAPPORT_KEY=target.credential)
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(
                [RAPPORT, "people", "import", file.name], env=env, **quiet
            ) as run:
                eventually(lambda: target.ListPeople(page_size=1).people, 120)
                yield
                run.terminate()

        flags = (*model.flags, "--dream-interval", "15s", "--dream-quiet-time", "1s")
        flags += ("--retention-interval", "1s")
        with stage.another_server(*flags) as server:
            workspace.sql(_EXPIRED_TURNS, expired)
            (before,) = workspace.sql(_WORK_DONE, expired + "z")
            yield server, importing
            (after,) = workspace.sql(_WORK_DONE, expired + "z")
    passes, deleted = after[0] - before[0], before[1] - after[1]
    print(f"\nBusy: {passes:,} Dreaming passes, {deleted:,} turns deleted, {after[1]:,} to go.")


def overload(stage):
    rows = []
    for name in ("GetSenderContext", "BeginTurn, direct"):
        top = stage.load(HOT_CALLS[name]).rate
        make_call = partial(HOT_CALLS[name], stage.traffic)
        calls = stage.traffic.prepared(make_call, int(top * 3 * _SECONDS))
        pace = {"per_second": 5 * top, "in_flight": _OVERLOAD_IN_FLIGHT}
        tally = drive(stage.server.address, calls, _SECONDS, **pace)
        useful = sum(latency < 1 for latency in tally.latencies) / tally.seconds
        rows.append([name, f"{useful / top:.0%}", f"{tally.milliseconds(99):.0f} ms"])
    header = ["call", "answered within 1 s, as a share of the top rate", "p99 of those answered"]
    print_table("Offered five times the top rate", header, rows)
