"""Start work that a hook must not wait for."""

import subprocess
import sys

from evox_git import home


def run_detached(module: str, *arguments: str) -> None:
    """Run `python -m module` with `arguments` in a process that outlives this one."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        cwd=home.get_data_path(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
