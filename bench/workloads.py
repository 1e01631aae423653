"""Each workload: what is prepared, what is timed, and how to get back to the start."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from bench import orders
from bench.cloud import hadoop_metadata, s3_flags
from bench.measure import Command, measure
from bench.result import Result
from bench.rig import Rig
from tools.duckdb_reader import latest_metadata
from tools.postgres_server import PostgresServer

SLOT = "walberg_bench"
SAVED_SLOT = "saved"
BASELINE_SLOT = "baseline"
DEFAULT_MEMORY_MIB = 512
SMALL_MEMORY_MIB = 64

# A slot stays in use for a moment after its client has exited.
DROP_SLOTS = f"""
set statement_timeout = '1min';
do $$ begin
    while exists(select from pg_replication_slots where active) loop
        perform pg_sleep(0.01);
    end loop;
end $$;
select pg_drop_replication_slot(slot_name) from pg_replication_slots
where slot_name <> '{SAVED_SLOT}';
"""
DROP_PUBLICATIONS = """
do $$ declare publication name; begin
    for publication in select pubname from pg_publication loop
        execute format('drop publication %I', publication);
    end loop;
end $$;
"""


@dataclass(frozen=True)
class Size:
    copy_rows: int
    backlog_rows: int
    backlog_transactions: int

    @property
    def copy_title(self) -> str:
        return f"First copy of {self.copy_rows:,} rows"

    @property
    def backlog_title(self) -> str:
        changes = self.backlog_transactions * (orders.INSERTS + orders.UPDATES + orders.DELETES)
        return f"Backlog of {changes:,} changes to {self.backlog_rows:,} rows"


FULL_SIZE = Size(copy_rows=2_000_000, backlog_rows=1_000_000, backlog_transactions=6_000)
QUICK_SIZE = Size(copy_rows=200_000, backlog_rows=100_000, backlog_transactions=600)


class Workload(ABC):
    """Work that walberg does from the same start any number of times, on a server of its own."""

    title: str
    baseline_name = ""
    # The most that walberg may take, as a multiple of the baseline. None: memory alone is judged.
    target_ratio: float | None = None
    memory_mib = DEFAULT_MEMORY_MIB

    def __init__(self, rig: Rig, size: Size) -> None:
        self.rig = rig
        self.size = size
        self.folder = rig.folder
        self.state = rig.folder / "state"
        self.warehouse = self.state / "lake"

    @property
    def server(self) -> PostgresServer:
        return self.rig.server

    def source_name(self) -> str:
        return "Postgres " + self.server.psql("show server_version").split()[0]

    def source_url(self) -> str:
        return self.server.url()

    def source_totals(self) -> str:
        return orders.source_totals(self.server)

    @abstractmethod
    def prepare(self) -> None:
        """Fills the server, and sets `title`."""

    @abstractmethod
    def reset_commands(self) -> list[Command]:
        """Commands that put the server, the lake and the cache at the start of the work."""

    def baseline_command(self) -> Command | None:
        return None

    def compare_further(
        self, name: str, seconds: float, runs: int, *, quick: bool
    ) -> Iterator[Result]:
        """Sets walberg's median against rivals that are not commands."""
        return iter(())

    def once_command(self, *flags: str) -> Command:
        return [
            *(str(self.rig.walberg), "sync", "--once", *flags),
            *("--source", self.source_url()),
            *("--cache-dir", str(self.state / "cache")),
        ]

    def timed_command(self) -> Command:
        return self.once_command("--slot", SLOT, "--warehouse", str(self.warehouse))

    def check_lake(self, expected: str) -> None:
        orders.check_lake(latest_metadata(self.warehouse / "public" / "orders"), expected)

    def save_state(self) -> None:
        self.state.rename(self.folder / "saved")

    def restore_state_commands(self) -> list[Command]:
        return [
            ["rm", "-rf", str(self.state)],
            ["cp", "--archive", str(self.folder / "saved"), str(self.state)],
            # Or walberg's first fsync would pay for writing out what cp has left in memory.
            ["sync", "--file-system", str(self.state)],
        ]

    def psql_command(self, sql: str) -> Command:
        return [self.server.bin("psql"), "-Xq", self.server.url(), "--command", sql]


class FirstCopy(Workload):
    baseline_name = "COPY"
    target_ratio = 2.0

    def prepare(self) -> None:
        self.title = self.size.copy_title
        orders.create(self.server, self.size.copy_rows)

    def reset_commands(self) -> list[Command]:
        return [self.psql_command(DROP_SLOTS + DROP_PUBLICATIONS), ["rm", "-rf", str(self.state)]]

    def baseline_command(self) -> Command:
        return self.psql_command("copy orders to stdout")


class CopyToS3(FirstCopy):
    baseline_name = "a folder"
    target_ratio = 1.5

    def prepare(self) -> None:
        super().prepare()
        self.title += " to MinIO"
        self.minio = self.rig.cloud.minio
        self.bucket = self.minio.new_bucket()

    def reset_commands(self) -> list[Command]:
        empty_bucket = [sys.executable, "-m", "bench.empty_bucket", self.minio.url, self.bucket]
        return [*super().reset_commands(), empty_bucket]

    def baseline_command(self) -> Command:
        return self.once_command("--name", "baseline", "--warehouse", str(self.warehouse))

    def timed_command(self) -> Command:
        return self.once_command(*s3_flags(self.bucket, self.minio.url))

    def check_lake(self, expected: str) -> None:
        metadata = hadoop_metadata(self.minio, self.bucket, "orders")
        orders.check_lake(metadata, expected, self.minio.url)


class CatchUp(Workload):
    """Changes made after a first copy. Each run gets that copy's slot, lake and cache back."""

    @abstractmethod
    def write_changes(self) -> None:
        """Makes the changes, and sets `title`."""

    def prepare(self) -> None:
        orders.create(self.server, self.size.backlog_rows)
        self.server.psql("create publication baseline for table orders")
        measure(self.timed_command())
        self.server.psql(f"select pg_copy_logical_replication_slot('{SLOT}', '{SAVED_SLOT}')")
        self.save_state()
        self.write_changes()

    def reset_commands(self) -> list[Command]:
        copy_slots = "".join(
            f"select pg_copy_logical_replication_slot('{SAVED_SLOT}', '{slot}');\n"
            for slot in (SLOT, BASELINE_SLOT)
        )
        return [self.psql_command(DROP_SLOTS + copy_slots), *self.restore_state_commands()]


class Backlog(CatchUp):
    baseline_name = "pg_recvlogical"
    target_ratio = 1.2

    def write_changes(self) -> None:
        self.title = self.size.backlog_title
        orders.write_backlog(self.server, self.size.backlog_rows, self.size.backlog_transactions)
        self.end_position = self.server.psql("select pg_current_wal_flush_lsn()")

    def baseline_command(self) -> Command:
        return [
            *(self.server.bin("pg_recvlogical"), "--dbname", self.server.url(), "--no-loop"),
            *("--start", "--slot", BASELINE_SLOT, "--endpos", self.end_position),
            *("--option", "proto_version=1", "--option", "publication_names=baseline"),
            *("--file", "/dev/null", "--fsync-interval", "0"),
        ]


class LargeTransaction(CatchUp):
    memory_mib = SMALL_MEMORY_MIB

    def write_changes(self) -> None:
        self.title = f"One transaction that updates {self.size.backlog_rows:,} rows"
        orders.update_every_row(self.server)

    def timed_command(self) -> Command:
        return [*super().timed_command(), "--memory", f"{self.memory_mib}MiB"]


class Verification(Workload):
    """walberg exits with an error unless it finds the table equal."""

    baseline_name = "COPY"
    target_ratio = 2.0

    def prepare(self) -> None:
        self.title = f"Verification of {self.size.copy_rows:,} rows"
        orders.create(self.server, self.size.copy_rows)
        measure(super().timed_command())

    def reset_commands(self) -> list[Command]:
        return []

    def baseline_command(self) -> Command:
        return self.psql_command("copy orders to stdout")

    def timed_command(self) -> Command:
        return [
            *(str(self.rig.walberg), "verify", "--source", self.server.url()),
            *("--slot", SLOT, "--warehouse", str(self.warehouse)),
        ]


WORKLOADS: dict[str, type[Workload]] = {
    "copy": FirstCopy,
    "backlog": Backlog,
    "transaction": LargeTransaction,
    "verify": Verification,
    "s3-copy": CopyToS3,
}
