"""Derivatives in the sense of distributions: F' is its slope between the jumps, plus [F] f' δ(f) at each surface f = 0.

SymPy's `diff` drops the jump of a `Piecewise`, and gives products such as H δ, which have no meaning, for the others.
"""

from collections.abc import Iterator
from itertools import combinations

import sympy
from sympy import Basic, DiracDelta, Expr, Heaviside, Symbol
from sympy.core.relational import Relational

from derive.budget import remembered
from derive.syntax.places import Mistake

_STAIRS = (sympy.floor, sympy.ceiling, sympy.Mod)
_INFINITE = (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan)
_STEPS = (Heaviside, sympy.sign)
_SATURATING = (sympy.atan, sympy.tanh, sympy.erf, sympy.erfc)
"""These jump where their argument has a pole."""
_SWITCHES = (*_STEPS, *_SATURATING, Relational, sympy.Abs, sympy.Max, sympy.Min, sympy.acot, sympy.atan2, sympy.arg)


def derivative(expression: Expr, x: Symbol) -> Expr:
    """With a `DiracDelta` wherever `expression` jumps along `x`, and none where it only has a kink."""
    if not expression.has_free(x):
        return sympy.S.Zero
    switches = [part for part in expression.atoms(*_SWITCHES, *_STAIRS) if part.has_free(x)]
    if not switches:
        return expression.diff(x)
    if stairs := [type(part).__name__ for part in switches if isinstance(part, _STAIRS)]:
        advice = "write the steps that lie in the domain with Piecewise or Heaviside"
        raise Mistake(f"`{{}}` differentiates {min(stairs)}, which jumps at endlessly many places; {advice}")
    surfaces = sympy.ordered({surface for switch in switches for surface in _surfaces(switch) if surface.has_free(x)})
    return _slope(expression, x) + sympy.Add(
        *(_jump(expression, f, x) * _slope(f, x) * DiracDelta(f) for f in surfaces)
    )


def _slope(expression: Expr, x: Symbol) -> Expr:
    """The derivative between the jumps, where each step is a constant."""
    constants = {step: sympy.Dummy(real=True) for step in expression.atoms(*_STEPS) if _levels(step)}
    return expression.xreplace(constants).diff(x).xreplace({dummy: step for step, dummy in constants.items()})


def _levels(switch: Basic) -> list[Expr]:
    """The real expressions whose signs choose the switch's formula."""
    if isinstance(switch, sympy.arg):
        return _levels(_as_angle(switch))
    if isinstance(switch, Relational | sympy.Max | sympy.Min):
        return [a - b for a, b in combinations(switch.args, 2)]
    level = switch.args[1] if isinstance(switch, sympy.atan2) and switch.args[0] == 0 else switch.args[0]
    return [] if level.has(sympy.I) else [level]


def _as_angle(argument: sympy.arg) -> Expr:
    return sympy.atan2(*reversed(argument.args[0].as_real_imag()), evaluate=False)


def _surfaces(switch: Basic) -> Iterator[Expr]:
    for level in _levels(switch):
        if not isinstance(switch, _SATURATING):
            yield from (factor for factor, _ in _factors(level)[1])
        elif not level.is_finite:
            yield from (factor for factor, power in _factors(level)[1] if power < 0 and factor.is_real)


@remembered
def _factors(level: Expr) -> tuple[Expr, tuple[tuple[Expr, int], ...]]:
    """A number and powers of irreducible factors, whose product has the sign of `level`.

    So x < 1, 2 - 2x > 0, x^2 < 1 and |x| < 1 all name the surface x = 1 alike.
    """
    offset, rest = level.as_coeff_Add()
    scale, size = rest.as_coeff_Mul()
    if offset * scale < 0 and (isinstance(size, sympy.Abs) or (size.is_Pow and size.exp is sympy.S.Half)):
        level = scale * (size**2 - (offset / scale) ** 2)
    level = level.replace(sympy.tan, lambda angle: sympy.sin(angle) / sympy.cos(angle))
    number, powers = sympy.S.One, []
    for part in sympy.Mul.make_args(sympy.factor(level)):
        factor, power = part.args if part.is_Pow and part.exp.is_Integer else (part, 1)
        if factor.is_number:
            number *= part
        elif not factor.is_positive:
            powers.append((factor, int(power)))
    return number, tuple(powers)


def _jump(expression: Expr, surface: Expr, x: Symbol) -> Expr:
    """The value just where `surface` is positive, less that where it is negative."""
    deltas = {delta: sympy.Dummy(real=True) for delta in expression.atoms(DiracDelta)}
    terms = sympy.Add.make_args(expression.xreplace(deltas))
    sides = [(_beside(term, surface, 1), _beside(term, surface, -1)) for term in terms]
    if not (sides := [(above, below) for above, below in sides if above != below]):
        return sympy.S.Zero
    if (slope := surface.diff(x)).has_free(x) or surface.has(*_SWITCHES):
        jump = sympy.Add(*(above - below for above, below in sides))
        if dict(_factors(jump)[1]).get(surface):  # it vanishes there, or has a pole
            return sympy.S.Zero
    else:
        root = sympy.expand(x - surface / slope)
        gaps = (_approached(above, x, root, slope) - _approached(below, x, root, -slope) for above, below in sides)
        # A term with a pole has no delta: its slope has the pole too.
        jump = sympy.expand(sympy.Add(*(gap for gap in gaps if not gap.has(*_INFINITE))))
    if any(jump.has(dummy) and surface in dict(_factors(delta.args[0])[1]) for delta, dummy in deltas.items()):
        raise Mistake("`{}` multiplies a jump by the derivative of a jump at the same place, which has no meaning")
    return jump.xreplace({dummy: delta for delta, dummy in deltas.items()})


def _approached(formula: Expr, x: Symbol, root: Expr, direction: Expr) -> Expr:
    """The limit of `formula` at `root`, from the side that `direction` points to."""
    for switch in formula.atoms(*_STEPS, Relational):
        if any(level.has_free(x) and level.subs(x, root) == 0 for level in _levels(switch)):
            raise Mistake(f"`{{}}` switches at {x} = {root} in two ways; write both with the same comparison")
    value = formula.subs(x, root)
    if not value.has(sympy.nan, sympy.zoo):
        return value
    step = sympy.Dummy(positive=True)
    try:
        value = sympy.limit(formula.subs(x, root + direction * step), step, 0)
    except NotImplementedError, ValueError, TypeError:
        value = sympy.nan
    if value.has(sympy.nan, sympy.Limit, sympy.AccumBounds):
        raise Mistake(f"cannot tell how far `{{}}` jumps at {x} = {root}; write it as a Piecewise of simple formulas")
    return value


def _beside(expression: Expr, surface: Expr, side: int) -> Expr:
    """`expression` with each switch at `surface` replaced by its formula on one side."""

    def sign(level: Expr) -> Expr:
        number, powers = _factors(level)
        if surface not in dict(powers):
            return level
        return number * sympy.Mul(*((side if factor == surface else factor) ** abs(n) for factor, n in powers))

    def formula(switch: Basic) -> Basic:
        if isinstance(switch, sympy.arg):
            switch = _as_angle(switch)
        first, *others = switch.args
        match switch:
            case Relational():
                return switch.func(sign(first - others[0]), 0)
            case sympy.Max() | sympy.Min():
                order = 1 if isinstance(switch, sympy.Max) else -1
                kept = (a for a in switch.args if not any((order * sign(a - b)).is_negative for b in switch.args))
                return switch.func(*kept)
            case sympy.Abs():
                return first * sympy.sign(sign(first))
            case sympy.acot():
                return sympy.pi / 2 * sympy.sign(sign(first)) - sympy.atan(first)
            case sympy.atan2() if first == 0:
                return sympy.pi * Heaviside(-sign(others[0]))
            case sympy.atan2():
                return sympy.pi * sympy.sign(sign(first)) * Heaviside(-others[0]) + sympy.atan(first / others[0])
            case Heaviside() | sympy.sign():
                return switch.func(sign(first))
        middle = switch.func(0)
        return middle + (switch.func(sympy.oo) - middle) * sympy.sign(sign(first))

    return expression.replace(lambda part: isinstance(part, _SWITCHES) and surface in _surfaces(part), formula)
