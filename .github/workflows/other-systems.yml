# A student's and an instructor's first steps. As in ci.yml, a clone with a course.toml skips them.
name: Windows and macOS

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install --editable ".[instructor,site,dev]"
      - name: Start and release
        if: hashFiles('course.toml') == ''
        run: python -m pytest -m "not slow" tests/start/test_start.py tests/bundle/test_release.py
      - name: Grade, which on Windows needs WSL 2
        if: ${{ !cancelled() && hashFiles('course.toml') == '' && runner.os == 'macOS' }}
        run: python -m pytest -m "not slow" tests/sandbox tests/grading
      - name: Every chapter against its stored outputs
        if: ${{ !cancelled() && hashFiles('course.toml') == '' }}
        run: python -m pytest --nbval --nbval-current-env notebooks
