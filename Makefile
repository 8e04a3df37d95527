PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
# The tests start Python thousands of times, and each start would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

HOSTS ?= .tools/hosts

.PHONY: demo test test-slow test-hosts lint docs bench

demo: $(VENV)/.installed
	sh scripts/demo.sh

test: $(VENV)/.developing
	$(VENV)/bin/pytest --numprocesses=auto --dist=worksteal -m "not slow"

test-slow: $(VENV)/.developing
	$(VENV)/bin/pytest --numprocesses=auto --dist=worksteal -m slow

# The hosts get a network of their own, with nothing in it but the fake model server.
test-hosts: $(VENV)/.developing
	bash scripts/install_hosts.sh $(HOSTS)
	AGENT_HOSTS=$(abspath $(HOSTS)) unshare --map-root-user --net \
		sh -c 'ip link set lo up && $(VENV)/bin/pytest tests/hosts/test_*.py'

lint: $(VENV)/.developing
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	$(VENV)/bin/check-jsonschema --builtin-schema github-actions action.yml
	$(VENV)/bin/pre-commit run --all-files

docs: $(VENV)/.developing
	$(VENV)/bin/python scripts/generate_docs.py

# On a wheel, since an editable install slows every start of Python, the yardstick included.
bench:
	$(PYTHON) -m venv .tools/bench
	.tools/bench/bin/pip install --quiet '.[web,mcp]'
	.tools/bench/bin/python -m benchmarks.history
	.tools/bench/bin/python -m benchmarks.web $(DATA)
ifdef DATA
	.tools/bench/bin/python -m benchmarks.recall $(DATA)
	.tools/bench/bin/python -m benchmarks.merges $(DATA)
	.tools/bench/bin/python -m benchmarks.freshness $(DATA)
	.tools/bench/bin/python -m benchmarks.speed $(DATA)
endif
ifdef ISSUES
	.tools/bench/bin/python -m benchmarks.prompts $(DATA) $(TURNS) $(ISSUES)
endif
ifdef CLONES
	.tools/bench/bin/python -m benchmarks.replay $(CLONES) $(TASKS) $(REPLAY_OPTIONS)
endif

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

# Hooks and the man page are copied even by an editable install.
SHIPPED := pyproject.toml $(wildcard hooks/*) man/git-pmem.1

$(VENV)/.installed: $(SHIPPED) | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --no-compile --editable '.[mcp]'
	touch $@

$(VENV)/.developing: $(SHIPPED) | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
