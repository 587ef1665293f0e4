import pytest

from tests.api.calls import Scene
from tests.support.workspaces import Workspace


@pytest.fixture
def scene(workspace):
    return Scene(workspace)


@pytest.fixture(scope="module")
def shared_scene(server):
    """For tests whose calls are refused, or that don't mind what others have written."""
    return Scene(Workspace(server))


@pytest.fixture
def team(workspace):
    """A workspace whose members are Ann and Bob."""
    workspace.member("ann", role="operator")
    workspace.member("bob")
    return workspace
