"""The tools over MCP, from the official client and from plain HTTP."""

import socket

import httpx2
import pytest

from rapport.tools import SYSTEM_PROMPT, anthropic_tools
from tests.mcp.connecting import bearer, connected
from tests.support.servers import Server
from tests.support.workspaces import Workspace, texts, unique

ACCEPT = {"accept": "application/json, text/event-stream"}


def post(server, credential, body, **headers):
    sent = {"content" if isinstance(body, str) else "json": body}
    headers |= ACCEPT | bearer(credential) | {"content-type": "application/json"}
    url = f"{server.serving['web']}/mcp"
    return httpx2.post(url, headers=headers, timeout=60, trust_env=False, **sent)


def tool_call(name, /, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_calls_every_tool(server, workspace, mode):
    turn = workspace.turn("ann", text="Call me Anya. I like tea.")

    async with connected(server, turn.credential, mode) as client:

        async def call(name, /, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.content[0].text

        assert client.instructions == SYSTEM_PROMPT
        assert [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await client.list_tools()).tools
        ] == anthropic_tools()
        assert "You may ask" in await call("offer_name_question")
        await call("set_preferred_name", name="Anya", excerpt="Call me Anya")
        await call("user_remember", text="likes tea")
        (fact,) = turn.Recall().facts
        assert f'id {fact.id}, about "Anya": "likes tea"' in await call("recall", query="tea")
        await call("forget", fact_id=fact.id)

    block = workspace.block("ann")
    assert (block.sender.preferred_name, texts(block.facts)) == ("Anya", [])


async def test_a_refusal_is_a_result_for_the_model(server, workspace):
    theirs = workspace.turn("bob").remember("likes tea")

    async with connected(server, workspace.turn("ann").credential) as client:
        foreign = await client.call_tool("forget", {"fact_id": theirs.id})
        aimed = await client.call_tool("user_remember", {"text": "is rude", "person": "bob"})

    assert foreign.is_error and "Call recall" in foreign.content[0].text
    assert aimed.is_error and "acts for the speaker" in aimed.content[0].text
    assert texts(workspace.block("bob").facts) == ["likes tea"]


def test_any_replica_serves_with_no_session(server, replica, workspace):
    token = workspace.turn("ann").credential

    saved = post(server, token, tool_call("user_remember", text="likes tea"))
    found = post(replica, token, tool_call("recall"))

    assert "mcp-session-id" not in saved.headers
    assert "likes tea" in found.json()["result"]["content"][0]["text"]


def test_only_a_turn_token_gets_in(server, workspace):
    token = workspace.turn("ann").credential
    altered = token[:-1] + ("1" if token.endswith("0") else "0")
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    for credential, status, reason in [
        (None, 401, "CREDENTIAL_MISSING"),
        (altered, 401, "CREDENTIAL_INVALID"),
        (workspace.credential, 403, "WRONG_CREDENTIAL"),
    ]:
        response = post(server, credential, listing)
        assert (response.status_code, response.json()["error"]["data"]["reason"]) == (
            status,
            reason,
        )
        assert ("www-authenticate" in response.headers) == (status == 401)


def test_a_token_of_an_erased_person_does_nothing(server, workspace):
    turn = workspace.turn("ann")
    workspace.ErasePerson(person_id=turn.context.sender.person_id)

    result = post(server, turn.credential, tool_call("user_remember", text="likes tea")).json()

    assert result["result"]["isError"]
    assert "Go on without memory" in result["result"]["content"][0]["text"]


def test_an_oversized_request_is_refused(server, workspace):
    call = tool_call("recall", query="x" * 300_000)

    assert post(server, workspace.turn("ann").credential, call).status_code == 413


def test_bad_requests_leave_no_text_and_no_error_in_the_log(server, workspace):
    token, marker = workspace.turn("ann").credential, unique()
    modern = {"mcp-protocol-version": "2026-07-28"}
    before = len(server.entries())

    for headers in ({}, modern, {"origin": f"https://{marker}.example"}):
        for body in (
            f'{{"text": "{marker}',
            [marker],
            tool_call(marker),
            tool_call("user_remember", text=[marker]),
            tool_call("recall") | {"params": {"name": [marker], "arguments": marker}},
            {"jsonrpc": "2.0", "id": marker, "method": marker},
            {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"x": marker}},
        ):
            assert post(server, token, body, **headers).status_code < 500

    assert marker not in server.log
    assert token not in server.log
    assert [entry for entry in server.entries()[before:] if entry["level"] == "error"] == []


def test_behind_a_proxy_any_host_works_and_only_our_origin(database_url):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    flags = ("--web-listen", address, "--web-url", "https://rapport.example/")

    with Server(database_url, *flags) as server:
        server.serving["web"] = f"http://{address}"
        token = Workspace(server).turn("ann").credential

        def status(**headers):
            return post(server, token, tool_call("recall"), **headers).status_code

        assert status(host="rapport.example", origin="https://rapport.example") == 200
        assert status(host="rapport.internal:8080") == 200
        assert status(origin="https://other.example") == 403
