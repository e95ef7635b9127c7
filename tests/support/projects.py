"""Code repositories in which genes apply."""

from tests.support.users import run_git


def create_repository(directory, files=None, url=None):
    """Create a repository at `directory` with one commit of `files`, and the remote `url`."""
    directory.mkdir(parents=True)
    run_git(directory, "init", "--quiet")
    for name, text in (files or {}).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    run_git(directory, "add", ".")
    identity = ("-c", "user.name=Tester", "-c", "user.email=tester@example.com")
    message = f"Start {directory.name}"
    run_git(directory, *identity, "commit", "--quiet", "--allow-empty", "-m", message)
    if url:
        run_git(directory, "remote", "add", "origin", url)
    return directory


def format_uv_lock(versions):
    """Return the text of a `uv.lock` with `versions`, which maps names to versions."""
    return "version = 1\n" + "".join(
        f'\n[[package]]\nname = "{name}"\nversion = "{version}"\n'
        for name, version in versions.items()
    )
