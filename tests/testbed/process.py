"""A running walberg, and what it has said."""

import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from testbed.waiting import TIMEOUT_SECONDS, wait_until

LINES_SHOWN = 40

_SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|runtime error:")


@dataclass(frozen=True)
class Record:
    level: str
    message: str
    hint: str

    @property
    def text(self):
        return f"{self.message}\n{self.hint}"


class Process:
    """Logs are JSON unless the arguments say otherwise. Output goes to files, so nothing blocks."""

    def __init__(self, command, output_stem, environment=None):
        self._stdout_file = output_stem.with_suffix(".out")
        self._stderr_file = output_stem.with_suffix(".log")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("WALBERG_", "PG"))}
        with self._stdout_file.open("wb") as stdout, self._stderr_file.open("wb") as stderr:
            self._child = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=output_stem.parent,
                env=inherited | {"WALBERG_LOG_FORMAT": "json"} | (environment or {}),
            )

    @property
    def pid(self):
        return self._child.pid

    @property
    def stdout(self):
        return self._stdout_file.read_text()

    @property
    def log(self):
        return self._stderr_file.read_text(errors="backslashreplace")

    @property
    def tail(self):
        return "\n".join(self.log.splitlines()[-LINES_SHOWN:])

    @property
    def status(self):
        """The exit status, minus the signal's number after a signal, or None while it runs."""
        return self._child.poll()

    def records(self, level=None):
        whole_lines = self.log.split("\n")[:-1]
        parsed = [json.loads(line) for line in whole_lines if line.startswith("{")]
        records = [Record(line["level"], line["message"], line.get("hint", "")) for line in parsed]
        return [record for record in records if level in (None, record.level)]

    def said(self, pattern, level=None):
        """The records whose message or hint matches."""
        return [record for record in self.records(level) if re.search(pattern, record.text)]

    def assert_running(self):
        assert self.status is None, f"walberg exited with {self.status}:\n{self.tail}"

    def wait_until(self, condition, what, timeout=TIMEOUT_SECONDS):
        """Like waiting.wait_until, but gives up as soon as the process has gone."""

        def check():
            was_running = self.status is None
            result = condition()
            if not result and not was_running:
                self.assert_running()
            return result

        return wait_until(check, what, timeout)

    def wait_for_log(self, pattern, count=1):
        self.wait_until(lambda: len(self.said(pattern)) >= count, f"a log line like {pattern!r}")

    def wait(self, timeout=TIMEOUT_SECONDS):
        return self._child.wait(timeout)

    def expect_success(self, timeout=TIMEOUT_SECONDS):
        assert self.wait(timeout) == 0, self.tail
        assert self.records("error") == []
        return self

    def expect_failure(self, status, cause, cure=""):
        """Expect one error record, whose message matches `cause` and whose hint matches `cure`."""
        assert self.wait() == status, self.tail
        errors = self.records("error")
        assert len(errors) == 1, self.tail
        assert re.search(cause, errors[0].message, re.IGNORECASE), errors[0]
        assert errors[0].hint, errors[0]
        assert re.search(cure, errors[0].hint, re.IGNORECASE), errors[0]
        return self

    def send(self, number):
        self._child.send_signal(number)

    def stop(self):
        self.assert_running()
        self.send(signal.SIGTERM)
        return self.expect_success()

    def kill(self):
        self.send(signal.SIGKILL)
        assert self.wait() == -signal.SIGKILL, self.tail

    def anonymous_bytes(self):
        """Resident memory that is not backed by a file; 0 once the process has exited."""
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        match = re.search(r"RssAnon:\s+(\d+) kB", status)
        return int(match[1]) * 1024 if match else 0

    def is_instrumented(self):
        """Whether the program was built with a sanitizer, whose memory then counts as its own."""
        return bool(re.search(rb"__[at]san_init", Path(self._child.args[0]).read_bytes()))

    def close(self):
        self._child.kill()
        self._child.wait()

    def assert_no_crash(self):
        assert not _SANITIZER_REPORT.search(self.log), self.log
        assert self.status >= 0 or self.status == -signal.SIGKILL, self.tail
