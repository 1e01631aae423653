"""The replication connection: it comes back, it stays up while the store stalls, it frees WAL."""

import os
import subprocess
import time

import pytest

from testbed.servers import other_versions_in_soak
from testbed.variants import variant
from testbed.waiting import assert_holds_for
from testbed.workloads import churn, create_accounts, writing

HISTORY = "create table history (step int)"
IDLE_POSITION_SECONDS = 60


def transaction(step):
    return f"{churn('accounts', step)}; insert into history values ({step})"


@pytest.mark.sanitize
@pytest.mark.threads
@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_walberg_reconnects_after_the_server_restarts(private_mirror, mode):
    mirror = private_mirror
    mirror.execute(create_accounts(), HISTORY)
    process = mirror.start_streaming()
    mirror.execute(transaction(1))
    mirror.wait_until_equal(process)
    mirror.execute(transaction(2))
    mirror.database.disconnect()

    mirror.database.server.stop(mode)
    process.wait_for_log("reconnecting", count=2)
    mirror.database.server.start()

    mirror.execute(transaction(3))
    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.sanitize
@pytest.mark.threads
@pytest.mark.parametrize("fault", ["walsender ended", "every session ended", "network cut"])
def test_walberg_reconnects_under_writes(mirror, proxy, fault):
    mirror.execute(create_accounts(), HISTORY)
    process = mirror.start_streaming()
    interrupt = {
        "walsender ended": lambda: mirror.database.slot_field("pg_terminate_backend(active_pid)"),
        "every session ended": mirror.database.terminate_other_sessions,
        "network cut": proxy.cut,
    }[fault]

    with writing(mirror.database, transaction):
        for count in (2, 3):
            interrupt()
            process.wait_for_log("streaming from", count)

    mirror.wait_until_equal(process)
    assert process.stop().said("reconnecting", "warn")


@pytest.mark.sanitize
def test_a_connection_lost_inside_a_large_transaction_doubles_nothing(mirror, proxy):
    mirror.execute("create table history (id int, note text)")
    stall = mirror.stall("/history/data/")
    process = mirror.start_streaming("--memory", "32MiB", environment=stall.environment)
    stall.begin()
    mirror.execute(
        "insert into history select n, repeat('x', 2000) from generate_series(1, 60000) n"
    )
    stall.wait_until_reached(process)

    proxy.cut()
    stall.end()

    process.wait_for_log("streaming from", count=2)
    process.stop()
    mirror.once()
    scan = mirror.reader.scan(mirror.lake.table("history"))
    assert mirror.reader.query(f"select count(*), count(distinct id) from {scan}") == [
        (60000, 60000)
    ]


@pytest.mark.sanitize
def test_sigterm_while_the_server_is_away_exits_0(private_mirror):
    private_mirror.execute(HISTORY)
    process = private_mirror.start_streaming()
    private_mirror.database.server.stop("immediate")
    process.wait_for_log("reconnecting")

    process.stop()


@pytest.mark.parametrize(
    ("timeout_seconds", "stall_seconds"),
    [variant(3, 8), pytest.param(5, 60, marks=pytest.mark.soak)],
)
def test_a_stalled_store_does_not_cost_the_connection(new_mirror, timeout_seconds, stall_seconds):
    mirror = new_mirror(settings={"wal_sender_timeout": f"{timeout_seconds}s"})
    mirror.execute("create table history (id int, note text)")
    stall = mirror.stall()
    process = mirror.start_streaming("--memory", "32MiB", environment=stall.environment)
    walsender = mirror.database.slot_field("active_pid")
    stall.begin()
    # More than the memory and the sockets hold, so that walberg has to stop reading.
    for _ in range(60):
        mirror.execute(
            "insert into history select n, repeat('x', 2000) from generate_series(1, 1000) n"
        )
    stall.wait_until_reached(process)

    def is_connected():
        return mirror.database.slot_field("active_pid") == walsender

    assert_holds_for(stall_seconds, is_connected, "the walsender is the first one")

    stall.end()
    written = mirror.database.wal_position()
    mirror.execute("insert into history values (0, 'last')")
    process.wait_until(lambda: mirror.lake.table("history").position > written, "the last row")
    assert not process.stop().said("reconnecting")
    scan = mirror.reader.scan(mirror.lake.table("history"))
    assert mirror.reader.query(f"select count(*) from {scan}") == [(60_001,)]


def write_to_another_database(mirror):
    """Return a position that lies after the writes, and before the end of the flushed log."""
    server = mirror.database.server
    server.psql(
        "create table if not exists busy (n int); insert into busy select generate_series(1, 50000)"
    )
    position = mirror.database.wal_position()
    server.psql("insert into busy values (0)")
    return position


def wait_for_acknowledgement(mirror, process, position, timeout):
    process.wait_until(
        lambda: mirror.database.confirmed_position() >= position, "the slot to advance", timeout
    )


def test_an_idle_database_in_a_busy_cluster_stores_its_position_and_acknowledges(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    before = mirror.lake.system_table("checkpoints").position_of("walberg")
    position = write_to_another_database(mirror)

    process = mirror.start()

    wait_for_acknowledgement(mirror, process, position, timeout=IDLE_POSITION_SECONDS / 2)
    process.kill()
    assert mirror.lake.system_table("checkpoints").position_of("walberg") >= position > before
    # The slot is now far ahead of the table, and that must not be taken for a gap.
    mirror.execute(churn("accounts", 1))
    mirror.catch_up()


@pytest.mark.soak
def test_an_idle_slot_keeps_freeing_wal(private_mirror):
    mirror = private_mirror
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    snapshots = mirror.lake.table("accounts").snapshot_ids
    started = mirror.database.wal_position()

    for _ in range(3):
        mirror.execute("checkpoint")
        position = write_to_another_database(mirror)
        wait_for_acknowledgement(mirror, process, position, timeout=IDLE_POSITION_SECONDS * 1.5)

    assert mirror.database.slot_field("restart_lsn - '0/0'") > started
    assert mirror.lake.table("accounts").snapshot_ids == snapshots
    process.stop()


@other_versions_in_soak
def test_an_idle_walberg_does_not_hold_up_a_fast_shutdown(private_mirror):
    mirror = private_mirror
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    write_to_another_database(mirror)
    mirror.database.disconnect()

    started = time.monotonic()
    mirror.database.server.stop("fast")

    assert time.monotonic() - started < IDLE_POSITION_SECONDS / 2
    mirror.database.server.start()
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    process.stop()


def test_the_servers_session_timeouts_do_not_stop_walberg(mirror):
    mirror.execute(create_accounts(rows=200_000))
    for name in ("statement_timeout", "idle_in_transaction_session_timeout"):
        mirror.execute(f"alter database {mirror.database.name} set {name} = '50ms'")

    process = mirror.once()

    assert process.said(r"copied public\.accounts: 200000 rows")
    assert process.records("warn") == []


@other_versions_in_soak
@pytest.mark.sanitize
def test_over_tls(private_mirror):
    """Each message is a TLS record, and libpq reads one at a time; a large value is many."""
    mirror = private_mirror
    server = mirror.database.server
    key, certificate = server.data_dir / "server.key", server.data_dir / "server.crt"
    request = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=test"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    os.chown(key, server.data_dir.stat().st_uid, -1)
    rows = "insert into t select n, repeat('x', n % 500 / 499 * n * 99) from generate_series({}) n"
    mirror.execute("create table t (id int primary key, note text)", rows.format("1, 2000"))
    mirror.execute("alter system set ssl = on")
    mirror.database.disconnect()
    server.restart()
    mirror.options["--source"] += "?sslmode=require"

    mirror.catch_up()
    mirror.execute(rows.format("2001, 4000"), "update t set id = -id where id % 3 = 0")

    mirror.catch_up()
