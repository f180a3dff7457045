# Every target needs only Python 3.11 or newer and make: it builds .venv first when that is missing.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/ready
# The benchmarks' R peer, where micromamba is on the path. They report it as missing otherwise.
PRAZNIK := $(if $(wildcard $(addsuffix /micromamba,$(subst :, ,$(PATH)))),.venv/praznik)

.PHONY: run test lint lab lessons example bench site wheel

run: $(READY)  ## Execute the lessons into out/; for example make run ARGS="06 --quick"
	$(BIN)/python -m fshelpers run $(ARGS)

test: $(READY)  ## Every test; for example make test ARGS=tests/report
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/python -m ruff check .
	$(BIN)/python -m mypy

lab: $(READY)
	$(BIN)/python -m jupyterlab notebooks

lessons: $(READY)  ## Execute the lessons in place, to commit them with their outputs
	$(BIN)/python -m fshelpers.running.refresh $(ARGS)

example: $(READY)  ## The manual's example report, and its picture in the README; needs chromium
	$(BIN)/python -m fshelpers report wdbc --out out/example
	cp out/example/report.html docs/example/report.html
	chromium --headless --hide-scrollbars --window-size=1100,740 --screenshot=docs/images/report.png docs/example/report.html

bench: .venv/ready-bench .venv/fasterrisk $(PRAZNIK)  ## Every benchmark; ARGS=speed or ARGS=quality for those whose name holds that word
	$(BIN)/python -m tests.benchmarks $(ARGS)

site: .venv/ready-site  ## The lessons, the manual and the API reference as static pages in site/, and without solutions in site-student/
	$(BIN)/python -m sphinx --quiet -c docs/site -d build/doctrees . site
	$(BIN)/python -m sphinx --quiet -c docs/site -d build/student-doctrees --tag student . site-student

wheel: $(READY)
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .

$(READY): pyproject.toml
	$(if $(wildcard .venv/pyvenv.cfg),,$(PYTHON) -m venv .venv)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[pima,dask,test]"
	@echo ready > $@

# It pins old versions of NumPy and others, which it does not need.
.venv/fasterrisk: | $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps fasterrisk==0.1.10
	@echo ready > $@

.venv/praznik: | $(READY)
	-micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge r-praznik

.venv/ready-%: $(READY)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@echo ready > $@
