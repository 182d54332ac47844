import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure

import pyrclass as rc
from pyrclass.trees.sizing import best_position, plot_errors, position_of_size

SIZES = np.array([9, 6, 4, 2, 1])
ERRORS = np.array([10.0, 10.0, 12.0, 12.5, 30.0])
SPREADS = np.array([5.0, 2.0, 1.0, 1.0, 1.0])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("rule", "size"), [("min", 6), ("1se", 4)])
def test_the_smallest_good_tree_is_chosen_in_any_order(step, rule, size):
    sizes = SIZES[::step]
    assert sizes[best_position(sizes, ERRORS[::step], SPREADS[::step], rule)] == size


def test_a_skipped_size_gives_the_next_larger_tree():
    with pytest.warns(rc.PyrclassWarning, match="from 9 to 6"):
        assert position_of_size(SIZES, 7) == 0


@pytest.mark.parametrize("panels", [1, 4])
def test_labels_and_legend_fit_the_width_of_the_axes(panels):
    figure, sizes = Figure((10, 3), layout="constrained"), np.arange(1, 61)
    ax = figure.subplots(1, panels, squeeze=False)[0, 0]
    plot_errors(ax, sizes, 1 / sizes, 0.1 / sizes, 0.0123 / sizes, ("error", "cp"))
    figure.draw_without_rendering()
    for axes in (ax, *ax.child_axes):
        boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
        assert len(boxes) > 2 and all(a.x1 < b.x0 for a, b in itertools.pairwise(boxes))
    assert ax.get_legend().get_window_extent().width < ax.bbox.width
