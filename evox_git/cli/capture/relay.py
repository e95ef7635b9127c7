"""Copy a child's output to this process's streams, in constant memory."""

import os
import threading
from contextlib import suppress

MAX_TAIL_BYTES = 256 << 10
_CHUNK_BYTES = 64 << 10
_POLL_SECONDS = 0.05
_MAX_IDLE_POLLS = 10
# At least the capacity of a pipe, and so all that an exited child can have left unread.
_MAX_DRAIN_BYTES = 1 << 20


class OutputTail:
    """The last `MAX_TAIL_BYTES` that any relay copied."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._lock = threading.Lock()

    def append_chunk(self, chunk: bytes) -> None:
        with self._lock:
            self.data += chunk
            del self.data[:-MAX_TAIL_BYTES]


def write_all(descriptor: int, data: bytes) -> None:
    """Write all of `data` to `descriptor`."""
    while data:
        data = data[os.write(descriptor, data) :]


class OutputRelay(threading.Thread):
    """A thread that copies the descriptor `source` to `destination` and `tail`, then closes it."""

    def __init__(self, source: int, destination: int, tail: OutputTail) -> None:
        super().__init__(daemon=True)
        self._source = source
        self._destination = destination
        self._tail = tail
        self._byte_count = 0
        self._is_writing = False

    def run(self) -> None:
        # A pseudo-terminal reports its end as an error. If writing fails, closing `source` passes
        # the broken pipe on to the child.
        with suppress(OSError):
            while chunk := os.read(self._source, _CHUNK_BYTES):
                self._is_writing = True
                self._tail.append_chunk(chunk)
                write_all(self._destination, chunk)
                self._byte_count += len(chunk)
                self._is_writing = False
        os.close(self._source)

    def drain_output(self) -> None:
        """Wait for the remaining output, but not for a background process to exit."""
        byte_limit = self._byte_count + _MAX_DRAIN_BYTES + _CHUNK_BYTES
        idle_poll_count = 0
        while self.is_alive() and self._byte_count < byte_limit:
            self.join(_POLL_SECONDS)
            # A slow reader of `destination` must not cause a loss of output.
            idle_poll_count += not self._is_writing
            if idle_poll_count >= _MAX_IDLE_POLLS:
                return
