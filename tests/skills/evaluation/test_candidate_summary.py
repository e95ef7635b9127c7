"""The description of skill candidates for a pull request's reviewer."""

from evox_git.git.repository import Repository
from evox_git.verification.candidate_summary import format_candidate_change, summarize_candidates
from evox_git.verification.change_review import review_change
from tests.support.skills import LESSONS, improve_skill
from tests.support.users import run_git


def test_summarize_candidates_gives_text_cases_and_runs_when_change_adds_lesson(maintainer, pool):
    base = run_git(pool, "rev-parse", "HEAD").strip()
    improve_skill(maintainer)

    [change] = summarize_candidates(review_change(Repository(str(pool)), base, "HEAD"))

    text = format_candidate_change(change)
    assert change["state"] == "promoted"
    assert f"Text: {LESSONS['date']}" in text
    assert "Case date: Write the date." in text
    assert "incumbent: fail, fail, fail, fail" in text
