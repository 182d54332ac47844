from dataclasses import replace

import pytest

import pyrclass as rc

pytestmark = pytest.mark.live_r
IRIS = rc.datasets.load("iris")


def tampered(change):
    def model(formula, data, engine, seed):
        fit = rc.lda(formula, data, engine=engine, seed=seed)
        if engine == "native":
            change(fit, seed)
        return fit

    return model


def test_a_small_difference_is_found_and_placed():
    def change(fit, rng):
        fit.record = replace(fit.record, svd=fit.record.svd * [1, 1.000001])

    comparison = rc.compare_engines(tampered(change), "Species ~ .", IRIS)
    assert not comparison
    assert comparison.first_difference.startswith("svd: at position [1]")


def test_an_extra_draw_is_found():
    comparison = rc.compare_engines(tampered(lambda fit, rng: rng.uniforms(1)), "Species ~ .", IRIS)
    assert comparison.first_difference.startswith("stream after fitting")


def test_comparing_leaves_the_stream_where_it_was():
    rc.set_seed(1)
    assert rc.compare_engines("lda", "Species ~ .", IRIS)
    assert rc.runif(1) == rc.runif(1, seed=1)
