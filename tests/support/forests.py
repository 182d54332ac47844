"""Seeded forests that between them use every option, on data in which ties are common."""

import numpy as np

from tests.support.generate import varied

KINDS = ("two classes", "regression", "classes", "0/1 regression", "uneven weights", "unsupervised")


def has_uneven_weights(y):
    """Whether R's default weight of some class is not exactly 1."""
    counts = y.value_counts().to_numpy()
    return (counts / len(y) * len(y) / counts != 1).any()


def forest_case(seed):
    """A formula, its data and the options."""
    random, kind = np.random.default_rng([seed, 2]), KINDS[seed % len(KINDS)]
    shape = {"levels": int(random.choice([2, 3, 7, 10, 11, 14, 53]))}
    if kind in ("two classes", "regression", "0/1 regression"):
        shape["classes"] = 2 if kind == "two classes" else 0
    data = varied(seed, rows=int(random.integers(110, 400)), **shape)
    if seed % 5 == 0:
        data["sparse"] = np.maximum(data["x1"].sample(frac=1, random_state=seed).to_numpy() - 1, 0)
    if kind == "0/1 regression":
        data["y"] = (data["y"] > 0).astype(float)
    while kind == "uneven weights" and len(data) > 60 and not has_uneven_weights(data["y"]):
        data = data.iloc[:-1]
    return "~ . - y" if kind == "unsupervised" else "y ~ .", data, _options(kind, data, random)


def _options(kind, data, random):
    n = len(data)
    choices = {
        "mtry": int(random.integers(1, data.shape[1])),
        "nodesize": int(random.integers(1, 12)),
        "maxnodes": int(random.integers(2, 30)),
        "replace": False,
        "sampsize": int(random.integers(30, n)),
        "proximity": True,
        "oob_prox": False,
        "keep_inbag": True,
    }
    if kind != "unsupervised":
        test = data.sample(30, random_state=random).assign(x1=random.normal(size=30))
        choices |= {"weights": random.uniform(0.2, 3, n), "local_imp": True, "xtest": test}
    if "regression" in kind:
        choices |= {"n_perm": 3, "corr_bias": True, "r_defects": "keep"}
    else:
        classes = 2 if kind == "unsupervised" else data["y"].nunique()
        choices["cutoff"] = random.integers(1, 4, classes) / (4 * classes)
        if kind != "uneven weights":
            choices["classwt"] = random.choice([1e-6, 0.3, 1, 2, 7], classes)
    options = {name: value for name, value in choices.items() if random.random() < 0.25}
    if "xtest" in options and random.random() < 0.8:
        options["ytest"] = "y"
    if "classes" in kind and random.random() < 0.3:
        strata = data["y"] if random.random() < 0.5 else (data["x1"] > 0).astype("category")
        options |= {"strata": strata, "sampsize": (strata.value_counts() + 1) // 2}
    return options | {"ntree": int(random.integers(3, 9)), "importance": random.random() < 0.6}
