"""A person's export holds all that is theirs, and nothing of anyone else's."""

from rapport.v1 import resources_pb2 as pb
from tests.support.workspaces import group, refused, texts


def test_an_export_holds_every_kind_of_record(team):
    team.turn("bob", group(), "Bob's words").remember("Bob's fact")
    turn = team.turn("ann", group(thread_id="t"), "Call me Anya")
    turn.OfferNameQuestion()
    turn.SetPreferredName(name="Anya", excerpt="Call me Anya")
    turn.remember("likes coffee", replaces=turn.remember("likes tea").id)
    team.StartRun(run_id="r", project="omni", title="Ship", turn_id=turn.id, deliver_to=group("G2"))
    team.OpenQuestion(question_id="q", person_ids=["ann", "bob"])
    code = team.turn("home").BeginLink().code
    team.turn("ann", text=code).CompleteLink(code=code)

    export = team.ExportPerson(person_id="ann")

    assert export.person == team.GetPerson(person_id="ann").person
    assert export.facts == team.ListFacts(person_id="ann").facts
    assert (texts(export.facts), texts(export.revisions)) == (["likes coffee"], ["likes tea"])
    (actor,) = export.actors
    assert (actor.preferred_name, actor.name_source.quote) == ("Anya", "Call me Anya")
    assert actor.HasField("offer_time") and len(actor.links) == 1
    assert sorted(texts(export.turns)) == ["Call me Anya", "[link code]"]
    (run,) = export.runs
    assert (run.title, run.deliver_to.id, run.status) == ("Ship", "G2", pb.RUN_STATUS_RUNNING)
    assert export.question_ids == ["q"]
    assert list(export.threads) == [group(connector="slack", thread_id="t")]
    assert "Bob" not in str(export) and not export.next_page_token


def test_a_large_export_comes_in_parts_that_add_up(team):
    messages = [f"{number} " + "слово " * 16_000 for number in range(26)]
    for text in messages:
        turn = team.turn("ann", group(), text, note_only=True)
    turn.remember("likes tea")
    team.StartRun(run_id="r", turn_id=turn.id)

    parts = [team.ExportPerson(person_id="ann")]
    while token := parts[-1].next_page_token:
        parts.append(team.ExportPerson(person_id="ann", page_token=token))

    whole = type(parts[0])()
    for part in parts:
        whole.MergeFrom(part)
    assert len(parts) == 3 and max(part.ByteSize() for part in parts) < 2_500_000
    assert sorted(texts(whole.turns)) == sorted(messages)
    singles = (whole.person.accounts, whole.facts, whole.actors, whole.runs, whole.threads)
    assert [len(items) for items in singles] == [1] * 5
    with refused("INVALID_ARGUMENT", "INVALID_PAGE_TOKEN"):
        team.ExportPerson(person_id="bob", page_token=parts[0].next_page_token)
