PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: book test lint test-install test-blas notebooks lab bench clean

book: $(READY)  ## Execute every notebook and build the site in _build/html
	rm -rf _build
	$(BIN)/jupyter-book build . --warningiserror --keep-going

test: lint  ## Lint, then the tests, the stored notebook outputs and the site in a browser
	$(BIN)/pytest -n 2 --dist loadscope -rs --nbval --nbval-current-env notebooks tests

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-install: $(READY)  ## Install from a wheel, from git and at the lower bounds, each in a new environment
	$(BIN)/pytest -m install tests/test_install.py

test-blas: $(READY)  ## The stored outputs under another BLAS kernel (x86-64)
	OPENBLAS_CORETYPE=Nehalem $(BIN)/pytest -n 2 --dist loadscope --nbval --nbval-current-env notebooks

NOTEBOOKS ?= notebooks/*.ipynb
notebooks: $(READY)  ## Store fresh outputs in the notebooks
	$(BIN)/jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False $(NOTEBOOKS)

lab: $(READY)  ## Open the notebooks
	$(BIN)/jupyter lab notebooks

bench: $(READY)  ## Time every job beside its peer
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[bench]"
	$(BIN)/python -m benchmarks $(TOPICS)

clean:
	rm -rf _build .venv

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
