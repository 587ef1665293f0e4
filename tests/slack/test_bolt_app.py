"""The example app, on real Bolt and a real server, with Slack's Web API replaced."""

import json
import runpy
from pathlib import Path

import pytest
from slack_bolt import App, BoltRequest
from slack_sdk import WebClient

from rapport.client import Client
from tests.slack.payloads import DM, HOME, PUBLIC, callback, changed, deleted, message, user

EXAMPLE = Path(__file__).parents[2] / "docs/examples/slack_app.py"


class Slack:
    def __init__(self):
        self.members = ["U1", "UBOT"]
        self.posts = []

    def api(self, method, arguments):
        if method == "chat.postMessage":
            self.posts.append(arguments)
            return {}
        return {
            "auth.test": {"team_id": HOME, "user_id": "UBOT", "bot_id": "BBOT"},
            "users.list": {"members": [user(), user("UBOT", is_bot=True)]},
            "users.info": {"user": user(arguments.get("user"), is_restricted=True)},
            "conversations.info": {"channel": DM if arguments.get("channel") == "D1" else PUBLIC},
            "conversations.members": {"members": self.members},
        }[method]

    def deliver(self, event):
        """The bot's reply, which here is the block that it was given."""
        self.posts.clear()
        response = self.app.dispatch(BoltRequest(body=callback(event), mode="socket_mode"))
        assert response.status == 200
        return self.posts[0]["text"] if self.posts else None


def agent(memory, block, text):
    if "remember " in text:
        memory.run_tool("user_remember", {"text": text.partition("remember ")[2]})
    return block


@pytest.fixture
def slack(server, workspace, monkeypatch):
    stand_in = Slack()

    def answer(self, *, url, args):
        data = stand_in.api(url.rpartition("/")[2], args["json"] or args["params"] or {})
        return {"status": 200, "headers": {}, "body": json.dumps({"ok": True} | data)}

    monkeypatch.setattr(WebClient, "_perform_urllib_http_request", answer)
    web = WebClient("xoxb-test", base_url=f"{server.serving['web']}/no-slack-here/")
    stand_in.app = App(client=web, signing_secret="unused", process_before_response=True)
    with Client(server.address, workspace.key("intake")) as client:
        runpy.run_path(EXAMPLE)["listen"](stand_in.app, client, agent)
        yield stand_in


def test_facts_follow_slack_s_audiences(slack):
    slack.deliver(message("remember is job hunting", "D1"))
    slack.deliver(message("<@UBOT> remember likes tea"))

    in_channel = slack.deliver(message("<@UBOT> hi"))
    assert "likes tea" in in_channel and "job hunting" not in in_channel
    assert "job hunting" in slack.deliver(message("hi", "D1"))

    slack.members.append("UGUEST")
    assert "likes tea" not in slack.deliver(message("<@UBOT> hi"))


def test_it_answers_once_and_only_when_spoken_to(slack):
    asked = message("<@UBOT> hi")

    assert slack.deliver(message("just chatting")) is None
    assert slack.deliver(asked)
    assert slack.posts[0]["thread_ts"] == asked["ts"]
    assert slack.deliver(asked) is None
    assert slack.deliver(changed(asked, text="<@UBOT> hello")) is None


def test_deleting_a_message_takes_its_fact(slack):
    said = message("remember likes tea", "D1")
    slack.deliver(said)
    assert "likes tea" in slack.deliver(message("hi", "D1"))

    slack.deliver(deleted(said))

    assert "likes tea" not in slack.deliver(message("hi", "D1"))
