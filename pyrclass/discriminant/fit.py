"""The part of the result that is the same for lda and qda."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit, R
from pyrclass.core.frame import ModelFrame
from pyrclass.core.model_matrix import column_names
from pyrclass.core.r_print import named_vector, number_matrix
from pyrclass.core.rng import Rng
from pyrclass.discriminant.groups import Groups, Posteriors, read_prior, require_room

PREDICT_METHODS = ("plug-in", "predictive", "debiased")


class DiscriminantFit(Fit[R]):
    """Its record has `groups`, and `left_out`, which is None unless `cv=True`."""

    _script: ClassVar[Any]

    @property
    def _groups(self) -> Groups:
        return vars(self.record)["groups"]

    @property
    def _left_out(self) -> Posteriors | None:
        return vars(self.record)["left_out"]

    @property
    def _group_index(self) -> pd.Index:
        assert self.levels is not None
        return self.levels[self._groups.classes]

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self._groups.prior, self._group_index, name="prior", copy=True)

    @property
    def counts(self) -> pd.Series:
        return pd.Series(self._groups.counts, self._group_index, name="counts", copy=True)

    @property
    def means(self) -> pd.DataFrame:
        columns = column_names(self.design)
        return pd.DataFrame(self._groups.means, self._group_index, columns, copy=True)

    @property
    def N(self) -> int:
        return int(self._groups.counts.sum())

    @property
    def class_(self) -> pd.Series:
        """With `cv=True`, the class of each row under the fit that leaves it out."""
        return self._cross_validated("class")

    @property
    def posterior(self) -> pd.DataFrame:
        """With `cv=True`, the posteriors of each row under the fit that leaves it out."""
        return self._cross_validated("prob")

    def _cross_validated(self, type: str) -> Any:
        if self._left_out is None:
            raise ArgumentError("Leave-one-out results need cv=True. For fitted ones, use predict.")
        choice, posterior = self._left_out.choice, self._left_out.posterior
        labelled = self.training is not None and len(self.training) == len(choice)
        index = self.training.index if labelled and self.training else pd.RangeIndex(len(choice))
        return self._labelled(type, choice if type == "class" else posterior, index)

    def _predict_in_r(self, type: str, frame: ModelFrame, rng: Rng, **options: Any) -> np.ndarray:
        frame.refuse_infinite(self.model)
        part = "posterior" if type == "prob" else type
        value = self._script.call("predict_groups", rng, self.handle, frame, part, **options)
        return value.codes() if type == "class" else value.floats()

    def _labelled(self, type: str, result: np.ndarray, index: Any) -> Any:
        """Results by group as results by level. A level without rows has probability 0."""
        classes = self._groups.classes
        if type == "class":
            return self.design.classes(np.append(classes, -1).take(result), index)
        return self.design.by_class(result, index, classes)

    def _rows(self, data: Any) -> ModelFrame:
        frame = super()._rows(data)
        require_room(len(frame), len(self._groups.classes))
        return frame

    def _prior(self, prior: Any) -> np.ndarray:
        """The prior that an argument of `predict` means."""
        labels = self._groups.labels(self.design)
        return self._groups.prior if prior is None else read_prior(prior, labels)

    def _groups_text(self) -> str:
        groups, labels = self._groups, self._groups.labels(self.design)
        means = number_matrix(labels, column_names(self.design), groups.means)
        prior = named_vector(labels, groups.prior)
        return (
            f"Call:\n{self.call}\n\nPrior probabilities of groups:\n{prior}\n\n"
            f"Group means:\n{means}"
        )

    def tidy(self) -> pd.DataFrame:
        """One row for each class and term, with the class's prior and mean."""
        groups, terms = self._groups, column_names(self.design)
        return pd.DataFrame(
            {
                "class": self._group_index.repeat(len(terms)),
                "prior": groups.prior.repeat(len(terms)),
                "term": terms * len(groups.classes),
                "mean": groups.means.flatten(),
            }
        )

    def glance(self) -> pd.DataFrame:
        classes, terms = self._groups.means.shape
        return self._glance(classes=classes, terms=terms).assign(nobs=self.N)
