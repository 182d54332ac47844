import os
import subprocess
import sys
import textwrap
from pathlib import Path


def start_python(code, **environment):
    """`code` in a new interpreter that can import the package and the test support."""
    root = str(Path(__file__).parents[2])
    return subprocess.Popen(
        [sys.executable, "-u", "-c", textwrap.dedent(code)],
        env=os.environ | {"PYTHONPATH": root} | {k: str(v) for k, v in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    """Its output and its error output. It must succeed."""
    try:
        output, errors = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output.strip(), errors


def run_python(code, **environment):
    return finish(start_python(code, **environment))[0]
