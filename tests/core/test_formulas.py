import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.core.levels import collate, level_label
from pyrclass.core.model_matrix import column_names, model_matrix
from pyrclass.core.new_frame import new_frame
from pyrclass.core.r_format import format_numbers
from pyrclass.core.training_frame import model_frame
from tests.support.checks import assert_close
from tests.support.plain_r import reference

R = reference("formulas")
DATA = pd.DataFrame(R["data"]).astype(
    {
        "f": pd.CategoricalDtype(["b", "a", "c"]),
        "o": pd.CategoricalDtype(["low", "mid", "high", "top"], ordered=True),
    }
)


@pytest.mark.parametrize("formula", R["formulas"])
def test_the_model_matrix_is_rs(formula):
    frame, expected = model_frame(formula, DATA), R["formulas"][formula]
    assert frame.design.term_labels == expected["terms"]
    assert column_names(frame.design) == expected["names"]
    assert_close(model_matrix(frame).T, expected["matrix"], 1e-13)
    assert_close(frame.y, expected["response"], 1e-15)


@pytest.mark.parametrize("formula", R["formulas"])
def test_one_new_row_is_coded_as_it_was_in_training(formula):
    frame = model_frame(formula, DATA)
    row = new_frame(frame.design, DATA.tail(1).iloc[:, ::-1].astype({"f": str, "o": str}))
    assert_close(model_matrix(row)[:, 0], R["formulas"][formula]["matrix"][-1], 1e-13)


def test_text_sorts_and_numbers_read_as_in_r():
    assert collate(R["labels"]) == R["sorted"]
    assert [level_label(float(number)) for number in R["numbers"]] == R["number_labels"]
    assert [format_numbers(vector) for vector in R["vectors"]] == R["formatted"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y + x", "needs a ~"),
        ("y ~ x +", "ends"),
        ("y ~ system('ls')", r"system\(\) is not supported"),
        ("y ~ X", "Did you mean 'x'"),
        ("y ~ x + 2", "not a term"),
        ("y ~ log(f)", "needs numbers"),
        ("y ~ I(x - mean(x))", "each batch"),
        ("y ~ as.numeric(factor(g))", "each batch"),
        ("y ~ " + "(" * 5000 + "x" + ")" * 5000, "nest"),
        ("y ~ " + "*".join(f"I(x + {j})" for j in range(40)), "too many terms"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_formulas_name_the_cause(formula, message):
    with pytest.raises(rc.PyrclassError, match=message):
        model_frame(formula, DATA)
