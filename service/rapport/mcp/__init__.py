"""The MCP edge."""

import sys
from importlib.util import find_spec, module_from_spec


def _put_off(name: str) -> None:
    """Lets a package's modules be imported, and runs its `__init__` only when that is needed.

    The standard library's LazyLoader would run it for the first of them.
    """
    spec = find_spec(name)
    if name in sys.modules or not (spec and (loader := spec.loader)):
        return
    package = sys.modules[name] = module_from_spec(spec)
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)

    def run_and_get(attribute: str) -> object:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = run_and_get


# These two load the SDK's client, OAuth and high-level server: 13 MB that a worker never uses.
_put_off("mcp")
_put_off("mcp.server")
