#% if url
python -I -m pip install --quiet <%= requirement %>
#% else
# The default branch's copy of evox runs. Only the change that founds the pool brings its own.
from="refs/remotes/origin/$DEFAULT_BRANCH"
git rev-parse --verify "$from" > /dev/null
git cat-file -e "$from:<%= prefix %>checker" 2> /dev/null || from=HEAD
wheel=$(git ls-tree --name-only "$from" <%= prefix %>checker/ | grep '\.whl$')
copy="$(mktemp -d)/${wheel##*/}"
git cat-file blob "$from:$wheel" > "$copy"
python -I -m pip install --quiet "$copy"
#% endif
