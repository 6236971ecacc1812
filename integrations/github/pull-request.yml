# Blocks only what a pull request adds, and keeps one comment on it up to date.
name: policy-gate review

on: pull_request

permissions:
  contents: read
  pull-requests: write
  statuses: write

concurrency:
  group: policy-gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: YOUR-ORG/policy-gate@main
        with:
          command: pr
