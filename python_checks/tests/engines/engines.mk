# make test-engines runs them all, and make test-engines ENGINES=spark runs one. Postgres is part of make test.
ENGINES ?= spark trino snowflake dbt-1.11 dbt-2
ENGINE_TESTS := python_checks/tests/engines
TRINO_PREFIX := $(abspath $(VENV)-trino-server)
LIBDUCKDB_PREFIX := $(abspath $(VENV)-libduckdb)

.PHONY: test-engines
.PRECIOUS: $(VENV)-%/installed

test-engines: $(addprefix test-engine-,$(ENGINES))

test-engine-%: $(VENV)/requirements-dev.installed $(VENV)-%/installed
	ENGINE=$* ENGINE_VENV=$(abspath $(VENV)-$*) TRINO_PREFIX=$(TRINO_PREFIX) LIBDUCKDB_PREFIX=$(LIBDUCKDB_PREFIX) \
		$(BIN)/pytest $(ENGINE_TESTS)/test_agreement.py

test-engine-trino: $(TRINO_PREFIX)/bin/trino-server
test-engine-dbt-2: $(LIBDUCKDB_PREFIX)/lib/libduckdb.so

# dbt-core 1.11 does not run on Python 3.14.
$(VENV)-dbt-1.11/installed: PYTHON = python3.11

$(VENV)-%/installed: $(ENGINE_TESTS)/requirements/%.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

$(TRINO_PREFIX)/bin/trino-server:
	micromamba create --quiet --yes --prefix $(TRINO_PREFIX) --channel conda-forge trino-server=434 openjdk=17

$(LIBDUCKDB_PREFIX)/lib/libduckdb.so:
	micromamba create --quiet --yes --prefix $(LIBDUCKDB_PREFIX) --channel conda-forge libduckdb=1.5.1
