"""Drawing from R's stream inside kernels. `state` is `Rng.state`."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel

WORDS = 624
POSITION = 624
ROUNDING = 625
# R never returns 0, and puts this value in its place.
ZERO_UNIFORM = 1.1641532185403984e-10
_WORD_SCALE = 2.0**-32
_LAG = 397


@kernel(inline=True)
def _twisted(word: int, following: int, lagged: int) -> int:
    joined = (np.int64(word) & 0x80000000) | (np.int64(following) & 0x7FFFFFFF)
    return int(np.int64(lagged) ^ (joined >> 1) ^ (-(joined & 1) & 0x9908B0DF))


@kernel
def _refill(state: np.ndarray) -> None:
    # Three stretches, so that no index wraps and the loops vectorise.
    for i in range(WORDS - _LAG):
        state[i] = _twisted(state[i], state[i + 1], state[i + _LAG])
    for i in range(_LAG - 1):
        j = i + WORDS - _LAG
        state[j] = _twisted(state[j], state[j + 1], state[i])
    state[WORDS - 1] = _twisted(state[WORDS - 1], state[0], state[_LAG - 1])


@kernel(inline=True)
def next_word(state: np.ndarray) -> int:
    position = np.int64(state[POSITION])
    if position >= WORDS:
        _refill(state)
        position = np.int64(0)
    state[POSITION] = position + 1
    word = np.int64(state[position])
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return int(word ^ (word >> 18))


@kernel(inline=True)
def uniform(state: np.ndarray) -> float:
    """R's `unif_rand`."""
    return max(next_word(state) * _WORD_SCALE, ZERO_UNIFORM)


@kernel(inline=True)
def skip_draws(state: np.ndarray, count: int) -> None:
    """Advance as `count` uniforms would, without computing them."""
    position = np.int64(state[POSITION]) + count
    while position > WORDS:
        _refill(state)
        position -= WORDS
    state[POSITION] = position


@kernel(inline=True)
def index_draw(state: np.ndarray, size: int) -> int:
    """One of 0 to `size` - 1, as `sample` picks it under the stream's sample kind."""
    if state[ROUNDING]:
        value = uniform(state)
        if size > 0x7FFFFFFF:
            value = (int(value * 2**25) + uniform(state)) / 2**25
        return int(size * value)
    mask = size - 1
    for shift in (1, 2, 4, 8, 16, 32):
        mask |= mask >> shift
    while True:
        candidate = next_word(state) >> 16
        # Another 16 bits are fetched even when the mask needs exactly those already there.
        rest = (mask + 1) >> 16
        while rest:
            candidate = ((candidate << 16) & mask) | (next_word(state) >> 16)
            rest >>= 16
        if candidate & mask < size:
            return candidate & mask
