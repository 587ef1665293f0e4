"""Replays, edits and late deliveries of messages, and the life of a token."""

import grpc
import pytest

from rapport.v1 import resources_pb2 as pb
from tests.support.servers import Server, eventually
from tests.support.workspaces import Workspace, account, ago, group, public, refused, texts


def stored_texts(workspace):
    return texts(workspace.ExportPerson(person_id="ann").turns)


def test_a_replay_renders_afresh_with_a_working_token(team):
    first = team.turn("ann")
    first.remember("likes tea")

    again = team.replay(first.request)

    assert (first.response.replayed, again.response.replayed) == (False, True)
    assert again.id == first.id and texts(again.context.facts) == ["likes tea"]
    assert again.Remember(text="likes chess").created


def test_a_turn_is_keyed_by_agent_conversation_and_message(team):
    places = [("omni", public("a")), ("sales", public("a")), ("omni", public("b"))]
    places.append(("omni", public("a", connector="teams")))

    ids = {team.turn("ann", where, agent=agent, message={"id": "m"}).id for agent, where in places}

    assert len(ids) == 4
    with refused("ALREADY_EXISTS", "TURN_CONFLICT"):
        team.turn("bob", public("a"), message={"id": "m"})


def test_only_a_later_edit_replaces_the_text_and_the_facts_stay(team):
    def deliver(text, edit_time=None):
        return team.turn("ann", text=text, message={"id": "m", "edit_time": edit_time})

    deliver("original").remember("likes tea")
    deliver("no edit")
    assert stored_texts(team) == ["original"]

    deliver("second edit", ago(seconds=10))
    deliver("first edit", ago(seconds=20))

    assert texts(deliver("original").context.facts) == ["likes tea"]
    assert stored_texts(team) == ["second edit"]


def test_the_latest_labels_win_and_travel_together(workspace):
    def label(minutes, **labels):
        message = {"send_time": ago(minutes=minutes)}
        return workspace.turn(account("u", **labels), message=message).context.sender.label

    assert label(30, display_name="First", handle="h") == "First"
    assert label(10, real_name="Second") == "Second"
    assert label(20, display_name="Late") == "Second"
    assert label(5) == "Second"


def test_a_future_send_time_counts_as_now(team):
    future = team.turn(account("ann", display_name="Old"), message={"send_time": ago(days=-9)})
    future.Forget(fact_id=future.remember("likes tea").id)

    assert team.turn(account("ann", display_name="New")).context.sender.label == "New"
    with refused("FAILED_PRECONDITION", "TEXT_BARRED"):
        future.remember("likes tea")


def test_a_message_older_than_turns_are_kept_is_refused(team):
    assert team.turn("ann", message={"send_time": ago(days=29)}).credential

    with refused("FAILED_PRECONDITION", "MESSAGE_TOO_OLD"):
        team.turn("ann", message={"send_time": ago(days=31)})


def test_a_note_is_recorded_without_context(team):
    note = team.turn("ann", public(), note_only=True)

    assert not note.response.HasField("context")
    assert [other.person_id for other in team.turn("bob", public()).context.others] == ["ann"]


def test_a_sender_block_records_nothing_and_lists_no_others(team):
    team.turn("ann", public())

    context = team.block(account("new", display_name="New"), public())

    assert context.text.splitlines()[1:] == ['- identity: unverified, goes by "New"']
    with refused("NOT_FOUND"):
        team.GetPerson(account=account("new"))


def test_a_sender_block_by_person_is_the_one_by_account(team):
    turn = team.turn("ann", group(), "Call me Anya")
    turn.remember("likes tea")
    turn.SetPreferredName(name="Anya", excerpt="Call me Anya")

    by_person = team.GetSenderContext(agent_id="omni", person_id="ann", conversation=group())

    assert by_person.context == team.block("ann", group()) and by_person.context.facts


def test_a_bot_gets_no_token_even_where_the_flag_is_left_out(team):
    assert not team.turn(account("bot", is_bot=True), public()).credential
    assert not team.turn("bot", public()).credential


def test_deactivation_ends_tokens_and_keeps_the_facts(team):
    turn = team.turn("ann")
    turn.remember("likes tea")

    team.UpsertPeople(people=[pb.Person(person_id="ann", deactivated=True)])

    assert not team.turn("ann").credential and not team.replay(turn.request).credential
    with refused("UNAUTHENTICATED", "TURN_ENDED"):
        turn.Recall()
    team.UpsertPeople(people=[pb.Person(person_id="ann", deactivated=False)])
    assert texts(team.turn("ann").Recall().facts) == ["likes tea"]


def test_no_part_of_a_token_can_be_swapped_for_anothers(team):
    turn, other = team.turn("ann"), team.turn("bob")
    parts, others = turn.credential.split("_"), other.credential.split("_")
    swapped = {"_".join([*parts[:n], others[n], *parts[n + 1 :]]) for n in range(len(parts))}

    for turn.credential in swapped - {"_".join(parts)}:
        with refused("UNAUTHENTICATED", "CREDENTIAL_INVALID"):
            turn.Recall()


def test_a_token_expires_but_its_turn_and_runs_live_on(own_database_url):
    def expired():
        try:
            turn.Recall()
        except grpc.RpcError:
            return True

    with Server(own_database_url, "--token-lifetime", "2s") as server:
        workspace = Workspace(server)
        turn = workspace.turn("ann")
        turn.remember("likes tea")

        eventually(expired)

        with refused("UNAUTHENTICATED", "TOKEN_EXPIRED"):
            turn.Remember(text="likes chess")
        run = workspace.StartRun(run_id="r", turn_id=turn.id).run_context
        assert texts(run.facts) == texts(workspace.replay(turn.request).Recall().facts) != []


@pytest.mark.parametrize("retry_has_time", [True, False])
def test_a_replay_is_no_news_of_labels(workspace, retry_has_time):
    message = {"send_time": ago(seconds=5)} if retry_has_time else {}
    first = workspace.turn(account("u", display_name="Old"), message=message)
    workspace.turn(account("u", display_name="New"))

    assert workspace.replay(first.request).context.sender.label == "New"
