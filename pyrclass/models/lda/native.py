"""Fitting and predicting an LDA without R. `x` has a row for each column of the model matrix."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.r_math import softmax_rows
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blas_map, blocks
from pyrclass.discriminant.groups import Groups, classify_left_out, log_prior
from pyrclass.discriminant.problem import Problem
from pyrclass.models.lda.record import LdaRecord
from pyrclass.models.lda.whitening import whitening

# Scores are centred after the product if that costs them no more than two digits.
_NEAR_CENTRE = 100
_BLOCK_VALUES = 1 << 19


def fit(problem: Problem, tol: float, rng: Rng) -> LdaRecord:
    white = within_classes(problem, tol)
    record = _discriminants(problem.groups, white, int(problem.method != "mle"), tol)
    if not problem.cv:
        return record
    scores = _left_out_scores(problem.groups, white, problem.x, problem.codes, _divisor(problem))
    left_out = classify_left_out(scores, rng, problem.keeps_defects, guesses=True)
    return replace(record, left_out=left_out)


def within_classes(problem: Problem, tol: float) -> np.ndarray:
    """The whitening matrix. Finding it reports constant and collinear columns."""
    means, design = problem.groups.means, problem.frame.design
    return whitening(problem.x, problem.codes, means, _divisor(problem), tol, design)


def _divisor(problem: Problem) -> int:
    return len(problem.frame) - (0 if problem.method == "mle" else len(problem.classes))


def _discriminants(groups: Groups, white: np.ndarray, lost: int, tol: float) -> LdaRecord:
    """The directions that best separate the whitened means. `lost` is 0 for "mle", else 1."""
    weights = np.sqrt(groups.counts.sum() * groups.prior / (len(groups.prior) - lost))
    between = weights[:, None] * ((groups.means - groups.prior @ groups.means) @ white)
    sizes, directions = np.linalg.svd(between, full_matrices=False)[1:]
    kept = sizes > tol * sizes[0]
    if not kept.any():
        raise DataError(
            "No direction separates the classes: those with a prior above 0 have the same means."
        )
    return LdaRecord(groups, white @ directions[kept].T, sizes[kept])


def project(record: LdaRecord, x: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The scores, with a row for each discriminant."""
    centre = (prior @ record.groups.means)[:, None]
    if (np.abs(record.scaling.T) @ np.abs(centre)).max() < _NEAR_CENTRE:
        return record.scaling.T @ x - record.scaling.T @ centre
    return record.scaling.T @ (x - centre)


def predict(
    record: LdaRecord, frame: ModelFrame, prior: np.ndarray, dimen: int, method: str
) -> tuple[np.ndarray, np.ndarray]:
    """The first `dimen` scores as in `project`, and the posteriors with a column for each group."""
    x = model_matrix(frame)
    scores, posterior = np.empty((dimen, len(frame))), np.empty((len(prior), len(frame)))

    @np.errstate(over="ignore", invalid="ignore")
    def fill(rows: slice) -> None:
        z = project(record, x[:, rows], prior)
        # This spares ordinary data a pass of their own.
        if not np.isfinite(z).all():
            frame.refuse_infinite("lda")
        scores[:, rows] = z[:dimen]
        posterior[:, rows] = softmax_rows(_log_scores(record, z, prior, dimen, method).T).T

    blas_map(
        fill,
        blocks(len(frame), max(256, _BLOCK_VALUES // max(record.groups.means.shape))),
        x.size // 8,
    )
    return scores, posterior.T


def _log_scores(
    record: LdaRecord, z: np.ndarray, prior: np.ndarray, dimen: int, method: str
) -> np.ndarray:
    """The log posterior of each group, up to a constant of the row, for the scores `z`."""
    groups = record.groups
    counts, (size, width), n = groups.counts[:, None], groups.means.shape, groups.counts.sum()
    centres = project(record, groups.means.T, prior).T
    base = log_prior(prior)[:, None]
    if method == "predictive":
        stretched = z * np.sqrt(n / (n - size))
        distances = np.array([((stretched - c[:, None]) ** 2).sum(axis=0) for c in centres])
        shrink = counts / (counts + 1)
        spread = (n - size + 1) / 2 * np.log1p(distances * shrink / n)
        return base + width / 2 * np.log(shrink) - spread
    centres = centres[:, :dimen]
    nearness = centres @ z[:dimen]
    nearness -= 0.5 * (centres**2).sum(axis=1, keepdims=True)
    if method == "debiased":
        return nearness * (n - size - dimen - 1) / (n - size) + base - dimen / counts
    nearness += base
    return nearness


def _left_out_scores(
    groups: Groups, white: np.ndarray, x: np.ndarray, codes: np.ndarray, divisor: int
) -> np.ndarray:
    """Log scores of each row under the fit without it, by a rank-one update of the covariance."""
    own = white.T @ (x - groups.means.T[:, codes])
    centres = (groups.means - groups.means[0]) @ white
    own_distance, own_count = (own**2).sum(axis=0), groups.counts[codes]
    distances = np.empty((len(centres), len(codes)))
    with np.errstate(divide="ignore", invalid="ignore"):
        pull = own_count / ((own_count - 1) * divisor)
        rest = 1 - pull * own_distance
        for group, centre in enumerate(centres):
            other = own + (centres - centre).T[:, codes]
            distances[group] = (other**2).sum(axis=0) + pull * (other * own).sum(axis=0) ** 2 / rest
        distances[codes, np.arange(len(codes))] = (
            (own_count / (own_count - 1)) ** 2 * own_distance / rest
        )
        return log_prior(groups.prior)[:, None] - 0.5 * (divisor - 1) / divisor * distances
