"""Labels, preferred names and the one question about them."""

import pytest

from rapport.v1 import resources_pb2 as pb
from tests.support.workspaces import account, ago, external, group, public, refused


def call_me(workspace, name, speaker="ann", where=None, **fields):
    turn = workspace.turn(speaker, where, f"Hi! Call me {name}, please.", **fields)
    turn.SetPreferredName(name=name, excerpt=f"Call me {name}")
    return turn


def label(workspace, *args, **fields):
    return workspace.block("ann", *args, **fields).sender.label


@pytest.mark.parametrize(
    ("labels", "expected", "origin"),
    [
        ({"display_name": "D", "real_name": "R", "handle": "h"}, "D", "DISPLAY_NAME"),
        (
            {"display_name": " ", "real_name": "Anna Maria K", "handle": "h"},
            "Anna Maria K",
            "REAL_NAME",
        ),
        ({"handle": "h"}, "h", "HANDLE"),
        ({}, "U1", "EXTERNAL_ID"),
    ],
)
def test_the_label_is_the_first_name_that_the_connector_has(workspace, labels, expected, origin):
    sender = workspace.turn(account("U1", **labels)).context.sender
    actor = workspace.GetActor(agent_id="omni", account=account("U1")).actor

    due = (expected, pb.LabelOrigin.Value(f"LABEL_ORIGIN_{origin}"))
    assert (sender.label, sender.label_origin) == (actor.label, actor.label_origin) == due


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("I go by Mary-Jane.", "Mary-Jane"),
        ("It's O'Neil, thanks", "O'Neil"),
        ("Just say Dr. K", "Dr. K"),
        ("зови меня Аней", "Аня"),
        ("请叫我小明吧", "小明"),
        ("call me " + "a" * 80, "a" * 80),
    ],
)
def test_a_name_is_set_from_a_natural_sentence(team, message, name):
    actor = team.turn("ann", text=message).SetPreferredName(name=name, excerpt=message).actor

    assert (actor.label, actor.label_origin) == (name, pb.LABEL_ORIGIN_PREFERRED_NAME)
    assert team.block("ann").text.splitlines()[1:] == [
        "- identity: name Ann, role operator",
        f'- prefers to be called: "{name}"',
    ]


@pytest.mark.parametrize(
    ("name", "excerpt", "reason"),
    [
        ("Sam", "I'm Samantha", "NAME_NOT_IN_EXCERPT"),
        ("Sam", "I'm Sam", None),
        ("Samantha", "hello", "NAME_NOT_IN_EXCERPT"),
        ("Anya", "Call me Anya", "EXCERPT_NOT_IN_MESSAGE"),
        ("my password is Xk9-hunter2", "hello", "SECRET_DETECTED"),
    ],
)
def test_a_name_that_this_message_does_not_hold_is_refused(team, name, excerpt, reason):
    team.turn("ann", text="Call me Anya")
    turn = team.turn("ann", text="hello, I'm Samantha")

    with refused("INVALID_ARGUMENT", reason):
        turn.SetPreferredName(name=name, excerpt=excerpt)
    assert label(team) == "ann"


def test_a_name_holds_across_conversations_for_that_agent_alone(team):
    call_me(team, "Anya")

    assert {label(team, where) for where in (None, group(), public(), external())} == {"Anya"}
    assert label(team, agent="sales") == "ann"


def test_the_latest_name_survives_a_refresh_and_a_retry(team):
    first = call_me(team, "Sasha")
    call_me(team, "Alex")
    team.turn(account("ann", display_name="Refreshed"))
    team.member("ann", accounts=[account("ann", display_name="From the directory")])

    retried = team.replay(first.request).SetPreferredName(name="Sasha", excerpt="Call me Sasha")
    call_me(team, "Late", message={"send_time": ago(minutes=1)})

    assert label(team) == retried.actor.label == "Alex"
    assert not retried.actor.HasField("name_source")


def test_a_cleared_name_stays_cleared(team):
    first = call_me(team, "Anya")

    team.turn("ann", text="Drop the nickname").SetPreferredName(clear=True, excerpt="Drop the")
    first.SetPreferredName(name="Anya", excerpt="Call me Anya")

    assert label(team) == "ann"


def test_an_actor_shows_its_name_source_offer_and_facts(team):
    team.turn("ann").OfferNameQuestion()
    team.turn("ann", agent="sales").remember("is for another agent")
    call_me(team, "Anya", where=group(), message={"id": "m1"}).remember("likes tea")

    actor = team.GetActor(agent_id="omni", account=account("ann")).actor

    source = actor.name_source
    assert (source.conversation.id, source.message_id, source.quote) == ("G1", "m1", "Call me Anya")
    assert actor.HasField("offer_time") and [fact.text for fact in actor.facts] == ["likes tea"]
    assert team.GetActor(actor_id=actor.actor_id).actor == actor
    assert list(team.ListActors(agent_id="omni", person_id="ann").actors) == [actor]


def test_one_turn_per_actor_is_granted_the_question(team):
    first, second = team.turn("ann"), team.turn("ann")
    assert first.context.may_offer_name and second.context.may_offer_name

    grants = [turn.OfferNameQuestion().granted for turn in (first, second, first)]

    assert grants == [True, False, True]
    assert not team.turn("ann", public()).context.may_offer_name
    assert team.replay(first.request).context.may_offer_name
    assert team.turn("ann", agent="sales").OfferNameQuestion().granted


def test_the_question_is_not_granted_while_a_name_is_in_effect(team):
    call_me(team, "Anya")

    turn = team.turn("ann")

    assert not turn.context.may_offer_name and not turn.OfferNameQuestion().granted


def test_equal_names_link_nothing(workspace):
    call_me(workspace, "Anya", account("ann", display_name="Ann K")).remember("likes tea")

    namesake = workspace.turn(account("ann", "teams", display_name="Ann K")).context

    assert namesake.sender.label == "Ann K" and not namesake.facts
