# Each target makes the virtual environment and installs what it needs, once.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SCRIPTS := src/gridfate/page/script

# Bytecode is made on first import, and kept. Making all of it is most of an install.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint coverage bench kernels pictures

# An editable install has no compiled kernels yet, and on grids so small it is sooner done without.
demo: $(VENV)/.has-geo,plot
	@echo "Melting ice first splits in year:"
	@$(BIN)/gridfate solve iceberg examples/iceberg.txt
	@echo "Spreading civilizations are one in year:"
	@$(BIN)/gridfate solve civilization examples/civilization.txt
	@echo "Safe cells that catch every walker:"
	@$(BIN)/gridfate solve piper examples/piper.txt
	@GRIDFATE_JIT=never $(BIN)/python examples/demo.py

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto -m "not slow"

test-slow: $(VENV)/.has-test
	$(BIN)/pytest -n auto -m slow

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/check_docstrings.py
	npx --yes eslint@9.39 $(SCRIPTS)
	npx --yes prettier@3.10 --print-width 100 --check $(SCRIPTS)

coverage: $(VENV)/.has-test
	$(BIN)/pytest -n auto --cov --cov-report=term-missing:skip-covered

# It measures what users install: a wheel, whose kernels are for the common processor.
bench: $(VENV)/.has-bench
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target build/installed .
	PYTHONPATH="$(CURDIR)/build/installed" $(BIN)/python benchmarks/run.py $(ARGS)

kernels: $(VENV)/.has-all
	$(BIN)/python tools/find_kernels.py

pictures: $(VENV)/.has-test
	$(BIN)/python examples/make_pictures.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@
