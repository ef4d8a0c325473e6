PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install lab test test-install lint bench notebooks exercises animation

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The course needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[instructor,dev]'
	touch $@

lab: install
	$(BIN)/lecture start

# --nbval is the strict mode: it compares the output of every cell with the stored one.
test: install
	$(BIN)/python -m pytest --nbval --nbval-current-env -m 'not install' $(ARGS)

test-install: install
	$(BIN)/python -m pytest -m install

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

notebooks: install
	$(BIN)/python -m tools.refresh_notebooks $(ARGS)

exercises: install
	$(BIN)/python -m lecture_cli.exercises

animation: install
	$(BIN)/python -m tools.record_animation
