name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install --editable '.[dev]'
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes xdotool xvfb
      - if: runner.os != 'Windows'
        run: pytest --numprocesses=auto
      # The hook, gate and merge tests run on all three. Many others need POSIX tools or file modes.
      - if: runner.os == 'Windows'
        run: |
          pytest --numprocesses=auto tests/agents/test_hook.py tests/agents/test_tool.py tests/compatibility \
            tests/importers tests/entry tests/rules tests/check/test_commit_hooks.py \
            tests/check/test_merge.py tests/edit/test_write.py \
            tests/history tests/install/test_hook_path.py \
            tests/git/test_places.py tests/store/test_gate.py tests/store/test_systems.py
          sh scripts/demo.sh

  memory:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ./
