PYTHON ?= python3
COUNT ?= 1000
SEED ?= 0
PROCESSES ?= 1
TARGETS ?= notebooks magics comments baselines configuration settings tables
DURATION ?= 60
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint proofs vision-proofs soak fuzz catalogue

demo: .venv/installed
	$(BIN)/onehot-lint --exit-zero rules

test: .venv/installed-test
	$(BIN)/pytest -q -n auto

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

proofs: .venv/installed-test .venv/installed-proofs
	$(BIN)/pytest -q -n 2 -m proof

# torchvision needs a build of PyTorch of its own, and so an environment of its own.
vision-proofs: .venv-vision/installed
	.venv-vision/bin/pytest -q -m proof tests/proofs/test_vision_holds.py

soak: .venv/installed-proofs
	$(BIN)/python -m tests.soak --count $(COUNT) --seed $(SEED) --processes $(PROCESSES)

fuzz: .venv/installed-fuzz
	for target in $(TARGETS); do $(BIN)/python -m tests.fuzz $$target $(DURATION) || exit; done

catalogue: .venv/installed
	$(BIN)/python -m tests.catalogue

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[$*]'
	touch $@

.venv-vision/installed: pyproject.toml
	$(PYTHON) -m venv .venv-vision
	.venv-vision/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[vision-proofs]' pytest
	touch $@
