"""R's random stream: the Mersenne Twister with R's seeding, shared by both engines."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any, TypeAlias

import numpy as np

from pyrclass.core.arguments import INT_MAX, number, one_of, public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.rng_kernels import POSITION, ROUNDING, WORDS, ZERO_UNIFORM

_SAMPLE_KINDS = ("rounding", "rejection")
# R's code for the Mersenne Twister with normal values by inversion.
_KINDS_CODE = 403

# Seeding takes terms 52 to 675 of x -> 69069 x + 1 (mod 2^32). Term j is a_j x + b_j.
_SEED_FACTORS = np.cumprod(np.full(675, 69069, np.uint32), dtype=np.uint32)
_SEED_OFFSETS = np.cumsum(_SEED_FACTORS, dtype=np.uint32) - _SEED_FACTORS + np.uint32(1)


class Rng:
    """A private random stream that starts as R's does after `set.seed(seed)`.

    Pass it as `seed=` to continue one stream across calls. `sample_kind="rounding"` is the
    sampler of R before 3.6.
    """

    def __init__(self, seed: int | None = None, sample_kind: str = "rejection") -> None:
        # The layout that kernels draw from: 624 words, the position, and the sample kind.
        self.state = np.zeros(WORDS + 2, np.uint32)
        self._lock = threading.RLock()
        self._unsaved: tuple[np.ndarray, Rng] | None = None
        self.set_seed(secrets.randbits(31) if seed is None else seed, sample_kind)

    def set_seed(self, seed: int, sample_kind: str = "rejection") -> None:
        start = np.uint32(whole("seed", seed, -INT_MAX) % 2**32)
        kind = one_of("sample_kind", str(sample_kind).lower(), _SAMPLE_KINDS)
        with self._lock:
            self.state[:WORDS] = (_SEED_FACTORS * start + _SEED_OFFSETS)[-WORDS:]
            self.state[POSITION] = WORDS
            self.state[ROUNDING] = kind == "rounding"
            self._unsaved = None

    @property
    def sample_kind(self) -> str:
        return _SAMPLE_KINDS[1 - int(self.state[ROUNDING])]

    @property
    def random_seed(self) -> np.ndarray:
        """The state as R's `.Random.seed`. Assign R's to continue its stream here."""
        head = [_KINDS_CODE + 10000 * _SAMPLE_KINDS.index(self.sample_kind), self.state[POSITION]]
        return np.concatenate([np.array(head, np.int32), self.state[:WORDS].view(np.int32)])

    @random_seed.setter
    def random_seed(self, values: Any) -> None:
        words = np.asarray(values).astype(np.int64)
        if words.shape != (WORDS + 2,) or words[0] % 10000 != _KINDS_CODE:
            raise ArgumentError(
                "random_seed must be the 626 integers of R's .Random.seed, "
                "with the kinds Mersenne-Twister and Inversion."
            )
        position = whole("The position in random_seed", int(words[1]), 0, WORDS)
        with self._lock:
            self.state[:WORDS] = words[2:] % 2**32
            self.state[POSITION] = position or WORDS
            self.state[ROUNDING] = words[0] // 10000 % 10 == 0

    def copy(self) -> Rng:
        """An independent stream at the same point."""
        twin = Rng.__new__(Rng)
        twin.__setstate__(self.__getstate__())
        return twin

    def __getstate__(self) -> np.ndarray:
        with self._lock:
            return self.state.copy()

    def __setstate__(self, state: np.ndarray) -> None:
        self.state, self._lock, self._unsaved = state.copy(), threading.RLock(), None

    def __repr__(self) -> str:
        return f"<Rng, sample_kind={self.sample_kind!r}>"

    def uniforms(self, n: int) -> np.ndarray:
        """The next `n` values of R's `unif_rand`."""
        if n == 0:
            return np.empty(0)
        with self._lock:
            generator = _numpy_generator()
            inner = {"key": self.state[:WORDS].tolist(), "pos": int(self.state[POSITION])}
            generator.state = {"bit_generator": "MT19937", "state": inner}
            words = generator.random_raw(n)
            inner = generator.state["state"]
            self.state[:WORDS], self.state[POSITION] = inner["key"], inner["pos"]
        values = words * 2.0**-32
        values[words == 0] = ZERO_UNIFORM
        return values

    def unsaved(self) -> Rng:
        """The stream that C code sees when it draws without loading or saving R's state.

        Such calls continue from one another, and any ordinary draw discards their progress.
        """
        if self._unsaved is None or not np.array_equal(self._unsaved[0], self.state):
            self._unsaved = (self.state.copy(), self.copy())
        return self._unsaved[1]


Seed: TypeAlias = "int | Rng | None"

_global = Rng()
_per_thread = threading.local()


def _numpy_generator() -> Any:
    # Creating one costs more than a small draw, so each thread keeps its own.
    if not hasattr(_per_thread, "generator"):
        _per_thread.generator = np.random.MT19937(0)
    return _per_thread.generator


@contextlib.contextmanager
def stream(seed: Seed) -> Iterator[Rng]:
    """Hold the stream that a `seed=` argument means, so that no other thread draws from it."""
    if seed is None:
        rng = _global
    else:
        rng = seed if isinstance(seed, Rng) else Rng(seed, _global.sample_kind)
    with rng._lock:
        yield rng


@public
def set_seed(n: int, sample_kind: str = "rejection") -> None:
    """Seed the global stream. Mirrors `set.seed(n, sample.kind = )`.

    Use `sample_kind="rounding"` for numbers printed by R before 3.6 (April 2019).
    """
    _global.set_seed(n, sample_kind)


@public
def runif(n: int, min: float = 0.0, max: float = 1.0, *, seed: Seed = None) -> np.ndarray:
    """Uniform values. Mirrors `runif(n, min, max)`."""
    n, low = whole("n", n), number("min", min)
    high = number("max", max, low)
    with stream(seed) as rng:
        return np.full(n, low) if low == high else low + (high - low) * rng.uniforms(n)


@public
def rnorm(n: int, mean: float = 0.0, sd: float = 1.0, *, seed: Seed = None) -> np.ndarray:
    """Normal values. Mirrors `rnorm(n, mean, sd)`."""
    n, mean, sd = whole("n", n), number("mean", mean), number("sd", sd, 0)
    if sd == 0:
        return np.full(n, mean)
    with stream(seed) as rng:
        pairs = rng.uniforms(2 * n)
    p = (np.floor(2**27 * pairs[0::2]) + pairs[1::2]) / 2**27
    # The standard library has R's quantile algorithm (AS 241); scipy differs in the last bit.
    return mean + sd * np.fromiter(map(NormalDist().inv_cdf, p.tolist()), np.float64, n)
