# Judges the faults that a pull request affects. Copy it to .github/workflows/, with shards.yml.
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
      # The newest that shards.yml saved. It tells which faults a changed test killed.
      - name: Fetch earlier evidence
        id: earlier
        uses: actions/cache/restore@v5
        with:
          path: target/earlier
          key: touchstone-evidence-${{ github.run_id }}
          restore-keys: touchstone-evidence-
      - name: Judge the change
        if: steps.earlier.outputs.cache-matched-key != ''
        run: cargo touchstone mutate --since HEAD^1 --earlier target/earlier --out target/evidence --format html
      - name: Judge every fault, since a weakened test could otherwise pass
        if: steps.earlier.outputs.cache-matched-key == ''
        run: cargo touchstone mutate --out target/evidence --format html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: touchstone
          path: target/evidence
