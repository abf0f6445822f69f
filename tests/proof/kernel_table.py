"""Valid kernels, each with its equation."""

R2, R3 = "((x - x')^2 + (y - y')^2)", "((x - x')^2 + (y - y')^2 + (z - z')^2)"
SUM2, SUM3 = R2.replace("-", "+"), R3.replace("-", "+")
RIGHT, LEFT = "(x - x' - 2 (t - t'))", "(x - x' + 2 (t - t'))"
WIDTH = "(1 + 2 (t + t'))"


def matrix(entry, size):
    return "[" + ", ".join("[" + ", ".join(entry(i, j) for j in range(size)) + "]" for i in range(size)) + "]"


def gap(axis):
    return f"({'xyz'[axis]} - {'xyz'[axis]}')"


VALID = {
    "cosine": ("u_xx + nu^2 u", "cos(nu (x - x'))"),
    "cosine of a modulus": ("u_xx + u", "cos(abs(x - x'))"),
    "correlated modes": ("u_xx + u", "cos(x - x') + cos(x + x')/2 + sin(x + x')/3"),
    "complex modes": ("u_xx + u", "cos(x - x') + i sin(x - x')/2"),
    "Airy": ("u_xx - x u", "airyai(x) airyai(x') + airybi(x) airybi(x')"),
    "polar harmonics": ("u_xx + u_yy", "log(x^2 + y^2) log(x'^2 + y'^2) + atan2(y, x) atan2(y', x')"),
    "J0": ("u_xx + u_yy + k^2 u", f"besselj(0, k sqrt{R2})"),
    "J0, anisotropic": ("a u_xx + b u_yy + u", "besselj(0, sqrt((x - x')^2/a + (y - y')^2/b))"),
    "J0, drifting": ("u_xx + u_yy + 2 u_x + 5 u", f"exp(-x - x') besselj(0, 2 sqrt{R2})"),
    "J0, polar": ("u_xx + u_x/x + u_yy/x^2 + u", "besselj(0, sqrt(x^2 + x'^2 - 2 x x' cos(y - y')))"),
    "J0, odd": ("u_xx + u_yy + 4 u", f"besselj(0, 2 sqrt{R2}) - besselj(0, 2 sqrt((x - x')^2 + (y + y')^2))"),
    "sinc": ("u_xx + u_yy + u_zz + 4 u", f"sin(2 sqrt{R3})/sqrt{R3}"),
    "I0": ("u_xx + u_yy - k^2 u", f"besseli(0, k sqrt{SUM2})"),
    "sinhc": ("u_xx + u_yy + u_zz - u", f"sinh(sqrt{SUM3})/sqrt{SUM3}"),
    "harmonic": ("u_xx + u_yy", "exp(x x' + y y') cos(x y' - y x')"),
    "harmonic, 3-D": (
        "u_xx + u_yy + u_zz",
        "exp(x x' + y y' + z z') besselj(0, sqrt((x y' - y x')^2 + (x z' - z x')^2 + (y z' - z y')^2))",
    ),
    "Szegő": ("u_x + i u_y", "1/(4 - (x + i y) (x' - i y'))"),
    "harmonic, zero at the origin": ("u_xx + u_yy", "exp(x x' + y y') cos(x y' - y x') - 1"),
    "Poisson": ("u_xx + u_yy", "(16 - (x^2 + y^2) (x'^2 + y'^2))/(16 - 8 (x x' + y y') + (x^2 + y^2) (x'^2 + y'^2))"),
    "half plane": ("u_xx + u_yy", "(y + y' + 1)/((x - x')^2 + (y + y' + 1)^2)"),
    "half space": ("u_xx + u_yy + u_zz", "1/sqrt((x - x')^2 + (y - y')^2 + (z + z' + 1)^2)"),
    "heat": ("u_t = a u_xx", "exp(-(x - x')^2/(2 (l^2 + 2 a (t + t'))))/sqrt(l^2 + 2 a (t + t'))"),
    "heat, drifting": ("u_t + 2 u_x = u_xx - u", f"exp(-t - t' - {RIGHT}^2/(2 {WIDTH}))/sqrt{WIDTH}"),
    "heat, odd": ("u_t = u_xx", f"(exp(-(x - x')^2/(2 {WIDTH})) - exp(-(x + x')^2/(2 {WIDTH})))/sqrt{WIDTH}"),
    "heat, growing": ("u_t = u_xx", "exp((x + x')^2/(2 (9 - 2 (t + t'))))/sqrt(9 - 2 (t + t'))"),
    "Schrödinger": ("i u_t + u_xx", "exp(-(x - x')^2/(2 (1 + 2 i (t - t'))))/sqrt(1 + 2 i (t - t'))"),
    "transport, Cauchy": ("u_t + 2 u_x", f"1/(2 + {RIGHT}^2)"),
    "transport, band-limited": ("u_t + 2 u_x", f"sin{RIGHT}/{RIGHT}"),
    "transport, Matérn": ("u_t + 2 u_x", f"(1 + 3 abs{RIGHT}) exp(-3 abs{RIGHT})"),
    "transport, product": ("u_t + 2 u_x", f"exp(-sin{RIGHT}^2) cos(3 {RIGHT}) besselj(0, {RIGHT})"),
    "waves": ("u_tt = 4 u_xx", f"exp(-{RIGHT}^2/2) + 3 exp(-{LEFT}^2)"),
    "rotation": ("u_t = v; v_t = -u", "[[cos(t - t'), sin(t - t')], [-sin(t - t'), cos(t - t')]]"),
    "curl-free": ("u_y = v_x", matrix(lambda i, j: f"({int(i == j)} - {gap(i)} {gap(j)}/l^2) exp(-{R2}/(2 l^2))", 2)),
    "curl-free, Cauchy": (
        "u_y = v_x",
        matrix(lambda i, j: f"{int(i == j)}/(1 + {R2})^2 - 4 {gap(i)} {gap(j)}/(1 + {R2})^3", 2),
    ),
    "divergence-free": (
        "u_x + v_y + w_z",
        matrix(lambda i, j: f"({int(i == j)} (2 - {R3}) + {gap(i)} {gap(j)}) exp(-{R3}/2)", 3),
    ),
    "curl-free Helmholtz": (
        "u_y = v_x; u_xx + u_yy + u",
        matrix(
            lambda i, j: f"{int(i == j)} besselj(1, sqrt{R2})/sqrt{R2} - {gap(i)} {gap(j)} besselj(2, sqrt{R2})/{R2}", 2
        ),
    ),
}
