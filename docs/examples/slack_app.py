"""A Slack bot that remembers, on Bolt. docs/slack.md lists its scopes and events.

SLACK_BOT_TOKEN=… SLACK_APP_TOKEN=… OPENAI_API_KEY=… python slack_app.py MODEL
"""

import sys
from functools import partial
from xml.sax.saxutils import escape

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler

from rapport import slack
from rapport.client import Client
from rapport.v1.context_assembly_pb2 import RetractMessageRequest


def listen(app, rapport, answer):
    me = app.client.auth_test()
    home = me["team_id"]
    users = {user["id"]: user for page in app.client.users_list() for user in page["members"]}

    def user(user_id):
        if user_id not in users:
            users[user_id] = app.client.users_info(user=user_id)["user"]
        return users[user_id]

    def has_outsiders(channel_id):
        pages = app.client.conversations_members(channel=channel_id, limit=1000)
        return any(slack.is_outsider(user(u), home) for page in pages for u in page["members"])

    @app.event("user_change")
    def on_user_change(event):
        users[event["user"]["id"]] = event["user"]

    @app.event("message")
    def on_message(body, event, say):
        speaker = slack.speaker_id(body)
        # Asked each time: a channel can turn private, shared or public at any moment.
        channel = app.client.conversations_info(channel=event["channel"])["channel"]
        request = slack.request_for(
            body,
            agent_id="omni",
            home=home,
            user=user(speaker) if speaker else None,
            channel=channel,
            has_outsiders=not channel.get("is_im") and has_outsiders(channel["id"]),
        )
        if isinstance(request, RetractMessageRequest):
            rapport.retract_message(request)
        elif request:
            text = request.message.text
            request.note_only |= not (channel.get("is_im") or f"<@{me['user_id']}>" in text)
            turn = rapport.begin_turn(request)
            if not (request.note_only or turn.replayed):
                reply = answer(rapport.for_turn(turn.turn_token), turn.context.text, text)
                # Escaped, so that no stored text can turn into a mention such as <!channel>.
                say(escape(reply), thread_ts=request.conversation.thread_id)


if __name__ == "__main__":
    import agent_tools

    bolt = App()
    listen(bolt, Client(), partial(agent_tools.answer, sys.argv[1]))
    SocketModeHandler(bolt).start()
