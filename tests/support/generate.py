"""Seeded data with a learnable response `y`, for tests and benchmarks."""

import numpy as np
import pandas as pd


def generated(
    seed, rows=120, numeric=3, factors=0, ordered=0, classes=2, levels=4, decimals=None, missing=0.0
):
    """`classes=0` gives a numeric response. Rounding to `decimals` makes ties."""
    random = np.random.default_rng(seed)
    width = max(classes, 1)
    columns, scores = {}, random.normal(size=(rows, width))
    for j in range(numeric):
        values = random.normal(size=rows)
        effect = values if j % 3 else np.abs(values) - 0.8
        scores += effect[:, None] * random.normal(size=width) * 3 / (2 + j)
        columns[f"x{j + 1}"] = values if decimals is None else values.round(decimals)
    for j in range(factors + ordered):
        codes = random.permutation(np.arange(rows) % levels)
        scores += random.normal(size=(levels, width))[codes] * 2 / (2 + j)
        labels = [f"l{level}" for level in range(levels)]
        name = f"f{j + 1}" if j < factors else f"o{j + 1 - factors}"
        columns[name] = pd.Categorical.from_codes(codes, labels, ordered=j >= factors)
    frame = pd.DataFrame(columns)
    if missing:
        frame = frame.mask(random.random(frame.shape) < missing)
    if not classes:
        return frame.assign(y=scores[:, 0] if decimals is None else scores[:, 0].round(decimals))
    labels = [f"c{level}" for level in range(classes)]
    winners = ((scores - scores.mean(axis=0)) / scores.std(axis=0)).argmax(axis=1)
    return frame.assign(y=pd.Categorical.from_codes(winners, labels))


def varied(seed, **fixed):
    """Data whose shape also depends on the seed. `fixed` overrides arguments of `generated`."""
    random = np.random.default_rng([seed, 1])
    shape = {
        "rows": int(random.integers(60, 250)),
        "numeric": int(random.integers(1, 6)),
        "factors": int(random.integers(0, 3)),
        "ordered": int(random.integers(0, 2)),
        "classes": int(random.integers(2, 5)),
        "levels": int(random.integers(2, 7)),
        "decimals": [None, 0, 1][random.integers(3)],
    }
    return generated(seed, **shape | fixed)
