PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.run
	$(BIN)/logit-tui data/weather.csv

test: .venv/.test
	$(BIN)/pytest -n auto

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ARGS)

# Each stamp file stands for one set of installed extras.
.venv/.test: EXTRAS := [dev,cluster,postgres]
.venv/.bench: EXTRAS := [bench,cluster]
.venv/.run .venv/.test .venv/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.$(EXTRAS)'
	$(BIN)/python -m compileall -q engine tui
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
