import os
import shutil
from types import SimpleNamespace

import pytest

from evox_git.api.recall import recall
from evox_git.api.semantic import prepare_embeddings
from evox_git.errors import UsageError
from evox_git.recall import embedding_model
from evox_git.recall.embedding_model import ENVIRONMENT_VARIABLE
from tests.support.recall_sets import LabelledSet, create_semantic_parser
from tests.support.users import GENES

TASK = "Several workers write to one SQLite database at the same moment and some give up"


@pytest.fixture(scope="module")
def model_directory():
    """The downloaded model. Module scope uses the real cache, as each test changes HOME."""
    embedding_model.download_model()
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.delenv(ENVIRONMENT_VARIABLE, raising=False)
        return embedding_model.find_model_directory()


@pytest.fixture
def enabled_model(model_directory, monkeypatch):
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, model_directory)


def trace_recall_imports(user, *arguments):
    """Return the `-X importtime` output of `evox recall ARGUMENTS`."""
    process = user.start_process("recall", *arguments, python_options=["-X", "importtime"])
    _, stderr = process.communicate()
    return stderr


def test_recall_warns_and_answers_when_model_directory_is_empty(user, monkeypatch, tmp_path):
    gene_id = user.deposit("locked")["id"]
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, str(tmp_path))
    result = user.run_json("recall", "--query", "my SQLite database is locked again")
    assert result["results"][0]["id"] == gene_id
    assert f"{tmp_path}, which does not contain" in result["warnings"][0]


def test_recall_downloads_nothing_when_not_interactive(user, monkeypatch):
    user.deposit("locked")
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, "")
    for variable in ("HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.delenv(variable, raising=False)
    assert "huggingface_hub" not in trace_recall_imports(user, "--query", TASK)


@pytest.mark.parametrize(
    ("version", "expected"),
    [((3, 14, 0), "is not in use"), ((3, 15, 0), "needs Python 3.14: onnxruntime has no build")],
)
def test_prepare_names_requirement_when_extra_is_unavailable(monkeypatch, version, expected):
    monkeypatch.setattr(embedding_model, "sys", SimpleNamespace(version_info=version))
    with pytest.raises(UsageError, match=expected):
        prepare_embeddings()


@pytest.mark.tools
@pytest.mark.usefixtures("enabled_model")
class TestWithModel:
    def test_task_recall_meets_higher_accuracy_limit(self):
        metrics = LabelledSet.load("recall").compute_metrics(create_semantic_parser())
        assert metrics["task_right"] >= 0.79
        assert metrics["task_junk"] <= 0.055

    def test_recall_loads_model_offline_and_only_for_tasks(self, user):
        user.deposit("locked")
        assert "onnxruntime" not in trace_recall_imports(user, "--error", GENES["locked"]["error"])
        task_imports = trace_recall_imports(user, "--query", TASK)
        assert "onnxruntime" in task_imports
        assert "huggingface_hub" not in task_imports

    def test_recall_repairs_vector_cache_when_it_is_truncated(self, user):
        for name in GENES:
            user.deposit(name)
        assert user.run_json("semantic")["embedded"] == 3
        assert user.run_json("semantic")["embedded"] == 0
        expected = user.run_json("recall", "--query", TASK, "--explain")
        assert expected["results"][0]["evidence"]["meaning"] > 0
        (cache_path,) = (user.home / "cache" / "vectors").glob("*.bin")
        size = cache_path.stat().st_size
        os.truncate(cache_path, size - 500)
        assert user.run_json("recall", "--query", TASK, "--explain") == expected
        assert cache_path.stat().st_size == size

    def test_hook_recall_uses_model(self, user):
        gene_id = user.deposit("locked")["id"]
        user.run_json("semantic")
        assert [gene["id"] for gene in recall(query=TASK, unasked=True)["results"]] == [gene_id]

    def test_recall_warns_when_model_is_corrupt(self, user, model_directory, monkeypatch, tmp_path):
        user.deposit("locked")
        copy = shutil.copytree(model_directory, tmp_path / "model")
        os.truncate(copy / embedding_model.ONNX_FILE, 1000)
        monkeypatch.setenv(ENVIRONMENT_VARIABLE, str(copy))
        assert "is corrupt" in user.run_json("recall", "--query", TASK)["warnings"][0]
