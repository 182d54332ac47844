import pytest

import pyrclass as rc
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = pytest.mark.live_r


@pytest.mark.parametrize("seed", range(120))
def test_generated_data(seed):
    data = varied(seed, missing=0.05 * (seed % 2), rows=60 + seed // 2)
    if seed % 4 == 0 and "f1" in data:
        data["f1"] = data["f1"].astype(object)
    options = {
        "laplace": [0, 1, 0.3][seed % 3],
        "bins": 3 if seed % 5 == 0 else None,
        "r_defects": "keep" if seed % 8 < 3 else "fix",
    }
    formula = "y ~ . + I(x1 > 0) + exp(x1)" if seed % 7 == 0 else "y ~ ."
    # Every third row is stretched, some of them until densities underflow.
    new = data.assign(x1=data["x1"].where(data.index % 3 > 0, data["x1"] * 30)).head(60)
    comparison = assert_engines_agree(rc.naive_bayes, formula, data, newdata=new, **options)
    assert comparison.table["difference"].max() < 1e-12


@pytest.mark.parametrize("seed", range(30))
def test_exact_ties_go_as_in_r(seed):
    data = generated(seed, 12, numeric=seed % 2, factors=4, levels=2, decimals=0)
    data["y"] = ["a", "b", "c"] * 4
    assert_engines_agree(rc.naive_bayes, "y ~ .", data, laplace=seed % 3)


@pytest.mark.parametrize(("rows", "columns"), [(30, 300), (30_000, 8)])
def test_wide_and_tall_data(rows, columns):
    data = generated(1, rows, columns, factors=1, classes=3, missing=0.01)
    data = data.assign(x1=data["x1"] + 1e4, x2=0.1)
    assert_engines_agree(rc.naive_bayes, "y ~ .", data, newdata=data.head(100))
