import json
import subprocess

from wcwidth import wcswidth

from rapport.v1 import resources_pb2 as pb
from tests.support.servers import RAPPORT
from tests.support.workspaces import account, refused


def ids(people):
    return [person["person_id"] for person in people]


def test_people_are_listed_searched_and_found_by_title(rapport, workspace):
    workspace.member("ann", name="Anna Urakova", job_title="Senior Tester")
    workspace.member("bob", job_title="Designer")

    assert ids(rapport.json("people", "list")) == ["ann", "bob"]
    assert ids(rapport.json("people", "list", "--limit", 1)) == ["ann"]
    assert ids(rapport.json("people", "list", "ura", "an")) == ["ann"]
    assert ids(rapport.json("people", "find", "testers")) == ["ann"]
    assert rapport.json("people", "list", "nobody") == []


def test_a_person_is_shown_by_id_or_account(rapport, workspace):
    workspace.member("ann", policies=["may-deploy"], accounts=[account("T1:U1")])

    shown = rapport("people", "show", "--account", "slack:T1:U1").stdout
    assert ["Policy", "may-deploy"] in [line.split() for line in shown.splitlines()]
    assert rapport.json("people", "show", "ann")["accounts"][0]["external_id"] == "T1:U1"
    assert "no such person" in rapport("people", "show", "bob", status=1).stderr


def test_columns_line_up_in_wide_scripts(rapport, workspace):
    for place, name in enumerate(["Ann", "山田 太郎", "김민준", "Zoë 👩‍🎨", "กิ่งแก้ว"]):
        workspace.member(f"p{place}", name=name, job_title="Tester")

    rows = rapport("people", "list").stdout.splitlines()
    starts = {wcswidth(row.split("Tester")[0]) for row in rows[1:]}
    assert starts == {rows[0].index("TITLE")}


def test_control_characters_never_reach_the_terminal(rapport, workspace):
    person_id, policy = "ann\x9b2J\u202e", "\x1b]0;title\x07\nAccount  forged"
    workspace.member(person_id, policies=[policy])

    for words in (["list"], ["list", "--json"], ["show", person_id], ["export", person_id]):
        printed = rapport("people", *words).stdout
        assert printed.replace("\n", "").isprintable()
        assert "\nAccount  forged" not in printed
    assert json.loads(printed)["person"]["policies"] == [policy]


def test_a_long_list_is_whole_and_may_be_cut_short(rapport, workspace):
    for start in (0, 1000, 2000):
        people = [pb.Person(person_id=f"{start + n:04}", name="N" * 100) for n in range(1000)]
        workspace.UpsertPeople(people=people)
    assert len(rapport("people", "list").stdout.splitlines()) == 3001

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([RAPPORT, "people", "list"], env=rapport.environment, **pipes) as process:
        assert process.stdout.readline().startswith(b"ID")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_export_holds_facts_and_messages(rapport, workspace):
    workspace.member("ann")
    workspace.turn("ann", text="I like tea").remember("likes tea")

    exported = json.loads(rapport("people", "export", "ann").stdout)
    assert [fact["text"] for fact in exported["facts"]] == ["likes tea"]
    assert [turn["text"] for turn in exported["turns"]] == ["I like tea"]


def test_erase_asks_first_whatever_the_environment_says(rapport, workspace):
    workspace.member("ann", name="Anna Urakova")
    workspace.member("bob")

    for answer in ("", "\n", "n\n"):
        asked = rapport("people", "erase", "ann", stdin=answer, status=1, RAPPORT_YES="1")
        assert "Erase ann (Anna Urakova)" in asked.stderr
    assert workspace.GetPerson(person_id="ann").person.name == "Anna Urakova"

    rapport("people", "erase", "ann", stdin="y\n")
    rapport("people", "erase", "--account", "slack:bob", "--yes")
    for person_id in ("ann", "bob"):
        with refused("NOT_FOUND"):
            workspace.GetPerson(person_id=person_id)


def test_a_card_link_stands_alone_on_standard_output(rapport, workspace, server):
    workspace.member("ann")

    (link,) = rapport("people", "card-link", "ann").stdout.splitlines()
    assert link.startswith(server.serving["web"])
