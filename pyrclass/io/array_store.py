"""The numbered .npy members of a saved model."""

from __future__ import annotations

import math
import zipfile
from typing import Any

import numpy as np
from numpy.lib import format as npy

from pyrclass.core.errors import DataError

_KINDS = "biuf"


def member(name: str) -> zipfile.ZipInfo:
    """It has no time of writing, so that one model always gives the same bytes."""
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o644 << 16
    return info


class ArrayStore:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._used: set[str] = set()

    def put(self, array: np.ndarray) -> str:
        if array.dtype.kind not in _KINDS:
            raise DataError(f"An array of {array.dtype} cannot be saved.")
        name = f"arrays/{len(self._used)}.npy"
        self._used.add(name)
        with self._archive.open(member(name), "w", force_zip64=True) as file:
            npy.write_array(file, np.asarray(array, order="C"), (1, 0), allow_pickle=False)
        return name

    def get(self, name: Any) -> np.ndarray:
        """A read-only array. Each is read once, so memory cannot outgrow the archive."""
        if name in self._used:
            raise DataError(f"It is damaged: {name} is used twice.")
        self._used.add(name)
        with self._archive.open(name) as file:
            npy.read_magic(file)
            shape, is_fortran, dtype = npy.read_array_header_1_0(file)
            size = self._archive.getinfo(name).file_size - file.tell()
            if dtype.kind not in _KINDS or is_fortran or math.prod(shape) * dtype.itemsize != size:
                raise DataError(f"It is damaged: {name} is not the array of numbers it should be.")
            values = np.frombuffer(file.read(size), dtype).reshape(shape)
        values = values.astype(dtype.newbyteorder("="), copy=False)
        values.flags.writeable = False
        return values
