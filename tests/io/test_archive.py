import io
import json
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.generate import generated
from tests.support.models import EACH, fit_model
from tests.support.plain_r import REFERENCE


@pytest.fixture
def fit():
    return rc.lda("School ~ .", rc.datasets.load("painters"), engine="native")


@pytest.fixture
def path(fit, tmp_path):
    rc.save(fit, tmp_path / "fit.pyrclass")
    return tmp_path / "fit.pyrclass"


def rewrite(path, changes, method=zipfile.ZIP_DEFLATED):
    """Each of `changes` makes a member's new content from its old one."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, changes.get(name, bytes)(content))


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(("name", "engine"), EACH)
def test_every_model_comes_back_whole(name, engine, tmp_path):
    data = generated(3, factors=1, ordered=1)
    fit = fit_model(name, engine, data)
    first, second, bare = (tmp_path / file for file in ("first", "second", "bare"))
    rc.save(fit, first)
    rc.save(loaded := rc.load(first), second)
    rc.save(fit, bare, training_data=False)
    assert first.read_bytes() == second.read_bytes()
    assert (type(loaded), str(loaded), loaded.engine) == (type(fit), str(fit), engine)
    pd.testing.assert_frame_equal(loaded.augment(seed=1), fit.augment(seed=1))
    pd.testing.assert_frame_equal(rc.load(bare).augment(data, seed=1), fit.augment(data, seed=1))


def test_training_rows_can_be_left_out(fit, path):
    drawing = fit.training.values(1).tobytes()
    assert b"Da Udine" in path.read_bytes() and drawing in path.read_bytes()
    rc.save(fit, path, training_data=False)
    assert b"Da Udine" not in path.read_bytes() and drawing not in path.read_bytes()
    with pytest.raises(rc.ArgumentError, match="training rows"):
        rc.load(path).predict()


def test_a_failed_save_leaves_the_old_file(fit, path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(rc.FileError, match=r"fit\.pyrclass\. No space left"):
        rc.save(fit, path, training_data=False)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_saving_keeps_links_and_permissions(fit, path):
    path.chmod(0o600)
    (link := path.with_name("link")).symlink_to(path)
    rc.save(fit, link, training_data=False)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert rc.load(path).training is None


def test_wrong_arguments_and_files(fit, path):
    with pytest.raises(rc.ArgumentError, match="fitted model first"):
        rc.save(path, fit)
    for target in (path.parent, path.parent / "absent" / "fit"):
        with pytest.raises(rc.FileError, match="Cannot write"):
            rc.save(fit, target)
    with pytest.raises(rc.FileError, match="No such file"):
        rc.load(path.with_name("absent"))
    with pytest.raises(rc.FileError, match="use read_rds"):
        rc.load(REFERENCE / "rds" / "lda.rds")
    with pytest.raises(rc.FileError, match="open it with load"):
        rc.read_rds(path)


def test_a_file_that_was_zipped_again_opens(fit, path):
    rewrite(path, {})
    assert str(rc.load(path)) == str(fit)


def test_a_cut_or_altered_file_is_refused(fit, path):
    data = path.read_bytes()
    at = data.index(fit.record.svd.tobytes())
    for content in (data[:0], data[:500], data[:-1], data[:at] + b"\1" + data[at + 1 :]):
        path.write_bytes(content)
        with pytest.raises(rc.FileError, match=r"fit\.pyrclass"):
            rc.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "format version 2.*Upgrade"),
        ('"model": "lda"', '"model": "os.system"', "unknown model"),
        ('"LdaRecord"', '"QdaRecord"', "the record has the wrong type"),
        ('"intercept": true', '"intercept": "yes"', "intercept has the wrong type"),
        ("arrays/1.npy", "arrays/0.npy", "used twice"),
        ('"expression": ""', '"expression": "import os"', "unexpected 'os'"),
        ("{", "[" * 100_000, "nested too deeply"),
        ("{", " " * 40_000_000 + "{", "It expands to"),
    ],
    ids=lambda value: value[:20],
)
def test_an_altered_manifest_is_refused(path, old, new, message):
    rewrite(path, {"model.json": lambda text: text.decode().replace(old, new, 1)})
    with pytest.raises(rc.FileError, match=rf"fit\.pyrclass.*{message}"):
        rc.load(path)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_an_altered_array_is_refused_and_no_pickle_is_run(path):
    with zipfile.ZipFile(path) as archive:
        name = json.loads(archive.read("model.json"))["record"]["fields"]["scaling"]["array"]
    touch = Touch(path.with_name("touched"))
    huge = npy(np.ones(2)).replace(b"(2,), }" + b" " * 12, b"(2000000000000,), }")
    for content in (npy(np.array([touch])), pickle.dumps(touch), npy(np.ones((3, 3))), huge):
        rewrite(path, {name: lambda _, content=content: content})
        with pytest.raises(rc.FileError, match=r"fit\.pyrclass.*(damaged|inconsistent)"):
            rc.load(path)
    assert not touch.path.exists()
