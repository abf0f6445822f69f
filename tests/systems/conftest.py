import pytest

import derive

ELASTIC = "mu laplace(u) + (lam + mu) grad(div(u))"

# name: (equations, coordinates, unknowns or None for those of vectors)
NAMED = {
    "oscillators": ("a_tt + 2 a - b; b_tt + 2 b - a", "t", "a b"),
    "jordan": ("a_t + a - b; b_t + b", "t", "a b"),
    "controlled": ("a_t + a - c; b_t + 2 b - c", "t", "a b c"),
    "uncontrollable": ("a_t + a - c; b_t + b - c", "t", "a b c"),
    "algebraic": ("a_t - b; b_t + a + c; c - 2 b; d - c_t", "t", "a b c d"),
    "circuit": ("L j_t + R j + v; C v_t - j", "t", "j v"),
    "quintic": ("a_ttt - b; b_tt + a_t + a", "t", "a b"),
    "cauchy-riemann": ("u_x - v_y; u_y + v_x", "x y", "u v"),
    "divergence-free": ("div u = 0", "x y z", None),
    "curl-free": ("curl u = 0", "x y z", None),
    "stress": ("a_x + b_y; b_x + c_y", "x y", "a b c"),
    "stokes": ("mu laplace(u) = grad p; div u = 0", "x y", None),
    "stokes-3d": ("mu laplace(u) = grad p; div u = 0", "x y z", None),
    "brinkman": ("laplace(u) - k u = grad p; div u = 0", "x y", None),
    "unsteady-stokes": ("u_t - nu laplace(u) + grad p = 0; div u = 0", "x y t", None),
    "elasticity": (f"{ELASTIC} = 0", "x y", None),
    "elastodynamics": (f"{ELASTIC} = u_tt", "x y z t", None),
    "maxwell": ("div E = 0; div B = 0; curl E = -B_t; curl B = E_t/c^2", "x y z t", None),
    "conductor": ("div E = 0; div B = 0; curl E = -B_t; curl B = E_t + sigma E", "x y z t", None),
    "harmonic-maxwell": ("curl E = 2 i B; curl B = -2 i E", "x y z", None),
    "beltrami": ("curl u = 3 u", "x y z", None),
    "acoustics": ("rho u_t + grad p = 0; p_t + K div u = 0", "x y z t", None),
    "dirac": ("i a_t + i b_x - m a; i b_t + i a_x + m b", "x t", "a b"),
    "timoshenko": ("w_tt - G (w_xx - p_x); J p_tt - p_xx - G (w_x - p)", "x t", "w p"),
    "telegrapher": ("V_x + L J_t + R J; J_x + C V_t + G V", "x t", "V J"),
    "diffusion": ("a_t - a_xx + k (a - b); b_t - 2 b_xx - k (a - b)", "x t", "a b"),
    "killing": ("u_x; v_y; w_z; u_y + v_x; u_z + w_x; v_z + w_y", "x y z", "u v w"),
    "conformal": ("u_x - v_y; v_y - w_z; u_y + v_x; u_z + w_x; v_z + w_y", "x y z", "u v w"),
    "curve": ("u_t - u_xx; u_y - u_x", "x y t", "u"),
    "four-points": ("u_xx + u; u_yy + 2 u", "x y", "u"),
    "embedded-point": ("u_xx; u_xy", "x y", "u"),
    "embedded-in-potentials": ("u_xx + v_xy; u_xy + v_yy", "x y", "u v"),
}


@pytest.fixture(scope="session")
def named():
    """The derivation of a named system, made once."""
    made = {}

    def derivation(name):
        if name not in made:
            text, coords, unknowns = NAMED[name]
            made[name] = derive.activations(text, coords=coords.split(), unknowns=unknowns and unknowns.split())
        return made[name]

    return derivation


@pytest.fixture(params=NAMED)
def system(request, named):
    return named(request.param)
