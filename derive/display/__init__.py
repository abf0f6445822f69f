"""A derivation for people to read, as text or LaTeX, and for programs as a record."""

from derive.derivation import Derivation
from derive.display.records import record
from derive.display.sections import Writer
from derive.display.styles import Latex, Plain
from derive.precision import own_precision

__all__ = ["latex", "record", "text"]


@own_precision()
def text(derivation: Derivation, in_full: bool = False) -> str:
    """Unless `in_full`, families outside the default network are only named, and very long formulas are cut."""
    return Writer(derivation, Plain(), in_full).page()


@own_precision()
def latex(derivation: Derivation, in_full: bool = False) -> str:
    return Writer(derivation, Latex(), in_full).page()
