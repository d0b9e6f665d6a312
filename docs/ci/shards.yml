# Judges every fault on four machines, and gates on the merged result. Copy it to .github/workflows/.
name: Touchstone, all faults

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  TOUCHSTONE_GIT: ${{ vars.TOUCHSTONE_GIT }}

jobs:
  # One build, so that every shard runs the same version.
  install:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --root tool --git "${TOUCHSTONE_GIT:?set this repository variable}" cargo-touchstone
      - uses: actions/upload-artifact@v6
        with:
          name: tool
          path: tool/bin/cargo-touchstone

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
      - uses: actions/download-artifact@v7
        with:
          name: tool
          path: ~/.cargo/bin
      - run: chmod +x ~/.cargo/bin/cargo-touchstone
      - name: Judge one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Exit code 2 is the gate's, and the gate is applied after the merge.
        run: cargo touchstone mutate --shard "$SHARD" --out target/evidence || [ $? -eq 2 ]
      - uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: target/evidence
          if-no-files-found: error

  merge:
    needs: shard
    # A skipped job counts as a pass. Running anyway lets the merge name the missing shard and fail.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: tool
          path: ~/.cargo/bin
      - run: chmod +x ~/.cargo/bin/cargo-touchstone
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: target/shards
      - name: Merge, report and apply the gate
        run: cargo touchstone merge target/shards/* --out target/evidence --format html
      # Pull requests need it whether or not the gate holds.
      - name: Set the evidence aside
        id: earlier
        if: ${{ !cancelled() && hashFiles('target/evidence/evidence.json') != '' }}
        run: install -D target/evidence/evidence.json target/earlier/evidence.json
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.earlier.outcome == 'success' }}
        with:
          path: target/earlier
          key: touchstone-evidence-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: touchstone
          path: target/evidence
