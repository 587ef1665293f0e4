"""An endpoint that fails loses no message and holds up no one else."""

import json
from contextlib import aclosing

import pytest

from rapport.dreaming import questions
from rapport.dreaming.model import Model
from rapport.dreaming.outcomes import ModelError, Usage
from tests.dreaming.scripted_model import Reply, completion, http_error
from tests.support.servers import eventually
from tests.support.workspaces import public, texts

QUESTION = questions.statements(["I like tea."])
NOTHING = json.dumps({"preferences": []})


def card(workspace, person="ann"):
    return texts(workspace.ListFacts(person_id=person).facts)


async def ask(endpoint, key=None, seconds=60):
    usage = Usage()
    async with aclosing(Model(endpoint.url, "scripted", key, seconds)) as client:
        await client.ask(QUESTION, usage)
    return usage


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (http_error(429), "rate_limited"),
        (http_error(401), "unauthorized"),
        (http_error(404), "unreachable"),
        (http_error(500), "server_error"),
        (http_error(400, "can't read: I like chamomile."), "rejected"),
        (Reply("", 307, {"location": "/elsewhere"}), "unreachable"),
        (Reply("", 0), "unreachable"),
        (completion('{"preferences": [', "length"), "truncated"),
        (completion(None, refusal="I can't help"), "model_refused"),
        (completion("", "content_filter"), "model_refused"),
        (completion("Sure! She likes chamomile."), "invalid_answer"),
        (completion('{"preferences": "chamomile"}'), "invalid_answer"),
        (Reply("<html>"), "invalid_answer"),
        (Reply('{"choices": []}'), "invalid_answer"),
    ],
)
def test_a_fault_is_reported_and_the_message_waits(workspace, model, dreamer, reply, failure):
    workspace.turn("ann", text="I like chamomile.")
    model.propose("likes chamomile")
    model.fault = lambda asked: reply
    response = workspace.Dream()
    assert (response.dreams[0].failure, response.pending_message_count) == (failure, 1)
    assert not card(workspace)

    model.fault = lambda asked: None
    eventually(lambda: card(workspace))
    assert "chamomile" not in dreamer.log


async def test_a_rate_limit_is_retried_twice(endpoint, model):
    model.fault = lambda asked: http_error(429) if len(model.asked) < 3 else None
    await ask(endpoint)
    model.fault = lambda asked: http_error(429)
    with pytest.raises(ModelError, match="rate_limited"):
        await ask(endpoint)
    assert len(model.asked) == 6


async def test_a_stalled_model_times_out(endpoint, model):
    model.stall()
    with pytest.raises(ModelError, match="timeout"):
        await ask(endpoint, seconds=0.1)


async def test_a_model_that_refuses_a_temperature_is_asked_without(endpoint, model):
    refusal = http_error(400, "Unsupported value: 'temperature'")
    model.fault = lambda asked: refusal if "temperature" in asked.body else None
    await ask(endpoint)
    assert ["temperature" in asked.body for asked in model.asked] == [True, False]


async def test_tokens_are_estimated_where_the_endpoint_counts_none(endpoint, model):
    model.fault = lambda asked: completion(NOTHING, usage=None)
    assert (await ask(endpoint)).input_tokens == QUESTION.estimated_tokens > 0


@pytest.mark.parametrize("key", [None, "ours"])
async def test_nothing_is_taken_from_openai_variables(endpoint, model, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "unrelated")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{endpoint.url}/unrelated")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: unrelated\nauthorization: Bearer unrelated")
    await ask(endpoint, key)
    (asked,) = model.asked
    assert "unrelated" not in str(asked.headers)
    assert asked.headers.get("authorization") == (key and f"Bearer {key}")


@pytest.mark.parametrize(
    "question",
    [
        QUESTION,
        questions.reading("a", "b"),
        questions.habits(["a"]),
        questions.instance("a", "b"),
        questions.comparison("a", "b"),
    ],
)
def test_schemas_keep_to_what_strict_mode_takes(question):
    schema = question.response_format()["json_schema"]["schema"]
    for each in [schema, *schema.get("$defs", {}).values()]:
        assert each["additionalProperties"] is False
        assert each["required"] == list(each["properties"])


@pytest.mark.parametrize("status", [400, 403])
def test_a_message_that_the_model_chokes_on_holds_up_nothing(workspace, model, status):
    model.fault = lambda asked: http_error(status) if "poison" in asked.text else None
    model.propose("likes tea", on="tea")
    workspace.turn("ann", public(), "Pure poison.")
    workspace.turn("ann", public(), "I like tea.")
    workspace.turn("bob", public(), "I like tea.")
    workspace.member("cy")
    workspace.turn("cy", text="I like tea.")
    workspace.Dream()
    assert card(workspace, "bob") == card(workspace, "cy") == ["likes tea"]

    eventually(lambda: card(workspace))
    assert sum(dream.skipped_count for dream in workspace.ListDreams().dreams) == 1
    workspace.turn("ann", public(), "Now a third message.")
    assert workspace.Dream().pending_message_count == 0


def test_a_model_that_fails_on_everything_costs_no_message(workspace, model):
    model.fault = lambda asked: http_error(400)
    workspace.turn("ann", text="I like tea.")
    for _ in range(7):
        assert workspace.Dream().pending_message_count == 1


def test_a_workspace_stops_at_its_daily_budget_and_goes_on_the_next_day(workspace, model):
    model.fault = lambda asked: completion(NOTHING, usage=(2_000_000, 1))
    workspace.turn("ann", text="The build is green.")
    workspace.Dream()
    workspace.turn("ann", text="I like tea.")
    assert [dream.failure for dream in workspace.Dream().dreams] == ["budget_spent"]
    assert len(model.asked) == 1

    workspace.sql("UPDATE dream_budgets SET day = day - 1 WHERE workspace_id = $1")
    assert workspace.Dream().pending_message_count == 0


@pytest.mark.parametrize(("word", "status"), [("max_completion_tokens", 422), ("maxItems", 400)])
async def test_an_endpoint_is_asked_without_what_it_does_not_know(endpoint, model, word, status):
    refusal = http_error(status, f"'{word}' is not supported")
    model.fault = lambda asked: refusal if word in str(asked.body) else None
    await ask(endpoint)
    _, second = model.asked
    assert second.body.keys() & {"max_tokens", "max_completion_tokens"}
