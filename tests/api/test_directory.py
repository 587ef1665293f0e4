"""Members, their accounts, and what happens when an account changes hands."""

import pytest

from rapport.auth.scopes import Scope
from rapport.v1 import resources_pb2 as pb
from tests.support.workspaces import account, ago, group, public, refused, texts

FULL = {"name": "Ann", "role": "r", "unit": "u", "job_title": "j", "policies": ["p"]}


def upsert(workspace, person_id, mask=(), **fields):
    record = pb.Person(person_id=person_id, **fields)
    return workspace.UpsertPeople(people=[record], update_mask={"paths": mask})


def described(workspace, person_id="ann"):
    person = workspace.GetPerson(person_id=person_id).person
    fields = {name: getattr(person, name) for name in FULL if getattr(person, name)}
    return fields, sorted(one.external_id for one in person.accounts)


def ids(response):
    return [person.person_id for person in response.people]


@pytest.mark.parametrize(
    ("mask", "fields", "accounts"),
    [
        ([], FULL | {"role": "new"}, ["a1", "a2"]),
        (["unit"], {name: FULL[name] for name in FULL if name != "unit"}, ["a1"]),
        (
            ["role", "policies"],
            {"name": "Ann", "role": "new", "unit": "u", "job_title": "j"},
            ["a1"],
        ),
        (["accounts"], FULL, ["a2"]),
        (["*"], {"role": "new"}, ["a2"]),
    ],
)
def test_a_mask_replaces_exactly_what_it_names(workspace, mask, fields, accounts):
    assert upsert(workspace, "ann", ["name"], accounts=[account("a1")], **FULL).created_count == 1

    assert upsert(workspace, "ann", mask, role="new", accounts=[account("a2")]).updated_count == 1

    assert described(workspace) == (fields, accounts)


@pytest.mark.parametrize(
    "bad",
    [{}, {"person_id": "ann"}, {"person_id": "bob", "accounts": [account("a")]}],
    ids=["no id", "the same id", "the same account"],
)
def test_a_batch_is_all_or_nothing(workspace, bad):
    with refused("INVALID_ARGUMENT") as caught:
        workspace.UpsertPeople(people=[{"person_id": "ann", "accounts": [account("a")]}, bad])

    assert "people[1]" in caught.value.details()
    assert not workspace.ListPeople().people


def test_an_older_record_never_overwrites_a_newer_one(workspace):
    upsert(workspace, "ann", role="new", deactivated=True, update_time=ago(hours=1))

    late = upsert(workspace, "ann", role="old", deactivated=False, update_time=ago(hours=2))

    person = workspace.GetPerson(person_id="ann").person
    assert (late.stale_count, person.role, person.state) == (1, "new", pb.PERSON_STATE_DEACTIVATED)


def test_a_record_from_the_future_does_not_block_later_ones(workspace):
    upsert(workspace, "ann", role="old", update_time=ago(days=-9))

    upsert(workspace, "ann", role="new")

    assert described(workspace)[0] == {"role": "new"}


def test_a_late_record_does_not_take_an_account_back(workspace):
    upsert(workspace, "bob", accounts=[account("a")], update_time=ago(hours=1))

    upsert(workspace, "ann", accounts=[account("a")], update_time=ago(hours=2))

    assert workspace.GetPerson(account=account("a")).person.person_id == "bob"


def test_titles_are_found_in_any_form_among_active_members(team, other_workspace):
    team.member("ann", job_title="Senior Tester", policies=["p"])
    team.member("bob", job_title="Senior Developer")
    team.member("gone", job_title="Tester", deactivated=True)
    team.member("ivan", job_title="Старший тестировщик")
    other_workspace.member("eve", job_title="Tester")
    find = team.scoped(Scope.DISPATCH).FindPeopleByTitle

    assert ids(find(job_title="testers")) == ids(find(job_title="SENIOR tester")) == ["ann"]
    assert ids(find(job_title="тестировщики")) == ["ivan"]
    assert find(job_title="testers").people[0].policies == ["p"]
    (seen_by_turn,) = team.turn("bob", group()).FindPeopleByTitle(job_title="testers").people
    assert (seen_by_turn.name, seen_by_turn.policies) == ("Ann", [])
    with refused("PERMISSION_DENIED", "DIRECTORY_HIDDEN"):
        team.turn("outsider").FindPeopleByTitle(job_title="testers")


def test_people_are_listed_by_the_beginnings_of_their_words(team):
    team.member("ann", name="Anna Urakova", unit="core")
    guest = team.turn(account("U7", display_name="Дана Ким")).context.sender.person_id

    assert ids(team.ListPeople()) == ["ann", "bob", guest]
    assert ids(team.ListPeople(query="URA cor")) == ["ann"]
    assert ids(team.ListPeople(query="дан")) == [guest]
    assert ids(team.ListPeople(query="rakova")) == []


def test_a_claimed_guests_facts_runs_and_name_pass_to_the_member(team):
    team.turn("ann").remember("likes tea")
    turn = team.turn("guest", text="Call me Anya")
    guest_id = turn.context.sender.person_id
    turn.SetPreferredName(name="Anya", excerpt="Call me Anya")
    turn.remember("likes tea")
    turn.remember("likes chess")
    turn.Forget(fact_id=turn.remember("likes jazz").id)
    team.StartRun(run_id="r", turn_id=turn.id)
    team.OpenQuestion(question_id="q", person_ids=[guest_id, "ann"])

    upsert(team, "ann", accounts=[account("guest")])

    context = team.block("ann")
    assert texts(context.facts) == texts(turn.Recall().facts) == ["likes chess", "likes tea"]
    assert [len(fact.sources) for fact in team.ListFacts(person_id="ann").facts] == [1, 2]
    assert (context.sender.label, context.waiting_question_count) == ("Anya", 1)
    assert team.GetRunContext(run_id="r").run_context.initiator.person_id == "ann"
    with refused("FAILED_PRECONDITION", "TEXT_BARRED"):
        turn.remember("likes jazz")
    with refused("NOT_FOUND"):
        team.GetPerson(person_id=guest_id)


@pytest.mark.parametrize("next_owner", ["bob", "a guest", "a guest, then bob"])
def test_an_account_that_leaves_a_member_starts_afresh(team, next_owner):
    before = ago(seconds=0)
    turn = team.turn(account("ann", display_name="Ann K"), text="Call me Anya")
    turn.OfferNameQuestion()
    turn.SetPreferredName(name="Anya", excerpt="Call me Anya")
    turn.remember("likes tea")
    team.StartRun(run_id="r", title="Resign", turn_id=turn.id)
    code = turn.BeginLink().code
    team.turn("ann", public())

    if next_owner != "bob":
        upsert(team, "ann", ["accounts"])
    if next_owner != "a guest":
        upsert(team, "bob", accounts=[account("ann")])

    afresh = team.turn("ann")
    assert (afresh.context.sender.label, afresh.context.may_offer_name) == ("ann", True)
    assert not afresh.context.facts and not afresh.context.runs
    assert not team.turn("chen", public()).context.others
    assert not team.GetRunContext(run_id="r").run_context.facts
    assert texts(team.ListFacts(person_id="ann").facts) == ["likes tea"]
    with refused("UNAUTHENTICATED", "TURN_ENDED"):
        turn.Recall()
    with refused("NOT_FOUND"):
        team.CreateCardLink(turn_id=turn.id)
    with refused("NOT_FOUND", "LINK_CODE_INVALID"):
        team.turn("chen", text=code).CompleteLink(code=code)
    with refused("FAILED_PRECONDITION", "MESSAGE_PREDATES_ACCOUNT"):
        team.replay(turn.request)
    with refused("FAILED_PRECONDITION", "MESSAGE_PREDATES_ACCOUNT"):
        team.turn("ann", message={"send_time": before})


def test_two_members_can_swap_accounts_in_one_batch(team):
    team.turn("ann").remember("likes tea")
    swapped = [
        pb.Person(person_id="ann", accounts=[account("bob")]),
        pb.Person(person_id="bob", accounts=[account("ann")]),
    ]

    team.UpsertPeople(people=swapped, update_mask={"paths": ["accounts"]})

    assert texts(team.turn("bob").context.facts) == ["likes tea"]
    assert not team.turn("ann").context.facts


def test_a_word_that_thousands_share_is_paged_in_order(workspace):
    ids = [f"p{number:04}" for number in range(2100)]
    for start in range(0, len(ids), 700):
        workspace.UpsertPeople(people=[{"person_id": i, "unit": "core"} for i in ids[start:][:700]])
    workspace.member("q", unit="edge")

    found, token = [], ""
    for _ in range(3):
        page = workspace.ListPeople(query="cor", page_size=1000, page_token=token)
        found += [person.person_id for person in page.people]
        token = page.next_page_token

    assert (found, token) == (ids, "")
