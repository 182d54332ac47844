"""`bayes_classifier` and its result."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, per_level, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit
from pyrclass.core.levels import level_label
from pyrclass.core.plotting import axes
from pyrclass.core.r_math import softmax_rows
from pyrclass.core.r_print import named_vector
from pyrclass.core.result import Result
from pyrclass.theory.bayes_error import bayes_error, line_regions, winners
from pyrclass.theory.bayes_plots import plot_line, plot_plane
from pyrclass.theory.densities import Densities, fitted_densities, given_densities

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def bayes_classifier(densities: Any, prior: Any = None) -> BayesClassifier:
    """The classifier with the least possible error, when the priors and densities are known.

    `densities` maps each class to a frozen scipy distribution, or is a fitted `lda` or `qda`.
    `prior` is in class order or a mapping by class. By default it is equal, or the fit's own.
    """
    if isinstance(densities, Fit):
        fit: Any = densities
        known, own = fitted_densities(fit), fit.prior.to_numpy()
    else:
        known = given_densities(densities)
        own = np.full(len(known.each), 1 / len(known.each))
    labels = [level_label(label) for label in known.classes]
    shares = per_level("prior", own if prior is None else prior, labels)
    if (shares < 0).any() or abs(shares.sum() - 1) > 1e-5:
        raise ArgumentError(f"prior must not be negative and must sum to 1, not {shares.tolist()}.")
    if known.project is not None and shares[own == 0].any():
        raise ArgumentError(
            "This lda gave a class the prior 0, so its discriminants do not tell that class apart. "
            "Fit it again with the new prior."
        )
    return BayesClassifier(known, shares / shares.sum())


class BayesClassifier(Result):
    """It gives each point the class with the largest prior times density."""

    def __init__(self, densities: Densities, prior: np.ndarray) -> None:
        self._densities, self._prior = densities, prior

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self._prior, self._densities.classes, name="prior", copy=True)

    @functools.cached_property
    def _error(self) -> tuple[float, float]:
        return bayes_error(self._densities, self._prior)

    @property
    def error(self) -> float:
        """The Bayes error rate."""
        return self._error[0]

    @property
    def error_se(self) -> float:
        """The standard error of `error` where it is simulated, and 0 where it is exact."""
        return self._error[1]

    @property
    def regions(self) -> pd.DataFrame:
        """In one dimension, the stretches from `low` to `high` and the class that wins each."""
        if len(self._densities.axes) > 1:
            raise ArgumentError(
                f"regions lists intervals, but these densities have {len(self._densities.axes)} "
                "dimensions. Use predict, or plot for two."
            )
        regions = line_regions(self._densities, self._prior)
        classes = self._classes(regions.pop("code").to_numpy())
        return regions.assign(**{"class": classes})

    @property
    def boundaries(self) -> np.ndarray:
        """In one dimension, the points after which the class changes."""
        regions = self.regions
        return regions["high"].to_numpy()[np.flatnonzero(np.diff(regions["class"].cat.codes))]

    def _classes(self, codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, self._densities.classes)

    @public
    def predict(self, data: Any = None, type: str | None = None) -> Any:
        """The "class" or the "prob" at points, or at the rows of a frame for a fit.

        Both are missing where no class has any density.
        """
        type = one_of("type", type or "class", ("class", "prob"))
        points, index = self._densities.points(data)
        joint = self._densities.log_joint(points, self._prior)
        if type == "class":
            return pd.Series(self._classes(winners(joint)), index, name="class")
        return pd.DataFrame(softmax_rows(joint), index, self._densities.classes)

    @public
    def posterior(self, data: Any = None) -> pd.DataFrame:
        """The same as `predict(data, type="prob")`."""
        return self.predict(data, "prob")

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The densities, posteriors and area of error in one dimension, or the regions in two."""
        dimensions = len(self._densities.axes)
        if dimensions > 2:
            raise ArgumentError(
                f"plot draws one or two dimensions, not {dimensions}. Use fewer predictors, or a "
                "fit's plot_regions."
            )
        ax = axes(ax, (7.5, 4.5))
        if dimensions == 1:
            plot_line(ax, self._densities, self._prior, self.boundaries)
        else:
            plot_plane(ax, self._densities, self._prior)
        ax.set_title(f"Bayes error rate {self.error:.3g}")
        return ax

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"class": self._densities.classes, "prior": self._prior})

    def glance(self) -> pd.DataFrame:
        figures = {"classes": len(self._prior), "dimensions": len(self._densities.axes)}
        return pd.DataFrame([figures | {"error": self.error, "error_se": self.error_se}])

    def __str__(self) -> str:
        labels = [level_label(label) for label in self._densities.classes]
        margin = f" (simulated, standard error {self.error_se:.1g})" if self.error_se else ""
        parts = [
            f"Bayes classifier on {', '.join(self._densities.axes)}",
            f"Priors:\n{named_vector(labels, self._prior)}",
            f"Error rate: {self.error:.6g}{margin}",
        ]
        if len(self._densities.axes) == 1:
            parts.append(f"Regions:\n{self.regions.to_string(index=False)}")
        return "\n\n".join(parts)
