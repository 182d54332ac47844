"""Fitting and predicting a QDA without R. `x` has a row for each column of the model matrix."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.model_matrix import column_names
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blas_map, blocks
from pyrclass.discriminant.groups import classify_left_out, log_prior, row_blocks
from pyrclass.discriminant.problem import Problem
from pyrclass.models.qda.record import QdaRecord
from pyrclass.models.qda.whitening import whitening

_SMALLEST_SHRINKAGE = 1e-10
_PANEL_WIDTH = 64


def fit(problem: Problem, rng: Rng) -> QdaRecord:
    groups, design = problem.groups, problem.frame.design
    names, lost = column_names(design), int(problem.method != "mle")
    labels, x, codes = groups.labels(design), problem.x, problem.codes

    @np.errstate(over="ignore", invalid="ignore")
    def whiten(group: int) -> np.ndarray:
        residuals = x.compress(codes == group, axis=1)
        # After the first step a constant column is exactly 0, whatever its mean rounds to.
        residuals -= residuals[:, :1].copy()
        residuals -= residuals.mean(axis=1, keepdims=True)
        return whitening(residuals, names, labels[group]) * np.sqrt(groups.counts[group] - lost)

    scaling = np.array(blas_map(whiten, range(len(labels)), x.size))
    record = QdaRecord(groups, scaling, -2 * np.log(np.abs(scaling.diagonal(0, 1, 2))).sum(axis=1))
    if not problem.cv:
        return record
    scores = _left_out_scores(record, x, codes, lost)
    left_out = classify_left_out(scores, rng, problem.keeps_defects, guesses=False)
    return replace(record, left_out=left_out)


def _distances(record: QdaRecord, x: np.ndarray) -> np.ndarray:
    """Squared Mahalanobis distances, with a row for each group."""
    distances = np.empty((len(record.ldet), x.shape[1]))
    # A map is triangular unless the fit is robust, so a panel of its columns ends early.
    used = np.abs(record.scaling).max(axis=0)
    panels = [
        (panel, len(x) - used[::-1, panel].any(axis=1).argmax())
        for panel in blocks(len(x), _PANEL_WIDTH)
    ]

    @np.errstate(over="ignore", invalid="ignore")
    def measure(rows: slice) -> None:
        centred, white = np.empty((2, *x[:, rows].shape))
        for group, mean in enumerate(record.groups.means):
            np.subtract(x[:, rows], mean[:, None], out=centred)
            for panel, end in panels:
                np.matmul(record.scaling[group, :end, panel].T, centred[:end], out=white[panel])
            np.einsum("ij,ij->j", white, white, out=distances[group, rows])

    blas_map(measure, row_blocks(x), x.size)
    return distances


def log_scores(record: QdaRecord, x: np.ndarray, prior: np.ndarray, method: str) -> np.ndarray:
    """The log posterior of each group, up to a constant of the row."""
    distances, counts = _distances(record, x), record.groups.counts[:, None]
    base, width = (log_prior(prior) - record.ldet / 2)[:, None], len(x)
    if method == "predictive":
        return base - counts / 2 * np.log1p(distances / (counts + 1)) - width / 2 * np.log1p(counts)
    if method == "debiased":
        from scipy.special import digamma

        # R sums over as many terms as there are groups, not columns.
        terms = digamma((counts - np.arange(1, len(counts) + 1)) / 2).sum(axis=1, keepdims=True)
        bias = width * np.log((counts - 1) / 2) - terms - width / counts
        return base - ((1 - (width - 1) / (counts - 1)) * distances + bias) / 2
    distances *= -0.5
    distances += base
    return distances


def _left_out_scores(record: QdaRecord, x: np.ndarray, codes: np.ndarray, lost: int) -> np.ndarray:
    """Log scores with each row taken out of its own group, by a rank-one update."""
    distances, own = _distances(record, x), (codes, np.arange(len(codes)))
    count = record.groups.counts[codes]
    moved = count / (count - 1)
    shrinkage = np.maximum(1 - moved * distances[own] / (count - lost), _SMALLEST_SHRINKAGE)
    with np.errstate(divide="ignore", invalid="ignore"):
        widened = (count - lost) / (count - lost - 1)
        distances[own] *= moved**2 / widened / shrinkage
        distances[own] += np.log(shrinkage) + len(x) * np.log(widened)
    return (log_prior(record.groups.prior) - record.ldet / 2)[:, None] - distances / 2
