"""A running walberg that gets the reference workload's changes one commit at a time."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from bench import orders
from bench.measure import Command
from bench.rig import Rig
from tools import duckdb_reader
from tools.program import RunError

COMMITTED = re.compile(r"committed (\d+) changes? to 1 table")


@dataclass(frozen=True)
class Version:
    """The table as one of its metadata files has it."""

    file: Path
    size: int
    metadata: dict[str, Any]

    def total(self, name: str) -> int:
        """One of the totals of the current snapshot, such as records."""
        current = self.metadata["current-snapshot-id"]
        [snapshot] = (each for each in self.metadata["snapshots"] if each["snapshot-id"] == current)
        return int(snapshot["summary"][f"total-{name}"])


class OrdersLake:
    """A lake in a folder, whose one mirror is the reference table."""

    def __init__(self, rig: Rig) -> None:
        self.warehouse = rig.folder / "lake"
        self.table_folder = self.warehouse / "public" / "orders"
        self._rig = rig

    def command(self, name: str, *flags: str) -> Command:
        return [
            *(str(self._rig.walberg), name, *flags),
            *("--warehouse", str(self.warehouse), "--cache-dir", str(self._rig.folder / "cache")),
        ]

    def version(self) -> Version:
        file = duckdb_reader.latest_metadata(self.table_folder)
        text = file.read_bytes()
        return Version(file, len(text), json.loads(text))

    def check(self, expected: str) -> None:
        orders.check_lake(self.version().file, expected)


class Lockstep:
    def __init__(self, log: Iterator[str], source: psycopg.Connection[Any], rows: int) -> None:
        self.rows = rows
        self.changes = 0
        self._highest = rows
        self._log = log
        self._source = source

    def await_record(self, pattern: re.Pattern[str]) -> re.Match[str]:
        passed = ""
        for line in self._log:
            if match := pattern.search(line):
                return match
            if re.search(r"\b(warn|warning|error)\b", line, re.IGNORECASE):
                raise RunError(f"walberg has complained:\n{line}")
            passed += line
        raise RunError(f"walberg has ended:\n{passed}")

    def commit(self, scale: int = 1) -> float:
        """Makes one transaction of `scale` times the reference changes, and gives the seconds from
        its commit in the source to walberg's in the lake.
        """
        with self._source.transaction():
            for _ in range(scale):
                self._source.execute("select change_orders(%s)", [self._highest], prepare=False)
                self._highest += orders.INSERTS
        started = time.perf_counter()
        self.changes += int(self.await_record(COMMITTED)[1])
        self.rows += scale * (orders.INSERTS - orders.DELETES)
        return time.perf_counter() - started


@contextmanager
def in_lockstep(rig: Rig, lake: OrdersLake, rows: int, *flags: str) -> Iterator[Lockstep]:
    """Makes the table, and has it copied. walberg is stopped at the end."""
    orders.create(rig.server, rows)
    command = lake.command("sync", "--source", rig.server.url(), "--commit-interval", "1ms", *flags)
    with (
        psycopg.connect(rig.server.url(), autocommit=True) as source,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process,
    ):
        try:
            lockstep = Lockstep(iter(process.stderr or ()), source, rows)
            lockstep.await_record(re.compile(r"copied public\.orders"))
            source.execute("select setseed(0)")
            yield lockstep
            process.terminate()
            _, log = process.communicate()
        finally:
            process.kill()
    if process.returncode != 0:
        raise RunError(f"walberg exited {process.returncode}:\n{log}")
