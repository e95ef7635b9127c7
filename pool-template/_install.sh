#% if url
python -I -m pip install --quiet --no-deps --only-binary :all: <%= requirement %>
#% else
# Install the wheel from the default branch. Only the change that creates the pool uses its own.
revision="refs/remotes/origin/$DEFAULT_BRANCH"
git rev-parse --verify "$revision" > /dev/null
git cat-file -e "$revision:<%= prefix %>checker" 2> /dev/null || revision=HEAD
wheel=$(git ls-tree --name-only "$revision" <%= prefix %>checker/ | grep '\.whl$')
wheel_file="$(mktemp -d)/${wheel##*/}"
git cat-file blob "$revision:$wheel" > "$wheel_file"
python -I -m pip install --quiet --no-deps --only-binary :all: "$wheel_file"
#% endif
# Install its dependencies as wheels, at the versions in its lock file.
lock_file=$(python -I -c 'import evox_git; print(evox_git.__path__[0])')/requirements.txt
#% if url
python -I -m pip install --quiet --no-deps --only-binary :all: --requirement "$lock_file"
#% else
if [ -f "$lock_file" ]; then
  python -I -m pip install --quiet --no-deps --only-binary :all: --requirement "$lock_file"
else # evox 0.1.0 has no lock file, and checks the change that upgrades from it.
  python -I -m pip install --quiet "$wheel_file"
fi
#% endif
