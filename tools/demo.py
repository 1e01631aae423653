"""Syncs a throwaway Postgres under pgbench, then runs the same reports on it and on walberg."""

import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tools import demo_reports, duckdb_reader, program
from tools.postgres_server import PostgresServer, free_port
from tools.program import RunError

DATABASE = "bank"
SCALE = 10
# What 500,000 transactions would have left. pgbench itself would take minutes.
PAST = f"""
    insert into pgbench_history(tid, bid, aid, delta, mtime)
    select 1 + abs(hashint4(n) % {10 * SCALE}), 1 + abs(hashint4(-n) % {SCALE}),
           1 + abs(hashint4(n + 1) % {100_000 * SCALE}), hashint4(n + 2) % 5000,
           localtimestamp - n * interval '5 seconds'
    from generate_series(1, 500000) n;
""" + "".join(
    f"""update pgbench_{table} set {letter}balance = total
        from (select {letter}id as id, sum(delta) as total from pgbench_history group by 1) past
        where {letter}id = id;"""
    for table, letter in [("accounts", "a"), ("tellers", "t"), ("branches", "b")]
)
# Each table, and the column that pgbench's transactions add to.
TABLES = {
    "pgbench_accounts": "abalance",
    "pgbench_branches": "bbalance",
    "pgbench_tellers": "tbalance",
    "pgbench_history": "delta",
}
REPORT_SECONDS = 2
POLL_SECONDS = 0.25
CATCH_UP_SECONDS = 60
EXIT_SECONDS = 60

# Per table, its number of rows and the sum of its column.
Totals = dict[str, tuple[int, int]]


def styled(text: str, style: str) -> str:
    codes = {"bold": 1, "dim": 2, "green": 32}
    return f"\033[{codes[style]}m{text}\033[0m" if sys.stdout.isatty() else text


def say(text: str) -> None:
    # One write, so that a line of walberg's log cannot land inside it.
    print(text + "\n", end="", flush=True)


def heading(text: str) -> None:
    say("\n" + styled(text, "bold"))


def relay(lines: IO[str]) -> None:
    for line in lines:
        say(styled(f"   | {line.rstrip()}", "dim"))


@contextmanager
def background(command: list[str], *, show_output: bool) -> Iterator[subprocess.Popen[str]]:
    """Runs a command for no longer than the block."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if show_output else subprocess.DEVNULL,
        stderr=subprocess.STDOUT if show_output else None,
        text=True,
        errors="replace",
    )
    reader = threading.Thread(target=relay, args=(process.stdout or (),))
    reader.start()
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        reader.join()


class Bank:
    """pgbench's tables, in Postgres and in the lake."""

    def __init__(self, server: PostgresServer, warehouse: Path) -> None:
        self.server = server
        self.warehouse = warehouse
        self.duckdb = duckdb_reader.connect()

    def pgbench(self, *options: str) -> list[str]:
        return [self.server.bin("pgbench"), *options, self.server.url(DATABASE)]

    def create(self) -> None:
        self.server.psql(f"create database {DATABASE}")
        command = self.pgbench("--initialize", f"--scale={SCALE}", "--quiet")
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise RunError(f"pgbench could not create its tables: {result.stderr}")
        self.server.psql(f"{PAST} vacuum analyze", DATABASE)

    def source_total(self, table: str) -> tuple[int, int]:
        query = f"select count(*), coalesce(sum({TABLES[table]}), 0) from {table}"
        rows, total = self.server.psql(query, DATABASE).split("|")
        return int(rows), int(total)

    def lake_total(self, table: str) -> tuple[int, int]:
        try:
            scan = duckdb_reader.scan(self.warehouse / "public" / table)
        except FileNotFoundError:
            return 0, 0  # walberg has not created it yet.
        query = f"select count(*), coalesce(sum({TABLES[table]}), 0) from {scan}"
        [(rows, total)] = self.duckdb.execute(query).fetchall()
        return rows, total

    def source_totals(self) -> Totals:
        return {table: self.source_total(table) for table in TABLES}

    def lake_totals(self) -> Totals:
        return {table: self.lake_total(table) for table in TABLES}


def expect_running(walberg: subprocess.Popen[str]) -> None:
    if walberg.poll() is not None:
        raise RunError(f"walberg stopped by itself, with exit status {walberg.returncode}")


def watch(bank: Bank, load: subprocess.Popen[str], walberg: subprocess.Popen[str]) -> None:
    """Shows the lake following Postgres until the load ends."""
    while load.poll() is None:
        time.sleep(REPORT_SECONDS)
        expect_running(walberg)
        in_lake, _ = bank.lake_total("pgbench_history")
        in_source, _ = bank.source_total("pgbench_history")
        say(f"   transactions in Postgres: {in_source:>7,}   in the lake: {in_lake:>7,}")
    if load.returncode != 0:
        raise RunError(f"pgbench failed with exit status {load.returncode}")


def catch_up(bank: Bank, walberg: subprocess.Popen[str]) -> None:
    """Waits for the last commit. If it never comes, the comparison that follows says so."""
    wanted = bank.source_totals()
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while bank.lake_totals() != wanted and time.monotonic() < deadline:
        expect_running(walberg)
        time.sleep(POLL_SECONDS)


def stop(walberg: subprocess.Popen[str]) -> None:
    walberg.terminate()
    if walberg.wait(EXIT_SECONDS) != 0:
        raise RunError(f"walberg answered SIGTERM with exit status {walberg.returncode}")


def compare(bank: Bank) -> None:
    source, lake = bank.source_totals(), bank.lake_totals()
    say(f"   {'':18}{'Postgres':>22}{'DuckDB, from Iceberg':>26}")
    say(f"   {'':18}{'rows':>10}{'balance':>12}    {'rows':>10}{'balance':>12}")
    for table in TABLES:
        cells = [f"{rows:>10,}{total:>12,}" for rows, total in (source[table], lake[table])]
        verdict = "same" if source[table] == lake[table] else "DIFFERENT"
        say(f"   {table:18}{cells[0]}    {cells[1]}   {verdict}")
    if source != lake:
        raise RunError("The lake differs from Postgres.")
    say("\n" + styled("The lake equals Postgres.", "green"))


def run_reports(server: PostgresServer, port: int) -> None:
    urls = server.url(DATABASE), f"postgres://127.0.0.1:{port}/{DATABASE}"
    say(f"   {'':40}{'rows':>5}{'Postgres':>12}{'walberg':>12}")
    for title, sql in demo_reports.REPORTS.items():
        source, lake = (demo_reports.run(server.bin("psql"), url, sql) for url in urls)
        times = "".join(f"{answer.milliseconds:>9,.0f} ms" for answer in (source, lake))
        verdict = "same" if source.rows == lake.rows else "DIFFERENT"
        say(f"   {title:40}{len(source.rows):>5}{times}   {verdict}")
        if source.rows != lake.rows:
            raise RunError(f"walberg's answer differs from that of Postgres:\n{sql}")
    say("\n" + styled("The answers are equal.", "green"))


def invite(server: PostgresServer, port: int) -> None:
    say(f"   $ {server.bin('psql')} -h 127.0.0.1 -p {port} {DATABASE}")
    if sys.stdin.isatty():
        say("   It serves until you press Enter.")
        sys.stdin.readline()
    else:
        say("   Run the demo on a terminal, and it goes on serving here.")


def show(server: PostgresServer, folder: Path, binary: Path, seconds: int) -> None:
    bank = Bank(server, folder / "lake")
    bank.create()
    accounts, _ = bank.source_total("pgbench_accounts")
    past, _ = bank.source_total("pgbench_history")
    version = server.psql("show server_version")
    say(f"   Postgres {version}, with {accounts:,} accounts and {past:,} rows of history")

    heading(f"2. Running pgbench for {seconds} seconds, while walberg copies and then streams")
    pgbench = bank.pgbench("--no-vacuum", "--client=4", f"--time={seconds}")
    sync = ["sync", "--source", server.url(DATABASE), "--warehouse", str(bank.warehouse)]
    sync += ["--commit-interval", "1s", "--cache-dir", str(folder / "cache")]
    port = free_port()
    sync += ["--query-addr", f"127.0.0.1:{port}"]
    say(f"   $ walberg {shlex.join(sync)}")
    with (
        background(pgbench, show_output=False) as load,
        background([str(binary), *sync], show_output=True) as walberg,
    ):
        watch(bank, load, walberg)
        catch_up(bank, walberg)
        heading("3. Comparing totals")
        compare(bank)
        heading("4. Running the same reports on both, with psql")
        run_reports(server, port)
        heading("5. Try it")
        invite(server, port)
        stop(walberg)


def main() -> None:
    parser = program.argument_parser("demo", __doc__)
    parser.add_argument("--seconds", type=int, default=10, help="how long pgbench runs (10)")
    options = parser.parse_args()
    heading("1. Starting a throwaway Postgres")
    with (
        tempfile.TemporaryDirectory(prefix="walberg-demo-") as folder,
        PostgresServer(options.postgres) as server,
    ):
        show(server, Path(folder), options.walberg, options.seconds)
    say("The server and the lake have been removed.")


if __name__ == "__main__":
    program.run(main)
