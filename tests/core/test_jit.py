import shutil
from pathlib import Path

import pyrclass as rc
from tests.support.plain_r import reference
from tests.support.process import finish, run_python, start_python

DRAW = "import pyrclass as rc; print(rc.sample(range(1, 151), 100, seed=42).tolist())"
EXPECTED = str(reference("stream")["rejection"]["pool"])


def compiled(cache, code=DRAW, **environment):
    return start_python(code, PYRCLASS_JIT="always", PYRCLASS_CACHE_DIR=cache, **environment)


def test_two_processes_compile_at_once_and_a_third_finds_the_cache(tmp_path):
    first, second = map(finish, [compiled(tmp_path), compiled(tmp_path)])
    assert first[0] == second[0] == EXPECTED
    assert "compiling" in first[1] + second[1]
    assert finish(compiled(tmp_path)) == (EXPECTED, "")


def test_without_a_writable_cache_it_compiles_and_leaves_the_package_alone(tmp_path):
    shutil.copytree(
        Path(rc.__file__).parent,
        tmp_path / "pyrclass",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (tmp_path / "file").touch()
    before = set(tmp_path.rglob("*"))
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); {DRAW}"
    process = compiled(tmp_path / "file" / "cache", code, PYTHONDONTWRITEBYTECODE=1)
    assert finish(process)[0] == EXPECTED
    assert set(tmp_path.rglob("*")) == before


def test_a_change_in_a_callee_of_another_file_is_seen(tmp_path):
    head = "from pyrclass.core.jit import kernel\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import g\n@kernel\ndef f(): return g()")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import outer; print(outer.f())"
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"{head}@kernel\ndef g(): return {value}")
        assert finish(compiled(tmp_path / "cache", code))[0] == value


def test_a_first_small_call_needs_no_numba():
    assert (
        run_python(f"{DRAW}; import sys; assert 'numba' not in sys.modules", PYRCLASS_JIT="")
        == EXPECTED
    )


def test_compiling_leaves_the_collector_and_the_users_own_numba_as_they_were(tmp_path):
    code = f"""
        import gc, numba
        {DRAW}
        half = numba.njit(lambda x: max(x, 0) / 2)
        print(gc.isenabled(), numba.njit(lambda x: half(x) + 1)(5), half(7))
    """
    assert finish(compiled(tmp_path, code))[0] == f"{EXPECTED}\nTrue 3.5 3.5"


def test_a_middling_call_is_spared_the_compiler_once_on_a_machine(tmp_path):
    code = """
        import sys, pyrclass as rc
        print(rc.sample(range(9), 50_000, replace=True, seed=1).sum(), "numba" in sys.modules)
    """
    runs = [run_python(code, PYRCLASS_JIT="", PYRCLASS_CACHE_DIR=tmp_path) for _ in range(2)]
    (total, first), (same, second) = map(str.split, runs)
    assert (total, first, second) == (same, "False", "True")
