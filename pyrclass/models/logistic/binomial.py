"""The logit link and the binomial deviance, with R's limits near 0 and 1."""

from __future__ import annotations

import numpy as np

EPSILON = 2.0**-52
_LARGEST_LINK = 30.0


def log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log(probability / (1 - probability))


def probability_and_slope(link: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse logit and its derivative. Beyond 30 either way, the odds jump to a limit."""
    outside = np.abs(link) > _LARGEST_LINK
    if not outside.any():
        odds = np.exp(link)
        total = 1 + odds
        return odds / total, odds / (total * total)
    probability, slope = probability_and_slope(np.where(outside, 0.0, link))
    odds = np.where(link[outside] < 0, EPSILON, 1 / EPSILON)
    probability[outside], slope[outside] = odds / (1 + odds), EPSILON
    return probability, slope


def second_is_likelier(link: np.ndarray) -> np.ndarray:
    """Whether the probability is above 0.5, as it is once the odds round to more than 1."""
    return link > EPSILON / 2


def unit_deviances(y: np.ndarray, probability: np.ndarray) -> np.ndarray:
    # Adding the flags turns 0 log 0 into 0 log 1, near enough, without a branch.
    rest = 1 - y
    successes = y * np.log((y + (y == 0)) / probability)
    return 2 * (successes + rest * np.log((rest + (y == 1)) / (1 - probability)))


def reaches_limits(probability: np.ndarray) -> bool:
    return bool(probability.min() < 10 * EPSILON or probability.max() > 1 - 10 * EPSILON)


def log_likelihood(
    y: np.ndarray, weights: np.ndarray, trials: np.ndarray, probability: np.ndarray
) -> float:
    """R rounds the trials and the successes here, but not in the deviance."""
    from scipy.special import gammaln

    trials = trials if trials.max() > 1 else weights
    total, successes = np.rint(trials), np.rint(trials * y)
    failures = total - successes
    logs = successes * np.log(probability) + failures * np.log1p(-probability)
    mixed = np.flatnonzero(successes * failures)
    orders = gammaln(np.array([total[mixed], successes[mixed], failures[mixed]]) + 1)
    logs[mixed] += orders[0] - orders[1] - orders[2]
    return float(logs @ (weights / np.where(trials > 0, trials, 1)))
