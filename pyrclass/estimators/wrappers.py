"""Between scikit-learn's `X` and `y` and a model's formula and data."""

from __future__ import annotations

import inspect
import numbers
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from pyrclass.core.arguments import INT_MAX, optional_module
from pyrclass.core.columns import as_factor, read_column
from pyrclass.core.errors import DataError
from pyrclass.core.rng import Rng, stream
from pyrclass.core.table import as_frame
from pyrclass.estimators.parameters import constructor, model_options
from pyrclass.models import MODELS

optional_module("sklearn", "sklearn", "pyrclass.estimators")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import check_random_state, validation  # noqa: E402
from sklearn.utils.metaestimators import available_if  # noqa: E402

_RESPONSE = ".outcome"


class Estimator(BaseEstimator):
    """`terms` is the right side of the formula, and `fit_` the model's own result.

    `random_state=n` is `set.seed(n)` before the fit. Every prediction continues that private
    stream from where the fit left it, so repeating one gives the same answer.
    """

    _model: ClassVar[str]
    _binary: ClassVar[bool]
    _missing: ClassVar[bool]
    _options: ClassVar[tuple[str, ...]]
    _fixed: ClassVar[dict[str, Any]]

    def __init_subclass__(
        cls,
        model: str = "",
        binary: bool = False,
        missing: bool = False,
        weighted: bool = True,
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        if model:
            function = MODELS[model].function
            cls._model, cls._binary, cls._missing = model, binary, missing
            options, known = model_options(function), inspect.signature(function).parameters
            cls._options = tuple(options)
            cls._fixed = {"na_action": "fail"} if "na_action" in known and not missing else {}
            cls.__init__ = constructor(cls.__name__, options | dict(defaults or {}))  # type: ignore[method-assign]
            cls.__doc__ = (
                f"{cls.__doc__}\n\n{inspect.getdoc(Estimator)}\n\n{inspect.getdoc(function)}"
            )
            weighted &= "weights" in known
            cls.fit = cls._fit_weighted if weighted else Estimator.fit  # type: ignore[method-assign]
        super().__init_subclass__()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._missing
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model. A DataFrame keeps its factors; `y` is paired with its rows by position."""
        return self._fit_weighted(X, y)

    def _fit_weighted(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model, with `sample_weight` as its `weights`."""
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        data, response = self._predictors(X, fitting=True).copy(deep=False), self._response(y)
        validation.check_consistent_length(data, response)
        self._columns = data.columns
        if _RESPONSE in data.columns:
            raise DataError(f"X has a column {_RESPONSE!r}, which is the name that y gets here.")
        data.insert(len(data.columns), _RESPONSE, response)
        function = MODELS[self._model].function
        options = {name: getattr(self, name) for name in self._options} | self._fixed
        if sample_weight is not None:
            weights = options["weights"] = np.asarray(sample_weight)
            # To scikit-learn a weight of 0 means that the row is not there.
            if weights.shape == (len(data),) and weights.any():
                options["subset"] = weights != 0
        self._rng = self._private_stream()
        self.fit_ = function(f"{_RESPONSE} ~ {self.terms}", data, seed=self._rng, **options)
        return self

    def _private_stream(self) -> Rng:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral | Rng):
            seed = check_random_state(seed).randint(INT_MAX)
        with stream(seed if isinstance(seed, Rng) else int(seed)) as rng:
            return rng.copy()

    def _response(self, y: Any) -> Any:
        raise NotImplementedError

    def _predictors(self, X: Any, fitting: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) or hasattr(X, "__arrow_c_stream__"):
            frame = as_frame(X, "X")
            validation.validate_data(self, frame, reset=fitting, skip_check_array=True)
        else:
            values = validation.validate_data(
                self,
                X,
                reset=fitting,
                ensure_all_finite="allow-nan" if self._missing else True,
                ensure_min_samples=2 if fitting else 1,
            )
            frame = pd.DataFrame(
                values, columns=[f"x{j}" for j in range(values.shape[1])], copy=False
            )
        return (
            frame
            if fitting or frame.columns.equals(self._columns)
            else frame.set_axis(self._columns, axis=1)
        )

    def _predicted(self, X: Any, type: str | None = None) -> Any:
        validation.check_is_fitted(self, "fit_")
        frame = self._predictors(X, fitting=False)
        predicted = self.fit_.predict(frame, type=type, seed=self._rng.copy())
        gaps = np.isnan(predicted.to_numpy()).any(axis=1) if type else predicted.array.isna()
        if lacking := np.count_nonzero(gaps):
            raise DataError(
                f"{self._model} gives no prediction for {lacking} rows, as it does for rows with "
                "missing values. Impute them first, or use fit_.predict."
            )
        return predicted


def _gives_probabilities(estimator: Any) -> bool:
    return bool(getattr(estimator, "probability", True))


class Classifier(ClassifierMixin, Estimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self._binary
        return tags

    def _response(self, y: Any) -> Any:
        # The model gets the levels in R's order, which decides ties and draws.
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            given = pd.Series(y, copy=False)
        else:
            labels = validation.column_or_1d(y, warn=True)
            given = pd.Series(labels if labels.dtype.kind in "OU" else pd.Categorical(labels))
        column = as_factor(read_column(given, "y")).without_unused_levels()
        assert column.categories is not None
        distinct = column.categories.to_numpy()
        floats = distinct if distinct.dtype.kind == "f" else np.empty(0)
        if np.isnan(column.values).any() or np.isinf(floats).any():
            raise DataError("y has NaN or infinite values. Drop those rows.")
        # scikit-learn's own check sorts every row's label, or warns if given the distinct ones.
        if (floats % 1).any():
            raise DataError("Unknown label type: continuous. y holds fractions, not classes.")
        self.classes_, self._positions = np.unique(distinct, return_inverse=True)
        if self._binary and len(self.classes_) > 2:
            raise DataError("Only binary classification is supported. Use MultinomClassifier.")
        if len(self.classes_) < 2:
            raise DataError(f"y has one class, {self.classes_[0]!r}, and two are needed.")
        return pd.Categorical.from_codes(column.codes(), column.categories, validate=False)

    def predict(self, X: Any) -> np.ndarray:
        codes = self._predicted(X).array.codes
        return self.classes_[self._positions[codes]]

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`."""
        return self._predicted(X, "prob").to_numpy()[:, np.argsort(self._positions)]


class Regressor(RegressorMixin, Estimator):
    def _response(self, y: Any) -> Any:
        values = validation.column_or_1d(y, warn=True)
        return validation.check_array(values, ensure_2d=False, dtype=np.float64, input_name="y")

    def predict(self, X: Any) -> np.ndarray:
        return self._predicted(X).to_numpy(copy=True)
