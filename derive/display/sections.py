"""What is said about a derivation, and in which order."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Basic, CRootOf, Expr, Symbol

from derive.derivation import Derivation
from derive.display.neurons import abbreviated, prior_at_unit_length, readable_neurons, size
from derive.display.styles import Latex, PageLine, Plain
from derive.family import Family
from derive.operator import Field, Operator
from derive.priors import Normal, Uniform, Weight
from derive.proof.conditions import is_fraction
from derive.proof.steps import Step

_MOST_FAMILIES = 4
_MOST_NEURONS = 12
_MOST_NODES = 250
_LATEX_WIDTH = 100
_ANNIHILATED = "O φ = 0"
_IN_FULL = "the full listing (--all) shows"


@dataclass(frozen=True)
class Writer:
    """Writes the sections of a derivation's page in one style."""

    derivation: Derivation
    style: Plain
    in_full: bool

    @property
    def operator(self) -> Operator:
        return self.derivation.operator

    @property
    def _has_short_kernel(self) -> bool:
        is_closed = all(family.closed_kernel or family.is_finite for family in self.derivation.primary)
        return is_closed and len(self.operator.unknowns) == 1

    @property
    def _shows_kernel(self) -> bool:
        return self.derivation.status == "proved" and (self.in_full or self._has_short_kernel)

    def page(self) -> str:
        sections = {
            "Equation": self._equation(),
            "Activations": self._activations(),
            "Further families": self._further_families(),
            "Particular solution": self._particular(),
            "Kernel": self._kernel(),
            "Completeness": self._completeness(),
            "Notes": (line for note in self.derivation.notes for line in self._prose(note)),
            "Proof" if self.derivation.status == "proved" else "Numerical check": self._proof(),
        }
        return self.style.page({title: kept for title, lines in sections.items() if (kept := list(lines))})

    def _prose(self, text: str, depth: int = 0) -> list[PageLine]:
        pieces = textwrap.wrap(text, _LATEX_WIDTH) if isinstance(self.style, Latex) else [text]
        return [PageLine(self.style.words(piece), depth, is_prose=True) for piece in pieces]

    def _formula(self, expression: Basic) -> str:
        if self.in_full or size(expression) <= _MOST_NODES:
            return self.style.math(expression)
        return self.style.words(f"a long formula, which {_IN_FULL}")

    def _listing(self, label: str, entries: Sequence[str], depth: int = 0) -> list[PageLine]:
        return [PageLine(self.style.words(f"{label} ") + self.style.separator.join(entries), depth)] if entries else []

    def _equation(self) -> Iterator[PageLine]:
        operator, math = self.operator, self.style.math
        yield from (PageLine(self.style.equation(row, operator)) for row in operator.rows)
        yield from self._listing("unknowns:", [math(sympy.Symbol(name)) for name in operator.unknowns])
        yield from self._listing("coordinates:", [math(variable) for variable in operator.variables])
        values = [f"{math(sympy.Symbol(name))} = {math(value)}" for name, value in operator.values.items()]
        yield from self._listing("values:", values)
        yield from self._listing("real parameters:", [math(parameter) for parameter in operator.parameters])
        if box := self.derivation.box:
            spans = zip(operator.coords, box, strict=True)
            yield from self._prose("on " + ", ".join(f"{name} from {a:g} to {b:g}" for name, (a, b) in spans))

    def _activations(self) -> Iterator[PageLine]:
        families = self.derivation.primary
        if not self.operator.is_homogeneous:
            yield from self._prose("These obey the equation without its right-hand side.")
        shown = families if self.in_full or self.derivation.basis else families[:_MOST_FAMILIES]
        for family in shown:
            yield from self._family(family)
        if hidden := families[len(shown) :]:
            yield from self._prose(f"and {len(hidden)} more, which {_IN_FULL}: {_names(hidden)}")
        if any(weight.is_frequency for family in shown for weight in family.weights):
            yield from self._prose("Every weight is free to train. Priors are at unit length, and scale with a domain.")

    def _further_families(self) -> Iterator[PageLine]:
        others = [family for family in self.derivation.families if not family.primary]
        if self.in_full:
            yield from (line for family in others for line in self._family(family))
        elif others:
            yield from self._prose(f"A fit may also use these, which {_IN_FULL}: {_names(others)}.")

    def _family(self, family: Family) -> Iterator[PageLine]:
        yield from self._prose(family.name)
        if family.kind == "computed":
            yield from self._prose(f"{family.size} solutions, computed numerically", 1)
        else:
            yield from self._neurons(family)
        if family.root and not family.is_finite:
            root, polynomial = map(self.style.math, (family.root.symbol, family.root.polynomial))
            yield PageLine(f"{self.style.words('for each root ')}{root}{self.style.words(' of ')}{polynomial}", 1)
        yield from self._provided("if", self.derivation.conditions_of(family))
        if family.region != "everywhere":
            yield from self._prose(f"valid {family.region}", 1)

    def _neurons(self, family: Family) -> Iterator[PageLine]:
        neurons = readable_neurons(self.operator, family)
        shown, names = abbreviated(self.operator, neurons.fields[: None if self.in_full else _MOST_NEURONS])
        yield from (PageLine(f"{self.style.activation} = {self._tuple(field)}", 1) for field in shown)
        if hidden := len(neurons.fields) - len(shown):
            yield from self._prose(f"and {hidden} more, which {_IN_FULL}", 1)
        yield from self._definitions(names)
        yield from self._listing("with", [self._prior(weight) for weight in neurons.weights], 1)

    def _definitions(self, names: Mapping[Symbol, Expr]) -> Iterator[PageLine]:
        for name, part in names.items():
            value = self.style.words(" ≈ ") + self.style.math(part.eval_approx(6)) if isinstance(part, CRootOf) else ""
            yield from self._listing("where", [f"{self.style.math(name)} = {self._formula(part)}{value}"], 1)

    def _tuple(self, field: Field) -> str:
        entries = self.style.separator.join(map(self._formula, field))
        return entries if len(field) == 1 else f"({entries})"

    def _prior(self, weight: Weight) -> str:
        style, name = self.style, self.style.math(weight.symbol)
        if not isinstance(weight.prior, Normal | Uniform):
            return name + style.words(" outside the domain")
        law, numbers = prior_at_unit_length(weight.prior)
        return f"{name}{style.follows}{style.words(law)}({', '.join(map(style.math, numbers))})"

    def _provided(self, label: str, conditions: Sequence[Basic]) -> list[PageLine]:
        return self._listing(label, list(map(self._condition, conditions)), 1)

    def _condition(self, condition: Basic) -> str:
        if isinstance(condition, sympy.Or):
            return f"({self.style.words(' or ').join(map(self._condition, condition.args))})"
        if is_fraction(condition):
            return self.style.math(condition.lhs) + self.style.words(" is not an integer")
        return self.style.math(condition)

    def _particular(self) -> Iterator[PageLine]:
        if field := self.derivation.particular:
            for name, entry in zip(self.operator.unknowns, field, strict=True):
                yield PageLine(f"{self.style.math(sympy.Symbol(name))} = {self._formula(entry)}")
            yield from self._provided("if", self.derivation.particular_conditions)
        elif not self.operator.is_homogeneous:
            yield from self._prose("none was found in closed form")

    def _kernel(self) -> Iterator[PageLine]:
        families, math = self.derivation.primary, self.style.math
        first, second = (", ".join(map(math, point)) for point in (self.operator.variables, self.operator.primed))
        head = f"k({first}; {second})"
        if self._shows_kernel:
            kernel, is_short = self.derivation.kernel, self._has_short_kernel
            (kernel,), names = abbreviated(self.operator, [(kernel,)]) if is_short else ([(kernel,)], {})
            yield PageLine(f"{head} = {self._tuple(kernel)}")
            yield from self._definitions(names)
            yield from self._provided("if", self.derivation.kernel_conditions)
            yield from self._provided("where both points have", self.derivation.kernel_region)
            return
        kind = "sum" if all(family.is_finite for family in families) else "mean"
        adjoint = "^H" if self.operator.is_complex else "^T" * (len(self.operator.unknowns) > 1)
        product = f"{self.style.activation}({first}) {self.style.activation}({second}){adjoint}"
        yield PageLine(
            f"{head} = {self.style.words(f'the {kind} of ')}{product}{self.style.words(' over the activations')}"
        )

    def _completeness(self) -> list[PageLine]:
        verdict = {True: "complete", False: "not complete", None: "not known"}[self.derivation.completeness.holds]
        return self._prose(f"{verdict}: {self.derivation.completeness.evidence}")

    def _proof(self) -> Iterator[PageLine]:
        steps = self.derivation.proof_with(closed_kernel=self._shows_kernel)
        alike = [step for step in steps if step.claim.startswith(_ANNIHILATED)]
        if len(alike) > 1 and not self.in_full:
            reasons = dict.fromkeys(clause for step in alike for clause in step.reason.split("; "))
            claim = (
                f"{_ANNIHILATED} for all values of the coordinates and weights, in each of the {len(alike)} families"
            )
            steps = (Step(claim, True, "; ".join(reasons)), *(step for step in steps if step not in alike))
        for step in steps:
            yield from self._prose(step.claim)
            yield from self._prose(f"proved: {step.reason}" if step.holds else step.reason, 1)


def _names(families: Sequence[Family]) -> str:
    """Families that differ only in a last number are named once."""
    return ", ".join(dict.fromkeys(family.name.rstrip("0123456789 ") for family in families))
