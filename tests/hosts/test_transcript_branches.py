"""Reading only the current branch of a transcript."""

import json

import pytest

from evox_git.hosts.transcripts import read_transcript


def build_pi_prompt(text, parent):
    message = {"role": "user", "content": text}
    return {"type": "message", "id": text, "parentId": parent, "message": message}


def build_claude_record(uuid, parent, content=None, **fields):
    record = {"type": "user", "sessionId": "s", "uuid": uuid, "parentUuid": parent}
    return {**record, "message": {"content": content or uuid}, **fields}


def build_codex_event(event_type, **fields):
    return {"type": "event_msg", "payload": {"type": event_type, **fields}}


def build_codex_prompts(texts):
    return [build_codex_event("user_message", message=text) for text in texts]


def build_tree(build_record, **parents):
    return [build_record(text, parent) for text, parent in parents.items()]


COMPACTION = build_claude_record(
    "x", None, type="system", subtype="compact_boundary", logicalParentUuid="a"
)
PARALLEL_RESULT = [{"type": "tool_result", "tool_use_id": "1", "content": "r"}]
TRANSCRIPTS = {
    "pi branch": (build_tree(build_pi_prompt, a=None, b="a", c="b", d="a"), "ad"),
    "pi new root": (build_tree(build_pi_prompt, a=None, b=None), "b"),
    "pi missing parent": (build_tree(build_pi_prompt, a=None, c="b"), "ac"),
    "pi cycle": (build_tree(build_pi_prompt, a="b", b="a"), "ab"),
    "claude rewind": (build_tree(build_claude_record, a=None, b="a", c="b", d="a"), "ad"),
    "claude compaction": (
        [build_claude_record("a", None), COMPACTION, build_claude_record("b", "x")],
        "ab",
    ),
    "claude parallel result": (
        [
            build_claude_record("a", None),
            build_claude_record("r", "a", PARALLEL_RESULT),
            build_claude_record("b", "a"),
        ],
        "arb",
    ),
    "codex rollback": (
        [
            *build_codex_prompts("abc"),
            build_codex_event("thread_rolled_back", num_turns=2),
            *build_codex_prompts("d"),
        ],
        "ad",
    ),
}


@pytest.mark.parametrize(("records", "expected_texts"), TRANSCRIPTS.values(), ids=TRANSCRIPTS)
def test_read_transcript_omits_only_abandoned_steps(tmp_path, records, expected_texts):
    path = tmp_path / "transcript.jsonl"
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")

    steps = read_transcript(path, [], current_branch_only=True)

    assert "".join(step.text for step in steps) == expected_texts
