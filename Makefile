PYTHON ?= python3
TAGMAPS_PYTHON ?= python3.11
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
COMPILE := uv pip compile --quiet --universal --python-version 3.15 --no-header --no-annotate

.PHONY: run test check bench pins translations

run: .venv/requirements.installed
	$(BIN)/python app.py

test: .venv/requirements-dev.installed
	$(BIN)/python -m pytest -n auto $(ARGS)

check: .venv/requirements-dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

bench: .venv/requirements.installed .venv/tagmaps
	$(BIN)/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

# After a change to a page's text. ARGS=it starts an Italian catalog.
translations: .venv/requirements.installed
	$(BIN)/python -m wanderlens.views.message_extraction $(ARGS)

# After a change to the dependencies in pyproject.toml. Needs uv.
pins:
	$(COMPILE) --upgrade pyproject.toml -o requirements.txt
	$(COMPILE) --upgrade pyproject.toml --group dev -c requirements.txt -o requirements-dev.txt

.venv/%.installed: %.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-deps -r $<
	touch $@

# TagMaps needs an environment of its own: its dependency Fiona has no wheel for Python 3.15.
.venv/tagmaps: | .venv/pyvenv.cfg
	$(TAGMAPS_PYTHON) -m venv $@
	$(BIN)/python -m pip --python $@ install --quiet tagmaps==0.22.34

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Wanderlens needs Python 3.15 or later; name one with PYTHON=python3.15.")'
	$(PYTHON) -m venv .venv
