PYTHON ?= python3
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

ifeq ($(CONDA),)
ENV := .venv
EXTRAS := sklearn,imbalance,dask,arrow
else
ENV := .conda
EXTRAS := all
endif
BIN := $(CURDIR)/$(ENV)/bin

.PHONY: demo test lint wheel references benchmarks need-r

demo: .venv/.package
	.venv/bin/python vignettes/workflow.py

test: $(if $(CI),need-r) lint
	$(BIN)/python -m pytest -q -n auto --dist loadfile
ifeq ($(CONDA),)
	@echo "Left out: every test against live R. They need micromamba, mamba or conda."
endif

lint: $(ENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel: need-r $(ENV)/.tools
	bash tests/installed.sh $(PYTHON) $(BIN)/python

references: need-r $(ENV)/.tools
	cd tests/reference && for output in *.json; do \
	    $(BIN)/Rscript prelude.R $${output%.json}.R $$output || exit; done

benchmarks: need-r $(ENV)/.tools
	$(BIN)/python -m benchmarks $(SUITES)

need-r:
	@test -n "$(CONDA)" || { echo "This needs R, and so micromamba, mamba or conda."; exit 1; }

.conda/.created: environment.yml
	rm -rf .conda
	$(CONDA) env create --yes --quiet --file $< --prefix $(CURDIR)/.conda >/dev/null
	touch $@

.venv/.created:
	$(PYTHON) -m venv .venv
	touch $@

.venv/.package: .venv/.created pyproject.toml
	.venv/bin/python -m pip install --quiet --editable .
	touch $@

$(ENV)/.tools: $(ENV)/.created pyproject.toml
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]' --group dev
	touch $@
