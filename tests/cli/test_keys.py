import pytest

from tests.cli.support import Command
from tests.support.servers import Server, eventually
from tests.support.workspaces import Api, Workspace, refused, unique


def test_a_key_is_made_listed_and_revoked(server):
    rapport, name = Command(RAPPORT_DATABASE_URL=server.database_url), unique()
    flags = ("--workspace", name, "--scope", "directory,intake", "--label", "人事 sync")
    key = rapport("keys", "create", *flags).stdout.strip()
    api = Api(server.channel, key)
    assert not api.ListPeople().people
    with refused("PERMISSION_DENIED"):
        api.ListAuditEvents()

    (listed,) = rapport.json("keys", "list", "--workspace", name)
    assert (listed["scopes"], listed["revoke_time"]) == (["directory", "intake"], None)
    rapport("keys", "revoke", listed["key_id"])
    with refused("UNAUTHENTICATED"):
        api.ListPeople()

    table = rapport("keys", "list", "--workspace", name).stdout
    assert table.splitlines()[1].endswith("revoked  人事 sync")
    assert key not in table
    assert "no such key" in rapport("keys", "revoke", "0", status=1).stderr


def test_rotation_ends_live_turns_only_when_that_is_typed(own_database_url):
    rapport = Command(RAPPORT_DATABASE_URL=own_database_url, RAPPORT_END_LIVE_TURNS="1")
    with Server(own_database_url) as server:
        turn = Workspace(server).turn("ann")
        turn.remember("likes tea")

    rapport("secret", "rotate")
    with Server(own_database_url) as server:
        assert turn.on(server).Recall().facts
        rapport("secret", "rotate", "--end-live-turns")

        def is_refused():
            try:
                with refused("UNAUTHENTICATED"):
                    turn.on(server).Recall()
            except pytest.fail.Exception:
                return False
            return True

        eventually(is_refused)


def test_no_command_passes_off_a_new_database_as_the_servers(tmp_path):
    rapport = Command(RAPPORT_DATA_DIR=str(tmp_path / "data"))
    for words in (("secret", "rotate"), ("keys", "list")):
        assert "no database" in rapport(*words, status=1).stderr

    made = rapport("keys", "create", "--workspace", "first", "--scope", "admin")

    assert "makes one" in made.stderr and made.stdout.startswith("rpk_")
    assert len(rapport.json("keys", "list")) == 1
