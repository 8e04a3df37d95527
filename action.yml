name: git pmem check
description: Checks the project memory in .ai/, and summarises how a pull request changes it.

inputs:
  base:
    description: The branch to merge into. If empty, the checked-out commit is checked alone.
    default: ${{ github.base_ref }}
  strict:
    description: Whether warnings fail the check too.
    default: "false"
  new:
    description: Whether to list and fail on only what the change brings. It needs a base.
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install git pmem
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Off GitHub's own machines, this Python finds libpython only through LD_LIBRARY_PATH.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/git-pmem"
        "$RUNNER_TEMP/git-pmem/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the memory
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        NEW: ${{ inputs.new }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        PATH="$RUNNER_TEMP/git-pmem/bin:$PATH" bash "$GITHUB_ACTION_PATH/scripts/action.sh"
