import pytest

from tests.cli.support import Command


@pytest.fixture
def rapport(server, workspace):
    return Command(RAPPORT_ADDRESS=server.address, RAPPORT_KEY=workspace.credential)
