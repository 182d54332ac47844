"""The preset "c45" against the stored output of tests/reference/weka/j48.R."""

import functools
import re

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference, run_r

BUNDLED = {
    "play_tennis": "play",
    "iris": "Species",
    "painters": "School",
    "kyphosis": "Kyphosis",
    "olive": "area",
    "carseats": "ShelveLoc",
    "titanic": "survived",
    "tips": "day",
    "spam": "type",
}
SETS = [
    pytest.param(name, marks=[pytest.mark.live_r] * (name.removesuffix("_gaps") not in BUNDLED))
    for name in reference("weka/j48")
]
LINE = re.compile(
    r"(?P<indent>(?:\|   )*)(?P<name>.+?) (?P<operator><=|>|=) (?P<value>[^:]+)"
    r"(?:: (?P<label>.+) \((?P<rows>[\d.]+)(?:/(?P<errors>[\d.]+))?\))?"
)


def with_gaps(data):
    rows, columns = np.ogrid[1 : len(data) + 1, 1 : data.shape[1] + 1]
    return data.mask(((rows + columns**2) % 7 == 0) & (data.columns != "y"))


@functools.cache
def mlbench_sets():
    code = (REFERENCE / "weka" / "sets.R").read_text()
    code += """
        lapply(mlbench_sets(), lapply, function(x) {
          list(values = as.numeric(x), levels = levels(x), ordered = is.ordered(x))
        })"""

    def column(values, levels, ordered):
        if not levels:
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values).astype(int) - 1, levels, ordered)

    return {
        name: pd.DataFrame({label: column(**parts) for label, parts in columns.items()})
        for name, columns in run_r(code).items()
    }


def data_set(name):
    plain = name.removesuffix("_gaps")
    if plain not in BUNDLED:
        return mlbench_sets()[name]
    data = rc.datasets.load(plain).drop(columns="region", errors="ignore")
    data["y"] = data.pop(BUNDLED[plain])
    return data if plain == name else with_gaps(data)


@pytest.mark.parametrize("name", SETS)
def test_the_tree_and_its_probabilities_are_those_of_j48(name):
    data, expected = data_set(name), reference("weka/j48")[name]
    fit = rc.decision_tree("y ~ .", data, preset="c45")
    lines = re.findall(r"(?m)^ *\d+\) (.*)", str(fit))[1:]
    for line, wanted in zip(lines, expected["tree"], strict=True):
        ours, theirs = LINE.fullmatch(line), LINE.fullmatch(wanted)
        words = ("indent", "name", "operator", "label", *["value"] * (theirs["operator"] == "="))
        assert ours.group(*words) == theirs.group(*words)
        if theirs["operator"] != "=":
            assert float(ours["value"]) == pytest.approx(float(theirs["value"]), abs=5e-7)
        # The two round an exact half of a hundredth differently.
        for count in ("rows", "errors"):
            assert float(ours[count] or 0) == pytest.approx(float(theirs[count] or 0), abs=0.0101)
    new = with_gaps(data).iloc[np.array(expected["rows"]) - 1]
    assert_close(fit.predict(new, type="prob"), expected["prob"])
