"""Detection of the transcript records on conversation branches that the user abandoned.

Pi and Claude Code link each record to its parent, and the last record ends the current branch.
Codex appends an event with the number of turns that the user rolled back.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from evox_git.hosts.transcript_steps import JsonObject


class _TranscriptNode(NamedTuple):
    line_number: int
    id: str
    parent_id: str | None
    can_start_branch: bool
    can_be_leaf: bool


def find_abandoned_lines(lines: Iterable[tuple[int, bytes]]) -> set[int]:
    """Return the numbers of the `lines` that are not on the conversation's current branch."""
    nodes: list[_TranscriptNode] = []
    turn_start_lines: list[int] = []
    abandoned_lines: set[int] = set()
    for line_number, line in lines:
        try:
            record = json.loads(line)
            if node := _parse_node(line_number, record):
                nodes.append(node)
            elif _is_codex_prompt(record):
                turn_start_lines.append(line_number)
            elif (turn_count := _get_rollback_count(record)) > 0 and turn_start_lines:
                abandoned_lines.update(range(turn_start_lines[-turn_count:][0], line_number))
                del turn_start_lines[-turn_count:]
        except ValueError, TypeError, KeyError, AttributeError, RecursionError:
            continue  # `read_transcript` reports malformed lines.
    return abandoned_lines | _find_abandoned_nodes(nodes)


def _parse_node(line_number: int, record: JsonObject) -> _TranscriptNode | None:
    if "parentId" in record and isinstance(record.get("id"), str):
        parent_id = _get_id(record["parentId"])
        return _TranscriptNode(
            line_number, record["id"], parent_id, can_start_branch=True, can_be_leaf=True
        )
    if "parentUuid" not in record or record.get("isSidechain"):
        return None
    parent_id = _get_id(record["parentUuid"])
    if record.get("subtype") == "compact_boundary":
        parent_id = _get_id(record.get("logicalParentUuid")) or ""
    # Attachments and the results of parallel calls fork too, but a rewind starts at a prompt.
    is_message = record["type"] in ("user", "assistant")
    return _TranscriptNode(
        line_number, str(record["uuid"]), parent_id, _is_claude_prompt(record), is_message
    )


def _get_id(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _is_claude_prompt(record: JsonObject) -> bool:
    if record["type"] != "user" or record.get("isMeta"):
        return False
    content = record["message"]["content"]
    return isinstance(content, str) or all(block["type"] != "tool_result" for block in content)


def _is_codex_prompt(record: JsonObject) -> bool:
    payload = record["payload"]
    if payload["type"] == "item_completed":
        return bool(payload["item"]["type"] == "UserMessage")
    return bool(payload["type"] == "user_message")


def _get_rollback_count(record: JsonObject) -> int:
    payload = record["payload"]
    return int(payload["num_turns"]) if payload["type"] == "thread_rolled_back" else 0


def _find_abandoned_nodes(nodes: list[_TranscriptNode]) -> set[int]:
    parent_ids: dict[str, str | None] = {}
    previous_id = None
    for node in nodes:
        # If the parent's line is damaged or missing, the preceding record replaces it.
        is_parent_known = node.parent_id is None or node.parent_id in parent_ids
        parent_ids.setdefault(node.id, node.parent_id if is_parent_known else previous_id)
        previous_id = node.id

    current_ids = set()
    node_id = next((node.id for node in reversed(nodes) if node.can_be_leaf), None)
    while node_id is not None:
        current_ids.add(node_id)
        node_id = parent_ids[node_id]

    abandoned_ids: set[str] = set()
    for node in nodes:
        is_on_branch = node.can_start_branch or parent_ids[node.id] in abandoned_ids
        if is_on_branch and node.id not in current_ids:
            abandoned_ids.add(node.id)
    return {node.line_number for node in nodes if node.id in abandoned_ids}
