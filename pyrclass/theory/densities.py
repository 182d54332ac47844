"""Class densities from scipy or from a discriminant fit, and the points at which they are read."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.fit import Fit
from pyrclass.core.levels import level_label
from pyrclass.core.model_matrix import column_names, model_matrix
from pyrclass.core.new_frame import new_frame


def is_normal(density: Any) -> bool:
    """Whether it is a multivariate normal, whose frozen class scipy does not export."""
    return hasattr(density, "cov_object")


def is_discrete(density: Any) -> bool:
    return not hasattr(density, "logpdf")


def _logs(density: Any, points: np.ndarray) -> np.ndarray:
    if not is_normal(density):
        return density.logpmf(points) if is_discrete(density) else density.logpdf(points)
    # scipy would solve a triangular system for each point, which takes several times as long.
    white = density.cov_object.whiten(np.eye(density.dim)).T @ (points - density.mean).T
    return density.logpdf(density.mean) - np.einsum("ij,ij->j", white, white) / 2


@dataclass(frozen=True)
class Densities:
    """A frozen scipy distribution for each of the `classes`, over the coordinates `axes`.

    With a `fit`, points are rows of its data, and `project` takes their model matrix to `axes`.
    """

    classes: pd.Index
    each: tuple[Any, ...]
    axes: tuple[str, ...]
    fit: Fit[Any] | None = None
    project: Callable[[np.ndarray], np.ndarray] | None = None

    def log_joint(self, points: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Log of prior times density, with a row for each of the points and a column by class."""
        known = np.isfinite(points).all(axis=1)
        at = points[known, 0] if len(self.axes) == 1 else np.asfortranarray(points[known])
        joint = np.full((len(points), len(prior)), np.nan, order="F")
        with np.errstate(all="ignore"):
            for k, density in enumerate(self.each if len(at) else ()):
                joint[:, k][known] = _logs(density, at) + np.log(prior[k]) if prior[k] else -np.inf
        return joint

    def points(self, data: Any) -> tuple[np.ndarray, pd.Index]:
        """A row of coordinates for each of the user's points, and their index."""
        if self.fit is not None:
            frame = self.fit._rows(None) if data is None else new_frame(self.fit.design, data)
            frame.refuse_infinite("bayes_classifier")
            points = model_matrix(frame).T
            return points if self.project is None else self.project(points), frame.index
        if isinstance(data, pd.DataFrame) and set(data.columns) == set(self.axes):
            data = data[list(self.axes)]
        try:
            points = np.array(data, np.float64, ndmin=1)
        except (TypeError, ValueError):
            raise DataError("The points must be numbers.") from None
        if points.ndim == 1:
            points = points[:, None] if len(self.axes) == 1 else points[None, :]
        if data is None or points.ndim != 2 or points.shape[1] != len(self.axes):
            raise DataError(f"Give points that have a number for each of {', '.join(self.axes)}.")
        labelled = isinstance(data, pd.DataFrame | pd.Series) and len(data) == len(points)
        return points, data.index if labelled else pd.RangeIndex(len(points))


def given_densities(densities: Any) -> Densities:
    if isinstance(densities, Sequence):
        densities = dict(enumerate(densities))
    if not isinstance(densities, Mapping) or len(densities) < 2:
        raise ArgumentError(
            "densities must be an lda or qda fit, or hold a scipy distribution for each of at "
            'least two classes, such as {"a": norm(0, 1), "b": norm(2, 1)}.'
        )
    classes = pd.Index(list(densities), tupleize_cols=False)
    if classes.hasnans or len(set(map(level_label, classes))) < len(classes):
        raise ArgumentError(f"Each class needs a name of its own, unlike in {list(densities)}.")
    each, widths = zip(*(_checked(*pair) for pair in densities.items()), strict=True)
    if len(set(widths)) > 1 or len(set(map(is_discrete, each))) > 1:
        raise ArgumentError(
            "The densities must have the same dimension, and be all continuous or all discrete."
        )
    axes = ("x",) if widths[0] == 1 else tuple(f"x{j + 1}" for j in range(widths[0]))
    return Densities(classes, each, axes)


def _checked(label: Any, density: Any) -> tuple[Any, int]:
    """The distribution and its dimension."""
    from scipy import stats

    if is_normal(density) and density.cov_object.rank < density.dim:
        raise ArgumentError(f"The covariance of {label!r} is singular, so it has no density.")
    if is_normal(density) and density.dim == 1:
        density = stats.norm(density.mean[0], np.sqrt(density.cov.item()))
    try:
        with np.errstate(all="ignore"):
            point = np.asarray(density.rvs(size=2, random_state=np.random.default_rng(0)), float)
            single = point.ndim == 1 and bool(np.isfinite(point).all())
            single = single and np.ndim(density.cdf(density.support()[0])) == 0
            (density.logpmf if is_discrete(density) else density.logpdf)(point)
    except (AttributeError, TypeError, ValueError):
        point, single = np.empty(0), False
    if single and not is_discrete(density) and density.cdf(density.median() + 1e3) > 2:
        raise ArgumentError(f"The density of {label!r} is periodic, and the regions lie on a line.")
    if single or (point.ndim == 2 and point.shape[1] > 1 and not hasattr(density, "ppf")):
        return density, 1 if single else point.shape[1]
    raise ArgumentError(
        f"The density of {label!r} must be one frozen scipy distribution with valid parameters, "
        "such as norm(0, 1) or multivariate_normal([0, 0])."
    )


def fitted_densities(fit: Any) -> Densities:
    """The normal densities that the fit has estimated.

    An lda keeps the spread only along its discriminants, which is all that tells the classes apart.
    """
    if fit.model not in ("lda", "qda"):
        raise ArgumentError(f"Only lda and qda fits have class densities here, not {fit.model}.")
    means, axes, project = fit.means.to_numpy(), column_names(fit.design), None
    whitening = fit.record.scaling
    if fit.model == "lda" and whitening.shape[1] < len(axes):
        project = functools.partial(_scores, fit.prior.to_numpy() @ means, whitening)
        axes = list(fit.scaling.columns)
        means, whitening = project(means), np.eye(len(axes))
    whitening = np.broadcast_to(whitening, (len(means), len(axes), len(axes)))
    each = tuple(map(_normal, means, whitening))
    return Densities(fit.prior.index, each, tuple(axes), fit, project)


def _scores(centre: np.ndarray, scaling: np.ndarray, points: np.ndarray) -> np.ndarray:
    """As from an lda's `predict(type="x")`."""
    return (points - centre) @ scaling


def _normal(mean: np.ndarray, whitening: np.ndarray) -> Any:
    from scipy import stats

    if len(mean) == 1:
        return stats.norm(mean[0], 1 / abs(whitening.item()))
    # Given the covariance itself, scipy would take very unequal scales for singularity.
    root = np.transpose(np.linalg.qr(np.linalg.inv(whitening), mode="r"))
    return stats.multivariate_normal(
        mean, stats.Covariance.from_cholesky(root * np.sign(root.diagonal()))
    )
