"""Memory over 2,000 fits in each engine: python -m benchmarks.endurance."""

from __future__ import annotations

import gc
import itertools
import warnings

import psutil

from benchmarks.data import generated
from benchmarks.peers import ENTRIES
from pyrclass.models import MODELS

FITS = 2000
WARM_UP = 300


def megabytes_gained(engine: str) -> float:
    names = itertools.cycle(name for name, model in MODELS.items() if engine in model.engines)
    sizes = []
    for count in (WARM_UP, FITS):
        for seed, name in zip(range(count), names, strict=False):
            data, options = generated(seed, 150, 4), ENTRIES[name].options
            MODELS[name].function("y ~ .", data, engine=engine, seed=seed, **options).predict(data)
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return sizes[1] - sizes[0]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for engine in ("native", "r"):
        print(f"{engine}: {megabytes_gained(engine):+.1f} MB over {FITS:,} fits")
