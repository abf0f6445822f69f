"""The `nullbasis` command, and the only place that prints."""

import gc
from collections.abc import Sequence

lazy from codegen.cli.app import run

INTERRUPTED = 130
_YOUNG_OBJECTS = 200_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit status. Without `arguments`, it is this process's own."""
    if arguments is None:  # Imports make many objects and no garbage, so frequent collections only cost time.
        gc.set_threshold(_YOUNG_OBJECTS)
    try:
        return run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if arguments is None:  # Spares the collection at exit.
            gc.freeze()
