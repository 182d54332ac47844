"""The part of an svm's result that only reads its record."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit
from pyrclass.core.r_print import Text
from pyrclass.models.svm import show
from pyrclass.models.svm.decisions import decision_values
from pyrclass.models.svm.record import Settings, SvmRecord, Validation, matrix_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SvmFields(Fit[SvmRecord]):
    @property
    def has_probabilities(self) -> bool:
        return self.record.sigmoids is not None

    @property
    def settings(self) -> Settings:
        """`type`, `kernel`, `degree`, `gamma`, `coef0`, `cost`, `nu` and `epsilon`."""
        return self.record.settings

    @property
    def _pair_names(self) -> list[str]:
        names = [self.design.levels[label] for label in self.record.machine.labels]
        return [f"{names[i]}/{names[j]}" for i, j in self.record.machine.pairs] or ["regression"]

    @property
    def _vector_labels(self) -> pd.Index:
        """The index labels of the support vectors, or without training rows R's `index`."""
        rows, training = self.record.machine.index, self.training
        known = training is not None and rows.max(initial=0) < len(training)
        return training.index[rows] if known and training else pd.Index(rows + 1)

    @property
    def SV(self) -> pd.DataFrame:
        """The support vectors, scaled."""
        names = matrix_names(self.design)
        return pd.DataFrame(self.record.machine.vectors, self._vector_labels, names, copy=True)

    @property
    def index(self) -> pd.Series:
        """The support vectors' places among the training rows, from 1 as in R."""
        return pd.Series(self.record.machine.index + 1, self._vector_labels, name="index")

    @property
    def coefs(self) -> pd.DataFrame:
        return pd.DataFrame(self.record.machine.coefs, self._vector_labels, copy=True)

    @property
    def rho(self) -> pd.Series:
        return pd.Series(self.record.machine.rho, self._pair_names, name="rho", copy=True)

    @property
    def n_sv(self) -> pd.Series:
        """The support vectors of each class, in order of the classes' first appearance."""
        machine = self.record.machine
        classes = pd.Index([]) if self.levels is None else self.levels[machine.labels]
        return pd.Series(machine.counts, classes, name="nSV", copy=True)

    @property
    def tot_n_sv(self) -> int:
        return len(self.record.machine.vectors)

    @property
    def x_scale(self) -> pd.DataFrame:
        scaling = self.record.scaling
        columns = {"scaled:center": scaling.centres, "scaled:scale": scaling.spreads}
        return pd.DataFrame(columns, matrix_names(self.design))[scaling.scaled]

    @property
    def y_scale(self) -> pd.Series:
        scaling = self.record.scaling
        return pd.Series({"scaled:center": scaling.y_centre, "scaled:scale": scaling.y_spread})

    @property
    def prob_a(self) -> pd.Series:
        return self._sigmoid(0, "probA")

    @property
    def prob_b(self) -> pd.Series:
        return self._sigmoid(1, "probB")

    def _sigmoid(self, row: int, name: str) -> pd.Series:
        if self.record.sigmoids is None:
            raise ArgumentError(f"{name} needs a classifier fitted with probability=True.")
        return pd.Series(self.record.sigmoids[row], self._pair_names, name=name, copy=True)

    @property
    def accuracies(self) -> pd.Series:
        return self._by_fold(True, "accuracies")

    @property
    def tot_accuracy(self) -> float:
        return self._validation(True).total

    @property
    def mse(self) -> pd.Series:
        return self._by_fold(False, "MSE")

    @property
    def tot_mse(self) -> float:
        return self._validation(False).total

    @property
    def scorrcoeff(self) -> float | None:
        return self._validation(False).squared_correlation

    def _validation(self, classifies: bool) -> Validation:
        if self.record.validation is None or classifies != self.settings.classifies:
            kind = "classifier" if classifies else "regression"
            raise ArgumentError(f"This figure needs a {kind} fitted with cross=.")
        return self.record.validation

    def _by_fold(self, classifies: bool, name: str) -> pd.Series:
        folds = self._validation(classifies).folds
        return pd.Series(folds, pd.RangeIndex(1, len(folds) + 1, name="fold"), name=name, copy=True)

    def coef(self) -> pd.DataFrame:
        """A linear kernel's weights on the scaled columns, for each pair. Mirrors `coef(fit)`."""
        if self.settings.kernel != "linear":
            raise ArgumentError('Coefficients need kernel="linear".')
        machine, names = self.record.machine, matrix_names(self.design)
        flat = replace(machine, rho=np.zeros(len(machine.rho)))
        weights = decision_values(self.settings, flat, np.eye(len(names)))
        return pd.DataFrame(
            np.vstack([-machine.rho, weights]), ["(Intercept)", *names], self._pair_names
        )

    def __str__(self) -> str:
        return show.fit_text(self.record, self.call)

    def summary(self) -> Text:
        """Mirrors `summary(fit)`."""
        return Text(show.summary_text(self.record, self.design, self.call))

    def tidy(self) -> pd.DataFrame:
        """One row for each pair of classes."""
        sigmoids = [self.prob_a, self.prob_b] if self.has_probabilities else []
        columns = {part.name: part.to_numpy() for part in (self.rho, *sigmoids)}
        return pd.DataFrame({"pair": self._pair_names} | columns)

    def glance(self) -> pd.DataFrame:
        figures = {
            name: getattr(self.settings, name) for name in ("type", "kernel", "cost", "gamma")
        }
        return self._glance(**figures, support_vectors=self.tot_n_sv)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The support vectors and the predictions over the first two columns, like `plot(fit)`.

        A further column is held at its mean, which if it is not scaled is that of the vectors.
        """
        record = self.record
        middle = np.where(record.scaling.scaled, 0, record.machine.vectors.mean(axis=0))
        return show.plot_slice(record, self.design, middle, ax)
