name: Download every data set

on:
  schedule:
    - cron: "17 4 * * 1"  # Mondays. GitHub disables this after 60 days without activity.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  download:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]  # from 3.13 on, certificates are checked more strictly
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: pip install .
      - run: python tools/check_hosts.py
