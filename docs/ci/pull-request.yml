# Judges the faults that a pull request affects. Copy it to .github/workflows/.
name: Touchstone

on: pull_request

permissions:
  contents: read

concurrency:
  group: touchstone-${{ github.ref }}
  cancel-in-progress: true

jobs:
  mutate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The checkout is a merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - name: Install Touchstone
        env:
          TOUCHSTONE_GIT: ${{ vars.TOUCHSTONE_GIT }}
        run: cargo install --locked --git "${TOUCHSTONE_GIT:?set this repository variable}" cargo-touchstone
      - name: Judge the change
        run: cargo touchstone mutate --since HEAD^1 --out target/evidence --format html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: touchstone
          path: target/evidence
