# Judges every fault on four machines, and gates on the merged result.
# Copy it to .github/workflows/, and fill in OWNER and VERSION.
name: Touchstone, all faults

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # If the cache lacks the program, it is built here once rather than in every shard.
  install:
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/touchstone@VERSION
        with:
          command: install

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/touchstone@VERSION
        with:
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  merge:
    needs: shard
    # A skipped job counts as a pass. Running anyway lets the merge name the missing shard and fail.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/touchstone@VERSION
        with:
          command: merge
