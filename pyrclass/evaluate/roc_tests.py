"""DeLong's test of two ROC curves, and the AUC of more than two classes."""

from __future__ import annotations

import itertools
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pyrclass.core.arguments import flag, one_of, public
from pyrclass.core.errors import ArgumentError, DataError, warn
from pyrclass.core.r_format import format_number, format_numbers, format_p_values
from pyrclass.core.r_print import named_vector
from pyrclass.core.result import Result
from pyrclass.evaluate.inputs import class_scores, read_classes
from pyrclass.evaluate.roc_curve import Roc, confidence, roc
from pyrclass.evaluate.score_counts import pair_aucs
from pyrclass.evaluate.tables import ratio

_ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


@dataclass(frozen=True, repr=False)
class RocTest(Result):
    """`df` is that of the unpaired test. The interval is two-sided, and for paired curves only."""

    auc1: float
    auc2: float
    statistic: float
    df: float
    p_value: float
    conf_low: float
    conf_high: float
    conf_level: float
    paired: bool
    alternative: str

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(self)])

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"curve": ["roc1", "roc2"], "auc": [self.auc1, self.auc2]})

    def _title(self) -> str:
        return f"DeLong's test for two {'correlated ' * self.paired}ROC curves"

    def __str__(self) -> str:
        statistic, df = (format_number(value, 5, "NaN") for value in (self.statistic, self.df))
        p_value = format_p_values([self.p_value], 4)[0]
        figures = f"Z = {statistic}" if self.paired else f"D = {statistic}, df = {df}"
        interval = [
            f"{format_number(100 * self.conf_level)} percent confidence interval:",
            " " + " ".join(format_numbers([self.conf_low, self.conf_high])),
        ]
        lines = [
            f"\n\t{self._title()}\n\ndata:  roc1 and roc2",
            f"{figures}, p-value {'' if p_value.startswith('<') else '= '}{p_value}",
            "alternative hypothesis: true difference in AUC is "
            f"{_ALTERNATIVES[self.alternative]} 0",
            *interval * self.paired,
            "sample estimates:",
            named_vector(["AUC of roc1", "AUC of roc2"], [self.auc1, self.auc2]),
        ]
        return "\n".join([*lines, ""])


@public
def roc_test(
    roc1: Roc,
    roc2: Roc,
    *,
    paired: bool | None = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> RocTest:
    """Do two AUCs differ? Mirrors `pROC::roc.test(roc1, roc2, method = "delong")`.

    By default the test is paired if both curves have the same rows with the same classes.
    """
    if not (isinstance(roc1, Roc) and isinstance(roc2, Roc)):
        raise ArgumentError("roc_test takes two results of roc().")
    if np.isnan(roc1.var + roc2.var):
        raise DataError("DeLong's test needs at least two rows of each class in each curve.")
    one_of("alternative", alternative, list(_ALTERNATIVES))
    paired, gap = _are_paired(roc1, roc2, paired), roc1.auc - roc2.auc
    spread = np.sqrt(_paired_variance(roc1, roc2) if paired else roc1.var + roc2.var)
    statistic = float(ratio(gap, spread)) if gap else 0.0
    margin, df = special.ndtri(confidence(conf_level)) * spread, np.nan
    if paired:
        below, above = special.ndtr([statistic, -statistic])
    else:
        shares = sum(curve.var**2 / (curve.counts.n - 1) for curve in (roc1, roc2))
        margin, df = np.nan, float(ratio(spread**4, shares))
        below, above = special.stdtr(df, [statistic, -statistic])
    p_value = {"less": below, "greater": above}.get(alternative, 2 * min(below, above))
    low, high = float(gap - margin), float(gap + margin)
    return RocTest(
        roc1.auc,
        roc2.auc,
        statistic,
        df,
        float(p_value),
        low,
        high,
        conf_level,
        paired,
        alternative,
    )


def _are_paired(roc1: Roc, roc2: Roc, paired: bool | None) -> bool:
    if paired is not None and not flag("paired", paired):
        return False
    first, second = roc1.rows.index, roc2.rows.index
    same_rows = first is None or second is None or first.equals(second)
    if same_rows and np.array_equal(roc1.rows.is_positive, roc2.rows.is_positive):
        return True
    if paired:
        raise DataError("A paired test needs the same rows and classes in both curves, in order.")
    if first is not None and second is not None and first.isin(second).any():
        warn(
            "The curves share row labels but are not of the same rows in the same order, so the "
            "test is unpaired. Pass paired=False if the samples are independent."
        )
    return False


def _paired_variance(roc1: Roc, roc2: Roc) -> float:
    variance = 0.0
    for positive in (True, False):
        rows = roc1.rows.is_positive == positive
        gaps = _placements(roc1, rows, positive) - _placements(roc2, rows, positive)
        variance += gaps.var(ddof=1) / len(gaps)
    return variance


def _placements(curve: Roc, rows: np.ndarray, positive: bool) -> np.ndarray:
    below = curve.counts.positives_below if positive else curve.counts.negatives_below
    in_order = np.repeat(curve.counts.placements(positive), np.diff(below))
    shares = np.empty(len(in_order))
    shares[np.argsort(curve.rows.score[rows])] = in_order
    return shares


class MulticlassAuc(Result):
    """`auc` is the mean over all pairs of classes, and `tidy()` lists the pairs."""

    def __init__(self, pairs: pd.DataFrame) -> None:
        self._pairs, self.auc = pairs, float(pairs["auc"].mean())

    def __float__(self) -> float:
        return self.auc

    def tidy(self) -> pd.DataFrame:
        return self._pairs.copy()

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([{"auc": self.auc, "pairs": len(self._pairs)}])

    def _title(self) -> str:
        return "Multi-class AUC"

    def __str__(self) -> str:
        return f"Multi-class area under the curve: {format_number(self.auc, 4)}"


@public
def multiclass_auc(
    truth: Any, score: Any, *, direction: str | None = None, na_rm: bool = False
) -> MulticlassAuc:
    """Hand and Till's AUC. Mirrors `pROC::multiclass.roc(response, predictor)$auc`.

    `score` is a frame with a column for each class, as `predict(type="prob")` gives. It may also
    be a single score that is higher for later classes; `direction` is then as in `roc`.
    """
    if isinstance(score, pd.DataFrame):
        if direction is not None:
            raise ArgumentError("direction is for a single score, not for a column for each class.")
        classes, numbers = class_scores(truth, score, na_rm)
        aucs = pair_aucs(classes.codes, numbers)
    else:
        classes = read_classes("truth", truth)
        present, names = np.flatnonzero(classes.counts).tolist(), classes.categories.tolist()
        if len(present) < 2:
            raise DataError("truth has fewer than two classes.")
        aucs = {
            (a, b): roc(
                truth, score, levels=(names[a], names[b]), direction=direction, na_rm=na_rm
            ).auc
            for a, b in itertools.combinations(present, 2)
        }
    pairs = [(*classes.categories[list(pair)], auc) for pair, auc in aucs.items()]
    return MulticlassAuc(pd.DataFrame(pairs, columns=["class1", "class2", "auc"]))
