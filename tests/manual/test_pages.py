import inspect
import re
from pathlib import Path

import pytest

import pyrclass as rc
from pyrclass.core.defects import DEFECTS

pytestmark = pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
NEED_R = ("docs/models/c50.md", "docs/matching-r.md")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.live_r] * (page in NEED_R))
        for page, text in PAGES.items()
        if "```python" in text
    ],
)
def test_the_examples_run(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYRCLASS_ENGINE", "auto" if page in NEED_R else "native")
    variables = {}
    for block in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        exec(compile(block, page, "exec"), variables)
    assert variables["rc"] is rc


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)[^)]*\)", PAGES[page])
    assert [link for link in targets if not ((ROOT / page).parent / link).exists()] == []


def test_every_function_and_argument_is_in_the_manual():
    words = set(re.findall(r"\w+", " ".join(PAGES.values())))
    functions = [name for name in rc.__all__ if inspect.isfunction(getattr(rc, name))]
    assert [name for name in functions if f"`{name}" not in PAGES["docs/r-to-python.md"]] == []
    parameters = {(n, p) for n in functions for p in inspect.signature(getattr(rc, n)).parameters}
    assert sorted(pair for pair in parameters if pair[1] not in words) == []


def test_every_defect_is_in_the_manual():
    assert [name for name in DEFECTS if f"`{name}`" not in PAGES["docs/matching-r.md"]] == []
