"""Text as it comes out of papers, Word and other programs: it is read as meant, or refused with the fix."""

# ruff: noqa: E501
import pytest

import derive
from derive.syntax import parse_printed

SAME = r"""
Dt(u(t,x)) + Dx(u(t,x)) ~ 0  ==>  u_t + u_x
u_t = k~u_{xx}  ==>  u_t = k*u_xx
\frac{\delta C}{\delta t} = D \frac{\delta^2 C}{\delta x \delta y}  ==>  C_t = D*C_xy
δu/δt + δ u = δ/δx(x δu/δx)  ==>  u_t + delta*u = x*u_xx + u_x
δ²u/δxδy = δu/δt  ==>  u_xy = u_t
\frac{d\delta}{dt} = \frac{\delta}{a + 1}  ==>  delta_t = delta/(a + 1)
u_t = delta u/delta^2 + u_xx  ==>  u_t = u/delta + u_xx
u_t = 1.5e-3 u_xx + 2.5E+3 u + 2e3 x  ==>  u_t = 3/2000*u_xx + 2500*u + 2000*x
u_t = 1.5 e-3 u_xx + e^-t  ==>  u_t = 3/2000*u_xx + exp(-t)
u_t = 1.5 e-3 u_xx @ params e 2  ==>  u_t = 3 - 3*u_xx
u_t = 1.5*^-3 u_xx  ==>  u_t = 3/2000*u_xx
u_t = 1.5x10^-3 u_xx + 2X10³ u  ==>  u_t = 3/2000*u_xx + 2000*u
u_t = (2 E - 3) u_xx + (e-1) u  ==>  u_t = (2*E - 3)*u_xx + (exp(1) - 1)*u
y'' + y = 2½ + x^2½  ==>  y_xx + y = 5/2 + x^2/2
\dot q + dp/dt + q = √2 + √t  ==>  q_t + p_t + q = sqrt(2) + sqrt(t)
y^''+y^'=0  ==>  y_xx + y_x
u_(t) = 〖k u〗_xx  ==>  u_t = k*u_xx
y'' = \sin x\, e^{-x}  ==>  y_xx = sin(x)*exp(-x)
y'' = \sin x \cos 2x \sqrt{x}  ==>  y_xx = sin(x)*cos(2*x)*sqrt(x)
u_t = \varpi u_{xx} + ϖ u  ==>  u_t = varpi*(u_xx + u)
u_t = k_eff u_{xx} @ params k_eff 2  ==>  u_t = 2*u_xx
y_{t} = k_aby @ params k_a 2  ==>  y_t = 2*b*y
u_{xx} = Re^{-2} u @ params R 2  ==>  u_xx = 2*exp(-2)*u
u_t = Bi u_{xx} @ params B 2  ==>  u_t = 2*i*u_xx
y'' = e^-x/x^2  ==>  y_xx = exp(-x)/x^2
u_t = 4.18×1000 u_xx + 10-2 x  ==>  u_t = 4180*u_xx + 10 - 2*x
(2) y'' + (3) y = 0  ==>  2*y_xx + 3*y
2. y'' + 3. y = 0  ==>  2*y_xx + 3*y
(1) y'' = y  ==>  y_xx = y
T_t = h (T2 - T) @ names T2  ==>  T_t = h*(T2 - T) for T(t), T2
u_t = \frac{1}{Re} u_{xx} @ names Re  ==>  u_t = u_xx/Re
u_t = u_{rr} + u_thetatheta  ==>  u_t = u_rr + u_θθ
u_t = EI u_xx # not \rho ~ 1  ==>  u_t = EI*u_xx
\begin{align} u_t &= u_{xx} \\ &\quad - u \end{align}  ==>  u_t = u_xx - u
\begin{cases} u_t - v_x \\ -v_t + u_x \end{cases}  ==>  u_t - v_x; u_x - v_t
u_t = sin(kx x) sin(lat) u_x  ==>  u_t = sin(kx*x)*sin(lat)*u_x for u(x, t), kx, lat
u_t = cos(wt) u_x @ params wt 1  ==>  u_t = cos(1)*u_x
Dτ(f(τ,ω)) = Dωω(f(τ,ω))  ==>  f_tau = f_omegaomega
Dθθ u + Dxθ u = 0 @ coords x θ  ==>  u_thetatheta + u_xtheta
φ_t = Dφ_xx - Dφ(x, t)  ==>  phi_t = D*(phi_xx - phi)
\mu u_{yy} = \Delta p/L @ params Δp 3  ==>  mu*u_yy = 3/L
x'' + ωn^2 x = 0 @ params ωn 3  ==>  x_tt + 9*x
"""

REFUSED = r"""
eq = Dt(u(t,x)) ~ Dxx(u(t,x))  ==>  equals sign or a space
u_{t} + u_{x} ~ 0  ==>  equals sign or a space
u_x = v_y & u_y  ==>  separate equations
\frac{Du}{Dt} = u_{xx}  ==>  material derivative
u_t = 1.5e -3 u_xx  ==>  1.5e-3
u_t = 1.5 E-3 u_xx  ==>  1.5e-3
e' = 0.5 e-3  ==>  1.5e-3
u_t = 1.5d-3 u_xx  ==>  Fortran
u_t = 1.5 × 10−3 u_xx  ==>  lost its `^`
u_t = 1.5 × 103 u_xx  ==>  lost its `^`
u_t = u_xx/1.5×10^-3  ==>  below the line
u_t = 1.5.10^-3 u_xx  ==>  two numbers
u_t = 0·5 u_xx  ==>  decimal
u_t = 1'000 u_xx  ==>  decimal
u_t = 1.234(5) u_xx  ==>  uncertainty
u_t = 2 x 3 u_xx  ==>  multiplication sign
u_t = 0.\dot{3} u_{xx}  ==>  is differentiated
u_t = 1im*u_xx  ==>  imaginary
y'' = 2\frac{1}{2}  ==>  mixed number
y'' = x^1/2  ==>  exponent
y' = e^-x/tau  ==>  exponent
y' = e^-k x  ==>  exponent
y' = e-2x  ==>  lost its `^`
u_t = (1 - x)2 u_xx  ==>  lost a `^`
∇2u = 0 @ coords x y  ==>  lost a `^`
y'' + y = x2  ==>  write `x^2`
dy/dx2 + y = 0  ==>  without its `^`
y'' + y = cos(wt)  ==>  write `w t`
x'' + x = cos(ω_0t)  ==>  write `omega_0 t`
u_t = u_xx + e^ikx  ==>  write `i k x`
y'' = sin(npi x)  ==>  write `n pi`
y'' = sin(Pi*x)  ==>  write `pi`
y'' = E^x  ==>  write `e`
y'' = xe^x  ==>  write `x e`
y'' = ax^2  ==>  write `a x`
y'' = ax @ params a 1  ==>  write `a x`
x'' + c xdot + x = 0  ==>  write `x_t`
u_t = dudx  ==>  write `du/dx`
du/dt = kd^2u/dx^2  ==>  write `k d`
y'' = sin pi*x  ==>  argument ends
y'' = \sin\frac{\pi}{2}x  ==>  argument ends
y'' = \sin(n+1)x  ==>  argument ends
y'' = \cos\omega x\, F_0  ==>  argument ends
y'' = tg x  ==>  write tan(...)
u_t = lap u @ coords x t  ==>  write laplace(...)
u_t = Delta u @ coords x t  ==>  laplace(u)
y'' = θ(x - 1)  ==>  not a known function
y'' = f(0)  ==>  not a known function
(2) y'' + y = x  ==>  equation's number
y'' + y = x   (2a)  ==>  equation's number
Solve y'' + y = 0  ==>  equation alone
u_t = k_eff u_{xx}  ==>  k_{eff}
u_t = \frac{1}{Re} u_{xx}  ==>  \mathrm{Re}
u_t = k/\rho c\, u_{xx}  ==>  below the line
u_t = \phi u_{xx} + \varphi u  ==>  two forms
u_t = \mathcal{D} u_{xx} + D u  ==>  two forms
u_t = Δx u_xx  ==>  not a difference
μ u_yy = ΔP/L  ==>  difference or a Laplacian
i u_t = Δ u @ params Δ 2  ==>  Laplacian or the name
∇ x E = 0 @ coords x y z  ==>  multiplication sign
T_t = k T_{xx} + \dot{q}  ==>  given rate
k T'' + q''' = 0  ==>  given rate
u_t = 10−6 u_xx  ==>  lost its `^`
y' = √1-x²  ==>  how far the root
y' = √g/L y  ==>  how far the root
y' = ln2 y  ==>  write `ln(2)`
y''_xx + y = 0  ==>  further derivative
∂u'/∂t = ∂²u'/∂x²  ==>  further derivative
(∂T/∂t)_z = T_zz  ==>  held constant
Dy = -k*y  ==>  write y'
u_t + Dθ u = 0  ==>  Dtheta
\partial_t u = \partial_i \partial_i u  ==>  index of a sum
u_t = D_t^\alpha u  ==>  fractional
D[u, t] == D[u, x, x]  ==>  Mathematica
"""


def cases(table):
    return [line.split("  ==>  ") for line in table.strip().splitlines()]


def read(typed):
    text, *options = typed.split(" @ ")
    keywords = {key: dict([words]) if key == "params" else words for key, *words in map(str.split, options)}
    return derive.parse(text, **keywords)


@pytest.mark.parametrize(("typed", "plain"), cases(SAME))
def test_is_read_as_its_plain_form(typed, plain):
    assert read(typed) == derive.parse(plain)


@pytest.mark.parametrize(("typed", "hint"), cases(REFUSED))
def test_is_refused_with_the_fix(typed, hint):
    with pytest.raises(derive.Error) as refusal:
        read(typed)
    assert hint in str(refusal.value)


def test_a_line_that_starts_with_a_minus_is_not_guessed():
    with pytest.raises(derive.Error, match="continue an equation or start one"):
        derive.parse("u_t = u_xx\n- u")
    assert len(derive.parse(["u_t = v_x  # first", "-v_t + u_x"]).rows) == 2


def test_a_printed_equation_keeps_a_name_that_looks_like_a_slip():
    operator = parse_printed("u_t = cos(wt)", ["t"], ["u"])
    assert [parameter.name for parameter in operator.parameters] == ["wt"]
    assert derive.parse(str(operator)) == operator


def test_an_activation_is_not_proved_as_a_constant():
    with pytest.raises(derive.Error, match="write `w t`"):
        derive.verify("u_tt + u_xx", activation="cos(wt)")
    assert derive.verify("u_tt = u_xx", activation="cos(kx x - kx t + bx)").status == "proved"
