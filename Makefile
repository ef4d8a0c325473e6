PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install lab site test test-slow test-all test-install lint bench notebooks exercises animation

install: $(INSTALLED)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The course needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[instructor,site,dev]'
	touch $@ $@-lab $@-site

# Only what the course needs, and with pip's progress, since a student is waiting.
$(INSTALLED)-lab: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable .
	touch $@

$(INSTALLED)-site: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --editable '.[site]'
	touch $@ $(INSTALLED)-lab

$(INSTALLED)-bench: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@

# A course.toml has its assignments made from the masters, which takes more packages.
lab: $(INSTALLED)-$(if $(wildcard course.toml),site,lab)
	$(BIN)/lecture start

site: $(INSTALLED)-site
	$(BIN)/lecture site site $(ARGS)

# --nbval is the strict mode: it compares the output of every cell with the stored one.
# A notebook's cells share a kernel, so each file goes whole to one of the two workers. Each
# has one core, which more threads would only fight over. The files go in the order of `testpaths`,
# so that no long one is left to the end. Tests start many Pythons, which may share their bytecode.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest \
	--nbval --nbval-current-env -n 2 --dist loadfile --no-loadscope-reorder

test: install
	$(PYTEST) -m 'not slow and not install' $(ARGS)

test-slow: install node_modules
	$(PYTEST) -m 'slow and not install' $(ARGS)

test-all: install node_modules
	$(PYTEST) -m 'not install' $(ARGS)

test-install: install
	$(PYTEST) -m install $(ARGS)

# Node.js is needed only for these checks of the JavaScript, and for axe-core in the site's tests.
node_modules: package.json
	npm install --no-audit --no-fund
	touch $@

lint: install node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

bench: install $(INSTALLED)-bench
	$(BIN)/python -m benchmarks $(ARGS)

notebooks: install
	$(BIN)/python -m tools.refresh_notebooks $(ARGS)

exercises: install
	$(BIN)/python -m lecture_cli.masters.student_copies

animation: install
	$(BIN)/python -m tools.record_animation
