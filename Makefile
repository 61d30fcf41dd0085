PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.cfg $(wildcard spacy_linclass/*/*.pyx spacy_linclass/*/*.pxd)

# The corpus travels in the environment, where no character of its path needs quoting.
# The project runs in its own folder, so a relative path is completed here.
unexport CORPUS
ifneq ($(value CORPUS),)
export LINCLASS_CORPUS := $(if $(filter /% ~%,$(firstword $(value CORPUS))),,$(CURDIR)/)$(value CORPUS)
endif

.PHONY: demo corpus cross-validate test

demo: .venv/has-project
	$(BIN)/python -m spacy project run all project

corpus: .venv/has-project
	$(BIN)/python -m spacy project assets project
	$(BIN)/python -m spacy project run check-download project

cross-validate: .venv/has-project
	$(BIN)/python -m spacy project run $@ project

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/has-project: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install -e ".[project]"
	touch $@

.venv/has-test: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install -e ".[project,test]"
	touch $@ .venv/has-project

$(BIN)/python:
	$(PYTHON) -m venv .venv
