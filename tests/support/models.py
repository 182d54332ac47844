"""Every model with every engine that it has, set to be quick."""

import pytest

from pyrclass.models import MODELS

QUICK = {
    "random_forest": {"ntree": 15},
    "bagging": {"nbagg": 10},
    "gbm": {"n_trees": 15},
    "nnet": {"size": 2, "maxit": 30},
    "knn": {"k": 3},
    "svm": {"probability": True},
}


def case(name, engine):
    return pytest.param(name, engine, marks=[pytest.mark.live_r] * (engine == "r"))


EVERY = [case(name, engine) for name, model in MODELS.items() for engine in model.engines]
EACH = [case(name, model.engines[0]) for name, model in MODELS.items()]


def fit_model(name, engine, data, formula="y ~ .", seed=1):
    return MODELS[name].function(formula, data, engine=engine, seed=seed, **QUICK.get(name, {}))
