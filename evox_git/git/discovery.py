"""Inspect a repository on disk without running git. Hooks import this module."""

import os


def has_git_directory(directory: str) -> bool:
    """Return whether `directory` is the top level of a work tree.

    Like git, ignore an empty `.git` directory, which some sandboxes create.
    """
    git_path = os.path.join(directory, ".git")
    return os.path.isfile(git_path) or os.path.exists(os.path.join(git_path, "HEAD"))


def has_ancestor_repository(directory: str) -> bool:
    """Return whether an ancestor of `directory` is the top level of a work tree."""
    parent = os.path.dirname(directory)
    while parent != directory:
        if has_git_directory(parent):
            return True
        directory, parent = parent, os.path.dirname(parent)
    return False


def get_sparse_checkout_path(repository_directory: str) -> str:
    """Return the path of the pattern file that every sparse checkout has."""
    git_directory = os.path.join(repository_directory, ".git")
    if os.path.isfile(git_directory):  # a linked work tree or a submodule
        with open(git_directory, "rb") as git_file:
            target = os.fsdecode(git_file.read().removeprefix(b"gitdir:").strip())
        git_directory = os.path.join(repository_directory, target)
    return os.path.join(git_directory, "info", "sparse-checkout")
