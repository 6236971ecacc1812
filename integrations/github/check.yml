# Checks every stack in two parallel jobs, with annotations, code scanning and an HTML report.
name: policy-gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: YOUR-ORG/policy-gate@main
        with:
          args: >-
            --recursive --shard ${{ matrix.shard }}/${{ strategy.job-total }}
            -o sarif=policy-gate.sarif -o html=policy-gate.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: policy-gate-${{ matrix.shard }}
          path: policy-gate.html
      # A private repository needs GitHub Code Security for this step.
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: policy-gate.sarif
          category: policy-gate-${{ matrix.shard }}
