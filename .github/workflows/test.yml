# The README's two commands, from a fresh clone, on the three systems.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The public data are not in the repository. On Windows conda-forge has no rpy2.
        include:
          - system: ubuntu-latest
            may_skip: shared chromium
          - system: macos-latest
            may_skip: shared chromium
          - system: windows-latest
            may_skip: shared chromium r
    env:
      NMAPLUG_MAY_SKIP: ${{ matrix.may_skip }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python run.py demo
      - run: python run.py nmaplug doctor
      - run: python run.py test
