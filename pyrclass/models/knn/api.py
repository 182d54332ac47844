"""`knn`, `knn_cv` and the fitted classifier."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import one_of, public
from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.fit import Fit, call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.models.knn import native, problem, show
from pyrclass.models.knn.native import Election
from pyrclass.models.knn.record import KnnRecord, Rule, coordinate_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("knn", "class")
_TYPES = ("class", "prob", "winner")


@public
def knn(
    formula: str,
    data: Any,
    *,
    k: int = 1,
    l: int = 0,  # noqa: E741
    use_all: bool = True,
    scale: bool | str = False,
    distance: str = "euclidean",
    subset: Any = None,
    na_action: str = "fail",
    engine: str = "auto",
    seed: Seed = None,
) -> KnnFit:
    """Nearest neighbours. With `predict`, mirrors `class::knn(train, test, cl, k, l, use.all = )`.

    `scale` is True or "sd" to standardise by the training rows, or "range". `distance` is
    "euclidean", on the model matrix, or "gower" for mixed columns. Only `predict` takes draws.
    """
    rule = problem.read_rule(k, l, use_all, scale, distance)
    frame = problem.read_frame(formula, data, subset, na_action, rule)
    options = {"k": k, "l": l, "use_all": use_all, "scale": scale, "distance": distance}
    call = call_text(knn, frame.design, **options, subset=subset)
    return fit_frame(frame, problem.within_reach(rule, len(frame)), call, engine)


@public
def knn_cv(
    formula: str,
    data: Any,
    *,
    k: int = 1,
    l: int = 0,  # noqa: E741
    use_all: bool = True,
    type: str = "class",
    scale: bool | str = False,
    distance: str = "euclidean",
    subset: Any = None,
    na_action: str = "fail",
    engine: str = "auto",
    seed: Seed = None,
) -> Any:
    """Each row classified by the others. Mirrors `class::knn.cv(train, cl, k, l, use.all = )`.

    `type` is as in `predict` of `knn`. Any scaling is learnt once, from all rows.
    """
    type, rule = one_of("type", type, _TYPES), problem.read_rule(k, l, use_all, scale, distance)
    frame = problem.read_frame(formula, data, subset, na_action, rule)
    fit = fit_frame(frame, problem.within_reach(rule, len(frame) - 1), "", engine)
    with stream(seed) as rng:
        return _labelled(fit.design, elect(fit, None, type == "prob", rng), type, frame)


def fit_frame(frame: ModelFrame, rule: Rule, call: str, engine: str) -> KnnFit:
    design, engine = frame.design, _SCRIPT.choose(engine)
    if engine == "native":
        return KnnFit(native.fit(frame, rule), design, call, engine, frame)
    handle, value = _SCRIPT.fit("fit_knn", None, frame, rule.is_gower, rule.scaling)
    centres, spreads = value["centres"].floats(), value["spreads"].floats()
    record = KnnRecord(rule, value["points"].floats(), frame.codes, centres, spreads)
    return KnnFit(record, design, call, engine, frame, handle)


def elect(fit: KnnFit, frame: ModelFrame | None, wants_shares: bool, rng: Rng) -> Election:
    """The vote on the complete rows `frame`, or on each training row by the others."""
    record, rule, n_classes = fit.record, fit.record.rule, len(fit.design.levels)
    if frame is not None and not len(frame):
        return Election(np.empty(0, np.int64), np.empty(0), np.empty((0, n_classes)))
    cells = len(record.codes if frame is None else frame) * n_classes
    require_memory(3 * 8 * cells, "The votes", "Use fewer rows or classes.")
    x = None if frame is None else problem.coordinates(frame, rule)
    if x is not None:
        problem.refuse_far(x, fit.design, rule, record.centres, record.spreads)
    if fit.handle is None:
        return native.classify(record, fit.design, x, wants_shares, rng)
    options = (rule.k, rule.least_votes, rule.use_all, wants_shares)
    value = _SCRIPT.call("predict_knn", rng, fit.handle, frame, *options)
    if value.is_null:
        raise DataError(
            "class::knn stops when about 1,000 rows tie as neighbours, and for any k from "
            '500. Pass engine="native", which carries on.'
        )
    shares = value["shares"].floats() if wants_shares else None
    return Election(value["class"].codes(), value["prob"].floats(), shares)


def _labelled(design: Design, election: Election, type: str, frame: ModelFrame) -> Any:
    """The result for all rows of `frame`, of which the complete ones took part in the election."""
    found = {"class": election.choice, "winner": election.best, "prob": election.shares}[type]
    assert found is not None
    result, index = frame.spread(found, -1 if type == "class" else np.nan), frame.index
    if type == "winner":
        return pd.Series(result, index, name="prob")
    return design.classes(result, index) if type == "class" else design.by_class(result, index)


class KnnFit(Fit[KnnRecord]):
    """The training rows, and the rule by which they vote."""

    model = "knn"

    @property
    def k(self) -> int:
        return self.record.rule.k

    @property
    def scaling(self) -> pd.DataFrame:
        """What is subtracted from each column (`center`), and what it is divided by (`scale`)."""
        columns = {"center": self.record.centres, "scale": self.record.spreads}
        return pd.DataFrame(columns, coordinate_names(self.design, self.record.rule))

    @public
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """Mirrors `knn(train, test, cl, k, l, prob, use.all)`, and takes its draws.

        `type` is "class", "prob" for every class's share of the votes, or "winner" for R's
        attribute `prob`, the winner's share. A training row is its own neighbour; see `knn_cv`.
        """
        type, frame = one_of("type", type or "class", _TYPES), self._rows(data)
        complete = problem.complete_rows(frame)
        with stream(seed) as rng:
            election = elect(self, complete, type == "prob", rng)
        return _labelled(self.design, election, type, frame)

    def __str__(self) -> str:
        return show.fit_text(self.record, self.design, self.call)

    def tidy(self) -> pd.DataFrame:
        """One row for each column in the distance, with its scaling."""
        return self.scaling.reset_index(names="term")

    def glance(self) -> pd.DataFrame:
        rule = self.record.rule
        figures = {"k": rule.k, "l": rule.least_votes, "use_all": rule.use_all}
        table = self._glance(**figures, distance=rule.distance, scale=rule.scaling)
        return table.assign(nobs=len(self.record.codes))

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The training rows on the first two columns. `plot_regions` shows the predictions."""
        return show.plot_points(self.record, self.design, ax)
