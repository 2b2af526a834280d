PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: experiments experiments-full install test lint

experiments: install  ## the standard suite, with 1 s for each run
	@$(call run_suite,standard)

experiments-full: install  ## the same, with 10 s for each run and more repetitions
	@$(call run_suite,standard --timeout 10 --repeats 7)

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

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
