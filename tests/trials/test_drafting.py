"""Drafting a lesson with a runner."""

import pytest

from evox_git.errors import StorageError
from evox_git.trials.budget import Budget, UsageMeter
from evox_git.trials.drafting import LessonDraft, draft_lesson
from evox_git.trials.runner import Runner


@pytest.fixture
def meter():
    return UsageMeter(Budget())


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            'Here: {"lesson": "Use UTC.", "title": "Dates", "diagnosis": 3}',
            LessonDraft("Use UTC.", title="Dates"),
        ),
        ("Use UTC.", LessonDraft("Use UTC.")),
    ],
)
def test_draft_lesson_accepts_json_or_plain_text(create_command, meter, reply, expected):
    runner = Runner(create_command(f"print({reply!r})"))

    assert draft_lesson(runner, "Skill.", [], meter) == expected
    assert meter.run_count == 1


def test_draft_lesson_sends_hint_and_masked_evidence(create_command, meter):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    echo_runner = Runner(create_command("print(purpose, prompt.replace('{', ''))"))

    draft = draft_lesson(echo_runner, "Skill.", [("error", f"401 {token}")], meter, hint="Dates!")

    for expected_text in ("proposal", "Skill.", "401", "Dates!"):
        assert expected_text in draft.lesson
    assert token not in draft.lesson


def test_draft_lesson_reports_stderr_when_runner_fails(create_command, meter):
    runner = Runner(create_command("sys.exit('Not logged in')"))

    with pytest.raises(StorageError, match="Not logged in"):
        draft_lesson(runner, "", [], meter)
