PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# Test processes share the cores, and XGBoost's threads would spin while they wait for one.
test test-slow test-oldest: export OMP_WAIT_POLICY := passive

.PHONY: demo test test-slow test-oldest lint bench

demo: .venv/.core
	$(BIN)/curvesift demo

test: lint
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet -m "not slow"

# The released models, on whole folds of the public sets.
test-slow: .venv/.dev
	$(BIN)/pytest --numprocesses auto --quiet -m slow

# Models and readers, on the oldest versions that pyproject.toml allows.
test-oldest: .venv/oldest/.ready
	.venv/oldest/bin/pytest --numprocesses auto --dist loadfile --quiet -m "not slow" tests/models tests/released tests/io

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# make bench ONLY="periods distance" runs some of them.
bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/oldest/.ready: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv .venv/oldest
	$(PYTHON) scripts/oldest_versions.py > .venv/oldest/constraints.txt
	.venv/oldest/bin/python -m pip install --quiet --constraint .venv/oldest/constraints.txt --editable . \
		$(shell grep -E '^(hypothesis|pytest|pytest-xdist)==' constraints.txt) pandas
	touch $@

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@
