# make book       execute the notebooks and build _build/html
# make test       lint, types, tests, the notebooks, the book, and the site in a browser
# make reproduce  recompute notebooks/results/; STUDIES="table2 figure1" picks some
# make papers     the same, for the two papers' own tables and figures alone
# make twenty     add the four sets that the stored runs lack, and build the book
# make benchmark  recompute the benchmarks; BENCHMARKS="speed" picks one
# make third-party  the tests with XGBoost, LightGBM, CatBoost, imbalanced-learn, embeddings and LibreOffice
# make oldest     the tests, with the oldest versions that pyproject.toml allows
# make pairs      regenerate each .ipynb from its .py

PYTHON ?= python3
JOBS ?= 2
SWEEP ?= 1
# By default, those that the book stores.
# irbl_lib/experiments/_studies.py is the registry.
STORED := $(notdir $(wildcard notebooks/results/*))
STUDIES ?= $(filter-out benchmark-%,$(STORED))
BENCHMARKS ?= $(patsubst benchmark-%,%,$(filter benchmark-%,$(STORED)))

# Relative, so that a space in the path above does no harm.
BIN := .venv/bin
READY := .venv/.installed
# Not under _build, where nbmake collects nothing.
STAGE := .stage
WORK := _build/results
STORE := $(BIN)/python tools/stored.py
INSTALL := "$(PYTHON)" tools/install.py
export PATH := $(CURDIR)/$(BIN):$(PATH)
# The work is spread over processes, so threads inside them would only compete.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

.PHONY: book data test third-party oldest checks variants notebooks html reproduce papers twenty benchmark pairs
.NOTPARALLEL:

book: data html
	@echo "Open _build/html/index.html"

data: $(READY)
	@$(BIN)/irbl data ad irbl-results trec >/dev/null 2>&1 || \
		echo "Not all data could be downloaded ($(BIN)/irbl data says why): going on with what is at hand."

test: export IRBL_OFFLINE := 1
test: checks variants html
	IRBL_SITE=_build/html $(BIN)/pytest -n $(JOBS) tests/book/test_conclusions.py tests/book/test_site.py \
		tests/book/test_lab.py

checks: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n $(JOBS) --dist loadfile --ignore tests/book/test_site.py --ignore tests/book/test_lab.py \
		--ignore tests/book/test_conclusions.py --ignore tests/book/test_variants.py

# The chapters again, with other settings. SWEEP=20 draws twenty for each.
variants: export IRBL_SWEEP = $(SWEEP)
variants: $(READY)
	$(BIN)/pytest -n $(JOBS) tests/book/test_variants.py

# In a copy, so that git stays clean; from nothing, since Sphinx's caches hide faults.
notebooks: export IRBL_OFFLINE := 1
notebooks: export IRBL_BOOK := 1
notebooks: $(READY)
	rm -rf $(STAGE) && mkdir -p $(STAGE)
	cp -R _toc.yml book notebooks $(STAGE)
	sed 's/execute_notebooks: force/execute_notebooks: "off"/' _config.yml > $(STAGE)/_config.yml
	$(BIN)/pytest -o addopts= -o filterwarnings= -n $(JOBS) --nbmake --nbmake-timeout=600 \
		--overwrite --junitxml=$(STAGE)/notebooks.xml $(STAGE)/notebooks/*.ipynb

html: notebooks
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BIN)/jupyter-book build $(STAGE) --path-output . --warningiserror --keep-going -q

# Nothing is stored until every study has ended, so the same command goes on after an interruption.
reproduce: $(READY)
	sets=$$($(STORE) sets $(STUDIES)) && $(BIN)/irbl data $$sets
	$(foreach name,$(STUDIES),$(call run,reproduce $(name)))
	$(STORE) keep $(WORK) $(STUDIES)

papers:
	$(MAKE) reproduce STUDIES="table1 figure1 table2 naive-bayes"

# The studies that use all of the paper's sets, started from their stored fits.
twenty: STUDIES = table1 table2 learners
twenty: $(READY)
	$(BIN)/irbl data hiva ibn_sina sylva zebra
	$(STORE) copy $(WORK) $(STUDIES)
	$(MAKE) reproduce STUDIES="$(STUDIES)"
	$(MAKE) book

benchmark: $(READY)
	$(BIN)/pip install -q -e ".[benchmark,embed]"
	sets=$$($(STORE) sets $(BENCHMARKS:%=benchmark-%)) && $(BIN)/irbl data $$sets
	$(foreach name,$(BENCHMARKS),$(call run,benchmark $(name),&& $(STORE) keep $(WORK) benchmark-$(name)))

define run
	$(BIN)/irbl $(1) --out $(WORK) --jobs $(JOBS) $(2)

endef

# In an environment of its own, so that the book's stays free of these. The model is downloaded
# first, and the tests then open no connection.
third-party:
	mkdir -p _build && grep '==' requirements.txt > _build/pins
	$(INSTALL) _build/third-party -c _build/pins -e . hypothesis pytest \
		-r tests/third_party/requirements.txt
	_build/third-party/bin/python -c "from sentence_transformers import SentenceTransformer as S; \
		S('sentence-transformers/all-MiniLM-L6-v2')"
	HF_HUB_OFFLINE=1 _build/third-party/bin/pytest tests/third_party

# The library's tests, with each dependency at the lower bound that pyproject.toml declares.
oldest:
	rm -rf _build/oldest && mkdir -p _build/oldest
	grep -oE '"[a-z0-9-]+>=[0-9.]+"' pyproject.toml | tr -d '"' | sed 's/>=/==/' > _build/oldest/pins
	$(INSTALL) _build/oldest -c _build/oldest/pins -e ".[dask,parquet,widget]" \
		hypothesis ipython polars pytest pytest-xdist scikit-posthocs sympy
	_build/oldest/bin/pytest -n $(JOBS) --dist loadfile --ignore tests/book -W ignore::DeprecationWarning \
		-W ignore::pytest.PytestRemovedIn10Warning

pairs: $(READY)
	$(BIN)/python book/_ext/pairs.py notebooks/*.py

# Naming another Python makes the environment again.
ifneq ($(origin PYTHON),file)
ifneq ($(shell "$(PYTHON)" -V | cut -d. -f1,2),$(shell $(BIN)/python -V 2>/dev/null | cut -d. -f1,2))
.PHONY: $(READY)
endif
endif

$(READY): requirements.txt pyproject.toml
	$(INSTALL) .venv -r requirements.txt
	touch $@
