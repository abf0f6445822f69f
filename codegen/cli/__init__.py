"""The `nullbasis` command, and the only place that prints."""

from codegen.cli.app import main

__all__ = ["main"]
