"""The wheel works away from the checkout, with only the dependencies that it declares."""

import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from rapport.client import Client
from tests.mcp.connecting import connected
from tests.support.databases import new_database
from tests.support.servers import Server, clean_environment
from tests.support.workspaces import account, direct

ROOT = Path(__file__).parents[2]


def run(*command, cwd, **variables):
    env = clean_environment(PYTHONPATH="", **variables)
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A virtual environment that holds the wheel, which is built from the source archive."""
    home = tmp_path_factory.mktemp("installed")
    uv = (sys.executable, "-m", "uv")
    run(*uv, "venv", "--python", sys.executable, home, cwd=home)
    run(*uv, "build", "--out-dir", home / "dist", ROOT, cwd=home)
    (wheel,) = home.glob("dist/*.whl")
    run(*uv, "pip", "install", "--python", home, "-c", ROOT / "constraints.txt", wheel, cwd=home)
    return home


@pytest.fixture(scope="module")
def installed(home, cluster_url):
    """Its server, on a database that it migrated itself, and an admin key."""
    rapport = home / "bin/rapport"
    with new_database(cluster_url, migrated=False) as url:
        run(rapport, "migrate", cwd=home, RAPPORT_DATABASE_URL=url)
        create = ("keys", "create", "--workspace", "default", "--scope", "admin")
        key = run(rapport, *create, cwd=home, RAPPORT_DATABASE_URL=url).strip()
        with Server(url, command=(rapport, "serve"), env={"PYTHONPATH": ""}) as server:
            yield server, key


def test_nothing_comes_from_the_checkout(home):
    folders = run(home / "bin/python", "-c", "import rapport; print(*rapport.__path__)", cwd=home)

    assert Path(folders.strip()).is_relative_to(home)


def test_the_main_job(home, installed):
    server, key = installed
    where = {"RAPPORT_ADDRESS": server.address, "RAPPORT_KEY": key}

    output = run(home / "bin/python", ROOT / "docs/examples/first_block.py", cwd=home, **where)

    assert output.count("- prefers concise answers\n") == 3


def test_a_page_and_what_it_links_to(installed):
    server, _ = installed
    with httpx2.Client(base_url=server.serving["web"], timeout=60, trust_env=False) as browser:
        page = browser.get("/", follow_redirects=True).raise_for_status()
        assert "<form" in page.text
        (sheet, *_) = re.findall(r'href="([^"]+\.css[^"]*)"', page.text)
        assert "{" in browser.get(sheet).raise_for_status().text


async def test_the_mcp_tools(installed):
    server, key = installed
    with Client(server.address, key) as client:
        turn = client.begin_turn(
            agent_id="omni", speaker=account("ann"), conversation=direct("ann"), message={"id": "1"}
        )

    async with connected(server, turn.turn_token) as tools:
        await tools.call_tool("user_remember", {"text": "likes tea"})
        assert "likes tea" in (await tools.call_tool("recall")).content[0].text
