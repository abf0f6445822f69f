"""scikit-fem: quartic triangles on a 64 by 64 grid, and a sparse direct solve."""

import numpy as np
import skfem
from skfem.helpers import dot, grad


def solve(case):
    grid, mass = np.linspace(0, 1, 65), case.terms.get((0, 0), 0)
    basis = skfem.Basis(skfem.MeshTri.init_tensor(grid, grid), skfem.ElementTriP4())
    matrix = skfem.BilinearForm(lambda u, v, _: dot(grad(u), grad(v)) - mass * u * v).assemble(basis)
    fixed, values = basis.get_dofs().all(), basis.zeros()
    values[fixed] = case.solution(basis.doflocs[:, fixed].T)
    # The matrix is symmetric, for which this ordering fills in less than SciPy's default.
    direct = skfem.solver_direct_scipy(permc_spec="MMD_AT_PLUS_A")
    values = skfem.solve(*skfem.condense(matrix, x=values, D=fixed), solver=direct)
    return lambda points: basis.probes(points.T) @ values
