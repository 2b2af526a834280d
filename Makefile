PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# For make benchmark. A peer is a command line; see docs/performance.md.
BASELINE_SOURCE ?= $(wildcard ../shared/baseline/queens_bitmask.c)
BASELINE ?= $(if $(BASELINE_SOURCE),$(VENV)/baseline {n})
PUZZLES ?= $(wildcard ../shared/data/sudoku/norvig-top95.txt)
INSTANCES ?= $(wildcard ../shared/data/instances)
CHALLENGE ?= $(wildcard ../shared/data/challenge.json)
export ARCHIVE CHALLENGE INSTANCES BASELINE PUZZLES QUEENS_PEER SUDOKU_PEER TOURS_PEER

# Libraries are installed uncompiled, so their first import must be allowed to keep its bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: experiments experiments-full reference benchmark install test soak lint

experiments: install  ## the standard suite, with 0.4 s for each run
	@$(call run_suite,standard)

experiments-full: install  ## the same, with 10 s for each run and more repetitions
	@$(call run_suite,standard --timeout 10 --repeats 7)

reference: install  ## measure the committed report afresh, and the README's headline table with it
	rm -rf results/reference.new
	$(BIN)/cpbench run standard --repeats 5 --out results/reference.new
	rm -rf results/reference results/reference.new/.lock
	mv results/reference.new results/reference
	$(BIN)/python -m experiments.report.headline results/reference README.md

benchmark: install  ## the speed targets, as ratios; choose sections with ARGS="halves --sizes 16..17"
	$(if $(BASELINE_SOURCE),$(CC) -O3 -march=native $(BASELINE_SOURCE) -o $(VENV)/baseline)
	@$(BIN)/python -m experiments.benchmarks --baseline "$$BASELINE" --puzzles "$$PUZZLES" \
	  --queens-peer "$$QUEENS_PEER" --sudoku-peer "$$SUDOKU_PEER" --instances "$$INSTANCES" \
	  --challenge "$$CHALLENGE" --archive "$$ARCHIVE" --tours-peer "$$TOURS_PEER" $(ARGS)

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/python tests/warm_up.py
	$(BIN)/pytest -n 2 --dist worksteal

soak: $(VENV)/.installed-dev  ## random models against brute force: SOAK="--models 100000" or "--seconds 600"
	$(BIN)/python tests/soak.py $(SOAK)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

define run_suite
mkdir -p results && folder=$$(date +%Y-%m-%d_%H%M%S) && mkdir "results/$$folder" && \
ln -sfn "$$folder" results/latest && $(BIN)/cpbench run $(1) --out "results/$$folder"
endef

$(VENV)/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
	  { echo "Install Python 3.11 or newer, or name one with: make PYTHON=python3.12" >&2; exit 1; }
	@command -v $(firstword $(CC)) >/dev/null || \
	  { echo "Install a C compiler, which pycosat needs: apt install build-essential, or xcode-select --install" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null || \
	  { echo "Install Python's headers and its venv module: apt install python3-dev python3-venv" >&2; exit 1; }
	@echo "Installing the pinned versions into $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --no-compile --requirement requirements.txt --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed requirements-dev.txt
	@$(BIN)/pip install --quiet --no-compile --requirement requirements-dev.txt
	@touch $@
