# The project's own tests. They expect the whole course, so a clone with a course.toml skips them.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm # .ci/run installs Debian's browsers, as root
      options: --privileged # or Docker refuses the namespaces that bubblewrap's tests need
    timeout-minutes: 90
    env:
      HOME: /root # GitHub's own belongs to another user, and Firefox then refuses to start
    steps:
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - if: hashFiles('course.toml') == ''
        run: bash .ci/run
