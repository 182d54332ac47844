import ast
from pathlib import Path

import pytest

import pyrclass as rc
from pyrclass.models import MODELS
from tests.support.process import run_python

PACKAGE = Path(rc.__file__).parent
SHARED = {"trees", "discriminant", "network", "scales"}
MAY_IMPORT = {
    "core": set(),
    "bridge": {"core"},
    "datasets": {"core"},
    **{part: {"core"} for part in SHARED},
    "models": {"core", "bridge", *SHARED},
    "evaluate": {"core", "models"},
    "io": {"core", "models"},
    "theory": {"core", "trees", "models"},
    "diagnosis": {"core", "bridge", "models"},
    "estimators": {"core", "models"},
    "cli": {"core", "models", "io", "evaluate", "diagnosis", "datasets"},
    "__main__": {"cli"},
    "__init__": set(),
}
SOLE_IMPORTERS = {"numba": ("core", "compiler"), "rpy2": ("bridge", "startup")}


def imports():
    for path in PACKAGE.rglob("*.py"):
        importer = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((importer, f"{start}{name.name}".split(".")) for name in node.names)


def is_allowed(importer, imported):
    if imported[0] != "pyrclass":
        return SOLE_IMPORTERS.get(imported[0], importer) == importer
    if len(imported) == 1:
        return importer[0] == "cli"
    if imported[1] not in {importer[0], *MAY_IMPORT[importer[0]]}:
        return False
    if imported[1] == "bridge" and importer[0] == "models":
        return importer[-1].endswith(("api", "in_r"))
    if imported[1] == "models" and imported[2] in MODELS and importer[1:2] != (imported[2],):
        return imported[3].endswith("api")
    return True


def test_parts_import_only_what_is_below_them():
    assert [pair for pair in imports() if not is_allowed(*pair)] == []


@pytest.mark.parametrize("use", ["pass", "[getattr(rc, name) for name in rc.__all__]"])
def test_nothing_heavy_loads_before_it_is_needed(use):
    code = f"""
        import sys
        import pyrclass as rc
        {use}
        print({{"rpy2", "numba", "matplotlib", "statsmodels", "sklearn"}} & set(sys.modules))
    """
    assert run_python(code) == "set()"
