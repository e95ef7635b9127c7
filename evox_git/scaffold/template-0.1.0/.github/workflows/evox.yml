name: evox

# No path filter: a required check that is skipped by one stays pending for ever.
on:
  pull_request:
  merge_group:
  push:
    branches: <%= branches %>

permissions:
  contents: read

jobs:
  evox-verify:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
#% if not url
          fetch-depth: 0
#% endif
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
#% if action
      - uses: <%= action %>
#% else
      - name: Install evox
#% if not url
        env:
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
#% endif
        run: |
          <%= install | indent(10) %>
      - name: Verify the change
        env:
          EVOX_FETCH_TOKEN: ${{ github.token }}
        run: python -I -m evox_git verify --ci
#% endif
