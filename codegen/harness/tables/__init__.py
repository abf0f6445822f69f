"""Tables as people save them, read by column name. No row is dropped or misread in silence."""

from codegen.harness.tables.reading import Table, read_table

__all__ = ["Table", "read_table"]
