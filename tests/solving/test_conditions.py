"""Conditions as textbooks write them. Each line is `typed  ==>  its plain forms`, or the words of its refusal."""

# ruff: noqa: E501
import pytest

from codegen.harness.problem import read_problem
from derive import Error

PROBLEMS = {
    "rod": {"equation": "u_t = u_xx", "domain": {"x": [0, 1], "t": [0, 2]}, "params": {"L": 1, "h": 3}},
    "beam": {"equation": "y'''' = y", "domain": {"x": [-1, 1]}},
    "swing": {"equation": "θ_tt + θ", "domain": {"t": [0, 2]}},
    "pair": {"equation": "u_x = v_y; u_y = -v_x", "domain": {"x": [0, 1], "y": [0, 1]}},
    "ell": {"equation": "laplace(u)", "domain": {"polygon": [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]}},
    "disc": {"equation": "laplace(u)", "domain": {"ball": {"center": [0, 0], "radius": 1}}},
    "greek": {"equation": "ψ_τ = ψ_ξξ", "coords": ["ξ", "τ"], "domain": {"xi": [0, 1], "tau": [0, 1]}},
}

READ = r"""
rod: u|_{x=0} = 0  ==>  u = 0 at x = 0
rod: u|x=0 = 1  ==>  u = 1 at x = 0
rod: u_x|_(x=L) + h u|_(x=L) = 0  ==>  u_x + 3 u = 0 at x = 1
rod: (u_x + u)|_{x=1} = t  ==>  u_x + u = t at x = 1
rod: u(x, t)\big|_{t = 0} = |x|  ==>  u = abs(x) at t = 0
rod: \left.\frac{\partial u}{\partial x}\right|_{x=1} = 0  ==>  u_x = 0 at x = 1
rod: \left(\frac{\partial u}{\partial x}\right)_{x=\frac{1}{2}} = 0  ==>  u_x = 0 at x = 0.5
rod: u|_{x=0} = u|_{x=1} = 2  ==>  u = 2 at x = 0 | u = 2 at x = 1
rod: u|_{\partial\Omega} = 0  ==>  u = 0 on boundary
rod: u(x=0) = 0  ==>  u = 0 at x = 0
rod: u(x = 0, t) = t  ==>  u = t at x = 0
rod: u(t=0, x) = x  ==>  u = x at t = 0
rod: u(0, t=1) = 1  ==>  u = 1 at x = 0, t = 1
rod: u(0, x) = x(1 - x)  ==>  u = x - x^2 at t = 0
rod: u(x, 0+) = 1  ==>  u = 1 at t = 0
rod: u[0, t] == 1  ==>  u = 1 at x = 0
rod: u_{x}(L, t) = 2u(L,t)  ==>  u_x = 2 u at x = 1
rod: du/dx(1, t) = 0  ==>  u_x = 0 at x = 1
rod: du(1, t)/dx = 0  ==>  u_x = 0 at x = 1
rod: (du/dx)(1, t) = 0  ==>  u_x = 0 at x = 1
rod: d/dx u(1, t) = 0  ==>  u_x = 0 at x = 1
rod: ∂²u/∂x²(1, t) = 0  ==>  u_xx = 0 at x = 1
rod: d^2u/dxdt(1, t) = 0  ==>  u_xt = 0 at x = 1
rod: ∂u/∂n(1, t) = 0  ==>  u_n = 0 at x = 1
rod: \partial_x u\left(0, t\right) = 0  ==>  u_x = 0 at x = 0
rod: $\frac{\partial u}{\partial t}(x, 0) = \sin \pi x$.  ==>  u_t = sin(pi x) at t = 0
rod: diff(u, x)(1, t) = d/dt(t^2)  ==>  u_x = 2 t at x = 1
rod: Dx(u(0, t)) ~ 1  ==>  u_x = 1 at x = 0
rod: u(0, t) = 0, t > 0  ==>  u = 0 at x = 0
rod: u(0,t)=0,t>0  ==>  u = 0 at x = 0
rod: u(0, t) = 0 (t > 0)  ==>  u = 0 at x = 0
rod: u(0, t) = u(L, t) = 0 for all t  ==>  u = 0 at x = 0 | u = 0 at x = 1
rod: u(0, t) = 0, u(1, t) = 1, 0 < t < ∞  ==>  u = 0 at x = 0 | u = 1 at x = 1
rod: u(x, 0) = sin(x), 0 < x < L; u(0, t) = 0, t ≥ 0  ==>  u = sin(x) at t = 0 | u = 0 at x = 0
rod: u_x(L, t) = 0 for t >= 0  ==>  u_x = 0 at x = 1
rod: u(x,0) = 1 \quad \forall x \in [0, L]  ==>  u = 1 at t = 0
rod: u(0,t) = 1, \qquad t \in (0, \infty)  ==>  u = 1 at x = 0
rod: u(x, 0) = 1 for x ∈ Ω  ==>  u = 1 at t = 0
rod: u = 0 \text{ at } x = 0, \; t \geq 0  ==>  u = 0 at x = 0
rod: u = 0, \quad x = 0  ==>  u = 0 at x = 0
rod: u = 0 for x = 0  ==>  u = 0 at x = 0
rod: u = x when t = 0 and 0 <= x <= 1  ==>  u = x at t = 0
rod: u = 0 at x = 0 and x = L for t > 0  ==>  u = 0 at x = 0, x = 1
rod: u = 0 at x = 0 and at x = 1  ==>  u = 0 at x = 0, x = 1
rod: u = 0 at x = 0, L  ==>  u = 0 at x = 0, x = 1
rod: u = 0 on ∂Ω, t > 0  ==>  u = 0 on boundary
rod: u = 0 for x in ∂Ω  ==>  u = 0 on boundary
rod: at x = 1: u_x = 0  ==>  u_x = 0 at x = 1
rod: u = 0 at x = 0, u = 1 at x = 1  ==>  u = 0 at x = 0 | u = 1 at x = 1
rod: u(0, t) = 1 at t = 1  ==>  u = 1 at x = 0, t = 1
rod: du/dx(1 + t) = 1 at x = 0  ==>  (1 + t) u_x = 1 at x = 0
rod: u = Piecewise((x, x <= 0.5), (1, True)) at t = 0  ==>  u(x, 0) = Piecewise((x, x <= 0.5), (1, True))
beam: y'(0) + 2 y(0) = 1  ==>  y_x + 2 y = 1 at x = 0
beam: y^{(3)}(1) = 0  ==>  y_xxx = 0 at x = 1
beam: y″(-1) = sin(1)  ==>  y_xx = sin(1) at x = -1
beam: \frac{d^2y}{dx^2}(1) = 0  ==>  y_xx = 0 at x = 1
beam: y = y' = 0 at x = ±1  ==>  y = 0 at x = -1, x = 1 | y' = 0 at x = -1, x = 1
swing: \dot{\theta}(0) = 1  ==>  theta_t = 1 at t = 0
swing: θ̇(sqrt(2)) = 1  ==>  theta_t = 1 at t = sqrt(2)
swing: dθ/dt(0) = 1  ==>  theta_t = 1 at t = 0
pair: u = v == 0 and u_x = max(x, 1) on boundary  ==>  u = 0 on boundary | v = 0 on boundary | u_x = max(x, 1) on boundary
pair: [u, v] = [1, 0] at x = y = 0  ==>  u = 1 at x = 0, y = 0 | v = 0 at x = 0, y = 0
pair: u = 0 on boundary, 0 <= x, y <= 1  ==>  u = 0 on boundary
ell: u(2, y) = 0, 0 < y < 1  ==>  u = 0 at x = 2
ell: u = 0 on edges 1, 2 and 3  ==>  u = 0 on edges 1,2,3
disc: u = x on boundary, |x| <= 1  ==>  u = x on boundary
greek: ∂ψ/∂ξ(1, τ) = 0, τ > 0  ==>  psi_xi = 0 at xi = 1
greek: \psi|_{\tau=0} = \xi, \quad 0 \le \xi \le 1  ==>  psi = xi at tau = 0
"""

REFUSED = r"""
rod: u(0, t) = 0, t > 1  ==>  part of a side
rod: u(x, 0) = 1 for 0 < x < L/2  ==>  part of a side
rod: u(x, 0) = 1, x ∈ [0.001, 1]  ==>  part of a side
rod: u(x, 0) = 1 (|x| < 0.5)  ==>  part of a side
rod: u(x, 0) = 1, t > 0  ==>  t is 0
rod: u = 0 on boundary when t < 1  ==>  part of a side
rod: u = 0 on boundary at t = 0  ==>  part of a side
pair: u = 0 on boundary, x, y in [0, 0.5]  ==>  part of a side
rod: u(0, t) = 0, 0 < t, x < 1  ==>  leaves out
disc: u = 0 on boundary for y > 0  ==>  part of a side
disc: u = 0 on boundary where x + y > 0  ==>  not a range
rod: u(0, t) = 0, u > 0  ==>  not a range
rod: u(0, t) = 0, t in J  ==>  not a range
rod: u = 0 for t > 0  ==>  where it holds
rod: u(x, t) = 1  ==>  where it holds
rod: u(0, t) = u(1, t)  ==>  periodic in x
rod: u|_{x=0} = u(1, t)  ==>  periodic in x
rod: u = 0 for x = 0 or t = 0  ==>  a condition for each place
pair: u = 0 at x = 0 and at y = 0  ==>  a condition for each place
pair: u = 0 at x = 0, y = 0 and x = 1, y = 1  ==>  a condition for each place
rod: u = 1 at x = 0 and 0 at x = 1  ==>  a condition for each place
rod: u(0, t) = 1, u = 0 at t = 0  ==>  a condition for each place
rod: u(0) = 1  ==>  each of x, t
rod: u(z=0) = 1  ==>  not a coordinate
rod: u(0, t) = 0 at x = 1  ==>  keep one
rod: u = 0 at x = 0,5  ==>  decimal
rod: u = 1,5 at x = 0  ==>  decimal
rod: u(x, 0) = sin(kx)  ==>  k x
rod: u(x, 0) = 1 for the left half  ==>  two places
"""


def cases(table):
    return [
        (*typed.split(": ", 1), meant)
        for typed, meant in (line.split("  ==>  ") for line in table.strip().splitlines())
    ]


def read(problem, *texts):
    conditions = read_problem(PROBLEMS[problem] | {"conditions": texts}).conditions
    return [(c.equation.terms, c.equation.source.expand(), [piece.label for piece in c.pieces]) for c in conditions]


@pytest.mark.parametrize(("problem", "typed", "plain"), cases(READ))
def test_is_read_as_its_plain_form(problem, typed, plain):
    assert read(problem, typed) == read(problem, *plain.split(" | "))


@pytest.mark.parametrize(("problem", "typed", "words"), cases(REFUSED))
def test_is_refused_with_the_cause(problem, typed, words):
    with pytest.raises(Error, match=words):
        read(problem, typed)
