"""Distribute work on many records over several processes."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

_MIN_PARALLEL_ITEMS = 600
_CHUNK_SIZE = 100
_MAX_WORKERS = 8
# Set in each worker. It is inherited by forking, so it can be a closure.
_worker_function: Callable[[Any], Any]


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], item_count: int
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order. Another thread may consume `items`.

    Workers are forked, and only where that is safe, because the other start methods run the calling
    program's main module again.
    """
    worker_count = min(os.cpu_count() or 1, _MAX_WORKERS)
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if item_count < _MIN_PARALLEL_ITEMS or worker_count == 1 or not can_fork:
        yield from map(function, items)
        return
    import multiprocessing  # slow to import, and most calls have few items

    context = multiprocessing.get_context("fork")
    with context.Pool(worker_count, _initialize_worker, (function,)) as workers:
        yield from workers.imap(_call_worker_function, items, _CHUNK_SIZE)


def _initialize_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    gc.freeze()  # otherwise garbage collection copies every page that is shared with the parent


def _call_worker_function(item: Any) -> Any:
    return _worker_function(item)
