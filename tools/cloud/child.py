"""A server process that cannot outlive this one."""

from __future__ import annotations

import atexit
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

LOG_CHARACTERS_SHOWN = 4000
POLL_SECONDS = 0.05


class ServerError(RuntimeError):
    """A server did not start, or has died. The message holds the end of its log."""


def until_end_of_input(command: Sequence[str]) -> list[str]:
    """For a server that does not watch its input: a shell does that for it."""
    script = '"$@" >&2 & cat <&0 >/dev/null & wait -n; kill -KILL $(jobs -p); wait'
    return ["bash", "-c", script, "watcher", *command]


class Child:
    """Runs a command in a temporary folder. The command must exit at the end of its input.

    That input is a pipe from this process, which the kernel closes however this process ends.
    """

    def __init__(self, name: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.name = name
        self.folder = Path(tempfile.mkdtemp(prefix=f"walberg-{name}-"))
        self._log_path = self.folder / "log"
        with self._log_path.open("wb") as log:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        atexit.register(self.close)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def log(self) -> str:
        return self._log_path.read_text(errors="replace")

    def failure(self, what: str) -> ServerError:
        return ServerError(f"{self.name} {what}:\n{self.log[-LOG_CHARACTERS_SHOWN:]}")

    def wait_until_ready(self, is_ready: Callable[[], bool], timeout_seconds: float) -> None:
        deadline = time.monotonic() + timeout_seconds
        while not is_ready():
            if not self.running or time.monotonic() > deadline:
                raise self.failure("did not start")
            time.sleep(POLL_SECONDS)

    def ask(self, line: str) -> str:
        """Sends a line, and returns the line that answers it."""
        assert self._process.stdin and self._process.stdout
        try:
            print(line, file=self._process.stdin, flush=True)
        except BrokenPipeError:
            raise self.failure("has exited") from None
        answer: str = self._process.stdout.readline()
        if not answer:
            raise self.failure("has exited")
        return answer.strip()

    def wait(self) -> None:
        """For a server that has been told to exit."""
        self._process.wait()

    def close(self) -> None:
        """Stops the server and deletes its files."""
        atexit.unregister(self.close)
        if self.running:
            self._process.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)
