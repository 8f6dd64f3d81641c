PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

# `make reproduce experiment=fast` runs another preset without editing conf/.
ifdef experiment
export EVENODDS_OVERRIDES += experiment=$(experiment)
endif

.PHONY: setup reproduce test test-slow lint pins

setup: .venv/installed

# uv installs the pins several times faster than pip does.
.venv/installed: requirements.txt pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv
	.venv/bin/uv pip install --quiet --python .venv/bin/python -r requirements.txt -e .
	touch $@

# Composing first lets DVC see a changed list of models. A zip download has no git.
reproduce: setup
	test -e .git || .venv/bin/dvc config --local core.no_scm true
	.venv/bin/python src/stage.py compose
	.venv/bin/dvc repro

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

test: lint
	.venv/bin/pytest -n 2 --dist loadfile

test-slow: setup
	.venv/bin/pytest -m slow

pins: setup
	.venv/bin/uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.11 \
		--no-annotate --no-header --all-extras --group dev pyproject.toml -o requirements.txt
