import socket
import subprocess
import sys

import trustme

from rapport.auth.scopes import Scope
from tests.cli.support import Command
from tests.support.servers import Server
from tests.support.workspaces import Workspace


def test_help_loads_nothing_heavy():
    script = "import sys, rapport.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "rapport.cli.people" in loaded
    assert not {"grpc", "asyncpg", "google.protobuf", "regex", "wcwidth"} & set(loaded)


def test_a_missing_wrong_or_narrow_key_is_named(rapport, workspace):
    assert "RAPPORT_KEY" in rapport("audit", status=2, RAPPORT_KEY="").stderr
    assert "CREDENTIAL_INVALID" in rapport("audit", "--key", "rpk_wrong", status=1).stderr
    narrow = workspace.key(Scope.INTAKE)
    assert "SCOPE_MISSING" in rapport("audit", "--key", narrow, status=1).stderr


def test_a_server_that_is_not_there_is_named(rapport):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        said = rapport("people", "list", "--json", "--address", address, status=1)

    assert f"Can't reach Rapport at {address}" in said.stderr
    assert said.stdout == ""


def test_bytes_that_are_not_text_are_refused(rapport):
    assert "not text" in rapport("people", "list", "caf\udce9", status=2).stderr


def test_the_servers_tls_variables_leave_the_client_alone(rapport):
    assert rapport.json("people", "list", RAPPORT_TLS_CERT="/none", RAPPORT_TLS_KEY="/none") == []


def test_mutual_tls(server, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    ca, authority = tmp_path / "ca.pem", trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(ca)
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    workspace = Workspace(server)
    workspace.member("ann")

    flags = ("--tls-cert", cert, "--tls-key", key, "--tls-client-ca", ca)
    with Server(server.database_url, *flags) as secure:
        rapport = Command(
            RAPPORT_ADDRESS=secure.address,
            RAPPORT_KEY=workspace.credential,
            RAPPORT_CA_CERT=str(ca),
        )
        mine = ("--client-cert", cert, "--client-key", key)
        assert rapport.json("people", "show", "ann", *mine)["name"] == "Ann"
        assert "Can't reach" in rapport("people", "show", "ann", status=1).stderr
