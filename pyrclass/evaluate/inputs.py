"""True classes, predictions and scores, checked and paired row by row."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag
from pyrclass.core.columns import Column, as_factor, read_column
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.levels import level_label


@dataclass(frozen=True)
class Classes:
    """`codes` are positions in `categories`, with -1 for missing."""

    codes: np.ndarray
    categories: pd.Index

    @property
    def labels(self) -> list[str]:
        return [level_label(value) for value in self.categories.tolist()]

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.categories) + 1)[1:]

    def positions(self, values: Any) -> np.ndarray:
        """Where each of `values` stands among the classes, by label or by value, or else -1."""
        by_label = {label: position for position, label in enumerate(self.labels)}
        by_value = {value: position for position, value in enumerate(self.categories.tolist())}
        found = [by_label.get(level_label(value), by_value.get(value, -1)) for value in values]
        return np.array(found, np.int64)

    def position(self, argument: str, value: Any) -> int:
        found = int(self.positions([value])[0]) if pd.api.types.is_scalar(value) else -1
        if found < 0:
            raise ArgumentError(
                f"{argument} must be one of the classes {listing(self.labels)}, not {value!r}."
            )
        return found

    def take(self, rows: Any) -> Classes:
        return Classes(self.codes[rows], self.categories)

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.categories)


@dataclass(frozen=True)
class Scored:
    """Scores for a two-class problem. `index` is None if neither input had row labels."""

    is_positive: np.ndarray
    score: np.ndarray
    positive: Any
    negative: Any
    index: pd.Index | None


def as_series(name: str, values: Any) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    if hasattr(values, "__arrow_c_stream__") and hasattr(values, "to_pandas"):
        values = values.to_pandas()
    unsuited = isinstance(values, Mapping | set | frozenset) or not isinstance(values, Sized)
    if unsuited or not pd.api.types.is_list_like(values) or getattr(values, "ndim", 1) != 1:
        raise DataError(
            f"{name} must be one value for each row, such as a Series, not a "
            f"{type(values).__name__}{getattr(values, 'shape', '')}."
        )
    return pd.Series(values, copy=False)


def classes_of(column: Column) -> Classes:
    factor = as_factor(column)
    assert factor.categories is not None
    return Classes(factor.codes(), factor.categories)


def read_classes(name: str, values: Any) -> Classes:
    series = as_series(name, values)
    if isinstance(series.dtype, pd.CategoricalDtype):
        classes = Classes(series.array.codes.astype(np.int64), series.dtype.categories)
        # Categories that read alike, such as 1 and "1", go on to be refused.
        if len(set(classes.labels)) == len(classes.categories):
            return classes
    return classes_of(read_column(series, name))


def read_numbers(name: str, values: Any) -> np.ndarray:
    column = read_column(as_series(name, values), name)
    if column.is_factor and column.kind != "ordered":
        raise DataError(
            f'{name} must hold numbers, such as a column of predict(type="prob"), but holds '
            f"{listing(column.levels)}. The true classes come first, then the scores."
        )
    return column.values


def shared_index(**inputs: Any) -> pd.Index | None:
    """The row labels of inputs that belong together. Any mismatch is refused."""
    (first, size), *others = ((name, len(values)) for name, values in inputs.items())
    for name, length in others:
        if length != size:
            raise DataError(f"{first} has {size} rows and {name} has {length}. They must match.")
    labelled = {n: v.index for n, v in inputs.items() if isinstance(v, pd.Series | pd.DataFrame)}
    if not labelled:
        return None
    (first, index), *rest = labelled.items()
    for name, other in rest:
        if not index.equals(other):
            raise DataError(
                f"The indexes of {first} and {name} differ. To pair them by label, pass "
                f"{name}.loc[{first}.index]; to pair them by position, {name}.to_numpy()."
            )
    return index


def complete_rows(na_rm: bool, **missing: np.ndarray) -> Any:
    """What selects the rows without a gap. Gaps are refused unless `na_rm` allows them."""
    na_rm = flag("na_rm", na_rm)
    gaps = np.logical_or.reduce(list(missing.values()))
    for name, mask in missing.items():
        if not na_rm and mask.any():
            raise DataError(
                f"{name} is missing in {np.count_nonzero(mask)} of {len(mask)} rows. Pass "
                "na_rm=True to leave those rows out."
            )
    if gaps.all():
        raise DataError("There are no rows to judge.")
    return ~gaps if gaps.any() else slice(None)


def scored(truth: Any, score: Any, positive: Any, na_rm: bool, levels: Any = None) -> Scored:
    """Pair classes with scores, which may be a frame with a column for each class."""
    classes = read_classes("truth", truth)
    case, control = _two_sides(classes, positive, levels)
    values = classes.categories.tolist()
    if isinstance(score, pd.DataFrame):
        score = score.iloc[:, class_columns(classes, score, [case])[0]]
    numbers = read_numbers("score", score)
    index = shared_index(truth=truth, score=score)
    rows = complete_rows(na_rm, truth=classes.codes < 0, score=np.isnan(numbers))
    if levels is not None:
        rows = ((classes.codes == case) | (classes.codes == control)) & ~np.isnan(numbers)
    is_positive, numbers = classes.codes[rows] == case, numbers[rows]
    if np.isinf(numbers).any():
        raise DataError("score has infinite values. Cap them, or pass probabilities.")
    if is_positive.all() or not is_positive.any():
        side = "Every" if is_positive.any() else "No"
        raise DataError(f"{side} row is of the class {values[case]!r}. Two classes are needed.")
    negative = f"not {values[case]}" if control is None else values[control]
    name = getattr(score, "name", None)
    if positive is None and levels is None and isinstance(name, str) and name == negative:
        warn(
            f"The score is named {name!r}, but the positive class is {values[case]!r}. Pass "
            f"positive={name!r} if a higher score means that class."
        )
    return Scored(
        is_positive, numbers, values[case], negative, None if index is None else index[rows]
    )


def _two_sides(classes: Classes, positive: Any, levels: Any) -> tuple[int, int | None]:
    """The positive class and the negative one, which is None for "all the others"."""
    if levels is not None:
        if positive is not None or not pd.api.types.is_list_like(levels) or len(levels) != 2:
            raise ArgumentError("levels must be (negative, positive), and replaces positive=.")
        control, case = (classes.position("Each of levels", level) for level in levels)
        return case, control
    present = np.flatnonzero(classes.counts).tolist()
    names = listing(classes.categories[present])
    if len(present) < 2:
        held = f"only the class {names}" if present else "no rows with a class"
        raise DataError(f"truth has {held}. Two classes are needed.")
    if positive is None and len(present) > 2:
        raise DataError(
            f"truth has {len(present)} classes: {names}. Pass positive= to judge one against the "
            "rest. The true classes come first, then the scores."
        )
    case = present[1] if positive is None else classes.position("positive", positive)
    others = [code for code in present if code != case]
    return case, others[0] if len(others) == 1 else None


def class_columns(classes: Classes, frame: pd.DataFrame, wanted: Any) -> list[int]:
    """For each of the `wanted` classes, the position of its column in `frame`."""
    found = classes.positions(frame.columns.tolist()).tolist()
    lacking = [classes.labels[code] for code in wanted if found.count(code) != 1]
    if lacking:
        raise DataError(
            f"The scores need one column named for each of {listing(lacking)}, but have "
            f"{listing(frame.columns)}."
        )
    return [found.index(code) for code in wanted]


def class_scores(truth: Any, scores: pd.DataFrame, na_rm: bool) -> tuple[Classes, np.ndarray]:
    """The truth coded by the columns of `scores`, and those columns as a matrix."""
    classes = read_classes("truth", truth)
    shared_index(truth=truth, score=scores)
    present = np.flatnonzero(classes.counts)
    column_of = np.full(len(classes.categories), -1)
    column_of[present] = class_columns(classes, scores, present)
    numbers = np.column_stack([read_numbers("score", column) for _, column in scores.items()])
    rows = complete_rows(na_rm, truth=classes.codes < 0, score=np.isnan(numbers).any(axis=1))
    codes, names = column_of[classes.codes[rows]], scores.columns
    if (codes == codes[0]).all():
        raise DataError(f"truth has only the class {names[codes[0]]!r}. Two classes are needed.")
    return Classes(codes, names), numbers[rows]
