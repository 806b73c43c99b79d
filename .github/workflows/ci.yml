name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        include:
          - python: "3.10"
          - python: "3.13"
          - python: "3.11"
            gauntlet: true
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          # install.py and cody_ask must start on 3.9. The last one named is the default.
          python-version: |
            3.9
            ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Let bubblewrap use user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        if: ${{ !matrix.gauntlet }}
      - run: bash .ci/run --gauntlet "$BASE"
        if: ${{ matrix.gauntlet }}
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Processes, locks, ledger and config
        run: python tests/run.py tests/confine tests/money/credit tests/base/config
      # See docs/platforms.md. Without CI, a test whose tool is missing skips.
      - name: The whole suite, for information
        continue-on-error: true
        timeout-minutes: 40
        run: env -u CI python tests/run.py
