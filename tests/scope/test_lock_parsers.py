import json

import pytest

from evox_git.errors import InputError
from evox_git.scope.lock_parsers import read_lock_file
from tests.support.projects import format_uv_lock

PNPM_LOCK = """\
lockfileVersion: '9.0'
packages:
  '@types/node@22.1.0':
    resolution: {integrity: x}
  react@19.0.0: {}
snapshots:
  react@19.0.0: {}
"""
GO_MOD = """\
module example.com/app
require example.com/one v1.2.0 // pinned
require (
\texample.com/two v0.3.0 // indirect (through one)
\texample.com/local v1.0.0
)
replace example.com/one => example.com/fork v1.4.0
replace example.com/local => ../local
"""
LOCK_FILES = [
    ("uv.lock", format_uv_lock({"Typing_Extensions": "4.1"}), {"typing-extensions": ["4.1"]}),
    ("pylock.toml", '[[packages]]\nname = "a"\nversion = "1.0"\n', {"a": ["1.0"]}),
    ("Cargo.lock", format_uv_lock({"serde": "1.0.2"}), {"serde": ["1.0.2"]}),
    ("Pipfile.lock", '{"default": {"a": {"version": "==2.0"}}}', {"a": ["2.0"]}),
    ("requirements.txt", "a[x]==1.2 \\\n  --hash=x\nb>=1\nc==1.*\n# d==1\n", {"a": ["1.2"]}),
    (
        "package-lock.json",
        json.dumps(
            {"packages": {"": {}, "node_modules/a/node_modules/@s/b": {"version": "1.0.0"}}}
        ),
        {"@s/b": ["1.0.0"]},
    ),
    ("package-lock.json", '{"dependencies": {"a": {"version": "1.0.0"}}}', {"a": ["1.0.0"]}),
    ("pnpm-lock.yaml", PNPM_LOCK, {"@types/node": ["22.1.0"], "react": ["19.0.0"]}),
    ("pnpm-lock.yaml", "packages:\n  /a/1.0.0_b@2.0.0: {}\n", {"a": ["1.0.0"]}),
    ("go.mod", GO_MOD, {"example-com/one": ["v1.4.0"], "example-com/two": ["v0.3.0"]}),
]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
@pytest.mark.parametrize(("name", "text", "expected"), LOCK_FILES)
def test_read_lock_file_returns_versions(tmp_path, name, text, expected, encoding, newline):
    (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
    assert read_lock_file(str(tmp_path / name)) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", "[[package"),
        ("uv.lock", "package = 1"),
        ("package-lock.json", "[]"),
        ("pnpm-lock.yaml", "packages: [a"),
        ("pnpm-lock.yaml", "text"),
        ("go.mod", "text"),
        ("requirements.txt", "<<<<<<< HEAD\na==1\n=======\na==2\n>>>>>>> main\n"),
    ],
)
def test_read_lock_file_names_file_when_malformed(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=name):
        read_lock_file(str(tmp_path / name))
