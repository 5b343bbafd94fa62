PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo play test lint tutorials peers bench

demo: .venv/.has-bpelab
	$(BIN)/bpelab compare

play: .venv/.has-bpelab
	$(BIN)/bpelab play

test: .venv/.has-test
	$(BIN)/pytest

lint: .venv/.has-test .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

tutorials: .venv/.has-test
	$(BIN)/python -m tutorials.refresh

peers: .venv-peers/.ready

bench: .venv/.has-bench peers
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-bpelab: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@

# These libraries need other versions of our dependencies, so they get an environment of their own.
.venv-peers/.ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet gigatoken "tokenizers>=1" llama-models mistral-common
	@touch $@
