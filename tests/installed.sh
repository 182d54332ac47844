#!/usr/bin/env bash
# Runs the workflow from installed copies, outside the checkout:
#   installed.sh <a Python without R> <a Python with R and the build tools>
set -euo pipefail
checkout=$PWD
plain=$1
with_r=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$with_r" -m build --outdir "$scratch" >/dev/null
cd "$scratch"

workflow() {
    echo "The workflow from $1"
    "$2" -c "import pyrclass; assert pyrclass.__file__.startswith('$scratch'), pyrclass.__file__"
    "$2" "$checkout/vignettes/workflow.py" >output.txt
    grep "Engine: $3" output.txt
}

"$plain" -m venv plain
plain/bin/pip install --quiet ./*.whl 'pandas==2.2.*'
workflow "the wheel, without R and with the oldest pandas" plain/bin/python native
plain/bin/pyrclass doctor >/dev/null

plain/bin/pip install --quiet --force-reinstall --no-deps "git+file://$checkout"
workflow "a git URL" plain/bin/python native

"$with_r" -m pip install --quiet --no-deps --target with_r ./*.whl
PYTHONPATH=$scratch/with_r workflow "the wheel, with R" "$with_r" r
