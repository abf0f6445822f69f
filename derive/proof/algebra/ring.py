"""SymPy expressions read into a tower of generators."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import mul

import sympy
from sympy import Expr, Symbol

from derive.family import Root
from derive.proof.algebra.elements import ONE, ZERO, Element, Unsupported
from derive.proof.algebra.exponentials import IMAGINARY_UNIT, ExponentialTower
from derive.proof.algebra.identities import PARITIES, rewritten
from derive.proof.algebra.ladders import Ladder
from derive.proof.algebra.tower import Generator

_HALF = Fraction(1, 2)
_UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
_LONGEST_CLIMB = 100
_factor_terms = sympy.cacheit(sympy.factor_terms)  # Every power of one base asks again, in every neuron's proof.


class Ring(ExponentialTower):
    """`read` gives an expression's element, which can be differentiated and tested for zero.

    The functions in `keep` are not written in terms of others. That proves less, but reads back as it was written.
    """

    def __init__(self, modulo: Sequence[Root] = (), keep: tuple[type, ...] = ()) -> None:
        super().__init__()
        self._keep = keep
        self._roots = {root.symbol: root.polynomial for root in modulo}
        self._elements: dict[Expr, Element] = {sympy.pi: self.pi, sympy.I: IMAGINARY_UNIT, sympy.E: self.exp(ONE)}
        self._applied: dict[type, list[tuple[list[Element], Element]]] = {}
        self._ladders: dict[Ladder, dict[int, Element]] = {}

    def read(self, expression: Expr) -> Element:
        if expression not in self._elements:
            self._elements[expression] = self._convert(expression)
        return self._elements[expression]

    def _convert(self, e: Expr) -> Element:
        if e in _UNDEFINED or not isinstance(e, Expr) or not e.is_commutative:
            raise Unsupported(f"{e} is not a number")
        if e.is_Number:
            exact = sympy.Rational(e)
            return Element.constant(Fraction(exact.p, exact.q))
        if e.is_Symbol:
            return self._root(e, self._roots[e], e) if e in self._roots else self._opaque(e)
        if e.is_Add:
            return Element.sum(map(self.read, e.args))
        if e.is_Mul:
            return reduce(mul, sorted(map(self.read, e.args), key=lambda factor: len(factor.terms)))
        return self._power(*e.args) if e.is_Pow else self._function(e)

    def _function(self, e: Expr) -> Element:
        match e:
            case sympy.exp():
                return self.exp(self.read(e.args[0]))
            case sympy.log() if len(e.args) == 1:
                return self._log(e.args[0])
            case sympy.cos() | sympy.sin() | sympy.cosh() | sympy.sinh():
                return self._sinusoid(e)
            case sympy.conjugate():
                return self._conjugate(e.args[0])
            case sympy.CRootOf():
                return self._root(e, e.poly.as_expr(), e.poly.gen)
        if e.func in self._keep:
            return self._application(e) if all(isinstance(part, Expr) for part in e.args) else self._opaque(e)
        if (simpler := rewritten(e)) != e:
            return self.read(simpler)
        if ladder := Ladder.of(e):
            return self._on_ladder(ladder)
        if isinstance(e, sympy.Function) and all(isinstance(argument, Expr) for argument in e.args):
            return self._application(e)
        return self._opaque(e)

    def _power(self, base: Expr, exponent: Expr) -> Element:
        if exponent.is_Integer:
            return (self.read(base) if exponent > 0 else self.inverse(self.read(base))) ** abs(int(exponent))
        if exponent.is_Rational and exponent > 0 and self.vanishes(self.read(base)):
            return ZERO
        return self.exp(self.read(exponent) * self._log(base))

    def _log(self, argument: Expr) -> Element:
        """log(p z) = log(p) + log(z) for positive p, and for nothing else."""
        factors = sympy.Mul.make_args(_factor_terms(argument) if argument.is_Add else argument)
        if len(factors) == 1 and not factors[0].is_Pow and not isinstance(factors[0], sympy.exp):
            return self.log(self.read(argument))
        positive, others = sympy.sift(factors, lambda factor: bool(factor.is_nonnegative), binary=True)
        return Element.sum([*map(self._log_of_positive, positive), self.log(self.read(sympy.Mul(*others)))])

    def _log_of_positive(self, factor: Expr) -> Element:
        base, exponent = factor.as_base_exp()
        if exponent == 1 or not (base.is_extended_real and exponent.is_extended_real):
            return self.log(self.read(factor))
        return self.read(exponent) * (ONE if base is sympy.E else self._log(sympy.Abs(base)))

    def _sinusoid(self, e: Expr) -> Element:
        unit = IMAGINARY_UNIT if isinstance(e, sympy.cos | sympy.sin) else ONE
        wave = self.exp(unit * self.read(e.args[0]))
        back = self.exp(-unit * self.read(e.args[0]))
        return (wave + back if isinstance(e, sympy.cos | sympy.cosh) else (wave - back) * unit**-1).scaled(_HALF)

    def _conjugate(self, e: Expr) -> Element:
        """Of what SymPy could not conjugate itself."""
        if e in self._roots:
            twin = sympy.Dummy()
            mirrored = sympy.conjugate(self._roots[e]).xreplace({sympy.conjugate(e): twin})
            return self._root(sympy.conjugate(e), mirrored, twin)
        if e.is_Pow:
            return self.exp(self.read(sympy.conjugate(e.exp)) * self.read(_conjugate_log(e.base)))
        if isinstance(e, sympy.log):
            mirrored = sympy.conjugate(e.args[0])
            if _crosses_real_axis(e.args[0]):
                return self._log(mirrored)
            return self.other_log(self.read(mirrored), _conjugate_log(e.args[0]))
        if (simpler := rewritten(e)) != e:
            return self.read(sympy.conjugate(simpler))
        return self._opaque(sympy.conjugate(e, evaluate=False))

    def _root(self, root: Expr, polynomial: Expr, unknown: Symbol) -> Element:
        terms = sympy.Poly(polynomial, unknown).terms()
        coefficients = {n: c for (n,), term in terms if not self.vanishes(c := self.read(term))}
        if max(coefficients, default=0) == 0:
            raise Unsupported(f"{polynomial} defines no root")
        return Element.variable(self.adjoin(Generator(root, lambda _: ZERO, polynomial=coefficients)))

    def _opaque(self, e: Expr) -> Element:
        """A generator of which only the derivative is known."""
        return Element.variable(self.adjoin(Generator(e, lambda variable: self._slope_of(e, variable))))

    def _slope_of(self, e: Expr, variable: Symbol) -> Element:
        if e.is_Symbol or variable not in e.free_symbols:
            return ONE if e == variable else ZERO
        return self.read(e.diff(variable))

    def _application(self, e: Expr) -> Element:
        arguments, known = [self.read(argument) for argument in e.args], self._applied.setdefault(e.func, [])
        for others, element in known:
            if len(others) == len(arguments) and all(
                map(self.vanishes, map(Element.__sub__, others, arguments, strict=True))
            ):
                return element
            if e.func in PARITIES and self.vanishes(others[0] + arguments[0]):
                return element.scaled(PARITIES[e.func])
        is_kink = isinstance(e, sympy.Abs | sympy.sign) and e.args[0].is_extended_real
        element = self._kink(e, arguments[0]) if is_kink else self._opaque(e)
        known.append((arguments, element))
        return element

    def _kink(self, e: Expr, argument: Element) -> Element:
        """sign(z)^2 = 1 and |z| = z sign(z). Derivatives keep their delta functions, so no kink passes unseen."""
        if self.vanishes(argument) or self.may_vanish_on_a_branch(argument):
            raise Unsupported("the sign of zero")
        is_sign = isinstance(e, sympy.sign)
        base = ONE if is_sign else argument * self.read(sympy.sign(e.args[0]))
        index = self.adjoin(
            Generator(sympy.log(e), lambda v: self._slope_of(e, v) * Element.power(index, -1), base, 1 + is_sign)
        )
        return Element.power(index, 1)

    def _on_ladder(self, new: Ladder) -> Element:
        for ladder in list(self._ladders):
            height = ladder.height_of(new)
            if height is not None and self.vanishes(self.read(ladder.argument) - self.read(new.argument)):
                return self._rung(ladder, height)
        self._ladders[new] = {}
        return self._rung(new, 0)

    def _rung(self, ladder: Ladder, height: int) -> Element:
        if abs(height) > _LONGEST_CLIMB:
            raise Unsupported("the orders of a special function lie too far apart")
        rungs = self._ladders[ladder]
        if height not in rungs:
            depth = ladder.depth
            if 0 <= height < depth:
                rungs[height] = self._special(ladder, height)
            else:
                rungs[height] = self._solve_recurrence(ladder, height, start=height - depth if height > 0 else height)
        return rungs[height]

    def _special(self, ladder: Ladder, height: int) -> Element:
        function = ladder.rung(height)

        def slope(variable: Symbol) -> Element:
            if any(variable in parameter.free_symbols for parameter in ladder.parameters):
                return self._slope_of(function, variable)
            inner = self.derivative(self.read(ladder.argument), variable)
            if inner and (rise := ladder.rise(height)) is not None:
                return inner * self.read(rise) * self._rung(ladder, height + 1)
            return inner and inner * self.read(function.fdiff(len(function.args)))

        return Element.variable(self.adjoin(Generator(function, slope)))

    def _solve_recurrence(self, ladder: Ladder, height: int, start: int) -> Element:
        constant, *coefficients = map(self.read, ladder.recurrence(start))
        others = [c * self._rung(ladder, k) for k, c in enumerate(coefficients, start) if k != height]
        return -Element.sum([constant, *others]) * self.inverse(coefficients[height - start])


def _conjugate_log(z: Expr) -> Expr:
    return sympy.conjugate(sympy.log(z, evaluate=False), evaluate=False)


def _crosses_real_axis(z: Expr) -> bool:
    """Whether z is a negative number only exceptionally, so that conjugation commutes with its logarithm."""
    if z.is_nonnegative:
        return True
    is_rational = all(s.is_extended_real for s in z.free_symbols) and z.is_rational_function()
    return bool(is_rational) and sympy.cancel(z - sympy.conjugate(z)).is_zero is not True and _is_plain(z)


def _is_plain(z: Expr) -> bool:
    """Made of symbols, rationals and i, where `cancel` is sure to find a zero."""
    return not z.atoms(sympy.Function, sympy.CRootOf) and all(power.exp.is_Integer for power in z.atoms(sympy.Pow))
