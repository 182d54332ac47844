"""Promises that every model keeps, on ordinary data."""

import html
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import pyrclass as rc
from pyrclass.models import MODELS
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.models import EACH, EVERY, QUICK, fit_model

pytestmark = pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
every = pytest.mark.parametrize(("name", "engine"), EVERY)
each = pytest.mark.parametrize(("name", "engine"), EACH)

DATA = generated(3, 160, numeric=2, factors=1, ordered=1, levels=3)
DATA.index = [f"row {number}" for number in range(len(DATA))]
NEW = generated(4, 30, numeric=2, factors=1, ordered=1, levels=3).drop(columns="y")


@every
def test_one_prediction_for_each_row_on_its_index(name, engine):
    fit = fit_model(name, engine, DATA)
    new = NEW.set_axis(pd.MultiIndex.from_arrays([NEW.index // 2, ["a"] * len(NEW)]))
    new.iloc[1, 0] = new.iloc[2, :] = np.nan
    for rows in (new, new.iloc[:0], new.iloc[:1], new.iloc[2:3]):
        classes, shares = fit.predict(rows), fit.predict(rows, type="prob")
        assert classes.index.equals(rows.index) and shares.index.equals(rows.index)
        assert classes.dtype == DATA["y"].dtype and shares.columns.tolist() == ["c0", "c1"]
        np.testing.assert_allclose(shares.dropna().sum(axis=1), 1)
    complete = fit.predict(new.dropna(), type="prob")
    assert_close(fit.predict(new, type="prob")[new.notna().all(axis=1)], complete)
    assert fit.predict().index.equals(DATA.index)
    assert fit.engine == engine and (fit.predict(DATA) == DATA["y"]).mean() > 0.6


@every
def test_a_regression_gives_floats(name, engine):
    data = generated(5, 160, numeric=2, factors=1, classes=0)
    if not MODELS[name].regression:
        pytest.skip("it only classifies")
    options = QUICK.get(name, {}) | {"nnet": {"linout": True}}.get(name, {})
    options.pop("probability", None)
    fit = MODELS[name].function("y ~ .", data, engine=engine, seed=1, **options)
    assert fit.predict(data).corr(data["y"]) > 0.5
    assert_series_equal(fit.augment(data)[".pred"], fit.predict(data), check_names=False)


@every
def test_the_data_and_the_fit_do_not_touch_each_other(name, engine):
    data = DATA.copy()
    fit = fit_model(name, engine, data)
    text, shares = str(fit), fit.predict(type="prob", seed=1)
    assert_frame_equal(data, DATA)
    data.iloc[:, :2] = 0.0
    scribbled = fit.predict(type="prob", seed=1)
    scribbled.iloc[:] = 0.0
    assert str(fit) == text
    assert_frame_equal(fit.predict(type="prob", seed=1), shares)


@every
def test_new_columns_and_levels_are_matched_by_name(name, engine):
    fit = fit_model(name, engine, DATA)
    changed = NEW.iloc[:, ::-1].assign(
        f1=NEW["f1"].cat.reorder_categories(["l2", "l0", "l1"]), o1=NEW["o1"].astype(str), z="z"
    )
    assert_frame_equal(fit.predict(changed, type="prob", seed=1), fit.predict(NEW, "prob", seed=1))
    with pytest.raises(rc.DataError, match="no column 'x2'"):
        fit.predict(NEW.drop(columns="x2"))


@every
def test_a_seed_is_set_seed_on_a_private_stream(name, engine):
    rc.set_seed(7)
    private = fit_model(name, engine, DATA, seed=7)
    shared = fit_model(name, engine, DATA, seed=None)
    assert_frame_equal(private.predict(NEW, "prob", seed=1), shared.predict(NEW, "prob", seed=1))


@every
def test_pickled_and_saved_fits_predict_the_same(name, engine, tmp_path):
    fit = fit_model(name, engine, DATA)
    rc.save(fit, tmp_path / "fit")
    for copy in (pickle.loads(pickle.dumps(fit)), rc.load(tmp_path / "fit")):
        assert copy.handle is None and str(copy) == str(fit)
        assert_series_equal(copy.predict(NEW, seed=1), fit.predict(NEW, seed=1))
        assert_close(copy.predict(NEW, "prob", seed=1), fit.predict(NEW, "prob", seed=1))


@every
def test_odd_names_change_nothing_and_stay_text(name, engine):
    names = {"x1": "<b>$\\oops$ `1`", "x2": 7, "f1": "stop('no')", "o1": "row.names"}
    levels = ['<script>$\\frac$"', "_c1"]
    data = DATA.rename(columns=names).assign(y=DATA["y"].cat.rename_categories(levels))
    fit, plain = fit_model(name, engine, data), fit_model(name, engine, DATA)
    assert_close(fit.predict(data, "prob", seed=1), plain.predict(DATA, "prob", seed=1))
    page = fit._repr_html_()
    assert "<script" not in page and "<b>" not in page and html.escape(fit.formula) in page
    if engine == MODELS[name].engines[0]:
        fit.plot().figure.canvas.draw()
        fit.plot_regions(resolution=10).figure.canvas.draw()


@each
def test_showing_a_fit_takes_no_draws(name, engine):
    fit = fit_model(name, engine, DATA)
    rc.set_seed(1)
    assert len(fit.glance()) == 1 and len(fit.tidy()) and str(fit)
    assert fit.plot().has_data() and fit.plot_regions("x1", "f1", level="c1").has_data()
    assert rc.runif(1) == rc.runif(1, seed=1)


@each
def test_augment_adds_the_class_and_its_probabilities(name, engine):
    fit = fit_model(name, engine, DATA)
    augmented = fit.augment(NEW, seed=1)
    assert augmented.columns.tolist() == [*NEW, ".pred_class", ".pred_c0", ".pred_c1"]
    assert augmented[".pred_class"].tolist() == fit.predict(NEW, seed=1).tolist()


@each
def test_polars_and_arrow_tables_are_accepted(name, engine):
    polars, arrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    data = DATA.reset_index(drop=True).astype({"f1": str, "o1": str, "y": str})
    expected = fit_model(name, engine, data).predict(data, "prob", seed=1)
    for table in (polars.from_pandas(data), arrow.Table.from_pandas(data)):
        assert_close(fit_model(name, engine, table).predict(table, "prob", seed=1), expected)


@each
def test_eight_threads_give_what_one_gives(name, engine):
    def job(seed):
        return fit_model(name, engine, DATA.iloc[seed:], seed=seed).predict(NEW, "prob", seed=seed)

    with ThreadPoolExecutor(8) as pool:
        for seed, shares in enumerate(list(pool.map(job, range(8)))):
            assert_frame_equal(shares, job(seed), check_exact=True)


@pytest.mark.parametrize("name", MODELS)
def test_the_signature_is_real_and_unknown_arguments_raise(name):
    function = getattr(rc, name)
    assert {"formula", "data", "engine", "seed"} <= set(inspect.signature(function).parameters)
    with pytest.raises(rc.CallError, match="Did you mean 'engine'"):
        function("y ~ .", DATA, Engine="native")
