"""walberg maintain against Spark's rewrite_data_files, on a table that nothing has maintained."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median

from bench import orders
from bench.lockstep import OrdersLake, in_lockstep
from bench.measure import measure
from bench.result import Result, say
from bench.rig import Rig
from bench.workloads import FULL_SIZE, QUICK_SIZE
from tools import spark_session
from tools.program import RunError

# Together they leave a tenth of the stored rows deleted.
FULL_COMMITS, QUICK_COMMITS = 200, 20
TRANSACTIONS_PER_COMMIT = 8
SPARK_SHARE_MAX = 1 / 3
# Spark's code is still being compiled in its first runs.
WARM_UPS = 2
STRATEGIES = {"binpack": "", "sort": "strategy => 'sort', sort_order => 'id', "}

Compaction = Callable[[], float]


def _by_walberg(lake: OrdersLake) -> float:
    return measure(lake.command("maintain")).seconds


@contextmanager
def _by_spark(rig: Rig, lake: OrdersLake) -> Iterator[dict[str, Compaction]]:
    cores = len(os.sched_getaffinity(0))
    spark = spark_session.start(rig.spark_jars, rig.folder / "spark", cores, (), {})
    catalog = spark_session.hadoop_catalog(spark, lake.warehouse)
    # A task writes each new file, so at its default size one core would do all the work.
    file_bytes = lake.version().total("files-size") // cores + 1
    options = f"map('rewrite-all', 'true', 'target-file-size-bytes', '{file_bytes}')"

    def rewrite(arguments: str) -> float:
        started = time.perf_counter()
        spark.sql(f"""
            call {catalog}.system.rewrite_data_files(
                table => 'public.orders', {arguments} options => {options})""").collect()
        return time.perf_counter() - started

    try:
        yield {f"Spark's {name}": partial(rewrite, each) for name, each in STRATEGIES.items()}
    finally:
        spark.stop()


class Neglected:
    """Gives each compaction the same table, in the same place, since its metadata holds paths."""

    def __init__(self, rig: Rig, *, quick: bool) -> None:
        self.lake = OrdersLake(rig)
        rows = (QUICK_SIZE if quick else FULL_SIZE).backlog_rows
        with in_lockstep(rig, self.lake, rows, "--maintenance", "off") as lockstep:
            for _ in range(QUICK_COMMITS if quick else FULL_COMMITS):
                lockstep.commit(TRANSACTIONS_PER_COMMIT)
        self.rows = lockstep.rows
        self._expected = orders.source_totals(rig.server)
        self._saved = rig.folder / "saved"
        shutil.copytree(self.lake.warehouse, self._saved)

    def describe(self) -> str:
        version = self.lake.version()
        return (
            f"{version.total('data-files')} data files and {version.total('delete-files')} delete"
            f" files, with {version.total('records'):,} rows of which {self.rows:,} are live"
        )

    def time(self, label: str, compaction: Compaction) -> float:
        shutil.rmtree(self.lake.warehouse)
        shutil.copytree(self._saved, self.lake.warehouse)
        # Or the first fsync would pay for writing out the copy.
        measure(["sync", "--file-system", str(self.lake.warehouse)])
        seconds = compaction()
        self.lake.check(self._expected)
        if left := self.lake.version().total("records") - self.rows:
            raise RunError(f"{label} has left {left} deleted rows in the data files.")
        return seconds


def compact(rig: Rig, runs: int, *, quick: bool) -> Iterator[Result]:
    table = Neglected(rig, quick=quick)
    say(f"\nCompaction of {table.describe()}")
    with _by_spark(rig, table.lake) as rivals:
        for label, compaction in [*rivals.items()] * WARM_UPS:
            table.time(label, compaction)
        compactions: dict[str, Compaction] = {"walberg": partial(_by_walberg, table.lake), **rivals}
        seconds: dict[str, list[float]] = {label: [] for label in compactions}
        for number in range(1, runs + 1):
            for label, compaction in compactions.items():
                seconds[label].append(table.time(label, compaction))
            times = "; ".join(f"{label} {each[-1]:.2f} s" for label, each in seconds.items())
            say(f"  run {number}: {times}; lakes checked")
    medians = {label: median(each) for label, each in seconds.items()}
    say("  median: " + "; ".join(f"{label} {each:.2f} s" for label, each in medians.items()))
    for label in rivals:
        ratio = medians["walberg"] / medians[label]
        yield Result(
            f"compact: against {label}", ratio, None if quick else SPARK_SHARE_MAX, "times"
        )
