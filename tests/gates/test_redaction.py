import base64
import hashlib
import random
import subprocess
import sys
import textwrap

import pytest

from evox_git import gates
from tests.gates.cases import expand_templates, get_rule_ids

SECRET = expand_templates("{{alnum:24}}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/x/a.py", line 1', 'File "~/a.py", line 1'),
        (r"C:\Users\First Last\a.txt", r"~\a.txt"),
        ("/mnt/c/Users/李明/src", "~/src"),
        ("\x1b[1m/home/x/a.c\x1b[0m", "\x1b[1m~/a.c\x1b[0m"),
        ("dial 10.42.7.19:5432: refused", "dial <address>:5432: refused"),
        ("https://ci.tarnwick.corp/job", "https://<host>/job"),
        ("to first.last@tarnwick.com.", "to <email>."),
        (f"redis://:{SECRET}@localhost/0", "redis://:<redacted>@localhost/0"),
        (f"Authorization: Bearer {SECRET}", "Authorization: Bearer <redacted>"),
        (f'password="{SECRET[:5]}),;{SECRET}"', 'password="<redacted>"'),
    ],
)
def test_mask_leaks_replaces_only_the_leak(text, expected):
    assert gates.mask_leaks(text) == expected


def test_check_leaks_passes_public_keys_signatures_and_ids():
    for seed in range(300):
        data = random.Random(seed).randbytes(180)
        key = base64.b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0 " + data[:32]).decode()
        body = textwrap.fill(base64.b64encode(b"SSHSIG" + data).decode(), 70)
        digest = hashlib.sha256(data).hexdigest()
        text = (
            f"key: ssh-ed25519 {key}\nsubject: {digest}\nEvox-Entry: approve {digest}\n"
            f"genes/vault/token-expired-{digest[:12]}.yaml\nsignature: |\n"
            f"-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----\n"
        )
        assert gates.check_leaks(text) == []


def test_check_leaks_passes_ordinary_repository_files():
    text = """
        /trust/ @org/maintainers
        permissions: {contents: read, id-token: write}
        - uses: actions/checkout@v4.2.2
          with: {token: "${{ secrets.GITHUB_TOKEN }}", persist-credentials: false}
        git clone git@github.com:org/pool.git
        Co-authored-by: bot <1+bot@users.noreply.github.com>
    """
    assert gates.check_leaks(text) == []


TERMS = gates.PolicyTerms(
    domains=("Tarnwick.com", "*.ops-*.net"),
    code_names=("Blue Heron", "falcon*", "凤凰", "host", "c++(x"),
    allowed=("*@lists.tarnwick.com", "lists.tarnwick.com", "10.9.*"),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://wiki.TARNWICK.com/a", {"policy-domain"}),
        ("a.ops-eu.net", {"policy-domain"}),
        ("nottarnwick.com tarnwick.community", set()),
        ("BLUE_HERON_URL", {"policy-code-name"}),
        ("falconry", {"policy-code-name"}),
        ("部署凤凰项目", {"policy-code-name"}),
        ("c++(x", {"policy-code-name"}),
        ("blue herons on localhost", set()),
        ("help@lists.tarnwick.com at 10.9.3.4", set()),
        ("10.8.3.4", {"private-address"}),
    ],
)
def test_check_leaks_applies_policy_terms_and_exceptions(text, expected):
    assert get_rule_ids(gates.check_leaks(text, TERMS)) == expected
    assert not gates.check_leaks(gates.mask_leaks(text, TERMS), TERMS)


def test_mask_leaks_imports_no_slow_module():
    script = (
        f"import sys; sys.path[:] = {sys.path!r}; "
        "from evox_git import gates; gates.mask_leaks('/home/x/a'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-S", "-c", script], text=True).split()
    assert "evox_git.gates.redaction" in modules
    assert {"typing", "dataclasses", "evox_git.gates.checks"}.isdisjoint(modules)


@pytest.mark.parametrize(
    "text",
    [
        "Connect to db1.corp.acme.internal.",
        "Use 10.20.31.7 as the proxy.",
        "Mail ops@acme-corp.io.",
    ],
)
def test_check_leaks_allows_internal_data_only_when_pool_is_private(text):
    assert gates.check_leaks(text) != []
    assert gates.check_leaks(text, gates.PolicyTerms(is_private=True)) == []


def test_check_leaks_finds_credential_next_to_internal_host_when_pool_is_private():
    text = "postgres://app:" + "Xk29vQp7Lm3z" + "@db1.corp.acme.internal/orders"
    findings = gates.check_leaks(text, gates.PolicyTerms(is_private=True))
    assert [finding.rule for finding in findings] == ["url-password"]
