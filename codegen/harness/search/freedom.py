"""What to tell a user whose conditions leave the solution free."""

import numpy as np

from codegen.geometry import Piece
from codegen.harness.problem import Problem
from derive.errors import Error

_FLAT = 1e-4


class NotUnique(Error):
    """The conditions leave the field free."""


def not_unique(problem: Problem, free_field: np.ndarray) -> NotUnique:
    return NotUnique(f"the problem has no unique solution: {_advice(problem, free_field / problem.scales.sizes)}")


def _advice(problem: Problem, field: np.ndarray) -> str:
    operator = problem.operator
    name = operator.unknowns[int(np.linalg.norm(field, axis=0).argmax())]
    if missing := _missing_start(problem):
        return missing
    if np.linalg.norm(field - field.mean(axis=0)) < _FLAT * np.linalg.norm(field):
        where = problem.domain.describe(problem.samples[0])
        return f"any constant can be added to {name}; add its value at one point, such as `{name} = 0 at {where}`"
    if bare := _bare_faces(problem):
        return (
            f"the conditions leave {name} free, or amplify rounding errors beyond use, and nothing is given "
            f"{' or '.join(bare)}; add a condition there, such as `{name} = 0 {bare[0]}`"
        )
    return (
        f"to working precision, a nonzero {name} obeys the equation with every condition set to zero, so any multiple "
        "of it can be added. That happens at a resonance, with too few conditions, and in diffusion backwards in time. "
        "Change the parameters, or add a condition that fixes it, such as a value at a point"
    )


def _missing_start(problem: Problem) -> str | None:
    operator, domain = problem.operator, problem.domain
    if (time := domain.time_axis) is None:
        return None
    orders = [max(t.orders[time] for t in operator.terms if t.unknown == k) for k in range(len(operator.unknowns))]
    given = [condition for condition, piece in problem.places if _is_instant(piece, time)]
    if len(set(given)) >= sum(orders):
        return None
    used = {(term.unknown, term.orders[time]) for condition in given for term in condition.equation.terms}
    absent = [(k, n) for k, order in enumerate(orders) for n in range(order) if (k, n) not in used]
    names = [operator.unknowns[k] + ("_" + "t" * n if n else "") for k, n in absent]
    if not names:
        return None
    return (
        f"an initial condition is missing; add one for {names[0]}, such as `{names[0]} = 0 at t = {domain.low[time]:g}`"
    )


def _is_instant(piece: Piece, time: int) -> bool:
    return any(cell.axes == (time,) and not cell.dimension for cell in piece.cells)


def _bare_faces(problem: Problem) -> list[str]:
    def key(piece: Piece) -> bytes:
        return piece.sample(2, np.random.default_rng(0)).points.tobytes()

    domain = problem.domain
    covered = {key(piece) for _, piece in problem.places}
    seams = [int(c.period.argmax()) for c in problem.conditions if c.period is not None]
    covered |= {key(end) for axis in seams for end in domain.ends(axis)}
    return list(dict.fromkeys(face.label for face in domain.boundary if key(face) not in covered))
