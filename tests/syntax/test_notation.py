"""Equations as people type and paste them. Each line is `typed  ==>  meant`, with options after `@`."""

# ruff: noqa: E501
import re

import pytest
import sympy
from sympy.core.function import AppliedUndef

from derive import Error
from derive.syntax import parse

READ = r"""
u_t = k u_xx  ==>  u_t - k*u_xx
u_t = 0.5u_xx + 2u_x  ==>  u_t - u_xx/2 - 2*u_x
u_tt + 2 zeta omega_0 u_t + omega_0^2 u = 0  ==>  u_tt + 2*zeta*omega_0*u_t + omega_0**2*u
rho c_p T_t = k T_xx  ==>  rho*c_p*T_t - k*T_xx
c_t + v_x c_x = D_m c_xx  ==>  c_t + v_x*c_x - D_m*c_xx
u_t = nu_t u_xx  ==>  u_t - nu_t*u_xx
k_x h_xx + k_y h_yy = 0  ==>  k_x*h_xx + k_y*h_yy
u_t = D_xx u_xx + D_yy u_yy  ==>  u_t - D_xx*u_xx - D_yy*u_yy
u_t = D u_xx + S_c  ==>  u_t - D*u_xx - S_c
u_t = u_xx - h (u - u_0)  ==>  u_t - u_xx + h*(u - u_0)
dT/dt = -k(T - T_env)  ==>  T_t + k*(T - T_env)
dT/dt = -k(T - T_a) @ coords t  ==>  T_t + k*(T - T_a)
u_rr + u_r/r + u_θθ/r² = 0  ==>  u_rr + u_r/r + u_thetatheta/r**2
u_rr + 1/r u_r + 1/r^2 u_aa  ==>  u_rr + u_r/r + u_aa/r**2
u_a + 2 u_b = 0  ==>  u_a + 2*u_b
u_x1x1 + u_x2x2  ==>  u_x1x1 + u_x2x2
u_t = (x u_x)_x  ==>  u_t - u_x - x*u_xx
(E I w_xx)_xx = q  ==>  E*I*w_xxxx - q
EI w_xxxx = q  ==>  EI*w_xxxx - q
V_t + 1/2 sigma^2 S^2 V_SS + r S V_S - r V = 0  ==>  V_t + sigma**2*S**2*V_SS/2 + r*S*V_S - r*V
u_t == -c*u_x  ==>  u_t + c*u_x
u_t = a*-u_x - -u  ==>  u_t + a*u_x - u
u_t = 1.5×10^-3 u_xx  ==>  u_t - 3*u_xx/2000
u_t = 2.5·10⁻² u_xx  ==>  u_t - u_xx/40
u_t = ½ u_xx.  ==>  u_t - u_xx/2
u_t = gamma(u_xx + u_yy) - beta(1 - x) u  ==>  u_t - gamma*(u_xx + u_yy) + beta*(1 - x)*u
u_t = u_xx + e^(-t) sin x  ==>  u_t - u_xx - exp(-t)*sin(x)
u_xx = |x| + min(x, 1) + ln(x)  ==>  u_xx - Abs(x) - Min(x, 1) - log(x)
u_xx = -2^2 x^2^3  ==>  u_xx + 4*x**8
uₜ = uₓₓ  ==>  u_t - u_xx
y'' + 4y = cos 2x  ==>  y_xx + 4*y - cos(2*x)
y'' + y = sin^2(x) + sin²x cos x  ==>  y_xx + y - sin(x)**2*(1 + cos(x))
y" - 3y' + 2y = e^x  ==>  y_xx - 3*y_x + 2*y - exp(x)
y″ + y′ = 0  ==>  y_xx + y_x
y^(4) - 2y'' + y = 0  ==>  y_xxxx - 2*y_xx + y
y⁽⁴⁾ = y  ==>  y_xxxx - y
y^(4) = x^(2)  ==>  y_xxxx - x**2
x^2y'' + x y' + (x^2 - n^2)y = 0  ==>  x**2*y_xx + x*y_x + (x**2 - n**2)*y
(1-x^2)y'' - 2x y' + n(n+1)y = 0  ==>  (1 - x**2)*y_xx - 2*x*y_x + n*(n + 1)*y
x(1-x)y'' + [c - (a+b+1)x]y' - a b y = 0  ==>  x*(1 - x)*y_xx + (c - (a + b + 1)*x)*y_x - a*b*y
((1 - x^2) y')' + 2y = 0  ==>  (1 - x**2)*y_xx - 2*x*y_x + 2*y
y'(1 + x^2) = y  ==>  y_x*(1 + x**2) - y
y'' + y = sin(t)  ==>  y_tt + y - sin(t)
y' + y = cos 2t  ==>  y_t + y - cos(2*t)
y' + t y = e^{-t}  ==>  y_t + t*y - exp(-t)
y''(t) + y(t) = sin(t)  ==>  y_tt + y - sin(t)
y'' + y = sin t @ coords t  ==>  y_tt + y - sin(t)
x'' + x = 0  ==>  x_tt + x
x' = y, y' = -x  ==>  x_t - y; y_t + x
y_1' = y_2; y'_2 = -y_1  ==>  y_1_x - y_2; y_2_x + y_1
L i'(t) + R i(t) = V  ==>  L*i_t + R*i - V
L dI/dt + R I = E  ==>  L*I_t + R*I - E
mẍ + cẋ + k x = F cos(ωt)  ==>  m*x_tt + c*x_t + k*x - F*cos(omega*t)
θ̈ + (g/L)θ = 0  ==>  theta_tt + g*theta/L
dN/dt = -λN  ==>  N_t + lamda*N
d²θ/dt² + ω₀²θ = 0  ==>  theta_tt + omega_0**2*theta
d^2 y / dx^2 + y = 0  ==>  y_xx + y
(d^2 y)/(dx^2) + (dy)/(dx) = 0  ==>  y_xx + y_x
d^2u/dxdy + d^2u/(dx dy) + d^3u/dx^2dy  ==>  2*u_xy + u_xxy
x dy/dx x + d(x y)/dx = 0  ==>  x**2*y_x + y + x*y_x
du/dx/2 + d u/dx + d u = 0  ==>  3*u_x/2 + d*u
dy(t)/dt = a y(t)  ==>  y_t - a*y
dc_A/dt = -k_1 c_A; dc_B/dt = k_1 c_A  ==>  c_A_t + k_1*c_A; c_B_t - k_1*c_A
dpsi/dt = delta psi/depth  ==>  psi_t - delta*psi/depth
1/r d/dr(r du/dr) = 0  ==>  u_rr + u_r/r
1/r d/dr r du/dr = 0  ==>  u_rr + u_r/r
d/dx[x dy/dx] + y  ==>  x*y_xx + y_x + y
u_t = u_xx + d/dx(x^3)  ==>  u_t - u_xx - 3*x**2
u_t = d/dx(sin(k x))  ==>  u_t - k*cos(k*x)
1/r d/dr(r v) + w_z  ==>  v_r + v/r + w_z
d/dx(u) x + u  ==>  x*u_x + u
∂ₜu + c∂ₓu = 0  ==>  u_t + c*u_x
∂t u = ∂x² u  ==>  u_t - u_xx
∂_tt u = ∂²_xx u + ∂_x∂_y u  ==>  u_tt - u_xx - u_xy
∂^2u/∂x^2 + ∂^2u/∂y^2 = 0  ==>  u_xx + u_yy
iħ ∂ψ/∂t = -ħ²/(2m) ∂²ψ/∂x²  ==>  I_*hbar*psi_t + hbar**2/(2*m)*psi_xx
∂v_x/∂x + ∂v_y/∂y = 0  ==>  v_x_x + v_y_y
∂E_x/∂t = -∂H_y/∂z; ∂H_y/∂t = -∂E_x/∂z  ==>  E_x_t + H_y_z; H_y_t + E_x_z
∂u_x/∂t + u = 0  ==>  u_tx + u
𝜕𝑢/𝜕𝑡 = 𝑘𝜕²𝑢/𝜕𝑥²  ==>  u_t - k*u_xx
partial u/partial t = partial^2 u/partial x^2  ==>  u_t - u_xx
Dt - a Dx^2  ==>  u_t - a*u_xx
Dt = Dxx + 1  ==>  u_t - u_xx - u
Dx*x  ==>  x*u_x + u
(Dx + x)(Dx - x)  ==>  u_xx - (1 + x**2)*u
(x Dx)^2 - 1  ==>  x**2*u_xx + x*u_x - u
(Dt - c Dx)(Dt + c Dx) w = 0  ==>  w_tt - c**2*w_xx
Dt(v) = Dx(Dx(v))  ==>  v_t - v_xx
Dt p + c Dx p  ==>  p_t + c*p_x
(d/dx)^2 y + (d/dx + 1) y  ==>  y_xx + y_x + y
(∇² + k²)ψ = 0 @ coords x y  ==>  psi_xx + psi_yy + k**2*psi
Δ²w = q/D @ coords x y  ==>  w_xxxx + 2*w_xxyy + w_yyyy - q/D
laplace(laplace(u)) @ coords x y  ==>  u_xxxx + 2*u_xxyy + u_yyyy
nabla^2 u = -rho/epsilon_0 @ coords x y  ==>  u_xx + u_yy + rho/epsilon_0
Δu(x, y) = 0  ==>  u_xx + u_yy
u_t = div(x grad(u)) @ coords x y t  ==>  u_t - x*(u_xx + u_yy) - u_x
u_t = ∇·(k∇u) @ coords x y t  ==>  u_t - k*(u_xx + u_yy)
div grad u = 0 @ coords x y  ==>  u_xx + u_yy
c_t + v·∇c = D∇²c @ coords x y t  ==>  c_t + vx*c_x + vy*c_y - D*(c_xx + c_yy)
u_t + dot([1, 2], grad(u)) @ coords x y t  ==>  u_t + u_x + 2*u_y
curl(F) = 0 @ coords x y  ==>  Fy_x - Fx_y
curl F = 0 @ coords x y z  ==>  Fz_y - Fy_z; Fx_z - Fz_x; Fy_x - Fx_y
div(B) = 0 @ coords x y @ unknowns Bx By  ==>  Bx_x + By_y
div(B) = 0 @ coords x y @ unknowns B  ==>  Bx_x + By_y
∇×∇×E = k² E @ coords x y  ==>  Ey_xy - Ex_yy - k**2*Ex; Ex_xy - Ey_xx - k**2*Ey
E_t = curl(H); H_t = -curl(E); div(E) = 0 @ coords x y t  ==>  Ex_t - H_y; Ey_t + H_x; H_t + Ey_x - Ex_y; Ex_x + Ey_y
mu Δu + l grad(div(u)) @ coords x y  ==>  mu*(ux_xx+ux_yy) + l*(ux_xx+uy_xy); mu*(uy_xx+uy_yy) + l*(ux_xy+uy_yy)
p_t + K div(v) = 0; rho v_t + grad(p) = 0 @ coords x t  ==>  p_t + K*vx_x; rho*vx_t + p_x
v_t + v_x = grad(p) @ coords x y t  ==>  vx_t + vx_x - p_x; vy_t + vy_x - p_y
div(B) = B_x @ coords x y  ==>  Bx_x + By_y - Bx
u_t = k(u_xx) + ∂x(u) + d/dx(u)  ==>  u_t - k*u_xx - 2*u_x
x' = vx; vx' = -kx x  ==>  x_t - vx; vx_t + kx*x
dd/dt = -d  ==>  d_t + d
div([u, v]) = 0 @ coords x y  ==>  u_x + v_y
v = -k grad(p); Laplacian(p) = 0 @ coords x y  ==>  vx + k*p_x; vy + k*p_y; p_xx + p_yy
y' = r y  ==>  y_x - r*y
u_x + (x + 1)(x - 1) u_xx - x^2 u_xx + u_xx  ==>  u_x
{\displaystyle {\begin{aligned}u_{x}&=v_{y},\\u_{y}&=-v_{x}.\end{aligned}}}  ==>  u_x - v_y; u_y + v_x
Dt = D_m Dx^2 + k_y Dy^2  ==>  u_t - D_m*u_xx - k_y*u_yy
u_t + u_m u_x = 0  ==>  u_t + u_m*u_x
Bx_x + mu_r Bz_z  ==>  Bx_x + mu_r*Bz_z
Dx^2 + k_y^2  ==>  u_xx + k_y**2*u
y'' + ℓ y  ==>  y_xx + ell*y
y^{(2)} = y  ==>  y_xx - y
Δv - ∇p = f; ∇·v = 0 @ coords x y  ==>  vx_xx + vx_yy - p_x - fx; vy_xx + vy_yy - p_y - fy; vx_x + vy_y
\frac{\partial u}{\partial t} = \alpha \nabla^2 u @ coords x y t  ==>  u_t - alpha*(u_xx + u_yy)
\[ m\ddot{x} + c\dot x + kx = F_0\cos\omega t \]  ==>  m*x_tt + c*x_t + k*x - F_0*cos(omega*t)
$$xy'' + (1 - x)y' + ny = 0$$  ==>  x*y_xx + (1 - x)*y_x + n*y
\frac{d^2y}{dx^2} - xy = 0  ==>  y_xx - x*y
\dfrac{\mathrm{d}^2 x}{\mathrm{d}t^2} = -\frac km x  ==>  x_tt + k*x/m
{\frac {d}{dx}}\left[\left(1-x^{2}\right){\frac {dP}{dx}}\right]+\ell (\ell +1)P=0  ==>  (1-x**2)*P_xx - 2*x*P_x + ell*(ell+1)*P
{\partial u \over \partial t} = {1 \over 2}{\partial^2 u \over \partial x^2}  ==>  u_t - u_xx/2
i\hbar {\frac {\partial }{\partial t}}\Psi (x,t)=\left[-{\frac {\hbar ^{2}}{2m}}{\frac {\partial ^{2}}{\partial x^{2}}}+V_0\right]\Psi (x,t).  ==>  I_*hbar*Psi_t + hbar**2/(2*m)*Psi_xx - V_0*Psi
\left(\nabla^2 - \frac{1}{c^2}\frac{\partial^2}{\partial t^2}\right)\psi(\mathbf{r},t) = 0 @ coords x t  ==>  psi_xx - psi_tt/c**2
\frac{1}{\sin\theta}\frac{\partial}{\partial\theta}\left(\sin\theta\frac{\partial Y}{\partial\theta}\right) + 2Y = 0  ==>  Y_thetatheta + cos(theta)/sin(theta)*Y_theta + 2*Y
\frac{\partial^2 u}{\partial x\,\partial y} = \frac12 u  ==>  u_xy - u/2
\frac{\partial^2 u}{\partial x_1^2} + \frac{\partial^2 u}{\partial x_2^2} = 0  ==>  u_x_1x_1 + u_x_2x_2
\frac{\partial (\rho u)}{\partial t} + u_x = 0  ==>  rho*u_t + u_x
\rho c_p\frac{\partial T}{\partial t} = k_{\text{eff}}T_{xx} - h(T - T_\infty)  ==>  rho*c_p*T_t - k_eff*T_xx + h*(T - T_inf)
EI\frac{\partial^4 w}{\partial x^4} = -\mu\frac{\partial^2 w}{\partial t^2}  ==>  E*I*w_xxxx + mu*w_tt
u_{rr} + \frac{1}{r}u_r + \frac{1}{r^2}u_{\theta\theta} = 0  ==>  u_rr + u_r/r + u_thetatheta/r**2
\ddot{\varphi} + \omega^2_0\varphi = 0  ==>  phi_tt + omega_0**2*phi
y^{(4)} + \sqrt{2}y = \sqrt[3]{x} + e^{-2x}x  ==>  y_xxxx + sqrt(2)*y - x**(1/3) - x*exp(-2*x)
\partial_{tt}u - \partial^2_xu = \left|x\right| \tag{1}  ==>  u_tt - u_xx - Abs(x)
u_{t} = rho u_{xx} + ku  ==>  u_t - rho*u_xx - k*u
\frac{1}{\mathrm{Pe}} u_{xx} = u_x  ==>  u_xx/Pe - u_x
\hat{u}_t + k^2 \hat u = 0  ==>  uhat_t + k**2*uhat
\begin{cases} \dot{x} = ax + by, \\ \dot{y} = cx \end{cases}  ==>  x_t - a*x - b*y; y_t - c*x
\begin{aligned}u_x &= v_y \\[2pt] u_y &= -v_x\end{aligned}  ==>  u_x - v_y; u_y + v_x
{\displaystyle u_{x}=v_{y},\quad u_{y}=-v_{x}}  ==>  u_x - v_y; u_y + v_x
\nabla \cdot \mathbf {B} =0 @ coords x y  ==>  Bx_x + By_y
\operatorname{div}\vec{v} = 0 @ coords x y  ==>  vx_x + vy_y
\frac{d^{2}}{d x^{2}} f{\left(x \right)} + \sin{\left(x \right)} f{\left(x \right)} = 0  ==>  f_xx + sin(x)*f
Derivative(u(x, t), t) - Derivative(u(x, t), x, x)  ==>  u_t - u_xx
[Eq(f(t).diff(t), g(t)), Eq(g(t).diff(t), -f(t))]  ==>  f_t - g; g_t + f
diff(y(x), x, 2) + Rational(1, 3)*y(x)  ==>  y_xx + y/3
diff(u(x,t),t) = diff(u(x,t),x$2);  ==>  u_t - u_xx
y''[x] + y[x] == 0  ==>  y_xx + y
u_x = 0 for u(x, y)  ==>  u_x
u_x = e u for u(x), e  ==>  u_x - e*u
u_x = e u @ params e 2  ==>  u_x - 2*u
u_t = Dx u_xx @ params Dx 3  ==>  u_t - 3*u_xx
"""

REFUSED = r"""
u_t + u u_x = nu u_xx  ==>  `u u_x` is not linear
u_t = u_xx + u(1 - u)  ==>  not linear
y' = y^2  ==>  `y^2` is not linear
y' = 1/y  ==>  not linear
y' = e^y  ==>  not linear
\ddot\theta + \sin\theta = 0  ==>  not linear
u_x^2 + u_y^2 = 1  ==>  not linear
u_x u_y = 1  ==>  not linear
i psi_t + psi_xx + |psi|^2 psi = 0  ==>  not linear
u_t + v u_x = 0; v_t = 0  ==>  not linear
v_t + (v·∇)v = Δv @ coords x y t  ==>  not linear
x^2y'' + xy' + y = 0  ==>  write `x y`
x^2y'' + xy' + y = 0 @ unknowns y  ==>  is a constant
u_t = ku_xx @ unknowns u @ coords x t  ==>  write `k u_xx`
u_t + 6uu_x + u_xxx = 0  ==>  not linear
yy' = x  ==>  not linear
u_t = u_xx + f(u)  ==>  not linear
u_t = (D(u) u_x)_x  ==>  not linear
y' = y^(2)  ==>  not linear
y' = y**(3)  ==>  not linear
xy' = 1  ==>  write `x y`
mx'' = -kx  ==>  write `k x`
r^2 R'' + r R' = R  ==>  write R'(r)
D_t u + D_x u = 0  ==>  as Dx
u_t = 5 x 10^-3 u_xx  ==>  multiplication sign
1j*u_t + u_xx  ==>  imaginary
u_xx = sin(pix)  ==>  write `pi x`
u_x = floor(exp(exp(exp(10))))  ==>  too large
u_x = 9^999 9^999 9^999 9^999 9^999 u  ==>  digits
w_t + Dx  ==>  nothing to act on
Dx w + Dt  ==>  nothing to act on
u_t = u_xx + d/dx(A sin(x))  ==>  parameter or a further unknown
u_a u_b = 1  ==>  not linear
D2y + Dy = 0  ==>  write `y''`
div(B) = 0; B_x = 0 @ coords x y  ==>  component or a derivative
mx'' + cx' + kx = 0  ==>  write `m x`
y'' + ky = 0  ==>  write `k y`
u_t = ku_xx  ==>  write `k u_xx`
u_t = uxx + u_x  ==>  write `u_xx`
u_t = uxx  ==>  write `u_xx`
ut = uxx  ==>  u_xx
u_xx + u_yy = xy  ==>  write `x y`
y'' = sinx  ==>  write `sin(x)`
c_x u_x + c_y u_y = 0  ==>  --unknowns
dT/dt = -k(T - T_a)  ==>  derivative or a parameter
dT/dt = -k(T - T_r)  ==>  derivative or a parameter
u_t + u_{3x} = 0  ==>  write `u_xxx`
u_t = u_x_x  ==>  write `u_xx`
E t^3 w'''' = q  ==>  primes mean x
dT/dt = T_a - T  ==>  --coords t for a parameter
u' = u @ coords r s  ==>  which coordinate
i psi_t = -hbar^2/2m psi_xx  ==>  below the line
y' = e^2x  ==>  exponent
y' = sin pi x/L  ==>  argument ends
y' = sin^-1(x)  ==>  inverse
Dr u / r + u  ==>  how far
d/dx(x^2) u + u  ==>  how far
y'' + p(x) y' = 0  ==>  not a known function
u_t = u_xx + f(x, t)  ==>  not a known function
u_t = u_xx + f(x - t)  ==>  not a known function
y'' = Sin(2x)  ==>  not a known function
y'' = delta(x - 1)  ==>  not a known function
y'' = H\left(x - 1\right)  ==>  not a known function
y'' = J0(3 x)  ==>  not a known function
y'' = sin(x, 2)  ==>  arguments
y'(t) = y(t - 1)  ==>  another point
y'' + y = 0, y(0) = 1  ==>  another point
u_t = u_xx, 0 < x < 1  ==>  equation alone
u_t = u_xx in Omega  ==>  equation alone
u_t = u_xx \quad \text{in } \Omega  ==>  cannot read
u_t = u_xx   (2.3)  ==>  equation's number
u_t = 0,5 u_xx  ==>  decimal
u_t = 1 000 u_xx  ==>  two numbers
u_t = u_xx = 0  ==>  one `=`
u_t = u_xx +  ==>  ends after
u_t = * u_xx  ==>  did not expect `*`
u_t = u_xx)  ==>  closes nothing
u_t = (u_xx]  ==>  expected `)`
u_t = u_xx/0  ==>  zero
u_t = log(0) u_xx  ==>  infinite
u_t = u_xx/k @ params k 0  ==>  zero
u_x - u_x = 0  ==>  cancel
a(x + 1) u_x - a x u_x - a u_x  ==>  cancel
k u_x = 1 @ params k 0  ==>  cancel
u = 1 @ unknowns u @ coords x  ==>  no derivative
D^2 y + y  ==>  u_xx
d2y/dx2 + y = 0  ==>  lost its `^`
∂2u/∂x2 = 0  ==>  ∂
d^2y/dx + y = 0  ==>  orders
Du/Dt = 0  ==>  material derivative
u_t + Dx = 0  ==>  nothing to act on
exp(Dx) u  ==>  function of an operator
Dx^(1/2) u  ==>  whole number
u_t = laplace(u)  ==>  coord
∇²ψ(r) = 0  ==>  Cartesian
∂u/∂z = u_x @ coords x y  ==>  not a coordinate
u_t = u_xx + u_zz @ coords x t  ==>  not a coordinate
u_t = u_xx @ params x 1  ==>  is a coordinate
w_t = w_xx @ unknowns u @ coords x t  ==>  none of the unknowns
curl(B) = mu J @ coords x y z  ==>  vec(
curl(B) = 0 @ coords x  ==>  two or three
□u = 0  ==>  write it out
u_t = \int u dx  ==>  integral
u_{i+1} = u_i  ==>  subscript
D[u[x, t], t] == D[u[x, t], {x, 2}]  ==>  diff(u, x, 2)
y''[x] + Sin[x] y[x] == 0  ==>  not a known function
u_x = np.sin(x)  ==>  did not expect
u_x = 10^5000 u  ==>  too large
u_x = ((x + 1)^100)^100 u  ==>  too large
u_x = exp(9^99 log(9))  ==>  too large
u_x = 1e999999999 u  ==>  digits
u_x = factorial(10^9)  ==>  too large
u_x = 12^0.123456789 u  ==>  decimals
Dx^33  ==>  32
d^99u/dx^99  ==>  32
"""


def cases(table):
    return [tuple(line.split("  ==>  ")) for line in table.strip().splitlines()]


def read(typed):
    text, *options = typed.split(" @ ")
    keywords = {key: words for key, *words in map(str.split, options)}
    if "params" in keywords:
        keywords["params"] = dict([keywords["params"]])
    return parse(text, **keywords)


def flat(expression):
    """Derivatives as symbols such as u_tx."""
    names = {d: f"{d.expr.func}_{''.join(sorted(map(str, d.variables)))}" for d in expression.atoms(sympy.Derivative)}
    names |= {f: str(f.func) for f in expression.atoms(AppliedUndef)}
    names |= {s: s.name.replace("lambda", "lamda") for s in expression.free_symbols}
    return expression.xreplace({old: sympy.Symbol(new) for old, new in names.items()})


def explicit(text):
    names = {name: sympy.Symbol(name) for name in re.findall(r"\b[A-Za-z]\w*\b(?!\()", text)}
    return sympy.sympify(text, locals=names | {"I_": sympy.I}, rational=True)


@pytest.mark.parametrize(("typed", "meant"), cases(READ))
def test_is_read_as_meant_and_prints_back(typed, meant):
    operator = read(typed)
    for found, wanted in zip(operator.equations, meant.split(";"), strict=True):
        assert sympy.expand(flat(found) - explicit(wanted)) == 0
    assert parse(str(operator)) == operator


@pytest.mark.parametrize(("typed", "hint"), cases(REFUSED))
def test_is_refused_with_a_hint(typed, hint):
    with pytest.raises(Error) as refusal:
        read(typed)
    assert hint in str(refusal.value)
