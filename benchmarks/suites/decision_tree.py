"""decision_tree and c50, from the DataFrame to the fit.

Weka's J48 is timed only if PYRCLASS_WEKA_RSCRIPT names an Rscript that has RWeka and jsonlite.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import pandas as pd
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, letters, numbers


def _ours(frame: pd.DataFrame, preset: str, **options: Any) -> Any:
    return rc.decision_tree("y ~ .", frame, preset=preset, seed=1, **options)


def _one_tree(frame: pd.DataFrame, criterion: str = "gini") -> Any:
    return DecisionTreeClassifier(criterion=criterion, random_state=1).fit(*numbers(frame))


def _eleven_trees(frame: pd.DataFrame) -> Any:
    """The least that cross-validation needs: the trees, without any pruning."""
    folds = KFold(10, shuffle=True, random_state=1).split(frame)
    return [_one_tree(frame), *(_one_tree(frame.iloc[rows]) for rows, _ in folds)]


def cases(quick: bool) -> Iterator[Case]:
    weka = os.environ.get("PYRCLASS_WEKA_RSCRIPT")
    sets = {"150 x 4": generated(21, 150, 4, classes=3), "letters, 20,000 x 16": letters()}
    if not quick:
        sets["20,000 x 12, factors and gaps"] = generated(22, 20_000, 6, 6, levels=6, missing=0.05)
        sets["100,000 x 20"] = generated(23, 100_000, 20, classes=3)
    for label, frame in sets.items():
        c45 = Case(
            'decision_tree "c45"',
            label,
            partial(_ours, frame, "c45"),
            {"scikit-learn, entropy, unpruned": partial(_one_tree, frame, "entropy")},
            {"J48": "RWeka::J48(y ~ ., d, na.action = na.pass)"} if weka else {},
            {"d": frame},
            # Starting Java is not part of the job.
            'options(java.parameters = "-Xmx4g"); RWeka::J48(Species ~ ., iris)',
        )
        # The runner times a case before it asks for the next, so only this one meets that Rscript.
        with mock.patch("tests.support.plain_r.rscript", return_value=weka):
            yield c45
        single = {"scikit-learn, one tree": partial(_one_tree, frame)}
        yield Case(
            'decision_tree "cart", unpruned',
            label,
            partial(_ours, frame, "cart", prune="none"),
            single,
        )
        # On the largest set, eleven trees would take most of the suite's time.
        all_folds = (
            {"scikit-learn, 11 trees": partial(_eleven_trees, frame)}
            if len(frame) < 100_000
            else {}
        )
        yield Case(
            'decision_tree "cart", pruned by 10 folds',
            label,
            partial(_ours, frame, "cart"),
            single | all_folds,
        )
    frame = generated(24, 10_000, 10, 2, classes=3)
    yield Case(
        "c50, R engine",
        "10,000 x 12",
        partial(rc.c50, "y ~ .", frame),
        r={"R": "C50::C5.0(y ~ ., d)"},
        frames={"d": frame},
    )
