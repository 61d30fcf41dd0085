PYTHON ?= python3
BIN := .venv/bin
BUILD_INPUTS := pyproject.toml setup.cfg $(shell find spacy_linclass -name "*.pyx" -o -name "*.pxd" 2>/dev/null)

# Paths travel in the environment, where none of their characters needs quoting.
# The project runs in its own folder, so a relative path is completed here.
absolute = $(if $(filter /% ~%,$(firstword $(value $1))),,$(CURDIR)/)$(value $1)
unexport CORPUS
ifneq ($(value CORPUS),)
export LINCLASS_CORPUS := $(call absolute,CORPUS)
endif
unexport VECTORS
ifneq ($(value VECTORS),)
export LINCLASS_VECTORS := $(call absolute,VECTORS)
endif
# Many shells set MAIL to the user's own mailbox, so it counts only on the command line.
unexport MAIL
ifeq ($(origin MAIL),command line)
export LINCLASS_MAIL := $(if $(value MAIL),$(call absolute,MAIL))
endif
ifneq ($(value LINCLASS_DATA),)
override LINCLASS_DATA := $(call absolute,LINCLASS_DATA)
export LINCLASS_DATA
endif

.PHONY: demo calendar corpus cross-validate benchmark-ner benchmark-textcat benchmark-vectors benchmark-review benchmark-speed benchmark-scale benchmark-teach test test-teach test-quick fuzz

demo: .venv/has-project
	$(BIN)/python -m spacy project run all project

# A model that is there is kept, unless CORPUS or VECTORS may ask for another.
calendar: .venv/has-project
	$(BIN)/python -m spacy project run check-mail project
	if [ -n "$$LINCLASS_CORPUS$$LINCLASS_VECTORS" ] || [ ! -d project/training/model-best/details ]; \
		then $(BIN)/python -m spacy project run model project; fi
	$(BIN)/python -m spacy project run calendar project

corpus: .venv/has-project
	$(BIN)/python -m spacy project assets project
	$(BIN)/python -m spacy project run check-download project

cross-validate: .venv/has-project
	$(BIN)/python -m spacy project run $@ project

benchmark-ner benchmark-textcat benchmark-vectors benchmark-review benchmark-speed benchmark-scale: .venv/has-benchmark
	$(BIN)/python -m spacy project run $@ project

benchmark-teach: .venv/has-benchmark .venv/has-teach
	$(BIN)/python -m spacy project run $@ project

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

# With a real encoder, which is downloaded.
test-teach: .venv/has-test .venv/has-teach
	$(BIN)/pytest tests/teaching/test_transformer.py tests/project/test_benchmark_teach.py
	$(BIN)/pytest tests/docs/test_examples.py -k "README or few-labels"

# About a minute on one core. It leaves out the tests that are marked as slow.
test-quick: .venv/has-test
	$(BIN)/pytest -m "not slow"

# A copy of the package whose kernels check every index, and every pointer too. It needs GCC.
FUZZ_SECONDS ?= 300
fuzz: .venv/has-test
	rm -rf build/fuzz && mkdir -p build/fuzz/source
	git ls-files | tar -cT - | tar -xC build/fuzz/source
	find build/fuzz/source -name "*.pyx" -exec sed -i "s/boundscheck=False/boundscheck=True/" {} +
	sed -i 's/"-O3"/"-O1", "-fsanitize=address"/' build/fuzz/source/pyproject.toml
	$(BIN)/python -m pip install --no-deps --target build/fuzz build/fuzz/source
	cp -r tests build/fuzz
	cd build/fuzz && ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		../../$(BIN)/python -m tests.fuzz $(FUZZ_SECONDS)

# Each stamp says that the package is compiled and installed, with that extra.
.venv/has-%: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install -e ".[project,$*]"
	touch $@ .venv/has-project

$(BIN)/python:
	$(PYTHON) -m venv .venv
