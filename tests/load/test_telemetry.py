"""Spans and metrics, as a collector receives them."""

import pytest

from tests.support.collector import Collector
from tests.support.servers import Server
from tests.support.workspaces import Workspace, account, refused

MARKER = "zanzibarmarker"
TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
PARENT_ID = "b7ad6b7169203331"


def attributes(item):
    return {pair.key: pair.value.string_value for pair in item.attributes}


@pytest.fixture(scope="module")
def exported(database_url):
    with Collector() as collector:
        with Server(database_url, env=collector.env) as server:
            workspace = Workspace(server)
            speaker = account(MARKER, display_name=MARKER)
            turn = workspace.turn(speaker, text=f"I like {MARKER}")
            fact = turn.remember(f"likes {MARKER}")
            workspace.block(speaker, max_chars=150)
            turn.Forget(fact_id=fact.id)
            with refused("FAILED_PRECONDITION"):
                turn.remember(f"likes {MARKER}")
            workspace.ErasePerson(person_id=fact.person_id)
            stub = server.channel.unary_unary("/rapport.v1.ContextAssembly/GetRunContext")
            headers = [
                ("authorization", f"Bearer {workspace.credential}"),
                ("traceparent", f"00-{TRACE_ID}-{PARENT_ID}-01"),
            ]
            with refused("NOT_FOUND"):
                stub(b"\x0a\x01x", metadata=headers)
        collector.secrets = [MARKER, workspace.credential, turn.credential]
        yield collector


def test_each_call_has_one_span(exported):
    spans = [span for span in exported.spans() if span.kind == span.SPAN_KIND_SERVER]

    assert [
        (span.name.rpartition("/")[2], attributes(span)["rpc.response.status_code"])
        for span in spans
    ] == [
        ("BeginTurn", "OK"),
        ("Remember", "OK"),
        ("GetSenderContext", "OK"),
        ("Forget", "OK"),
        ("Remember", "FAILED_PRECONDITION"),
        ("ErasePerson", "OK"),
        ("GetRunContext", "NOT_FOUND"),
    ]


def test_callers_trace_continues_into_the_database(exported):
    statement, call = [span for span in exported.spans() if span.trace_id.hex() == TRACE_ID]

    assert call.parent_span_id.hex() == PARENT_ID
    assert statement.parent_span_id == call.span_id
    assert statement.name == "get_run_header"
    assert attributes(statement)["db.system.name"] == "postgresql"


def test_metrics_count_calls_refusals_trimmed_blocks_and_the_pool(exported):
    metrics = exported.metrics()

    durations = metrics["rpc.server.call.duration"].histogram.data_points
    assert sum(point.count for point in durations) == 7
    refusals = metrics["rapport.refusals"].sum.data_points
    assert {attributes(point)["rapport.reason"] for point in refusals} == {
        "TEXT_BARRED",
        "RUN_NOT_FOUND",
    }
    assert metrics["rapport.blocks.trimmed"].sum.data_points[0].as_int == 1
    assert metrics["db.client.connection.max"].sum.data_points[0].as_int == 8
    assert metrics["rapport.calls.waiting"].sum.data_points[0].as_int == 0


def test_nothing_personal_is_exported(exported):
    everything = b"".join(exported.trace_exports + exported.metric_exports)

    assert b"BeginTurn" in everything
    assert [secret for secret in exported.secrets if secret.encode() in everything] == []
