"""Runs under a small --memory, and tables that exceed it."""

import time

MIB = 1 << 20
BUDGET_MIB = 32
ALLOWANCE_MIB = 64
SAMPLE_SECONDS = 0.01

TABLE = "create table t (id bigint primary key, n int, note text)"


def fill(rows, hashes=3):
    note = f"repeat(md5(id::text), {hashes})"
    return f"insert into t select id, 0, {note} from generate_series(1, {rows}) id"


def run_within_budget(mirror, *flags):
    process = mirror.start("--once", *flags, "--memory", f"{BUDGET_MIB}MiB")
    peak = 0
    while process.status is None:
        peak = max(peak, process.anonymous_bytes())
        time.sleep(SAMPLE_SECONDS)
    process.expect_success()
    if not process.is_instrumented():
        assert 0 < peak / MIB < BUDGET_MIB + ALLOWANCE_MIB
