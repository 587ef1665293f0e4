"""Intake: a turn for each incoming message, and a retraction for each deleted one.

Needs a key with the intake scope.
"""

import asyncio
from datetime import UTC, datetime
from uuid import uuid4

from rapport.client import (
    Account,
    AsyncClient,
    CallError,
    Conversation,
    ConversationKind,
    Message,
    timestamp,
)


async def on_message(rapport, speaker, conversation, message):
    """The turn, or None. Without one the agent answers as if it had no memory."""
    try:
        return await rapport.begin_turn(
            agent_id="omni", speaker=speaker, conversation=conversation, message=message
        )
    except CallError as error:
        print(f"No context: {error}")  # An error never holds what anyone wrote.
        return None


async def on_deletion(rapport, conversation, message_id):
    await rapport.retract_message(conversation=conversation, message_id=message_id)


async def main():
    dana = Account(connector="webchat", external_id="dana", display_name="Dana")
    chat = Conversation(
        connector="webchat", id="chat-with-dana", kind=ConversationKind.CONVERSATION_KIND_DIRECT
    )
    # The connector's own id and time are what make late and repeated deliveries harmless.
    message = Message(id=uuid4().hex, text="Hello!", send_time=timestamp(datetime.now(UTC)))

    async with AsyncClient(timeout=2) as rapport:
        if turn := await on_message(rapport, dana, chat, message):
            print(turn.context.text)
        await on_deletion(rapport, chat, message.id)
        await on_message(rapport, dana, chat, message)  # A late redelivery is refused.


if __name__ == "__main__":
    asyncio.run(main())
