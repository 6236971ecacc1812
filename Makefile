PYTHON ?= python3
BIN := .venv/bin

export AWS_EC2_METADATA_DISABLED := true
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo quick test lint bench tools precompiled clean

demo: precompiled
	@echo "$$ policy-gate check samples/web-noncompliant"
	@$(BIN)/policy-gate check samples/web-noncompliant; test $$? -eq 1
	@echo
	@echo "$$ policy-gate check samples/web-compliant"
	@$(BIN)/policy-gate check samples/web-compliant

# The tests that need no server and no other program.
quick: .venv/.dev
	$(BIN)/pytest -q -n auto -m "not tofu" \
		$(addprefix tests/,archives config conformance hcl inputs preflight terraform values)

test: tools precompiled
	tools/browser.sh
	$(BIN)/pytest -q -n auto --dist loadfile --no-loadscope-reorder

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	REGAL_DISABLE_VERSION_CHECK=1 .tools/test/bin/regal lint policies

# make bench EXAMPLES=path/to/terraform-provider-huaweicloud/examples
bench: .venv/.dev precompiled .tools/checkov/bin/checkov
	$(BIN)/python -m tools.conda peers
	$(BIN)/python -m tools.benchmark $(if $(EXAMPLES),--examples "$(EXAMPLES)")

.tools/checkov/bin/checkov:
	$(PYTHON) -m venv .tools/checkov
	.tools/checkov/bin/pip install --quiet checkov==3.4.5

precompiled: .venv/.installed
	@$(BIN)/python -m tools.precompile

tools: .venv/.dev
	$(BIN)/python -m tools.conda test

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	@touch $@ .venv/.installed

clean:
	rm -rf .venv .tools policy_gate/_generated
