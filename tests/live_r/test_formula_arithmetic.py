"""A last bit can move a row across a cut, so terms must equal R's exactly."""

import numpy as np
import pandas as pd
import pytest

from pyrclass.core.training_frame import model_frame
from tests.support.plain_r import run_r

pytestmark = pytest.mark.live_r

TERMS = [
    *(f"{name}(x)" for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "sin", "cos")),
    *(f"log(x, {base})" for base in (2, 3, 10)),
    *(f"x {sign} {right}" for sign in ("^", "%%", "%/%") for right in ("z", 0.3, -3, 2)),
    *(f"round(x, {digits})" for digits in (-1, 0, 3)),
]


def test_arithmetic_equals_rs_to_the_last_bit():
    rng = np.random.default_rng(5)
    edges = [0, 1, -1, 0.5, -2, np.inf, -np.inf, np.nan]
    drawn = np.exp(3 * rng.normal(size=2000)) * rng.choice([1, 1, -1], 2000)
    x = np.concatenate([np.repeat(edges, len(edges)), drawn])
    z = np.concatenate([np.tile(edges, len(edges)), rng.normal(size=2000).round(1)])
    data = pd.DataFrame({"y": 1.0, "x": x, "z": z})
    found = run_r(f"with(d, lapply(list({', '.join(TERMS)}), sprintf, fmt = '%a'))", d=data)
    for term, texts in zip(TERMS, found, strict=True):
        expected = [float.fromhex(text) if isinstance(text, str) else text for text in texts]
        ours = model_frame(f"y ~ I({term})", data, na_action="pass").columns[0]
        np.testing.assert_array_equal(ours, expected, err_msg=term)
