"""The generated paths of records."""

from evox_git.pool import layout


def test_get_gene_directory_and_label_returns_portable_names():
    directory, label = layout.get_gene_directory_and_label("../CON", "读取 UTF-8!")
    assert directory == "genes/con-general"
    assert label == "utf-8"


def test_select_shard_directory_descends_when_directories_are_full():
    file_counts = {"genes/git": 900, "genes/git/a": 900}
    directory = layout.select_shard_directory(
        "genes/git", "abc", lambda directory: file_counts.get(directory, 0)
    )
    assert directory == "genes/git/a/b"
