name: evox evolve

# Has a model reflect on the fixes that keep helping, and opens a pull request with the skill
# candidates that it suggests. Nothing goes live by it. It is off until you set:
#   variable EVOX_EVOLVE_RUNNER  a command that reads a prompt on stdin and prints the reply
#   secret   EVOX_SIGNING_KEY    an OpenSSH Ed25519 private key, enrolled as a contributor
#   secret   EVOX_PR_TOKEN       may push and open pull requests; GitHub's own would start no check
# and the model's key, as ANTHROPIC_API_KEY or OPENAI_API_KEY.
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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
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
      - name: Take the signing key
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
            --body "After merging, try or decline each one that 'evox skill candidates' lists."
