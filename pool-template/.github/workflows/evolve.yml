name: evox evolve

# Asks a model to propose skill candidates from frequently helpful fixes, and opens a pull request
# with them. It activates no skill. The workflow is disabled until you set:
#   variable EVOX_EVOLVE_RUNNER  a command that reads a prompt on stdin and prints the reply
#   secret   EVOX_SIGNING_KEY    an OpenSSH Ed25519 private key, enrolled as a contributor
#   secret   EVOX_PR_TOKEN       a token that can push and open pull requests (a pull request opened
#                                with GITHUB_TOKEN would not trigger the check)
#   secret   ANTHROPIC_API_KEY or OPENAI_API_KEY, for the model
on:
  schedule:
    - cron: "43 5 1 * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: evox-evolve

jobs:
  evolve:
    if: vars.EVOX_EVOLVE_RUNNER != ''
    runs-on: ubuntu-latest
    environment: evox-evolve
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0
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
      - name: Configure the signing key
        env:
          KEY: ${{ secrets.EVOX_SIGNING_KEY }}
        run: |
          (umask 077 && printf '%s\n' "$KEY" > "$RUNNER_TEMP/evox-key")
          python -I -m evox_git config --signing-key "$RUNNER_TEMP/evox-key"
      - name: Stage candidates
        env:
          EVOX_RUNNER: ${{ vars.EVOX_EVOLVE_RUNNER }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: python -I -m evox_git skill evolve --pool .
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ secrets.EVOX_PR_TOKEN }}
        run: |
          test "$(git rev-parse HEAD)" != "$GITHUB_SHA" || exit 0
          branch="evox/evolve-$GITHUB_RUN_ID"
          gh auth setup-git
          git push origin "HEAD:refs/heads/$branch"
          gh pr create --head "$branch" --title "Propose skill candidates" \
            --body "After merging, evaluate or reject each candidate in 'evox skill candidates'."
