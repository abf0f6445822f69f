"""Moments of a Gaussian vector, times signs of its entries, by Stein's lemma."""

from dataclasses import dataclass, field

import sympy
from sympy import Expr, Matrix, S, pi, sqrt

from derive.budget import paid_for
from derive.errors import Error
from derive.kernels.averages.terms import NoClosedForm

type Degrees = tuple[int, ...]


@dataclass(frozen=True)
class JointNormal:
    """A multivariate normal law with symbolic mean and covariance."""

    mean: Matrix
    covariance: Matrix
    _known: dict[tuple[Degrees, tuple[int, ...]], Expr] = field(default_factory=dict)

    def tilted(self, slope: Matrix, curvature: Matrix) -> tuple[Expr, JointNormal]:
        """For t = exp(slope.u - u.curvature.u / 2) and a zero mean: E[t], and the law whose density has t in it."""
        if curvature.is_zero_matrix:
            mean = self.covariance * slope
            return sympy.exp(slope.dot(mean) / 2), JointNormal(mean, self.covariance)
        stiffening = sympy.eye(len(slope)) + self.covariance * curvature
        determinant = sympy.factor(stiffening.det(method="berkowitz"))
        covariance = (stiffening.adjugate() * self.covariance / determinant).applyfunc(sympy.factor)
        if determinant.is_nonpositive or any(variance.is_negative for variance in covariance.diagonal()):
            raise Error("the activation grows too fast in its weights to have an average; narrow their prior")
        mean = covariance * slope
        return sympy.exp(slope.dot(mean) / 2) / sqrt(determinant), JointNormal(mean, covariance)

    def moment(self, powers: Degrees, signs: tuple[int, ...] = ()) -> Expr:
        """E[product of u_k^powers[k] * product of sign(u_j) for j in signs]."""
        if (powers, signs) not in self._known:
            moment = self._by_parts(powers, signs) if any(powers) else self._of_signs(signs)
            self._known[powers, signs] = paid_for(moment)
        return self._known[powers, signs]

    def _by_parts(self, powers: Degrees, signs: tuple[int, ...]) -> Expr:
        """E[u_i f] = mean_i E[f] + sum of covariance_ij E[df/du_j], where the derivative of sign is twice a delta."""
        i = next(k for k, n in enumerate(powers) if n)
        rest = _lowered(powers, i)
        total = self.mean[i] * self.moment(rest, signs) if self.mean[i] != 0 else S.Zero
        for j, link in enumerate(self.covariance.row(i)):
            if link != 0 and rest[j]:
                total += link * rest[j] * self.moment(_lowered(rest, j), signs)
            elif link != 0 and j in signs:
                others = tuple(k for k in signs if k != j)
                total += 2 * link * self._density_at_zero(j) * self._given_zero(j).moment(rest, others)
        return total

    def _of_signs(self, signs: tuple[int, ...]) -> Expr:
        centred = all(self.mean[j] == 0 for j in signs)
        match signs:
            case ():
                return S.One
            case _ if centred and len(signs) % 2:
                return S.Zero
            case (j,):
                return sympy.erf(self.mean[j] / sqrt(2 * self.covariance[j, j]))
            case (j, k) if centred:
                c = self.covariance
                return 2 / pi * sympy.asin(c[j, k] / sqrt(c[j, j] * c[k, k]))
        raise NoClosedForm  # Two signs off centre need Owen's T, and more have no formula.

    def _density_at_zero(self, j: int) -> Expr:
        variance = self.covariance[j, j]
        return sympy.exp(-(self.mean[j] ** 2) / (2 * variance)) / sqrt(2 * pi * variance)

    def _given_zero(self, j: int) -> JointNormal:
        gain = self.covariance.col(j) / self.covariance[j, j]
        covariance = (self.covariance - gain * self.covariance.row(j)).applyfunc(sympy.factor)
        return JointNormal(self.mean - gain * self.mean[j], covariance)


def _lowered(powers: Degrees, index: int) -> Degrees:
    return tuple(n - (k == index) for k, n in enumerate(powers))
