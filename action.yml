name: policy-gate
description: Check Terraform templates for Huawei Cloud against Rego policies.
branding:
  icon: shield
  color: blue

inputs:
  command:
    description: "`check` annotates the run and writes its summary. `pr` checks what a pull request changes, and comments on it."
    default: check
  args:
    description: Templates and options, quoted as in a shell. Nothing in them is expanded or run. Without any, `check` takes `--recursive`.
    default: ""
  working-directory:
    description: Where the command runs.
    default: .
  token:
    description: The token with which `pr` comments. `check` is never given it.
    default: ${{ github.token }}
  python-version:
    description: The Python that policy-gate is installed with. The job's own is left alone.
    default: "3.12"

outputs:
  verdict:
    description: "`pass`, `fail` or `error`."
    value: ${{ steps.gate.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # That Python finds its own library only in the hosted runners' tool cache, hence LD_LIBRARY_PATH.
    # -I keeps the workspace off Python's path, where a pull request could put its own `venv` or `pip`.
    - id: install
      name: Install policy-gate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        prefix="$RUNNER_TEMP/policy-gate-$(cksum <<< "$GITHUB_ACTION_PATH $PYTHON" | cut -d ' ' -f 1)"
        if [ ! -x "$prefix/bin/policy-gate" ]; then
          "$PYTHON" -I -m venv --without-pip "$prefix"
          "$PYTHON" -I -m pip --python "$prefix/bin/python" --disable-pip-version-check install --quiet "$GITHUB_ACTION_PATH"
        fi
        echo "bin=$prefix/bin" >> "$GITHUB_OUTPUT"

    # Inputs arrive as variables: written into the script, they would be code.
    - id: gate
      name: Run policy-gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GATE_BIN: ${{ steps.install.outputs.bin }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_ARGS: ${{ inputs.args }}
        GATE_TOKEN: ${{ inputs.token }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$GATE_BIN/python" -I "$GITHUB_ACTION_PATH/integrations/github/run_action.py"
