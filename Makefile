PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.cfg $(wildcard spacy_linclass/*/*.pyx spacy_linclass/*/*.pxd)

# Paths travel in the environment, where none of their characters needs quoting.
# The project runs in its own folder, so a relative path is completed here.
absolute = $(if $(filter /% ~%,$(firstword $(value $1))),,$(CURDIR)/)$(value $1)
unexport CORPUS
ifneq ($(value CORPUS),)
export LINCLASS_CORPUS := $(call absolute,CORPUS)
endif
ifneq ($(value LINCLASS_DATA),)
override LINCLASS_DATA := $(call absolute,LINCLASS_DATA)
export LINCLASS_DATA
endif

.PHONY: demo corpus cross-validate benchmark-ner benchmark-textcat benchmark-speed test

demo: .venv/has-project
	$(BIN)/python -m spacy project run all project

corpus: .venv/has-project
	$(BIN)/python -m spacy project assets project
	$(BIN)/python -m spacy project run check-download project

cross-validate: .venv/has-project
	$(BIN)/python -m spacy project run $@ project

benchmark-ner benchmark-textcat benchmark-speed: .venv/has-benchmark
	$(BIN)/python -m spacy project run $@ project

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# Each stamp says that the package is compiled and installed, with that extra.
.venv/has-%: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install -e ".[project,$*]"
	touch $@ .venv/has-project

$(BIN)/python:
	$(PYTHON) -m venv .venv
