# Judges the faults that a pull request affects. Copy it to .github/workflows/, and fill in OWNER and VERSION.
name: Touchstone

on:
  pull_request:
  # This run judges every fault, and leaves the evidence that pull requests need.
  push:
    branches: [main, master]

permissions:
  contents: read

concurrency:
  group: touchstone-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  mutate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # The checkout is a merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/touchstone@VERSION
