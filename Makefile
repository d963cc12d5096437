PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BASE ?= HEAD
BIN := $(abspath $(VENV))/bin

export DO_NOT_TRACK := 1

.PHONY: demo test compare lint study bench clean

demo: $(VENV)/requirements.installed
	$(BIN)/dbt build
	$(BIN)/poststrat check
	$(BIN)/poststrat report

test: $(VENV)/requirements-dev.installed
	$(BIN)/pytest --numprocesses=auto --dist=loadfile

compare: $(VENV)/requirements-dev.installed
	BASE=$(BASE) $(BIN)/pytest --numprocesses=auto python_checks/tests/compare_commit.py

lint: $(VENV)/requirements-dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint models tests

study: $(VENV)/requirements-dev.installed
	PYTHONPATH=python_checks $(BIN)/python -m studies $(ARGS)

bench: $(VENV)/requirements-dev.installed
	PYTHONPATH=python_checks $(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf $(VENV) $(VENV)-* target logs dbt_packages demo.duckdb

$(VENV)/%.installed: %.txt requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $< --editable .
	touch $@

include python_checks/tests/engines/engines.mk
