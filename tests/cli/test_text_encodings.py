"""Text on stdin and in arguments, in the encodings that shells produce."""

import os
import sys

import pytest

from tests.support.users import GENES

ERROR = GENES["yaml"]["error"]
DRAFT = "summary: Stale cache\r\navoid: Guessing.\r\nfix: Run rm -r größe/cache, then make.\r\n"


@pytest.mark.parametrize(
    "log",
    [
        f"{ERROR}\r\n".encode("utf-16"),
        b"\xfe\xff" + ERROR.encode("utf-16-be"),
        ERROR.encode("utf-8-sig"),
        "größe\n".encode("cp1252") + ERROR.encode(),
    ],
    ids=["UTF-16 LE", "UTF-16 BE", "UTF-8 with BOM", "stray bytes"],
)
def test_recall_finds_gene_when_stdin_is_not_plain_utf8(user, log):
    gene = user.deposit()
    results = user.run_json("recall", "--error", "-", stdin=log)["results"]
    assert [result["id"] for result in results] == [gene["id"]]


def test_deposit_stores_same_gene_when_stdin_is_utf16(user):
    (first,) = user.run_json("deposit", "-", stdin=DRAFT.encode("utf-16"))["deposited"]
    (second,) = user.run_json("deposit", "-", stdin=DRAFT.encode())["deposited"]
    assert second["id"] == first["id"]
    assert "größe" in user.run_json("show", first["id"])["fix"]


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["-"], DRAFT.encode("cp1252")),
        (
            ["--error", "-", "--fix", "Run apt-get install libbar1."],
            "错误：找不到模块".encode("gbk"),
        ),
    ],
)
def test_deposit_is_refused_when_stdin_uses_legacy_code_page(user, arguments, stdin):
    error = user.run_json("deposit", *arguments, stdin=stdin, exit_code=1)["error"]
    assert "stdin is not UTF-8" in error["cause"]
    assert user.get_gene_states() == {}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows passes arguments as Unicode")
def test_deposit_is_refused_when_argument_uses_legacy_code_page(user):
    fix = os.fsdecode("Run rm -r größe/cache, then make.".encode("cp1252"))
    error = user.run_json("deposit", "--error", ERROR, "--fix", fix, exit_code=1)["error"]
    assert "argument is not UTF-8" in error["cause"]
