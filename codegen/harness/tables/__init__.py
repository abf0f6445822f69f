"""Tables as people save them, read by column name. No row is dropped or misread in silence."""

from codegen.harness.tables.headers import NOISE_SUFFIX
from codegen.harness.tables.reading import Table, read_table
from codegen.harness.tables.times import Origins, are_times

__all__ = ["NOISE_SUFFIX", "Origins", "Table", "are_times", "read_table"]
