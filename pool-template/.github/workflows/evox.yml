name: evox

# No path filter: a required check that a path filter skips stays pending indefinitely.
on:
  pull_request:
    # `edited` repeats the check when the base branch changes.
    types: [opened, synchronize, reopened, edited]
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
#% if not url
          fetch-depth: 0
#% endif
#% if action
      - uses: <%= action %>
#% else
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.14"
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
