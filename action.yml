name: evox
description: Verify a change to an evox pool, set up an agent, or find the fix for a failed job.
branding:
  icon: shield
  color: green

inputs:
  mode:
    description: >-
      `verify` checks the change. `setup` installs evox and trusts the pool, for an agent in a
      later step. `recall` reports the known fixes for `log`.
    default: verify
  pool-id:
    description: The id that the default branch's pool must have. `setup` requires it.
    default: ""
  hosts:
    description: For `setup`, the agent hosts to install evox in, separated by spaces.
    default: ""
  signing-key:
    description: For `setup`, an OpenSSH Ed25519 private key that is enrolled with the role `agent`.
    default: ""
  log:
    description: For `recall`, the file that has the failed step's output.
    default: ""
  base:
    description: For `verify`, the branch or commit to verify against. By default it is taken from the event.
    default: ""
  path:
    description: The directory of the checkout that contains the pool.
    default: "."
  python:
    description: The Python to run, 3.14 or later. By default the action sets up 3.14 for itself.
    default: ""
  token:
    description: The token for fetching the commits that a checkout lacks. It needs read access.
    default: ${{ github.token }}

outputs:
  ok:
    description: Whether the change passes, `true` or `false`.
    value: ${{ steps.evox.outputs.ok }}
  base:
    description: The commit that the change was verified against; empty if there was none.
    value: ${{ steps.evox.outputs.base }}
  errors:
    description: The number of findings that are errors.
    value: ${{ steps.evox.outputs.errors }}
  warnings:
    description: The number of findings that are warnings.
    value: ${{ steps.evox.outputs.warnings }}
  genes:
    description: The number of added genes.
    value: ${{ steps.evox.outputs.genes }}
  pending:
    description: The number of added genes that have no approval.
    value: ${{ steps.evox.outputs.pending }}
  trust-changed:
    description: Whether the change adds a trust link or a ruling, `true` or `false`.
    value: ${{ steps.evox.outputs.trust-changed }}
  fixes:
    description: For `recall`, the number of known fixes that match the log.
    value: ${{ steps.evox.outputs.fixes }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
      with:
        python-version: "3.14"
        update-environment: false
    - id: evox
      name: Run evox
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CHECKOUT: ${{ inputs.path }}
        INPUT_HOSTS: ${{ inputs.hosts }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_POOL_ID: ${{ inputs.pool-id }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}
        # A caller's Python may lack a wheel: the YAML parser has none for 3.15.
        ONLY_BINARY: ${{ inputs.python && ':none:' || ':all:' }}
        PYTHON: ${{ inputs.python || steps.python.outputs.python-path }}
        TOKEN: ${{ inputs.token }}
      run: | # zizmor: ignore[github-env] The path is a new temporary directory.
        # Only the action's own code runs: -I keeps the checkout off the module path.
        if ! "$PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 14))'; then
          echo "The input python=$PYTHON is not Python 3.14 or later. Correct or omit it." >&2
          exit 1
        fi
        # A new environment contains the locked versions, whatever $PYTHON has installed.
        venv=$(mktemp -d "$RUNNER_TEMP/evox.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        PYTHON=$venv/bin/python
        [ -x "$PYTHON" ] || PYTHON=$venv/Scripts/python
        "$PYTHON" -I -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
          --only-binary "$ONLY_BINARY" --requirement "$GITHUB_ACTION_PATH/evox_git/requirements.txt"
        if [ "$INPUT_MODE" = setup ]; then
          # Later steps get `evox` on PATH, but keep their own `python`.
          "$PYTHON" -I -m pip install --quiet --disable-pip-version-check --no-deps "$GITHUB_ACTION_PATH"
          mkdir "$venv/path"
          cp "${PYTHON%/*}"/evox* "$venv/path"
          echo "$venv/path" >> "$GITHUB_PATH"
        fi
        cd -- "$CHECKOUT"
        export EVOX_FETCH_TOKEN=$TOKEN
        run_main() {
          start="import sys; sys.path.insert(0, sys.argv.pop(1)); from evox_git.cli.$1 import main"
          "$PYTHON" -I -c "$start; sys.exit(main())" "$GITHUB_ACTION_PATH" "${@:2}"
        }
        if [ "$INPUT_MODE" = verify ]; then
          run_main main verify --ci ${BASE:+"--base=$BASE"}
        else
          run_main action_modes
        fi
