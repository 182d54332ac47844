"""The decision regions and the error rate of the Bayes classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError
from pyrclass.core.r_math import softmax_rows
from pyrclass.theory.densities import Densities, is_discrete, is_normal

_TAIL = 1e-15
_FAR_TAIL = 1e-9
_QUANTILES = 2001
_MOST_VALUES = 2_000_000
_POINTS_PER_CLASS = 2**16
# Logarithms of densities that differ by less than this share of their size differ by rounding.
_ROUNDING = 2.0**-47
_TOO_WIDE = f"Discrete densities may spread over {_MOST_VALUES:,} values at most."


def _leading(joint: np.ndarray) -> np.ndarray:
    """Which classes have the largest posterior. None does where no class has any density."""
    best = np.fmax.reduce(joint, axis=1, keepdims=True)
    slack = np.where(np.isfinite(best), _ROUNDING * (1 + np.abs(best)), 0)
    return (joint >= best - slack) & (best > -np.inf)


def winners(joint: np.ndarray) -> np.ndarray:
    """The first class with the largest posterior, or -1 where no class has any density."""
    leading = _leading(joint)
    return np.where(leading.any(axis=1), leading.argmax(axis=1), -1)


def line_points(densities: Densities, tail: float, count: int) -> np.ndarray:
    """Rising points that follow every density closely, out to the probability `tail`."""
    if is_discrete(densities.each[0]):
        values = np.unique(np.concatenate([_likely_values(each, tail) for each in densities.each]))
        if np.ptp(values) > _MOST_VALUES:
            raise ArgumentError(_TOO_WIDE)
        return np.union1d(values, np.arange(values[0], values[-1]))
    odds = np.exp(np.linspace(np.log(tail), -np.log(tail), count))
    with np.errstate(all="ignore"):
        points = np.concatenate([each.ppf(odds / (1 + odds)) for each in densities.each])
    points = points[np.isfinite(points)]
    return np.union1d(points, np.linspace(points.min(), points.max(), count))


def _likely_values(density: Any, tail: float) -> np.ndarray:
    """scipy's own quantiles would add up a heavy tail until the memory runs out."""
    listed = getattr(getattr(density, "dist", density), "xk", None)
    if listed is not None:
        return listed + float(density.support()[0] - listed[0])
    start = density.rvs(random_state=np.random.default_rng(0))
    for reach in 2 ** np.arange(4, _MOST_VALUES.bit_length()):
        values = start + np.arange(-reach, reach + 1.0)
        masses = density.pmf(values)
        if reach * max(masses[0], masses[-1]) < tail and masses.sum() > 1 - max(tail, 1e-6):
            return values[np.minimum(masses.cumsum(), masses[::-1].cumsum()[::-1]) > tail]
    raise ArgumentError(_TOO_WIDE)


def line_regions(densities: Densities, prior: np.ndarray) -> pd.DataFrame:
    """The stretches of one coordinate, from `low` to `high`, in which each class (`code`) wins."""
    discrete = is_discrete(densities.each[0])
    points = line_points(densities, _TAIL, _QUANTILES)
    joint = densities.log_joint(points[:, None], prior)
    chosen = winners(joint)
    if discrete:
        telling = chosen >= 0
    else:
        # Far out, heavy tails agree to the last digit, which is no sign of a boundary.
        first, last = line_points(densities, _FAR_TAIL, 2)[[0, -1]]
        telling = (_leading(joint).sum(axis=1) < 2) | ((first <= points) & (points <= last))
    points, chosen = points[telling], chosen[telling]
    # Halving every step at which the class changes also finds a third class hidden inside it.
    for _ in range(0 if discrete else 64):
        steps = np.flatnonzero(np.diff(chosen))
        middles = points[steps] / 2 + points[steps + 1] / 2
        points = np.insert(points, steps + 1, middles)
        chosen = np.insert(chosen, steps + 1, winners(densities.log_joint(middles[:, None], prior)))
    steps = np.flatnonzero(np.diff(chosen))
    supports = np.array([each.support() for each in densities.each])
    low = np.append(supports.min(), points[steps + discrete])
    high = np.append(points[steps], supports.max())
    regions = pd.DataFrame({"low": low, "high": high, "code": chosen[np.append(steps, -1)]})
    return regions[(regions["code"] >= 0) & (discrete | (low < high))].reset_index(drop=True)


def line_error(densities: Densities, prior: np.ndarray) -> float:
    """Each class's probability in the regions of the others, from its distribution function."""
    regions, error = line_regions(densities, prior), 0.0
    for k, density in enumerate(densities.each):
        low, high = regions.loc[regions["code"] != k, ["low", "high"]].to_numpy().T
        # A small probability is accurate only when it is taken from the nearer tail.
        upper = low > density.median()
        mass = np.where(
            upper, density.sf(low) - density.sf(high), density.cdf(high) - density.cdf(low)
        )
        if is_discrete(density):
            mass = np.append(mass, density.pmf(low[np.isfinite(low)]))
        error += prior[k] * mass.sum()
    return float(error)


def bayes_error(densities: Densities, prior: np.ndarray) -> tuple[float, float]:
    """The error rate, and its standard error, which is 0 unless it had to be simulated."""
    from scipy import stats

    if len(densities.axes) == 1:
        return line_error(densities, prior), 0.0
    first, *others = densities.each
    if (
        len(others) == 1
        and all(map(is_normal, densities.each))
        and np.array_equal(first.cov, others[0].cov)
    ):
        # Only the direction between the means matters, and along it the problem has one dimension.
        distance = np.linalg.norm(first.cov_object.whiten(others[0].mean - first.mean))
        along = Densities(densities.classes, (stats.norm(), stats.norm(distance)), ("x",))
        return line_error(along, prior), 0.0
    risks = [
        _risks(densities, prior, draw(each, _POINTS_PER_CLASS, k))
        for k, each in enumerate(densities.each)
    ]
    # Even if no point is in doubt, the next one might have been.
    spreads = np.maximum(np.var(risks, axis=1), 0.25 / _POINTS_PER_CLASS)
    variance = prior**2 @ spreads / _POINTS_PER_CLASS
    return float(prior @ np.mean(risks, axis=1)), float(np.sqrt(variance))


def _risks(densities: Densities, prior: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The chance that the best class is wrong at each point."""
    return np.nan_to_num(1 - softmax_rows(densities.log_joint(points, prior)).max(axis=1))


def draw(density: Any, count: int, seed: int) -> np.ndarray:
    """Points of a multivariate density, the same on every call and none from R's stream."""
    from scipy import stats

    generator = np.random.default_rng(seed)
    if not is_normal(density):
        return np.asarray(density.rvs(size=count, random_state=generator), np.float64)
    # Evenly spread points converge much faster than random ones.
    uniforms = stats.qmc.Sobol(density.dim, seed=generator).random(count)
    return density.mean + stats.norm.ppf(uniforms + 2.0**-31) @ np.linalg.cholesky(density.cov).T
