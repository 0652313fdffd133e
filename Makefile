# `make test` and `make demo` set up everything that they need in .venv.

PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: install test demo lint

install: $(VENV)/installed $(VENV)/kenlm-installed

$(VENV)/installed: setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# Without a C++ compiler this fails, and the rest still works.
$(VENV)/kenlm-installed: $(VENV)/installed
	-$(BIN)/cloze install_kenlm && touch $@

test: install
	$(BIN)/python -m pytest

demo: install
	$(BIN)/python -m cloze.train --flagfile=experiments/demo.flags

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
