"""Callbacks on `sys.monitoring`, which see SymPy at work without changing any of it."""

import sys
from collections.abc import Callable

_TOOLS = (4, 3, 5, 2)
"""First the identifiers that Python keeps for no debugger, optimiser or profiler."""


def claim(name: str, callback: Callable[..., None], *events: int) -> int:
    """The identifier of a new tool. It costs nothing until its events are switched on."""
    tool = next(tool for tool in _TOOLS if sys.monitoring.get_tool(tool) is None)
    sys.monitoring.use_tool_id(tool, f"nullbasis {name}")
    for event in events:
        sys.monitoring.register_callback(tool, event, callback)
    return tool
