"""One network of each kind, to put through everything that torch does with a module."""

import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
import torch

import codegen
import derive
from codegen import harness

KINDS = {
    "waves": ("u_t = 0.4 u_xx", None),
    "undamped waves": ("u_tt = u_xx + u_yy", None),
    "multipliers": ("u_xxxx + 2 u_xxyy + u_yyyy", None),
    "roots": ("u_xxxxx + u_yyyyy + u_xy - 3 u", None),
    "sources": ("u_xx + u_yy", "sources"),
    "bessel sources": ("u_xx + u_yy + 9 u", "sources"),
    "heat sources": ("u_t = u_xx", "sources"),
    "ridges": ("u_tt = 4 u_xx", "ridges"),
    "chart": ("u_t + x u_x = u", None),
    "system": ("u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y = 0", None),
    "complex": ("i u_t + u_xx", None),
    "complex sources": ("i u_t + u_xx", "sources"),
    "forced": ("u_xx + u_yy = x sin(y)", None),
    "ode": ("u_xx + 0.2 u_x + 4 u", None),
    "computed": ("u_xx + (2 - cos(2 x) + x^3) u", None),
}


@dataclass(frozen=True)
class Subject:
    kind: str
    operator: derive.Operator
    network: torch.nn.Module

    def points(self, *shape):
        """In the unit box, on which every network here is made."""
        return torch.tensor(np.random.default_rng(0).random((*shape, len(self.operator.coords))))


@cache
def made(kind):
    if kind == "trained":
        x, t = np.random.default_rng(0).random((2, 60))
        fit = harness.fit("u_t + 2 u_x", {"x": x, "t": t, "u": np.sin(x - 2 * t) + 1e-3 * np.cos(1e4 * x)})
        return derive.parse("u_t + 2 u_x"), fit.model
    equation, families = KINDS[kind]
    operator = derive.parse(equation)
    return operator, codegen.module(operator, width=7, domain=dict.fromkeys(operator.coords, (0, 1)), families=families)


@pytest.fixture
def subject_of():
    return lambda kind: Subject(kind, made(kind)[0], copy.deepcopy(made(kind)[1]))


@pytest.fixture(params=[*KINDS, "trained"])
def subject(request, subject_of):
    return subject_of(request.param)


@pytest.fixture
def shrink_blocks(monkeypatch):
    """Make a few points take the path of millions, in the network's own copy of the runtime."""

    def shrink(network):
        namespace = type(network).__init__.__globals__
        for name, entries in (("WAVE_BLOCK", 6), ("FORMULA_BLOCK", 2), ("TERM_BLOCK", 40)):
            monkeypatch.setitem(namespace, name, entries)

    return shrink
