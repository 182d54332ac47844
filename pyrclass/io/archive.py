"""`save` and `load`: a fit as a zip of JSON and .npy arrays. docs/saved-format.md defines it."""

from __future__ import annotations

import json
import os
import typing
import zipfile
from typing import Any, BinaryIO

from pyrclass.core.arguments import flag, public
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.fit import Fit
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.io.array_store import ArrayStore, member
from pyrclass.io.files import MAX_BYTES, PathLike, reading, replacing
from pyrclass.io.record_codec import RecordCodec
from pyrclass.io.validation import check_fit
from pyrclass.models import MODELS

FORMAT_VERSION = 1
MANIFEST = "model.json"
# We do not compress, but a file that was unpacked and zipped again should still open.
_MOST_EXPANSION = 100
_BYTES_PER_JSON_BYTE = 30


@public
def save(fit: Fit[Any], path: PathLike, *, training_data: bool = True) -> None:
    """Write a fit to a file that `load` opens, with or without R. Stands in for `saveRDS`.

    The file holds the training rows of the formula's variables, unless `training_data=False`.
    If saving fails, a file that was already at `path` stays as it was.
    """
    if not isinstance(fit, Fit):
        raise ArgumentError(f"save() takes a fitted model first, not a {type(fit).__name__}.")
    training = fit.training if flag("training_data", training_data) else None
    # A file that `load` would refuse must not take the place of a good one.
    check_fit(fit)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        codec = RecordCodec(ArrayStore(archive))
        manifest = {"format": "pyrclass", "version": FORMAT_VERSION, "model": fit.model}
        manifest |= {"call": fit.call, "engine": fit.engine, "design": codec.encode(fit.design)}
        codec.design = fit.design
        manifest |= {"record": codec.encode(fit.record), "training": codec.encode(training)}
        archive.writestr(member(MANIFEST), json.dumps(manifest, allow_nan=False))
        if file.tell() > MAX_BYTES:
            raise DataError(
                f"The fit takes over {MAX_BYTES // 2**30} GiB. Save it with training_data=False."
            )


@public
def load(path: PathLike) -> Fit[Any]:
    """The fit in a file from `save`. It predicts natively, and no code in the file is run."""
    with reading(path) as file, _opened(file) as archive:
        manifest = _manifest(archive)
        fit_class = MODELS[manifest["model"]].fit_class
        codec = RecordCodec(ArrayStore(archive))
        codec.design = design = codec.decode(manifest["design"], Design, "the design")
        fit = fit_class(
            codec.decode(manifest["record"], _record_class(fit_class), "the record"),
            design,
            codec.decode(manifest["call"], str, "the call"),
            codec.decode(manifest["engine"], str, "the engine"),
            codec.decode(manifest["training"], ModelFrame | None, "the training data"),
        )
        check_fit(fit)
        return fit


def _opened(file: BinaryIO) -> zipfile.ZipFile:
    if file.read(2) != b"PK":
        raise DataError("It is not a file from save(). For a file from R, use read_rds().")
    if not zipfile.is_zipfile(file):
        raise DataError("It ends too early, so it was probably not copied whole.")
    archive = zipfile.ZipFile(file)
    size = sum(info.file_size for info in archive.infolist())
    if size > min(MAX_BYTES, _MOST_EXPANSION * os.fstat(file.fileno()).st_size + 2**24):
        raise DataError(
            f"It expands to {size:,} bytes. The limit is {MAX_BYTES // 2**30} GiB, and "
            f"{_MOST_EXPANSION} times the size of the file."
        )
    # The other methods expand a block in one go, whatever size it claims to have.
    methods = {info.compress_type for info in archive.infolist()}
    if MANIFEST not in archive.namelist() or methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise DataError("It is a zip archive, but not one from save().")
    size += _BYTES_PER_JSON_BYTE * archive.getinfo(MANIFEST).file_size
    require_memory(size, "The model", "Load it on a larger machine.")
    return archive


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(archive.getinfo(MANIFEST).file_size))
    if manifest["format"] != "pyrclass":
        raise DataError("It is a zip archive, but not one from save().")
    if manifest["version"] != FORMAT_VERSION:
        raise DataError(
            f"It has format version {manifest['version']!r}, and this pyrclass reads version "
            f"{FORMAT_VERSION}. Upgrade pyrclass."
        )
    if manifest["model"] not in MODELS:
        raise DataError(f"It holds the unknown model {manifest['model']!r}. Upgrade pyrclass.")
    return manifest


def _record_class(fit_class: type[Fit[Any]]) -> Any:
    """The `X` of `class SomeFit(Fit[X])`."""
    bases = (base for kind in fit_class.__mro__ for base in vars(kind).get("__orig_bases__", ()))
    return next(kind for base in bases for kind in typing.get_args(base) if isinstance(kind, type))
