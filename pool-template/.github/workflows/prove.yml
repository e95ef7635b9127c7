name: evox proofs

# Detects fixes that no longer work. Proofs execute code, so the workflow is disabled until you set
# the repository variable EVOX_PROVE to `true`. Never give it secrets, write access or a self-hosted
# runner.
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
#% if not url
          fetch-depth: 0
#% endif
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: "3.14"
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
