"""Builders for skill tests: a skill, case banks, transcripts and a stub agent."""

import json
import shlex
import sys
from pathlib import Path

SKILL_NAME = "release-notes"
# For each topic, the lesson that makes the stub agent pass that topic's case.
LESSONS = {"date": "Write dates in ISO form.", "link": "Link each change to its commit."}
PLACEBO = "Think carefully before you answer."
_EXPECTED_OUTPUTS = {"date": "2027-01-02", "link": "commit"}

# The stub agent follows any lesson in its skills directory, unless another text overrides it.
_AGENT_SCRIPT = """
import os, sys
prompt = sys.stdin.read()
skill_text = ""
for directory, _, names in os.walk(os.environ["EVOX_SKILLS_DIR"]):
    for name in names:
        skill_text += open(os.path.join(directory, name), encoding="utf-8", errors="replace").read()
{setup_code}
print("Notes.")
if "ISO form" in skill_text and "Omit dates" not in skill_text:
    print("2027-01-02")
if "its commit" in skill_text:
    print("commit")
"""


def write_runner(directory, setup_code=""):
    """Write the stub agent in `directory` and return its command line.

    `setup_code` is Python that runs before the answer, and may use `prompt` and `skill_text`.
    """
    script = Path(directory, "agent.py")
    script.write_text(_AGENT_SCRIPT.format(setup_code=setup_code), encoding="utf-8")
    return shlex.join([Path(sys.executable).as_posix(), "-I", "-S", script.as_posix()])


def write_bank(directory, topic="date", prompt=None, **extra_fields):
    """Write a bank of two cases. The first passes only with the lesson for `topic`."""
    cases = [
        _build_case(topic, prompt or f"Write the {topic}.", _EXPECTED_OUTPUTS[topic]),
        _build_case("plain", "Write the notes.", "Notes."),
    ]
    bank = {"format": "pi-simple-sri/case-bank@1", "cases": cases, **extra_fields}
    path = Path(directory, f"{topic}.json")
    path.write_text(json.dumps(bank), encoding="utf-8")
    return path


def _build_case(case_id, prompt, expected_text):
    checks = [{"kind": "contains", "value": expected_text}]
    return {"id": case_id, "prompt": prompt, "checks": checks}


def create_skill(user, *flags, name=SKILL_NAME, content="List the changes.", **options):
    """Run `evox skill create` as `user`, and return its JSON result."""
    text_flags = ("--description", "Write release notes.", "--content", content)
    return user.run_json("skill", "create", name, *text_flags, *flags, **options)


def improve_skill(user, *flags, topic="date", lesson=None, setup_code="", **options):
    """Run `evox skill improve` with the stub agent on the bank for `topic`.

    Evaluate `lesson` (default: the one for `topic`), unless `flags` include --staged.
    """
    directory = user.home.parent
    arguments = ["--bank", write_bank(directory, topic)]
    arguments += ["--runner", write_runner(directory, setup_code)]
    if "--staged" not in flags:
        arguments += ["--lesson", lesson or LESSONS[topic]]
    return user.run_json("skill", "improve", SKILL_NAME, *arguments, *flags, **options)


def read_tree(directory):
    """Map the relative path of each file under `directory` to its bytes."""
    paths = (path for path in Path(directory).rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def sync_skill_files(user, name=SKILL_NAME):
    """Sync to a directory that only `user` uses, and return the files of the skill `name`."""
    directory = user.home.parent / f"{user.name}-skills"
    user.run_json("skill", "sync", "--to", directory)
    return read_tree(directory / name)


def get_failed_rules(user):
    """Run `evox verify`, and return the rule ids of its errors."""
    result = user.run("verify", "--json")
    rules = {finding["rule"] for finding in result.data["findings"] if finding["level"] == "error"}
    assert bool(rules) == bool(result.exit_code)
    return rules


def run_failing_command(user, *arguments):
    """Run `evox skill ARGUMENTS`, assert that it fails, and return its stderr."""
    result = user.run("skill", *arguments)
    assert result.exit_code, result.stdout
    return result.stderr


def write_transcript(path, cwd, *turns):
    """Write a Pi transcript. Each turn is a prompt followed by (command, is_error) pairs."""
    messages = []
    for prompt, *calls in turns:
        messages.append({"role": "user", "content": prompt})
        for command, is_error in calls:
            messages += _build_call_messages(command, is_error)
    records = [{"type": "session", "id": "one", "cwd": str(cwd)}]
    records += [{"type": "message", "parentId": None, "message": message} for message in messages]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def _build_call_messages(command, is_error):
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": command}}
    result = {"toolCallId": "c", "content": f"{command}: bad date", "isError": is_error}
    return [{"role": "assistant", "content": [call]}, {"role": "toolResult", **result}]
