"""A Java server that keeps its files when it is killed, so that it can start again."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tools.cloud.child import Child, until_end_of_input

START_TIMEOUT_SECONDS = 180
# For a short life: no optimising compiler, and no checking of the jars' bytecode.
QUICK_JVM = (
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Xms128m",
    "-Xmx768m",
)


def write_properties(path: Path, properties: Mapping[str, object]) -> None:
    def text(value: object) -> str:
        return str(value).lower() if isinstance(value, bool) else str(value).replace("\\", "\\\\")

    path.write_text("".join(f"{name}={text(value)}\n" for name, value in properties.items()))


class JavaServer(ABC):
    def __init__(self, name: str, jars: str | Path, jvm_flags: Sequence[str]) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"walberg-{name}-data-"))
        self.jars = jars
        self._name = name
        self._java = ["java", *jvm_flags, "-Djava.io.tmpdir=.", "-cp", f"{jars}/*"]
        self._java.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
        self._child: Child | None = None
        atexit.register(self.close)

    def _launch(self, arguments: Sequence[str | Path], is_ready: Callable[[], bool]) -> None:
        command = until_end_of_input([*self._java, *map(str, arguments)])
        self._child = Child(self._name, command, os.environ)
        self._child.wait_until_ready(is_ready, START_TIMEOUT_SECONDS)

    @abstractmethod
    def start(self) -> None:
        """Returns once it serves."""

    def restart(self) -> None:
        self.kill()
        self.start()

    @property
    def log(self) -> str:
        """Since it last started."""
        return self._child.log if self._child else ""

    def kill(self) -> None:
        """With SIGKILL."""
        if self._child:
            self._child.close()
        self._child = None

    def close(self) -> None:
        atexit.unregister(self.close)
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)
