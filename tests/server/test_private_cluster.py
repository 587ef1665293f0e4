"""`rapport serve` and its sister commands over a data folder."""

import os
import signal

import grpc
import pytest

from rapport.v1 import resources_pb2 as pb
from tests.server.support import FACT, is_ready, is_running, rapport, refusal
from tests.support.servers import Server, eventually
from tests.support.workspaces import Api, account, direct, refused, texts


def create_key(folder):
    return rapport("keys", "create", "--data-dir", folder, "--workspace=acme", "--scope=admin")


def store_fact(api):
    api.UpsertPeople(people=[pb.Person(person_id="anna", accounts=[account("anna")])])
    turn = api.BeginTurn(
        agent_id="omni", speaker=account("anna"), conversation=direct("anna"), message={"id": "1"}
    )
    Api(api.channel, turn.turn_token).Remember(text=FACT)
    return turn.turn_token


def stored(server, key):
    return texts(Api(server.channel, key).ListFacts(person_id="anna").facts)


def postmaster(folder):
    return int((folder / "postgres/postmaster.pid").read_text().split()[0])


def test_data_outlasts_a_restart_and_postgres_stops_with_the_server(tmp_path):
    with Server(None, "--data-dir", tmp_path) as server:
        key = create_key(tmp_path)
        store_fact(Api(server.channel, key))
        postgres = postmaster(tmp_path)
        assert server.stop() == 0
    eventually(lambda: not is_running(postgres))

    with Server(None, env={"RAPPORT_DATA_DIR": str(tmp_path)}) as server:
        assert stored(server, key) == [FACT]


@pytest.mark.parametrize("postgres_too", [False, True])
def test_data_outlasts_kill_9(tmp_path, postgres_too):
    with Server(None, "--data-dir", tmp_path) as server:
        key = create_key(tmp_path)
        store_fact(Api(server.channel, key))
        server.process.kill()
        server.process.wait()
        if postgres_too:
            os.kill(postmaster(tmp_path), signal.SIGKILL)

    with Server(None, "--data-dir", tmp_path) as server:
        assert stored(server, key) == [FACT]
        postgres = postmaster(tmp_path)
    eventually(lambda: not is_running(postgres))


def test_a_killed_postgres_comes_back_under_the_same_server(tmp_path):
    def stored_or_nothing():
        try:
            return stored(server, key)
        except grpc.RpcError as error:
            assert error.code() == grpc.StatusCode.UNAVAILABLE
            return None

    with Server(None, "--data-dir", tmp_path) as server:
        key = create_key(tmp_path)
        store_fact(Api(server.channel, key))
        os.kill(postmaster(tmp_path), signal.SIGKILL)
        eventually(lambda: "starting it again" in server.log)

        assert eventually(stored_or_nothing) == [FACT]
        eventually(lambda: is_ready(server.channel))


def test_keys_work_at_once_beside_a_running_server(tmp_path):
    with Server(None, "--data-dir", tmp_path) as server:
        key = create_key(tmp_path)
        assert key.split() == [key]
        assert list(Api(server.channel, key).ListPeople().people) == []

        rapport("keys", "revoke", "--data-dir", tmp_path, key)
        with refused("UNAUTHENTICATED"):
            Api(server.channel, key).ListPeople()


def test_a_backup_taken_while_serving_restores_to_a_new_folder(tmp_path):
    original, copy, archive = tmp_path / "original", tmp_path / "copy", tmp_path / "rapport.dump"
    with Server(None, "--data-dir", original) as server:
        key = create_key(original)
        token = store_fact(Api(server.channel, key))
        rapport("backup", "--data-dir", original, archive)
        Api(server.channel, token).Remember(text="said after the backup")

    rapport("restore", "--data-dir", copy, archive)
    with Server(None, "--data-dir", copy) as server:
        assert stored(server, key) == [FACT]
        # The secrets came along: the token works, and the same text is known for a duplicate.
        assert not Api(server.channel, token).Remember(text=FACT).created
        assert "tables" in refusal("restore", "--data-dir", copy, archive)
