"""The table of models. Reading it imports none of them."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyrclass.core.fit import Fit


@dataclass(frozen=True)
class Model:
    """`name` is that of the public function and of the folder here.

    `r_class` is the class of R's fit, if `read_rds` can read it. `regression` says whether a
    numeric response gives a regression.
    """

    name: str
    fit_class_name: str
    package: str
    r_class: str = ""
    regression: bool = False
    engines: tuple[str, ...] = ("native", "r")

    def _from_api(self, name: str) -> Any:
        return getattr(importlib.import_module(f"{__name__}.{self.name}.api"), name)

    @property
    def function(self) -> Callable[..., Fit[Any]]:
        return self._from_api(self.name)

    @property
    def fit_class(self) -> type[Fit[Any]]:
        return self._from_api(self.fit_class_name)


MODELS = {
    model.name: model
    for model in (
        Model("lda", "LdaFit", "MASS", "lda"),
        Model("qda", "QdaFit", "MASS", "qda"),
        Model("logistic", "LogisticFit", "stats", "glm"),
        Model("multinom", "MultinomFit", "nnet", "multinom"),
        Model("naive_bayes", "NaiveBayesFit", "e1071", "naiveBayes"),
        Model("knn", "KnnFit", "class"),
        Model("rpart", "RpartFit", "rpart", "rpart", regression=True),
        Model("tree", "TreeFit", "tree", "tree", regression=True),
        Model("decision_tree", "DecisionTreeFit", "", engines=("native",)),
        Model("c50", "C50Fit", "C50", engines=("r",)),
        Model("bagging", "BaggingFit", "ipred", regression=True),
        Model("random_forest", "RandomForestFit", "randomForest", "randomForest", regression=True),
        Model("gbm", "GbmFit", "gbm", regression=True),
        Model("nnet", "NnetFit", "nnet", "nnet", regression=True),
        Model("svm", "SvmFit", "e1071", "svm", regression=True),
    )
}
