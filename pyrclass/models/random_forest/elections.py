"""From votes to classes. R holds a running contest for every row, after every tree."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import buffer, kernel
from pyrclass.core.rng_kernels import skip_draws
from pyrclass.models.random_forest.growing.contest import contest

_TIED = -1


@kernel(inline=True)
def _score(votes: np.ndarray, cutoff: np.ndarray | None, scores: np.ndarray) -> None:
    """No `cutoff` stands for equal ones, under which the votes are in the same order."""
    total = 0.0
    for k in range(len(votes)):
        scores[k] = votes[k]
        total += scores[k]
    if cutoff is not None:
        for k in range(len(cutoff)):
            scores[k] = scores[k] / total / cutoff[k]


@kernel(inline=True)
def _count_draws(scores: np.ndarray) -> tuple[int, int]:
    best, draws, leaders, winner = scores[0], 0, 0, 0
    for k in range(len(scores)):
        draws += scores[k] >= best
        best = scores[k] if scores[k] > best else best
    for k in range(len(scores)):
        leaders += scores[k] == best
        winner += k * (scores[k] == best)
    return (winner, draws) if leaders == 1 else (0, _TIED)


@kernel(inline=True)
def _forecast(votes: np.ndarray, cutoff: np.ndarray | None, scores: np.ndarray) -> tuple[int, int]:
    """The winner and the number of draws, which are fixed unless the highest score is tied."""
    if cutoff is not None:
        _score(votes, cutoff, scores)
        return _count_draws(scores)
    return _count_draws(votes)


@kernel(inline=True)
def _hold(
    votes: np.ndarray, cutoff: np.ndarray | None, winners: np.ndarray, draws: np.ndarray,
    scores: np.ndarray, state: np.ndarray,
) -> None:  # fmt: skip
    pending = 0
    for row in range(len(votes)):
        if draws[row] == _TIED:
            skip_draws(state, pending)
            _score(votes[row], cutoff, scores)
            pending, winners[row] = 0, contest(scores, len(scores), 0.0, False, state)[1]
        else:
            pending += int(draws[row])
    skip_draws(state, pending)


@kernel
def vote(
    rows: np.ndarray, leaves: np.ndarray, labels: np.ndarray, truth: np.ndarray, votes: np.ndarray,
    cutoff: np.ndarray | None, winners: np.ndarray, draws: np.ndarray, scores: np.ndarray,
    state: np.ndarray, errors: np.ndarray,
) -> None:  # fmt: skip
    """Add a tree's votes for `rows`, and hold the election of every row that has any.

    `errors` gets the share of those rows that are wrong, overall and in each class of `truth`.
    """
    # Counting is a pass of its own, so that the processor can fetch many rows at once.
    for i in range(len(rows)):
        votes[rows[i], np.uint32(labels[leaves[i]])] += 1
    for i in range(len(rows)):
        row = rows[i]
        winners[row], draws[row] = _forecast(votes[row], cutoff, scores)
    _hold(votes, cutoff, winners, draws, scores, state)
    for k in range(len(scores)):
        scores[k] = errors[k + 1] = 0.0
    for row in range(len(truth)):
        if winners[row] >= 0:
            scores[truth[row]] += 1
            if winners[row] != truth[row]:
                errors[truth[row] + 1] += 1
    wrong = counted = np.float64(0)
    for k in range(len(scores)):
        wrong, counted = wrong + errors[k + 1], counted + scores[k]
        errors[k + 1] /= scores[k]
    errors[0] = wrong / counted


@kernel
def _elect_all(
    votes: np.ndarray, cutoff: np.ndarray | None, winners: np.ndarray, draws: np.ndarray,
    scores: np.ndarray, state: np.ndarray,
) -> None:  # fmt: skip
    for row in range(len(votes)):
        winners[row], draws[row] = _forecast(votes[row], cutoff, scores)
    _hold(votes, cutoff, winners, draws, scores, state)


def unequal(cutoff: np.ndarray) -> np.ndarray | None:
    """`cutoff` in the form that the kernels take."""
    return None if (cutoff == cutoff[0]).all() else cutoff.copy()


def elect(votes: np.ndarray, cutoff: np.ndarray, state: np.ndarray) -> np.ndarray:
    """The class of each row of `votes`."""
    winners, draws = np.empty((2, len(votes)), np.int32)
    scores = np.empty(len(cutoff))
    _elect_all(buffer(votes, np.int32), unequal(cutoff), winners, draws, scores, state)
    return winners
