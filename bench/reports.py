"""Reports over the reference workload after its changes: on Postgres, on walberg's query server,
and in DuckDB on a plain Parquet file of the same rows.
"""

import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from statistics import geometric_mean, median
from typing import Any

import duckdb
import psycopg

from bench.measure import measure
from bench.result import Result, say
from bench.rig import Rig
from bench.workloads import FULL_SIZE, QUICK_SIZE, Backlog
from tools import duckdb_reader
from tools.program import RunError

POSTGRES_SHARE_MAX = 1 / 5
DUCKDB_RATIO_MAX = 1.3
# A report takes milliseconds, so each run repeats it.
REPEATS = 3
SERVING = re.compile(r"serving queries on ([\d.]+:\d+)")

# Each has one right answer, and means the same in both dialects.
REPORTS = {
    "revenue by status": """
        select status, count(*), sum(amount), round(avg(amount), 2) from orders
        group by status order by status""",
    "revenue by day": """
        select date_trunc('day', created_at) as day, count(*), sum(amount) from orders
        where paid group by 1 order by 1""",
    "top customers": """
        select customer_id, count(*), sum(amount) as total from orders
        group by customer_id order by total desc, customer_id limit 10""",
    "customers by status": """
        select status, count(distinct customer_id) from orders group by status order by status""",
    "one week's returns": """
        select count(*), sum(case when status = 'returned' then amount else 0 end), max(amount)
        from orders
        where created_at >= '2026-01-02 00:00:00+00' and created_at < '2026-01-09 00:00:00+00'""",
    "search in notes": """
        select status, count(*), sum(amount) from orders
        where note like '%abc%' group by status order by status""",
}

Rows = list[tuple[Any, ...]]
Engine = Callable[[str], Rows]


@contextmanager
def _serving(workload: Backlog, *options: str) -> Iterator[str]:
    """Gives the URL of a `walberg query`."""
    command = [
        *(str(workload.rig.walberg), "query", "--query-addr", "127.0.0.1:0"),
        *("--warehouse", str(workload.warehouse), "--cache-dir", str(workload.state / "cache")),
        *options,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield _await_address(process)
        finally:
            process.terminate()


def _await_address(process: subprocess.Popen[str]) -> str:
    log = ""
    for line in process.stderr or ():
        if match := SERVING.search(line):
            return f"postgres://postgres@{match[1]}/lake"
        log += line
    raise RunError(f"walberg query has ended:\n{log}")


@contextmanager
def _client(url: str) -> Iterator[Engine]:
    with psycopg.connect(url, autocommit=True, options="-c timezone=UTC") as connection:
        yield lambda sql: connection.execute(sql.encode(), prepare=False).fetchall()


@contextmanager
def _plain_parquet(workload: Backlog) -> Iterator[Engine]:
    """DuckDB writes the file with its defaults, and reads it in this process."""
    file = workload.folder / "orders.parquet"
    metadata = duckdb_reader.latest_metadata(workload.warehouse / "public" / "orders")
    rows = f"from {duckdb_reader.scan_metadata(metadata)} order by id"
    with duckdb_reader.connect() as reader:
        reader.execute(f"copy ({rows}) to '{file}'")
    with duckdb.connect() as connection:
        connection.execute(f"set timezone = 'UTC'; create view orders as from '{file}'")
        yield lambda sql: connection.execute(sql).fetchall()


def _prepare(rig: Rig, *, quick: bool) -> Backlog:
    workload = Backlog(rig, QUICK_SIZE if quick else FULL_SIZE)
    workload.prepare()
    # Compacted, the table would spare the queries its deleted rows.
    catch_up = [*workload.timed_command(), "--maintenance", "off"]
    for command in [*workload.reset_commands(), catch_up]:
        measure(command)
    rig.server.psql("vacuum (analyze) orders")
    return workload


def _comparable(rows: Rows) -> Rows:
    """DuckDB gives an average as a float."""
    return [
        tuple(f"{each:.2f}" if isinstance(each, float | Decimal) else each for each in row)
        for row in rows
    ]


def _time_report(name: str, engines: dict[str, Engine], runs: int) -> dict[str, float]:
    """Each engine's median, in seconds. They take turns, after one run that is not timed."""
    sql = REPORTS[name]
    expected = _comparable(engines["Postgres"](sql))
    seconds: dict[str, list[float]] = {label: [] for label in engines}
    for _ in range(1 + runs * REPEATS):
        for label, engine in engines.items():
            started = time.perf_counter()
            rows = engine(sql)
            seconds[label].append(time.perf_counter() - started)
            if _comparable(rows) != expected:
                raise RunError(f"{name}: {label} gives {rows}, and Postgres {expected}")
    return {label: median(times[1:]) for label, times in seconds.items()}


def reports(rig: Rig, runs: int, *, quick: bool) -> Iterator[Result]:
    workload = _prepare(rig, quick=quick)
    say(f"\nReports after a {workload.title[0].lower()}{workload.title[1:]}")
    medians = []
    with (
        _client(rig.server.url()) as postgres,
        _serving(workload) as url,
        _client(url) as walberg,
        # With no room for decompressed copies, it reads as in a first query.
        _serving(workload, "--cache-size", "1MiB") as cold_url,
        _client(cold_url) as cold,
        _plain_parquet(workload) as plain,
    ):
        engines = {"Postgres": postgres, "walberg": walberg, "DuckDB": plain, "cold": cold}
        for name in REPORTS:
            medians.append(_time_report(name, engines, runs))
            times = (f"{label} {1000 * each:6.1f} ms" for label, each in medians[-1].items())
            say(f"  {name:<22}{';  '.join(times)}; answers equal")

    def ratio(ours: str, theirs: str) -> float:
        return geometric_mean(each[ours] / each[theirs] for each in medians)

    for label, limit in ("Postgres", POSTGRES_SHARE_MAX), ("DuckDB", DUCKDB_RATIO_MAX):
        say(f"  cold, walberg takes {ratio('cold', label):.2f} times the time of {label}")
        yield Result(
            f"reports: against {label}", ratio("walberg", label), None if quick else limit, "times"
        )
