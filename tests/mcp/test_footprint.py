"""A worker loads only the server side of the MCP library."""

import subprocess
import sys

PROGRAM = """
import sys
import rapport.mcp.app
print(sorted({"mcp.client", "mcp.server.mcpserver"} & set(sys.modules)))
from mcp import Client
from mcp.server import MCPServer
print(sorted({"mcp.client", "mcp.server.mcpserver"} & set(sys.modules)))
"""


def test_the_rest_of_the_library_loads_only_when_asked_for():
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)

    assert printed.splitlines() == ["[]", "['mcp.client', 'mcp.server.mcpserver']"]
