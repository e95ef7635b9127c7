import pytest

from evox_git.text.error_text import compute_fingerprint, is_error_output
from tests.support.recall_sets import GENE_SET_NAMES, LabelledSet

TRACEBACK = """Traceback (most recent call last):
  File "/srv/{directory}/app.py", line {line}, in <module>
    import {module}
ModuleNotFoundError: No module named '{module}'
make: *** [Makefile:2: run] Error 1"""


def list_query_texts(kind):
    # The field set has excerpts of errors, which lack the format of the whole output.
    labelled_sets = map(LabelledSet.load, set(GENE_SET_NAMES) - {"recall-field"})
    return [query["text"] for labelled in labelled_sets for query in labelled.list_queries(kind)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            TRACEBACK.format(directory="a", line=1, module="yaml"),
            TRACEBACK.format(directory="b", line=70, module="yaml"),
        ),
        ("a.c:3:1: error: x", "b.c:40:2: error: x"),
    ],
    ids=["traceback", "compiler"],
)
def test_compute_fingerprint_ignores_location(first, second):
    assert compute_fingerprint(first) == compute_fingerprint(second)


def test_compute_fingerprint_differs_when_name_differs():
    yaml_error = TRACEBACK.format(directory="a", line=1, module="yaml")
    cv2_error = TRACEBACK.format(directory="a", line=1, module="cv2")
    assert compute_fingerprint(yaml_error) != compute_fingerprint(cv2_error)


@pytest.mark.parametrize(
    "template",
    [
        "Run 5\n{}\nclosing files\nsaving state\nbye",
        "Checking error pages now\nthe upload failed as {}\nbye",
        "Building\n{}\nmake: *** [all] Error 1",
    ],
)
def test_compute_fingerprint_uses_every_line_when_error_is_unlabelled(template):
    disk_error = template.format("disk is full")
    quota_error = template.format("quota used up")
    assert compute_fingerprint(disk_error) != compute_fingerprint(quota_error)
    assert compute_fingerprint(disk_error) == compute_fingerprint(disk_error.replace("5", "61"))


def test_is_error_output_accepts_most_real_failures():
    outputs = list_query_texts("error")
    assert sum(map(is_error_output, outputs)) / len(outputs) > 0.85


def test_is_error_output_rejects_every_task():
    assert list(filter(is_error_output, list_query_texts("task"))) == []


@pytest.mark.parametrize(
    "output",
    [
        "try:\n    run()\nexcept ValueError:\n    raise RuntimeError('failed')",
        "tests/test_errors.py::test_error_page PASSED\n12 passed, 0 failed",
        "3f2a1bc Fix the error: handle missing files",
        "Found 0 errors.",
    ],
)
def test_is_error_output_rejects_mentions_of_errors(output):
    assert not is_error_output(output)
