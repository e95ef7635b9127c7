- summary: git will not merge branches that share no commit
  tool: git
  signals:
    - refusing to merge unrelated histories
    - allow-unrelated-histories
  context: Pulling from a new remote that was created with its own README, or joining two repositories
  error: 'fatal: refusing to merge unrelated histories'
  avoid: >-
    Force-pushing over the other history, or merging before you know why the two have no common
    commit.
  fix: >-
    Check that the remote is the right one, and in a shallow clone run `git fetch --unshallow`
    first. If the histories really began apart, merge once with `git merge
    --allow-unrelated-histories BRANCH`.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git commit -q --allow-empty -m first
      git switch -q --orphan other
      git commit -q --allow-empty -m second
    reproduce: git merge --no-edit main
    confirm: git merge --no-edit --allow-unrelated-histories main

- summary: git commit fails where no author is configured
  tool: git
  signals:
    - Author identity unknown
    - Please tell me who you are
    - user.email
    - user.name
  context: Committing in a fresh container, a CI job or a test's temporary repository
  error: |-
    Author identity unknown

    *** Please tell me who you are.
  avoid: >-
    Making up a name for a commit that will be pushed, or changing the global configuration of a
    machine that is not yours.
  fix: >-
    Set the author's or the CI bot's identity for this repository with `git config user.name NAME`
    and `git config user.email ADDRESS`, or for one command with `git -c user.name=NAME -c
    user.email=ADDRESS commit`.
  proof:
    needs: [git]
    setup: |-
      git init -q
      git config user.useConfigOnly true
    reproduce: git commit --allow-empty -m first
    expect: Please tell me who you are
    apply: |-
      git config user.name author
      git config user.email author@example.com

- summary: The first push of a new branch has no upstream
  tool: git
  signals:
    - has no upstream branch
    - set-upstream
    - push.autoSetupRemote
  context: Pushing a new branch to open a pull request
  error: 'fatal: The current branch feature has no upstream branch.'
  avoid: >-
    Running a bare `git push` on a branch that has never been pushed.
  fix: >-
    Push with `git push -u origin HEAD`, which creates the remote branch and tracks it. On git
    2.37 or later, `git config push.autoSetupRemote true` makes a bare `git push` do the same.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git init -q --bare -b main remote.git
      git remote add origin remote.git
      git switch -q -c feature
      git commit -q --allow-empty -m first
    reproduce: git push
    expect: has no upstream branch
    apply: git push -u origin HEAD

- summary: A push is rejected because the remote branch has moved on
  tool: git
  signals:
    - non-fast-forward
    - Updates were rejected
    - failed to push some refs
    - fetch first
  context: Pushing to a branch that other people or bots also commit to
  error: |-
    ! [rejected]        main -> main (non-fast-forward)
    error: failed to push some refs to 'remote.git'
    hint: Updates were rejected because the tip of your current branch is behind
  avoid: >-
    Answering a rejected push with --force, which throws away the commits that others pushed.
  fix: >-
    Run `git pull --rebase`, resolve any conflicts, and push again. Only if you rewrote your own
    branch on purpose, use `git push --force-with-lease`.
  triggers:
    commands:
      - git push --force
      - git push -f
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git init -q --bare -b main remote.git
      git remote add origin remote.git
      git commit -q --allow-empty -m first
      git commit -q --allow-empty -m theirs
      git push -q -u origin main
      git switch -q -C main HEAD~1
      git commit -q --allow-empty -m ours
    reproduce: git push
    expect: Updates were rejected because the tip of your current branch is behind
    apply: git pull --rebase

- summary: git pull stops when local and remote branches have diverged
  tool: git
  signals:
    - Need to specify how to reconcile divergent branches
    - pull.rebase
    - divergent branches
  context: Updating a branch that has local commits
  error: 'fatal: Need to specify how to reconcile divergent branches.'
  avoid: >-
    Running a bare `git pull` with commits on both sides, or resetting to the remote, which drops
    your own commits.
  fix: >-
    Use `git pull --rebase` to replay your unpushed commits on top, or `git pull --no-rebase` to
    make a merge commit.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git init -q --bare -b main remote.git
      git remote add origin remote.git
      git commit -q --allow-empty -m first
      git commit -q --allow-empty -m theirs
      git push -q -u origin main
      git switch -q -C main HEAD~1
      git commit -q --allow-empty -m ours
    reproduce: git pull
    expect: 'fatal: Need to specify how to reconcile divergent branches'
    confirm: git pull --rebase

- summary: A leftover index.lock blocks every git write
  tool: git
  signals:
    - index.lock
    - Another git process seems to be running
    - File exists
  context: Running git commands in parallel, or after one was killed
  error: |-
    fatal: Unable to create '/app/.git/index.lock': File exists.

    Another git process seems to be running in this repository, e.g.
  avoid: >-
    Deleting the lock while another git command or an editor is still using the repository, which
    can corrupt the index.
  fix: >-
    Wait for running git commands to finish and try again. If none is running, remove the stale
    lock: `rm "$(git rev-parse --git-path index.lock)"`.
  triggers:
    commands:
      - rm .git/index.lock
  proof:
    needs: [git]
    files:
      - path: notes.txt
        content: text
    setup: |-
      git init -q
      touch .git/index.lock
    reproduce: git add notes.txt
    expect: "index.lock': File exists"
    apply: rm "$(git rev-parse --git-path index.lock)"

- summary: Uncommitted changes block a switch of branch
  tool: git
  signals:
    - local changes would be overwritten by checkout
    - git stash
    - git switch
  context: Switching branches with work in progress
  error: |-
    error: Your local changes to the following files would be overwritten by checkout:
        notes.txt
    Please commit your changes or stash them before you switch branches.
  avoid: >-
    Forcing the checkout or discarding the changes. Uncommitted work cannot be recovered, and it
    may be someone else's.
  fix: >-
    Commit the changes, or set them aside with `git stash push`, switch, and bring them back with
    `git stash pop` on the branch where they belong.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git commit -q --allow-empty -m first
      git branch other
      echo one > notes.txt
      git add notes.txt
      git commit -q -m notes
      echo two > notes.txt
    reproduce: git switch other
    expect: Your local changes to the following files would be overwritten by checkout
    apply: git stash push
    confirm: |-
      git switch other
      git switch main
      git stash pop
      grep two notes.txt

- summary: git describe finds no tag in a shallow clone
  tool: git
  signals:
    - No names found, cannot describe anything
    - git describe
    - shallow clone
    - fetch-depth
  context: Deriving a version number from git tags in CI
  error: 'fatal: No names found, cannot describe anything.'
  avoid: >-
    Calling git describe in a clone of depth 1, the default of actions/checkout. It holds neither
    the older commits nor their tags.
  fix: >-
    Run `git fetch --unshallow --tags` first, or set `fetch-depth: 0` on the checkout step. If
    the repository has no tag at all, `git describe --always` gives the commit's id.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git commit -q --allow-empty -m first
      git tag -a v1.0 -m release
      git commit -q --allow-empty -m second
      git clone -q --no-local --depth 1 . shallow
    reproduce: git -C shallow describe
    expect: 'fatal: No names found, cannot describe anything'
    apply: git -C shallow fetch --unshallow --tags

- summary: git cannot open an editor when there is no terminal
  tool: git
  signals:
    - Terminal is dumb, but EDITOR unset
    - GIT_EDITOR
    - rebase --continue
    - no-edit
  context: Continuing a rebase, merging or amending a commit from a script or an agent's shell
  error: |-
    error: Terminal is dumb, but EDITOR unset
    Please supply the message using either -m or -F option.
  avoid: >-
    Running git commands that open an editor for the commit message. Without a terminal they fail
    or wait for ever.
  fix: >-
    Keep the prepared message by setting `GIT_EDITOR=true` for the command, as in `GIT_EDITOR=true
    git rebase --continue`. For commit and merge, pass `--no-edit` or `-m MESSAGE`.
  proof:
    needs: [git]
    setup: |-
      git init -q -b main
      git config user.name author
      git config user.email author@example.com
      git commit -q --allow-empty -m first
    reproduce: TERM=dumb git commit --amend --allow-empty
    expect: Terminal is dumb, but EDITOR unset
    confirm: TERM=dumb GIT_EDITOR=true git commit --amend --allow-empty

- summary: git distrusts a repository that another user owns
  tool: git
  signals:
    - detected dubious ownership
    - safe.directory
  context: Running git in a container on a mounted checkout
  error: "fatal: detected dubious ownership in repository at '/app'"
  avoid: >-
    Setting safe.directory to `*`, which lets any repository on the machine run its hooks and
    configuration as you.
  fix: >-
    Run as the folder's owner, for example with `docker run --user "$(id -u)"`. If you trust this
    one checkout, list its path: `git config --global --add safe.directory "$PWD"`.
  triggers:
    commands:
      - git config safe.directory '*'
  proof:
    needs: [git]
    setup: git init -q
    reproduce: GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git status
    expect: 'fatal: detected dubious ownership in repository'
    apply: git config --global --add safe.directory "$(pwd -P)"

- summary: A push names a branch that does not exist locally
  tool: git
  signals:
    - src refspec main does not match any
    - master
    - main
  context: Pushing a newly created repository for the first time
  error: 'error: src refspec main does not match any'
  avoid: >-
    Pushing `main` when the branch has another name, such as `master`, or before the first commit
    exists. Renaming a shared or feature branch to match would publish it as main.
  fix: >-
    Check with `git branch --show-current` and `git log -1`, and make a commit if there is none.
    Push the branch under its own name with `git push -u origin HEAD`. Only in a new repository
    that should use main, run `git branch -m master main` first.
  proof:
    needs: [git]
    setup: |-
      git init -q -b master
      git config user.name author
      git config user.email author@example.com
      git init -q --bare -b main remote.git
      git remote add origin remote.git
      git commit -q --allow-empty -m first
    reproduce: git push origin main
    confirm: git push -u origin HEAD
