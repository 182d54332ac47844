import itertools

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated, varied

IRIS, TENNIS = rc.datasets.load("iris"), rc.datasets.load("play_tennis")
CRITERIA = ("gini", "entropy", "misclass", "gain_ratio")
MISSING = ("drop", "impute", "level", "both", "surrogate")
PRUNING = ("none", "holdout", "cost_complexity", "error")

# x parts 4 rows from 2, and its median is 3.5. z nearly follows x, and the last row has no x.
GAP = pd.DataFrame(
    {"x": [1, 2, 3, 4, 8, 9, np.nan], "z": [1, 1, 2, 2, 8, 1.5, 9], "y": list("aaaabbb")}
)


def test_id3_grows_quinlans_tree():
    rules = rc.decision_tree("play ~ .", TENNIS, preset="id3").rules()
    assert dict(zip(rules["rule"], rules["prediction"], strict=True)) == {
        "outlook = overcast": "yes",
        "outlook = rainy & wind = strong": "no",
        "outlook = rainy & wind = weak": "yes",
        "outlook = sunny & humidity = high": "no",
        "outlook = sunny & humidity = normal": "yes",
    }


def best_gain_by_trying_all(column, y, criterion, least):
    if isinstance(column.dtype, pd.CategoricalDtype) and not column.cat.ordered:
        levels = list(column.cat.categories)
        groups = (itertools.combinations(levels, size) for size in range(1, len(levels)))
        sides = [column.isin(group).to_numpy() for group in itertools.chain(*groups)]
    else:
        sides = [(column <= value).to_numpy() for value in column.dropna().unique()]
    known, codes = column.notna().to_numpy(), y.cat.codes.to_numpy()
    tables = (
        np.array([np.bincount(codes[rows & known], minlength=4) for rows in (side, ~side)])
        for side in sides
    )
    gains = [
        rc.split_gain(table, criterion) for table in tables if table.sum(axis=1).min() >= least
    ]
    return max(gains, default=np.nan) * known.mean()


@pytest.mark.parametrize("seed", range(24))
def test_each_predictors_split_is_the_best_there_is(seed):
    data = varied(seed, rows=50, numeric=2, factors=1, ordered=1, missing=0.1 * (seed % 2))
    criterion, least = CRITERIA[seed % 3], [1, 7][seed % 5 == 0]
    gains = rc.rank_splits("y ~ .", data, criterion=criterion, min_leaf=least)["gain"]
    expected = [
        best_gain_by_trying_all(data[name], data["y"], criterion, least) for name in gains.index
    ]
    np.testing.assert_allclose(gains, expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_every_combination_gives_a_sound_tree(seed, monkeypatch):
    data = varied(seed, rows=70, missing=0.1 * (seed % 7 > 0), levels=[3, 15][seed % 11 == 0])
    choose = np.random.default_rng(seed).choice
    options = {
        "missing": MISSING[seed % 5],
        "prune": PRUNING[seed % 4],
        "criterion": choose(CRITERIA),
        "nominal": choose(["binary", "multiway"]),
        "search": choose(["plain", "c45"]),
        "linear": seed % 3 == 0,
        "max_depth": 5,
    }
    fit = rc.decision_tree("y ~ .", data, seed=1, **options)
    fit.record.check(fit.design)
    nodes = fit.tidy().set_index("node")
    children = nodes.groupby("parent")["n"].sum().drop(0)
    np.testing.assert_allclose(children, nodes.loc[children.index, "n"], atol=1e-4)
    new = pd.concat([data, data.iloc[:1].where(data.iloc[:1].isna())])
    np.testing.assert_allclose(fit.predict(new, type="prob").sum(axis=1), 1)
    assert len(fit.rules()) == nodes["leaf"].sum() and set(fit.surrogates["node"]) <= set(
        nodes.index
    )
    if options["prune"] != "error":
        for node, first in nodes.groupby("parent")["condition"].first().drop(0).head(3).items():
            assert fit.rank_splits(node)["split"].iloc[0].split(" | ")[0] == first
    if seed < 20:
        monkeypatch.setenv("PYRCLASS_JIT", "never")
        assert_frame_equal(rc.decision_tree("y ~ .", data, seed=1, **options).tidy(), fit.tidy())


@pytest.mark.parametrize(
    ("missing", "sizes", "share_of_b"),
    [
        ("drop", [6, 4, 2], 2 / 6),
        ("impute", [7, 3, 4], 3 / 4),
        ("level", [7, 4, 2, 1], 1),
        ("both", [7, 4 + 4 / 6, 2 + 2 / 6], 4 / 6 * (4 / 6) / (4 + 4 / 6) + 2 / 6),
        ("surrogate", [7, 4, 3], 1),
    ],
)
def test_the_strategies_for_missing_values(missing, sizes, share_of_b):
    formula = "y ~ x + z" if missing == "surrogate" else "y ~ x"
    fit = rc.decision_tree(formula, GAP, missing=missing, max_depth=1)
    assert_close(fit.tidy()["n"], sizes)
    assert fit.predict(GAP.tail(1), type="prob")["b"].item() == pytest.approx(share_of_b)


def test_surrogates_are_listed_and_the_majority_comes_last():
    fit = rc.decision_tree("y ~ .", GAP, max_depth=1)
    assert fit.surrogates.to_numpy().tolist() == [[1, "z <= 5 | z > 5", 5 / 6]]
    assert fit.predict(pd.DataFrame({"x": [None], "z": [None]})).tolist() == ["a"]


def test_being_missing_can_be_the_whole_split():
    data = pd.DataFrame({"x": [1, 1, None, None], "y": list("aabb")})
    assert rc.decision_tree("y ~ x", data, missing="level").predict().tolist() == list("aabb")


def test_a_new_level_counts_as_missing_with_a_warning():
    fit = rc.decision_tree("play ~ outlook", TENNIS, preset="id3")
    with pytest.warns(rc.PyrclassWarning, match="new levels 'snow'"):
        shares = fit.predict(pd.DataFrame({"outlook": ["snow"]}), type="prob")
    assert_close(shares, [[5 / 14, 9 / 14]])


def test_a_new_level_in_the_holdout_counts_as_missing():
    held = TENNIS.astype({"outlook": object})
    options = {"preset": "id3", "prune": "holdout"}
    gaps = rc.decision_tree("play ~ .", TENNIS, holdout=held.replace("sunny", None), **options)
    with pytest.warns(rc.PyrclassWarning, match="new levels 'snow'"):
        new = rc.decision_tree("play ~ .", TENNIS, holdout=held.replace("sunny", "snow"), **options)
    assert_frame_equal(new.tidy(), gaps.tidy())


@pytest.mark.parametrize(("rows", "scale"), [(60, 1), (400, 1e6), (5000, 1)])
def test_one_linear_split_separates_a_diagonal(rows, scale):
    u, v, noise = np.random.default_rng(rows).uniform(size=(3, rows))
    data = pd.DataFrame({"u": u * scale, "v": v, "noise": noise, "y": u + 0.7 * v > 0.9})
    fit = rc.decision_tree("y ~ .", data, linear=True)
    assert len(fit.rules()) == 2 and (fit.predict() == data["y"]).all()
    assert len(rc.decision_tree("y ~ .", data).rules()) > 3


def test_growth_stops_at_size_depth_and_gain():
    data = generated(1, 300, classes=3)

    def grown(**options):
        return rc.decision_tree("y ~ .", data, **options).tidy()

    assert grown()["errors"][grown()["leaf"]].sum() == 0
    assert grown(min_leaf=17)["n"].min() == 17 and grown(max_depth=3)["depth"].max() == 3
    assert (
        grown(min_split=40).query("not leaf")["n"].min()
        >= 40
        > grown().query("not leaf")["n"].min()
    )
    # The gains down the iris tree are 1/3 and 0.39, and then smaller ones.
    assert [
        len(rc.decision_tree("Species ~ .", IRIS, min_gain=g).rules()) for g in (0.34, 0.3)
    ] == [1, 3]


def cheapest(nodes, cost, node=1):
    """The least total `cost` of the leaves of a subtree, and how few leaves attain it."""
    below = [cheapest(nodes, cost, child) for child in nodes["node"][nodes["parent"] == node]]
    split = (round(sum(c for c, _ in below), 9), sum(n for _, n in below)) if below else (np.inf, 0)
    return min((round(cost[node - 1], 9), 1), split)


def test_holdout_pruning_finds_the_best_subtree():
    data = generated(2, 240)
    grown, held = data[:160], data[160:]
    full = rc.decision_tree("y ~ .", grown).tidy()
    reaching = {0: held}
    for node in full.itertuples():
        rows = reaching[node.parent]
        reaching[node.node] = rows.query(node.condition) if node.parent else rows
    errors = [(reaching[node.node]["y"] != node.prediction).sum() for node in full.itertuples()]
    fit = rc.decision_tree("y ~ .", grown, prune="holdout", holdout=held)
    assert ((fit.predict(held) != held["y"]).sum(), len(fit.rules())) == cheapest(full, errors)


def test_a_share_is_held_out_as_by_sample():
    held = rc.sample(IRIS.index, 45, seed=3)
    by_share = rc.decision_tree("Species ~ .", IRIS, prune="holdout", holdout=0.3, seed=3)
    by_hand = rc.decision_tree(
        "Species ~ .", IRIS.drop(held), prune="holdout", holdout=IRIS.loc[held]
    )
    assert_frame_equal(by_share.tidy(), by_hand.tidy())


def test_the_pruning_sequence_holds_the_cheapest_subtrees():
    data = generated(4, 150, factors=1, classes=3)
    full = rc.decision_tree("y ~ .", data, nominal="multiway").tidy()
    fit = rc.decision_tree("y ~ .", data, preset="cart", nominal="multiway", seed=1)
    table = fit.pruning
    for row in table.itertuples():
        cost, leaves = cheapest(full, full["errors"] / 150 + row.alpha + 1e-7)
        assert leaves == row.leaves and cost == pytest.approx(
            row.error + leaves * row.alpha, abs=1e-5
        )
    least = table.loc[table["cv_error"][::-1].idxmin()]
    near = table[table["cv_error"] <= least["cv_error"] + least["cv_se"]]
    assert len(fit.rules()) == near["leaves"].min() and fit.plot_pruning().has_data()


def test_cross_validation_refits_on_the_folds_of_sample():
    folds = rc.sample(np.arange(150) % 5, seed=2)
    table = rc.decision_tree("Species ~ .", IRIS, preset="cart", folds=5, seed=2).pruning
    for leaves, depth in ((1, 0), (3, 2)):
        fits = (
            rc.decision_tree("Species ~ .", IRIS[folds != k], max_depth=depth) for k in range(5)
        )
        predicted = pd.concat(fit.predict(IRIS[folds == k]) for k, fit in enumerate(fits))
        wrong = (predicted.sort_index() != IRIS["Species"]).mean()
        assert table.set_index("leaves")["cv_error"][leaves] == pytest.approx(wrong)


def test_held_out_rows_take_surrogates_where_their_level_is_new():
    """A column with nothing in it can change nothing, although it makes the rows incomplete."""
    data = generated(6, 200, factors=2, levels=9)
    plain, padded = (
        rc.decision_tree("y ~ .", rows, preset="cart", seed=1).pruning
        for rows in (data, data.assign(empty=np.nan))
    )
    assert_frame_equal(plain, padded)


def test_threads_do_not_change_the_tree(monkeypatch):
    data, tables = generated(5, 3000, factors=1, missing=0.05), []
    for threads in "12":
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        tables.append(
            rc.decision_tree("y ~ .", data, preset="cart", missing="both", seed=1).pruning
        )
    assert_frame_equal(*tables, check_exact=True)


def test_a_very_deep_tree_needs_no_recursion():
    data = pd.DataFrame({"x": np.arange(1500), "y": np.arange(1500) % 2})
    fit = rc.decision_tree("y ~ x", data)
    assert fit.tidy()["depth"].max() == 1499 and (fit.predict() == data["y"]).all()


def test_an_identifier_is_refused_for_multiway_splits():
    with pytest.raises(rc.DataError, match=r"'day' looks like an identifier.*- day"):
        rc.decision_tree("play ~ .", TENNIS.assign(day=TENNIS.index.astype(str)), preset="id3")


def test_c45_warns_of_a_scale_that_it_cannot_see():
    with pytest.warns(rc.PyrclassWarning, match="Rescale"):
        rc.decision_tree("Species ~ I(Petal.Width / 1e7)", IRIS, preset="c45")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "C5"}, "preset must be one of"),
        ({"folds": 5}, 'only with prune="cost_complexity"'),
        ({"prune": "holdout", "holdout": 1}, "leaves none"),
        ({"preset": "c45", "confidence": 0.9}, "at most 0.5"),
        ({"engine": "r"}, "no R engine"),
        ({"formula": "Sepal.Width ~ ."}, "use rpart or tree"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.decision_tree(**{"formula": "Species ~ .", "data": IRIS} | options)


def test_the_engine_setting_does_not_stop_it(monkeypatch):
    monkeypatch.setenv("PYRCLASS_ENGINE", "r")
    assert rc.decision_tree("Species ~ .", IRIS).engine == "native"
