PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary -c constraints.txt
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=worksteal

.PHONY: install demo test test-all lint train bench

install: .venv/installed

demo: .venv/installed
	@exec $(BIN)/nexo-mail serve --demo

test: .venv/dev-installed
	$(PYTEST) -m 'not slow'

test-all: test
	$(PYTEST) -m slow
	TEST_STACK=servers $(PYTEST)

bench: .venv/dev-installed
	@$(BIN)/python -m bench $(ONLY)

train: .venv/dev-installed
	NEXO_MAIL_HOME=.cache/lint OMP_NUM_THREADS=1 $(BIN)/python -m training $(FOLDERS)

# mypy loads the settings, which would otherwise make a data folder in the developer's home.
lint: .venv/dev-installed
	$(BIN)/ruff check --no-cache .
	$(BIN)/ruff format --no-cache --check .
	NEXO_MAIL_HOME=.cache/lint $(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Nexo Mail needs Python 3.11 or later; run make with PYTHON=python3.12, for example.")'
	@echo "Installing into .venv. The first time, this takes a minute or two."
	$(PYTHON) -m venv .venv
	$(PIP) -e .
	@touch $@

.venv/dev-installed: .venv/installed
	$(PIP) -e '.[dev]'
	@touch $@
