"""Lower bounds on distances in single precision, which rule out most training rows cheaply."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.threads import blocks

# A product of this size stays in the cache.
TILE_ROWS, TILE_COLUMNS = 128, 192
_BLOCK_TILES = 32
# Larger values could overflow, so a row with one is compared exactly with every training row.
_LARGEST = 1e15
_UNDERFLOW = 1e-30


class Screen:
    """The training rows in tiles. Each bound has room for all the rounding that went into it.

    For the Euclidean distance, the product of (a, 1) and (-2 b, |b|^2) is |a - b|^2 - |a|^2.
    A row may be skipped if its bound exceeds its distance limit times `stretch`, plus a margin.
    """

    def __init__(self, train: np.ndarray, is_gower: bool) -> None:
        n, width = train.shape
        self.is_gower, self.slack = is_gower, min(1.0, (width + 8) * 2.0**-22)
        self.centre, self.scale, self.stretch = np.zeros(width), 1.0, width * (1 + self.slack)
        if not is_gower:
            sampled = train[:: max(1, n // 256)]
            self.centre = sampled.sum(axis=0) / len(sampled)
            size = max(train.max() - self.centre.min(), self.centre.max() - train.min(), 1e-140)
            self.scale = math.ldexp(1.0, -math.frexp(size)[1])
            self.stretch = self.scale**2 * (1 + self.slack)
        count = -(-n // TILE_COLUMNS)
        self.tiles = np.empty((count, width + (not is_gower), TILE_COLUMNS), np.float32)
        for part in blocks(count, _BLOCK_TILES):
            self._fill(
                self.tiles[part], train[part.start * TILE_COLUMNS : part.stop * TILE_COLUMNS]
            )

    def _fill(self, tiles: np.ndarray, points: np.ndarray) -> None:
        padded = np.zeros((len(tiles) * TILE_COLUMNS, tiles.shape[1]), np.float32)
        if self.is_gower:
            padded[: len(points)] = points
        else:
            moved = (points - self.centre) * self.scale
            padded[: len(points), :-1] = -2 * moved
            padded[: len(points), -1] = np.einsum("ij,ij->i", moved, moved) * (1 - self.slack)
            padded[len(points) :, -1] = _LARGEST
        tiles[:] = padded.reshape(len(tiles), TILE_COLUMNS, -1).transpose(0, 2, 1)

    def queries(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The test rows as they enter the bounds, and the margin of each."""
        near = np.ones((len(points), self.tiles.shape[1]), np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            moved = (points - self.centre) * self.scale
            squares = np.einsum("ij,ij->i", moved, moved)
            if self.is_gower:
                margins = self.slack * (np.abs(moved).sum(axis=1) + 2 * moved.shape[1])
            else:
                margins = _UNDERFLOW - squares * (1 - self.slack)
            far = squares > _LARGEST**2
            moved[far], margins[far] = 0, np.inf
        near[:, : moved.shape[1]] = moved
        return near, margins
