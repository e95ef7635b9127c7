name: evox proofs

# Finds fixes that have gone stale. A proof is code, so this is off until you set the repository
# variable EVOX_PROVE to `true`. Never give it secrets, write access or a self-hosted runner.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  prove:
    if: vars.EVOX_PROVE == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 60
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
      - name: Install evox
#% if not url
        env:
          # A scheduled run is always on the default branch.
          DEFAULT_BRANCH: ${{ github.ref_name }}
#% endif
        run: |
          <%= install | indent(10) %>
      - name: Run the proofs of approved genes
        run: python -I -m evox_git prove --no-record --pool .
