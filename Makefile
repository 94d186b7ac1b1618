PYTHON ?= python3
MODEL ?= star
VENV := .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
# The tests' networks are too small to use a second thread, so each core runs tests of its own.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.DEFAULT_GOAL := help
.PHONY: help install train demo test test-slow test-gpu gpu-check lint bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z.-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

install: $(INSTALLED) ## Create .venv and install the pinned versions into it

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@

train: $(INSTALLED) ## Train and score: MODEL=star [DATA=cosql] [PRESET=paper] [ARGS="--seed 1"]
	$(BIN)/zoo train $(MODEL) $(if $(DATA),--data "$(DATA)") $(if $(PRESET),--preset "$(PRESET)") $(ARGS)

demo: $(INSTALLED) ## Try trained models in the browser: RUNS="runs/star runs/mgcc" [ARGS="--port 8000"]
	$(BIN)/zoo demo $(RUNS) --open $(ARGS)

test: $(INSTALLED) ## Run the quick tests, which download nothing
	$(PYTEST) -m 'not slow' $(ARGS)

test-slow: $(INSTALLED) ## Run the longer tests
	$(PYTEST) -m slow $(ARGS)

test-gpu: $(INSTALLED) ## Run the contract suite on CUDA
	$(BIN)/python -m pytest tests/test_contract.py --device cuda $(ARGS)

gpu-check: $(INSTALLED) ## Check every model on this machine's GPU, and write gpu-check.json: [ARGS="--models star"]
	$(BIN)/python -m experiments.gpu $(ARGS)

lint: $(INSTALLED) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED) ## Measure each model beside a stock baseline: [ARGS="--models star --runs runs/star"]
	@$(BIN)/python -m experiments.speed $(ARGS)

shop.sqlite: ## Build the sample's shop database, to try `zoo ask` on
	$(PYTHON) -c "import sqlite3, sys; sqlite3.connect('$@').executescript(sys.stdin.buffer.read().decode())" < zoo/data/sample/sql/shop.sql
