from pathlib import Path

import jupytext
import nbclient


def test_every_result_shows_as_a_table_under_a_real_kernel(tmp_path):
    notebook = jupytext.read(Path(__file__).with_name("results.py"))
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="python3", timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if output.output_type == "display_data"]
    tables = [data["text/html"] for data in shown if "image/png" not in data]
    assert len(tables) >= 32 and len(shown) == len(tables) + 1
    assert all("<table" in table and len(table) < 20_000 for table in tables)


def test_vignettes_open_as_notebooks():
    for path in Path(__file__).parents[2].glob("vignettes/*.py"):
        assert {cell.cell_type for cell in jupytext.read(path).cells} == {"markdown", "code"}
