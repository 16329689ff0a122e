# Every target builds its own environment in .venv. Choose the interpreter with PYTHON=, and pass options with ARGS=.

IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c '$(IS_RECENT)' 2>/dev/null && echo $$name && exit; done; echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# Without cached bytecode, every command that a test or a benchmark starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help run test lint docs bench environment

help:
	@echo 'make run     open the pages (ARGS=--demo for the demo)'
	@echo 'make test    run the tests'
	@echo 'make lint    check style, types and imports'
	@echo 'make docs    write docs/commands.md'
	@echo 'make bench   run the benchmarks'

run: .venv/installed
	$(BIN)/python -m neotoma_core ui $(ARGS)

# More workers than a small machine has cores, since many tests wait for a browser or a disk.
test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m neotoma_core.cli.reference docs/commands.md

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml constraints.txt | environment
	@echo 'Installing Neotoma into .venv. The first time, this takes a minute or two.'
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | environment
	@echo 'Installing Neotoma and its development tools into .venv. The first time, this takes a minute or two.'
	$(INSTALL) '.[dev,embeddings]'
	@touch .venv/installed $@

# An interrupted start can leave an environment without pip, so its folder alone proves nothing.
environment:
	@$(BIN)/python -c 'import pip; $(IS_RECENT)' 2>/dev/null && exit; \
	if ! $(PYTHON) -c '$(IS_RECENT)' 2>/dev/null; then \
		echo "Neotoma needs Python 3.11 or later, but $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo 'older or missing')." >&2; \
		echo 'Install a newer one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.12' >&2; \
		exit 1; \
	fi; \
	if [ -e $(BIN)/python ] && ! $(BIN)/python -c '$(IS_RECENT)'; then \
		echo 'Neotoma needs Python 3.11 or later, but .venv was made with an older one. Delete it, and try again.' >&2; \
		exit 1; \
	fi; \
	$(PYTHON) -m venv .venv
