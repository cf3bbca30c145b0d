"""Reading files through a shell command, whose processes never outlive the reading."""

import os
import signal
import socket
import subprocess
import weakref
from collections.abc import Generator

from paddle.fluid import core

# Runs the command $1 on the file $2. Standard input is a lifeline: once that ends, even because
# Python was killed, the watcher kills the process group. `cat` waits for the last writer.
_SUPERVISOR = """
exec 3<&0
{ read -r <&3; kill -KILL 0; } >/dev/null 2>&1 &
bash -o pipefail -c "$1" <"$2" 3<&- | cat
status=${PIPESTATUS[0]}
exec 2>/dev/null # Bash may report the killed watcher at any later line.
kill -KILL $!
wait
exit "$status"
"""
_CUT_SHORT = 128 + signal.SIGPIPE  # As the writer is in `... | head`, which is no failure.
_ENCODING = "utf-8-sig"


class Pipes:
    """Runs one command on each file that is opened, until `close` kills all that still run."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._lifeline, self._watched = socket.socketpair()
        weakref.finalize(self, self._watched.close)  # A thread may still start a command.

    def describe(self, path: str) -> str:
        """Names what `lines` reads, for a message."""
        return path if self._command == "cat" else f"{path} (the output of `{self._command}`)"

    def lines(self, path: str) -> Generator[str]:
        """What the command prints for a file. Raises if it fails."""
        command = f"gzip -dc | (\n{self._command}\n)" if path.endswith(".gz") else self._command
        if command == "cat":
            with open(path, encoding=_ENCODING, errors="replace") as file:
                yield from file
            return

        with subprocess.Popen(
            ["bash", "-c", _SUPERVISOR, "pipe_command", command, path],
            stdin=self._watched.fileno(),
            stdout=subprocess.PIPE,
            encoding=_ENCODING,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                for line in process.stdout or ():
                    if not line.endswith("\n"):  # A failure may have cut it short.
                        self._require_success(process.wait(), path)
                    yield line
                self._require_success(process.wait(), path)
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._lifeline.shutdown(socket.SHUT_WR)  # Closing is not enough if a fork has a copy.
        self._lifeline.close()

    def _require_success(self, status: int, path: str) -> None:
        if status not in (0, _CUT_SHORT):
            raise core.FileError(
                f"Reading {path} through the pipe_command `{self._command}` failed with exit "
                f"status {status}. The command's own message is on standard error."
            )
