# make book       execute the notebooks and build _build/html
# make test       lint, types, tests, the notebooks, the book, and the site in a browser
# make reproduce  recompute notebooks/results/; STUDIES="table2 figure1" picks some
# make papers     the same, for the two papers' own tables and figures alone
# make twenty     add the four sets that the stored runs lack, and build the book
# make benchmark  recompute the benchmarks; BENCHMARKS="speed" picks one
# make third-party  the tests with XGBoost, LightGBM, CatBoost, imbalanced-learn, embeddings and LibreOffice
# make oldest     the tests, with the oldest versions that pyproject.toml allows
# make newest     the tests, with the newest versions that PYTHON can install
# make seal       declare the library's code that of its version, after an edit
# make pairs      regenerate each .ipynb from its .py

PYTHON ?= python3
export JOBS ?= 2
# By default, those that the book stores.
STORED := $(notdir $(wildcard notebooks/results/*))
STUDIES ?= $(filter-out benchmark-%,$(STORED))
BENCHMARKS ?= $(patsubst benchmark-%,%,$(filter benchmark-%,$(STORED)))

# Relative, so that a space in the path above does no harm.
BIN := .venv/bin
WORK := _build/results
STORE := $(BIN)/python tools/stored.py
INSTALL := "$(PYTHON)" tools/install.py
FOR_TESTS := -e ".[cleanlab,dask,parquet,widget]" hypothesis ipython polars pytest pytest-xdist scikit-posthocs sympy
LIBRARY_TESTS := pytest -n $(JOBS) --dist loadfile --ignore tests/book
# The work is spread over processes, so threads inside them would only compete.
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

STEPS := book test environment data checks variants notebooks html
.PHONY: $(STEPS) third-party oldest newest reproduce papers twenty benchmark seal pairs
.NOTPARALLEL:

$(STEPS):
	"$(PYTHON)" tools/run.py $@

# Nothing is stored until every study has ended, so the same command goes on after an interruption.
reproduce: environment
	sets=$$($(STORE) sets $(STUDIES)) && $(BIN)/irbl data $$sets
	$(foreach name,$(STUDIES),$(call run,irbl reproduce $(name)))
	$(STORE) keep $(WORK) $(STUDIES)
	$(BIN)/python book/_ext/readme.py

papers:
	$(MAKE) reproduce STUDIES="table1 figure1 table2 naive-bayes"

# The studies that use all of the paper's sets, started from their stored fits.
twenty: STUDIES = table1 table2 learners
twenty: environment
	$(BIN)/irbl data hiva ibn_sina sylva zebra
	$(STORE) copy $(WORK) $(STUDIES)
	$(MAKE) reproduce STUDIES="$(STUDIES)"
	$(MAKE) book

benchmark: export PYTHONPATH := notebooks
benchmark: environment
	$(BIN)/pip install -q -e ".[benchmark,embed]"
	sets=$$($(STORE) sets $(BENCHMARKS:%=benchmark-%)) && $(BIN)/irbl data $$sets
	$(foreach name,$(BENCHMARKS),$(call run,python -m benchmarks $(name),&& $(STORE) keep $(WORK) benchmark-$(name)))

define run
	$(BIN)/$(1) --out $(WORK) --jobs $(JOBS) $(2)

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
	$(INSTALL) _build/oldest -c _build/oldest/pins $(FOR_TESTS)
	_build/oldest/bin/$(LIBRARY_TESTS) -W ignore::DeprecationWarning \
		-W ignore::pytest.PytestRemovedIn10Warning

# The same with no pin, and any warning is an error. An old Python holds packages back, so name a new one.
newest:
	rm -rf _build/newest
	$(INSTALL) _build/newest $(FOR_TESTS)
	_build/newest/bin/$(LIBRARY_TESTS)

seal: environment
	$(BIN)/python tools/seal.py

pairs: environment
	$(BIN)/python book/_ext/pairs.py notebooks/*.py
