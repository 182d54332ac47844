"""The decision regions and the error rate of the Bayes classifier."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError
from pyrclass.core.r_math import softmax_rows
from pyrclass.theory.densities import Densities, is_discrete, is_normal

_TAIL = 1e-15
_QUANTILES = 2001
_MOST_VALUES = 2_000_000
_POINTS_PER_CLASS = 2**16


def winners(joint: np.ndarray) -> np.ndarray:
    """The class with the largest posterior, or -1 where no class has any density."""
    possible = (joint > -np.inf).any(axis=1)
    return np.where(possible, np.where(np.isnan(joint), -np.inf, joint).argmax(axis=1), -1)


def line_points(densities: Densities, tail: float, count: int) -> np.ndarray:
    """Rising points that follow every density closely, out to the probability `tail`."""
    odds = np.exp(np.linspace(np.log(tail), -np.log(tail), count))
    with np.errstate(all="ignore"):
        levels = odds[[0, -1]] if is_discrete(densities.each[0]) else odds
        points = np.concatenate([each.ppf(levels / (1 + levels)) for each in densities.each])
    points = points[np.isfinite(points)]
    if not is_discrete(densities.each[0]):
        return np.union1d(points, np.linspace(points.min(), points.max(), count))
    listed = [getattr(getattr(each, "dist", each), "xk", ()) for each in densities.each]
    if np.ptp(points) > _MOST_VALUES:
        raise ArgumentError(f"Discrete densities may spread over {_MOST_VALUES:,} values at most.")
    steps = [np.arange(low, points.max() + 1) for low in points[::2]]
    return np.unique(np.concatenate([points, *steps, *listed]))


def line_regions(densities: Densities, prior: np.ndarray) -> pd.DataFrame:
    """The stretches of one coordinate, from `low` to `high`, in which each class (`code`) wins."""
    discrete = is_discrete(densities.each[0])
    points = line_points(densities, _TAIL, _QUANTILES)
    chosen = winners(densities.log_joint(points[:, None], prior))
    if discrete:
        points, chosen = points[chosen >= 0], chosen[chosen >= 0]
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
        error += prior[k] * (mass + (density.pmf(low) if is_discrete(density) else 0)).sum()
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
    variance = prior**2 @ np.var(risks, axis=1) / _POINTS_PER_CLASS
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
