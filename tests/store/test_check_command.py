"""Running the gates on gene files with `evox check`."""

import random
import string

TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def test_check_reports_lines_of_leaks_in_fields_and_comments(user, tmp_path):
    lines = [
        "summary: Login fails",
        "avoid: Guessing.",
        "fix: |",
        "  Run gh auth login.",
        f"  Use {TOKEN}",
        "# 10.42.7.19",
    ]
    (tmp_path / "gene.yaml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    findings = user.run_json("check", "gene.yaml", exit_code=1)["findings"]
    locations = [(finding["line"], finding["gate"]) for finding in findings]
    assert locations == [(5, "redaction"), (6, "redaction")]


def test_check_accepts_deposited_gene(user):
    assert user.run_json("check", user.deposit()["path"])["findings"] == []


def test_check_applies_policy_of_pulled_pool(team, user, tmp_path):
    team.subscribe(user)
    team.maintainer.run_json("policy", "--add-code-name", "nightjar")
    team.push()
    user.run_json("pull")
    (tmp_path / "notes.md").write_text("About nightjar.", encoding="utf-8")
    assert user.run("check", "notes.md", "--pool", "team").exit_code == 1
