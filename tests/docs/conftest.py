import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import clean_environment


@pytest.fixture
def run(server, workspace, tmp_path):
    """Runs a command as a reader would, with a fresh workspace's admin key. Returns its output."""

    def run(*command, status=0, **variables):
        ours = {
            "RAPPORT_ADDRESS": server.address,
            "RAPPORT_KEY": workspace.credential,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        env = clean_environment(**ours | variables)
        done = subprocess.run(
            command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return run
