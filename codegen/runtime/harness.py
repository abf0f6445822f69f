"""The generated harness: it trains the network in a file beside it, and checks it."""

import argparse
import csv
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from codegen.runtime.harness_checks import Equations, autograd_residual, covariance_mismatch, tame_points
from codegen.runtime.harness_training import read_samples, solve_amplitudes, train_by_adam

RESIDUAL_LIMIT = 1e-8
MANUFACTURED_MISFIT_LIMIT = 0.1
DATA_MISFIT_LIMIT = 0.9
"""The noise in data is not known, so they fail only if the network explains next to nothing."""
STANDARD_ERRORS_LIMIT = 5.5
MANUFACTURED_SAMPLES, RESIDUAL_PROBES, RANDOM_NETWORKS = 400, 64, 2000


def beside(script: str, relative: str) -> Path:
    return Path(script).resolve().parent / relative


@dataclass(frozen=True)
class Measurement:
    what: str
    value: float
    limit: float

    @property
    def passed(self) -> bool:
        return self.value <= self.limit

    def __str__(self) -> str:
        return f"{'ok' if self.passed else 'FAIL':4}  {self.what}: {self.value:.2g} (limit {self.limit:.2g})"


@dataclass(frozen=True)
class Harness:
    path: Path
    """The file that defines `Network`."""
    equations: Equations
    kernel: Callable[..., Any] | None
    given: Mapping[str, float]
    """Values for the parameters that the equation left open."""
    domain: Sequence[tuple[float, float]]
    """Where the checks take place, unless there are data."""
    invariant: Sequence[bool]
    """The coordinates along which the kernel is stated from 0, and not from the domain."""
    steps: int = 300
    rate: float = 0.02
    seed: int = 0

    def network(self, points: Tensor) -> Any:
        """Drawn from the prior, scaled to the box around `points`."""
        network = self._network_class(**self.given)
        network.draw(self.seed, torch.stack(points.aminmax(dim=0), 1).tolist())
        return network

    def training(self, data: Path | None = None, save: Path | None = None) -> Iterator[Measurement]:
        """On the data, or on a manufactured solution."""
        names = self._network_class.coords, self._network_class.unknowns
        points, values = read_samples(data, *names) if data else self._manufactured()
        network, probes = self.network(points), points[:: max(len(points) // RESIDUAL_PROBES, 1)]
        if values.is_complex() and not network(probes).is_complex():
            raise ValueError("the data are complex, but the network is real")
        yield Measurement("residual before training", self._residual(network, probes), RESIDUAL_LIMIT)
        train_by_adam(network, points, values, self.steps, self.rate)
        yield Measurement("residual after Adam", self._residual(network, probes), RESIDUAL_LIMIT)
        # On stiff neurons Adam can leave worse inner weights than it found, so those drawn compete too.
        candidates = [network, self.network(points)]
        misfits = [solve_amplitudes(candidate, points, values) for candidate in candidates]
        misfit, network = min(zip(misfits, candidates, strict=True), key=lambda pair: pair[0])
        yield Measurement("residual after least squares", self._residual(network, probes), RESIDUAL_LIMIT)
        yield Measurement(
            "relative misfit of the samples", misfit, DATA_MISFIT_LIMIT if data else MANUFACTURED_MISFIT_LIMIT
        )
        if save:
            torch.save(network.state_dict(), save)

    def covariance(self) -> Iterator[Measurement]:
        """Nothing, if the neurons have no kernel to compare with."""
        if self.kernel is not None:
            kernel, (low, high) = self.kernel(**self.given), torch.tensor(self.domain, dtype=torch.float64).T
            free = torch.tensor(self.invariant)
            points = tame_points(kernel, ((low + high) / 2).where(~free, 0), ((high - low) / 2).where(~free, 1))
            mismatch = covariance_mismatch(self.network(self._scattered(8)), kernel, points, RANDOM_NETWORKS)
            what = f"covariance of {RANDOM_NETWORKS} networks against the kernel, in standard errors"
            yield Measurement(what, mismatch, STANDARD_ERRORS_LIMIT)

    def main(self, arguments: Sequence[str] | None = None) -> int:
        """0 if every check passes, 1 if one fails, and 2 for input that cannot be used."""
        parser = self._parser()
        options = parser.parse_args(arguments)
        given = {name: getattr(options, f"given {name}") for name in self.given}
        harness, failures = replace(self, given=given, steps=options.steps, rate=options.rate, seed=options.seed), 0
        if options.save and (
            options.save.exists() and options.save.suffix != ".pt" or not options.save.parent.is_dir()
        ):
            parser.error(f"cannot save to {options.save}: name a .pt file in a folder that exists")
        try:
            for measurements in (harness.training(options.data, options.save), harness.covariance()):
                for measurement in measurements:
                    sys.stdout.write(f"{measurement}\n")
                    failures += not measurement.passed
        except (OSError, ValueError, csv.Error, torch.linalg.LinAlgError) as fault:
            parser.error(str(fault))
        if self.kernel is None:
            sys.stdout.write("skip  covariance: these neurons have no kernel with a formula that holds here\n")
        return int(failures > 0)

    def _parser(self) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=f"Train and check the network in {self.path.name}.")
        parser.add_argument("data", nargs="?", type=Path, help="a CSV file; by default a solution is manufactured")
        parser.add_argument("--steps", type=int, default=self.steps, help="steps of Adam")
        parser.add_argument("--rate", type=float, default=self.rate, help="Adam's learning rate")
        parser.add_argument("--seed", type=int, default=self.seed)
        parser.add_argument("--save", type=Path, metavar="WEIGHTS.pt", help="save the trained state_dict")
        for name, value in self.given.items():
            parser.add_argument(f"--set-{name}", dest=f"given {name}", type=float, default=value, metavar=str(value))
        return parser

    @cached_property
    def _network_class(self) -> Any:
        return runpy.run_path(str(self.path))["Network"]

    @torch.no_grad()
    def _manufactured(self) -> tuple[Tensor, Tensor]:
        """Samples of the same neurons with other amplitudes, which training is therefore able to match."""
        points, generator = self._scattered(MANUFACTURED_SAMPLES), torch.Generator().manual_seed(self.seed + 1)
        target = self.network(points)
        for layer in target.layers:
            if layer.trainable:
                layer.amplitudes.normal_(std=layer.neurons**-0.5, generator=generator)
        return points, target(points)

    def _scattered(self, count: int) -> Tensor:
        low, high = torch.tensor(self.domain, dtype=torch.float64).T
        generator = torch.Generator().manual_seed(self.seed)
        return torch.lerp(low, high, torch.rand(count, len(low), generator=generator, dtype=torch.float64))

    def _residual(self, network: Any, points: Tensor) -> float:
        """A little inside the box, since a coefficient may be singular on its edge."""
        return autograd_residual(network, self.equations, points.lerp(points.mean(0), 0.01))
