name: newest libraries

# Reports a breaking release before it is locked. `bounded` is what a new user installs;
# `unbounded` ignores the upper bounds in pyproject.toml.
on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.14", "3.15"]
        libraries: [bounded, unbounded]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: ${{ matrix.python }}
      - name: Remove the upper bounds
        if: matrix.libraries == 'unbounded'
        run: sed -i -E 's/,<[0-9.]+//' pyproject.toml
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest -q -n auto
