PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test peers

demo: .venv/core
	$(BIN)/radargest demo

test: .venv/dev
	@bash .ci/packages || true
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# The libraries that benchmarks/speed.py races. Dependency groups need pip 25.1.
peers: .venv/dev
	$(PIP) "pip>=25.1"
	$(PIP) --group peers

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/dev: .venv/core constraints.txt
	$(PIP) --editable ".[train,plot,studio,dev]"
	touch $@
