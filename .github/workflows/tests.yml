name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      # Tests compare files byte for byte, and some of their projects hold links.
      - name: Have git check files out as they are stored
        run: |
          git config --global core.autocrlf false
          git config --global core.symlinks true
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the oldest version of Rust that builds Touchstone
        run: |
          toolchain=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
          rustup toolchain install --no-self-update --profile minimal --component clippy,rustfmt "$toolchain"
          rustup default "$toolchain"
      - run: cargo test --locked --workspace --no-fail-fast

  # The action judges target-crate/, as mutants.toml says.
  action:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
