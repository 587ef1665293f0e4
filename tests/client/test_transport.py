"""When the client encrypts, and whom it trusts."""

import pytest
import trustme

from rapport.client import AsyncClient, CallError, Client
from tests.support.servers import Server
from tests.support.workspaces import Workspace


@pytest.mark.parametrize(
    ("address", "options", "encrypted"),
    [
        ("127.0.0.1:1", {}, False),
        ("[::1]:1", {}, False),
        ("localhost:1", {}, False),
        ("localhost:1", {"tls": True}, True),
        ("rapport.example:1", {}, True),
        ("localhost.example:1", {}, True),
        ("127.0.0.1.example:1", {}, True),
        ("dns:///rapport.example:1", {}, True),
        ("192.0.2.1:1", {}, True),
        ("rapport.example:1", {"tls": False}, False),
    ],
)
def test_only_loopback_is_plain_text_by_default(address, options, encrypted):
    # Nothing is dialled before the first call.
    description = Client(address, "key", **options)._connection.description

    assert description.endswith("(TLS)") == encrypted


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"address": "http://127.0.0.1:8080"}, "not a URL"),
        ({"key": "rpk_ab\ncd"}, "Copy it again"),
        ({"key": "“rpk_abcd”"}, "Copy it again"),
        ({"cert_file": "client.pem"}, "go together"),
        ({"ca_file": "ca.pem", "tls": False}, "without TLS"),
    ],
)
def test_bad_options_are_named_and_the_key_is_not(options, words):
    with pytest.raises(ValueError, match=words) as caught:
        Client(**options)
    assert "rpk_" not in str(caught.value)


async def test_mutual_tls(database_url, tmp_path):
    authority = trustme.CA()
    ca, pair = tmp_path / "ca.pem", tmp_path / "pair.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    mine = {"cert_file": pair, "key_file": pair}
    flags = ("--tls-cert", pair, "--tls-key", pair, "--tls-client-ca", ca)

    with Server(database_url, *flags) as server:
        key = Workspace(server).credential
        assert Client(server.address, key, ca_file=ca, **mine).list_people().people == []
        async with AsyncClient(server.address, key, ca_file=ca, **mine) as client:
            assert (await client.list_people()).people == []
        for lacking in ({}, {"ca_file": ca}, mine):
            with pytest.raises(CallError, match="Can't reach Rapport"):
                Client(server.address, key, retry_for=0, **lacking).list_people()
