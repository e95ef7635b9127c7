"""The judge: a model call that compares a case's answers with the bank's rubric.

The judge can reject a candidate that passed the checks. It cannot accept one that failed them.
"""

import re
from collections.abc import Sequence

from evox_git.trials.prompts import build_prompt

_LEADING_VERDICT = re.compile(r"^[\s*_#`>]*(?:verdict[\s*_:]*)?(pass|fail)(?![\w-])", re.IGNORECASE)


def build_judge_prompt(rubric: str, question: str, answers: Sequence[str]) -> str:
    """Build the prompt that asks whether all distinct `answers` to `question` meet `rubric`."""
    sections = [("question", question)]
    sections += [("answer", answer) for answer in dict.fromkeys(answers)]
    return build_prompt(
        f"Judge whether the answers to a question meet this rubric.\n\n{rubric}",
        sections,
        "Begin your reply with PASS if every answer meets the rubric, otherwise with FAIL. "
        "Then give the reason in one sentence.",
    )


def extract_judge_reason(reply: str) -> str:
    """Return `reply` without its leading verdict."""
    return _LEADING_VERDICT.sub("", reply).lstrip("*_`.:,- \n")


def parse_judge_reply(reply: str) -> bool | None:
    """Return True if `reply` begins with PASS, False if with FAIL, and otherwise None.

    A PASS later in the reply is ignored, because it may be a quotation.
    """
    match = _LEADING_VERDICT.match(reply)
    return match[1].lower() == "pass" if match else None
