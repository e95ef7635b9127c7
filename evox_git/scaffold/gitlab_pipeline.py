"""Fit the `evox-verify` job into a repository's existing GitLab pipeline."""

from typing import Any, NamedTuple

from evox_git.scaffold.file_merging import load_mapping

_JOB_NAME = "evox-verify"


class Pipeline(NamedTuple):
    """The parts of a pipeline, other than evox's job, that the job depends on."""

    exists: bool
    stage: str
    tags: list[str]  # the runner tags that every job has
    # False if it certainly has only branch pipelines.
    may_run_for_merge_requests: bool


def inspect_pipeline(pipeline_text: str) -> Pipeline:
    """Describe `pipeline_text`, the content of `.gitlab-ci.yml`."""
    pipeline = load_mapping(pipeline_text)
    pipeline.pop(_JOB_NAME, None)
    return Pipeline(
        exists=bool(pipeline),
        stage=_select_stage(pipeline),
        tags=_find_common_tags(pipeline),
        may_run_for_merge_requests=(
            bool(pipeline.keys() & {"include", "workflow"}) or "merge_request" in str(pipeline)
        ),
    )


def _select_stage(pipeline: dict[str, Any]) -> str:
    # `test` is a default stage, but an included file can replace the default stages.
    default_stages = [] if "include" in pipeline else ["test"]
    stages = pipeline.get("stages", default_stages)
    return "test" if isinstance(stages, list) and "test" in stages else ".pre"


def _find_common_tags(pipeline: dict[str, Any]) -> list[str]:
    tag_lists = [
        job.get("tags")
        for name, job in pipeline.items()
        if isinstance(job, dict) and "script" in job and not name.startswith(".")
    ]
    if not tag_lists or not all(isinstance(tags, list) for tags in tag_lists):
        return []
    return [
        str(tag) for tag in tag_lists[0] or () if all(tag in (tags or ()) for tags in tag_lists)
    ]
