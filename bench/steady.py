"""Whether a table stays small and fast over many commits, and what that costs in writes."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from duckdb import DuckDBPyConnection

from bench import orders
from bench.lockstep import Lockstep, OrdersLake, Version, in_lockstep
from bench.measure import measure
from bench.result import Result, say
from bench.rig import Rig
from bench.workloads import FULL_SIZE, QUICK_SIZE
from tools import duckdb_reader
from tools.program import RunError

FULL_COMMITS, QUICK_COMMITS = 10_000, 1_000
FILES_MAX = 64
MANIFESTS_MAX = 32
METADATA_KIB_MAX = 512
SLOWDOWN_MAX = 1.2
SCAN_RATIO_MAX = 2.5
AMPLIFICATION_MAX = 30
# A prime, so that the scans do not keep meeting the same step of a cycle of compactions.
COMMITS_PER_SCAN = 97
FRESH_SCANS_PER_RUN = 3
PARQUET_END = b"PAR1"

SCANS = {
    "every column": """
        count(*), sum(id), sum(customer_id), max(status), sum(amount), max(note), max(created_at),
        max(uid), count_if(paid)""",
    "two columns": "count(*), sum(amount), max(status)",
}


class WrittenFiles:
    """Sums the sizes of all files that a folder has held, if it is asked to look often enough."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._finished = set(os.listdir(folder))
        self._sizes: dict[str, int] = {}

    def look(self) -> None:
        for name in set(os.listdir(self._folder)) - self._finished:
            try:
                with (self._folder / name).open("rb") as file:
                    self._sizes[name] = size = file.seek(0, os.SEEK_END)
                    file.seek(max(size - len(PARQUET_END), len(PARQUET_END)))
                    if file.read(len(PARQUET_END)) == PARQUET_END:
                        self._finished.add(name)
            except FileNotFoundError:
                continue

    @property
    def total_bytes(self) -> int:
        return sum(self._sizes.values())


class Peaks:
    """The most that any snapshot or metadata file has had. DuckDB reads the manifest lists."""

    def __init__(self, duckdb: DuckDBPyConnection) -> None:
        self.files = self.manifests = self.metadata_bytes = 0
        # Those of the snapshots that changed rows: one for each real commit.
        self.positions: set[str] = set()
        self._duckdb = duckdb
        self._sequence_number = 0

    def look(self, version: Version) -> None:
        self.metadata_bytes = max(self.metadata_bytes, version.size)
        for snapshot in version.metadata["snapshots"]:
            if snapshot["sequence-number"] <= self._sequence_number:
                continue
            if snapshot["summary"]["operation"] == "overwrite":
                self.positions.add(snapshot["summary"]["walberg.position"])
            path = duckdb_reader.literal(snapshot["manifest-list"].removeprefix("file://"))
            [(manifests, files)] = self._duckdb.execute(f"""
                select count(*), coalesce(sum(added_files_count + existing_files_count), 0)
                from read_avro({path})""").fetchall()
            self.manifests = max(self.manifests, manifests)
            self.files = max(self.files, files)
        self._sequence_number = version.metadata["last-sequence-number"]


class Scans:
    """Their times are kept for each live row, since the table grows by a fifth along the way."""

    def __init__(self, duckdb: DuckDBPyConnection) -> None:
        self._duckdb = duckdb
        self._row_seconds: dict[str, list[float]] = {name: [] for name in SCANS}

    def run(self, version: Version, expected_rows: int) -> None:
        table = duckdb_reader.scan_metadata(version.file)
        for name, aggregates in SCANS.items():
            started = time.perf_counter()
            [(rows, *_)] = self._duckdb.execute(f"select {aggregates} from {table}").fetchall()
            self._row_seconds[name].append((time.perf_counter() - started) / rows)
            if rows != expected_rows:
                raise RunError(f"The lake is wrong. It has {rows} rows, not {expected_rows}.")

    def median_seconds(self, name: str, rows: int) -> float:
        return median(self._row_seconds[name]) * rows


class Course:
    """What is seen along the way. Only the commits themselves count towards their times."""

    def __init__(self, lake: OrdersLake, duckdb: DuckDBPyConnection) -> None:
        self.lake = lake
        self.written = WrittenFiles(lake.table_folder / "data")
        self.peaks = Peaks(duckdb)
        self.scans = Scans(duckdb)
        self.commit_seconds: list[float] = []

    def look(self) -> Version:
        version = self.lake.version()
        self.peaks.look(version)
        self.written.look()
        return version

    def run(self, lockstep: Lockstep, commits: int, stretch: int) -> None:
        self.look()
        self.peaks.positions.clear()
        for number in range(1, commits + 1):
            self.commit_seconds.append(lockstep.commit())
            version = self.look()
            if number % COMMITS_PER_SCAN == 0:
                self.scans.run(version, lockstep.rows)
            if number % stretch == 0:
                say(
                    f"  {number:>6,}: {1000 * sum(self.commit_seconds[-stretch:]) / stretch:.1f} ms"
                    f" a commit; so far at most {self.peaks.files} files, {self.peaks.manifests}"
                    f" manifests and {self.peaks.metadata_bytes // 1024} KiB;"
                    f" {self.written.total_bytes / 2**20:,.0f} MiB written"
                )
        if len(self.peaks.positions) != commits:
            raise RunError(f"The table took {len(self.peaks.positions)} commits, not {commits}.")


def steady(rig: Rig, runs: int, *, quick: bool) -> Iterator[Result]:
    rows = (QUICK_SIZE if quick else FULL_SIZE).backlog_rows
    commits = QUICK_COMMITS if quick else FULL_COMMITS
    stretch = commits // 10
    say(f"\n{commits:,} commits of one transaction each, to {rows:,} rows")
    lake = OrdersLake(rig)
    with duckdb_reader.connect() as duckdb:
        with in_lockstep(rig, lake, rows) as lockstep:
            course = Course(lake, duckdb)
            course.run(lockstep, commits, stretch)
        course.look()
        expected = orders.source_totals(rig.server)
        lake.check(expected)
        measure(lake.command("maintain"))
        lake.check(expected)
        compacted = lake.version()
        fresh = Scans(duckdb)
        for _ in range(runs * FRESH_SCANS_PER_RUN):
            fresh.run(compacted, lockstep.rows)

    def target(limit: float) -> float | None:
        return None if quick else limit

    peaks, seconds = course.peaks, course.commit_seconds
    yield Result("steady: most files", peaks.files, FILES_MAX, "")
    yield Result("steady: most manifests", peaks.manifests, MANIFESTS_MAX, "")
    yield Result("steady: largest metadata", peaks.metadata_bytes / 1024, METADATA_KIB_MAX, "KiB")
    slowdown = sum(seconds[-stretch:]) / sum(seconds[:stretch])
    yield Result("steady: last commits, against the first", slowdown, target(SLOWDOWN_MAX), "times")
    for name, limit in zip(SCANS, (target(SCAN_RATIO_MAX), None), strict=True):
        along, best = (each.median_seconds(name, lockstep.rows) for each in (course.scans, fresh))
        say(f"  {name}: {1000 * along:.0f} ms along the way, {1000 * best:.0f} ms compacted")
        yield Result(f"steady: {name}, against compacted", along / best, limit, "times")
    row_bytes = compacted.total("files-size") / lockstep.rows
    say(f"  {lockstep.changes:,} rows of {row_bytes:.1f} bytes were changed; lake checked")
    amplification = course.written.total_bytes / (lockstep.changes * row_bytes)
    yield Result(
        "steady: bytes written, against changed", amplification, target(AMPLIFICATION_MAX), "times"
    )
