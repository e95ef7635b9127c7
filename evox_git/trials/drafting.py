"""Ask a runner to draft a lesson or a gene from evidence. The caller must run the gates on it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from evox_git.errors import StorageError
from evox_git.records.normalization import normalize_text
from evox_git.trials.budget import UsageMeter
from evox_git.trials.prompts import Section, build_prompt, extract_json_object, mask_sections
from evox_git.trials.runner import Runner, RunPurpose

_LESSON_INSTRUCTIONS = (
    "An agent that followed the skill below fell short. Find the cause in the evidence, and "
    "write one lesson: a few imperative sentences that would prevent it in similar tasks. "
    "Teach the method, not one case's answer, and do not repeat what the skill already says."
)
_LESSON_REPLY_FORMAT = (
    "Reply with one JSON object and nothing else:\n"
    '{"diagnosis": "the cause", "title": "when the lesson applies", "lesson": "what to do"}'
)
_GENE_INSTRUCTIONS = (
    "An agent met a pitfall during the task below. Distil it for the next agent, who should "
    "get past it at the first attempt. Name exact commands or parameters, and leave out the "
    "task's answer."
)
_GENE_REPLY_FORMAT = (
    "Reply with one JSON object and nothing else:\n"
    '{"summary": "the pitfall", "avoid": "what not to do", "fix": "what to do"}'
)


class LessonDraft(NamedTuple):
    """A lesson as the runner wrote it."""

    lesson: str
    title: str = ""
    diagnosis: str = ""


def request_draft(runner: Runner, prompt: str, meter: UsageMeter) -> str:
    """Return the reply of `runner` to `prompt`, and record the run in `meter`."""
    output = runner.run_query(prompt, RunPurpose.PROPOSAL, meter.next_run_timeout)
    meter.record_run(output)
    if output.failure or not output.answer:
        raise StorageError(
            f"The runner returned no proposal. {output.failure}".strip(),
            f"Check that `{runner.name}` answers a prompt when you run it directly.",
        )
    return output.answer


def draft_lesson(
    runner: Runner, skill_text: str, evidence: Iterable[Section], meter: UsageMeter, hint: str = ""
) -> LessonDraft:
    """Draft a lesson for `skill_text` that would prevent the failures in `evidence`.

    `evidence` must not contain a bank's checks, or the lesson will just repeat them.
    """
    instructions = _LESSON_INSTRUCTIONS
    if hint:
        instructions += f"\n\nThe user adds: {hint}"
    sections = [("skill", skill_text), *mask_sections(evidence)]
    reply = request_draft(runner, build_prompt(instructions, sections, _LESSON_REPLY_FORMAT), meter)
    draft = extract_json_object(reply, "lesson") or {"lesson": reply}
    return LessonDraft(**_select_text_fields(draft, LessonDraft._fields))


def draft_gene(runner: Runner, evidence: Iterable[Section], meter: UsageMeter) -> dict[str, str]:
    """Draft the `summary`, `avoid` and `fix` fields for the pitfall in `evidence`."""
    prompt = build_prompt(_GENE_INSTRUCTIONS, mask_sections(evidence), _GENE_REPLY_FORMAT)
    reply = request_draft(runner, prompt, meter)
    draft = extract_json_object(reply, "fix") or {"fix": reply}
    return _select_text_fields(draft, ("summary", "avoid", "fix"))


def _select_text_fields(draft: Mapping[str, object], names: Iterable[str]) -> dict[str, str]:
    """Return the normalized fields `names` of `draft`. A value that is not a string becomes ""."""
    fields = {}
    for name in names:
        value = draft.get(name)
        fields[name] = normalize_text(value) if isinstance(value, str) else ""
    return fields
