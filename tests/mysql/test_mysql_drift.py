"""A server whose history and binlog part ways while walberg reads, or behind its back."""

import threading
import time
import uuid

import pytest

from testbed.mysql import BY_OFFSET, only_mariadb, purge_logs, rotate_log, wait_for_replica
from testbed.waiting import wait_until

pytestmark = pytest.mark.variant

TABLE = "create table t (id int primary key); insert into t values (0)"
CURE = "resync --all.*--on-gap copy"


def step_gtid_mode(mirror, *modes):
    mirror.execute(*(f"set global gtid_mode = {mode}" for mode in modes))


def without_gtids(mirror, *statements):
    step_gtid_mode(mirror, "on_permissive", "off_permissive")
    mirror.execute(*statements)
    step_gtid_mode(mirror, "on_permissive", "on")


@pytest.mark.parametrize("purges", [False, True])
def test_a_spell_without_gtids_is_a_gap_if_it_had_writes(private_mirror, purges):
    mirror = private_mirror
    mirror.execute(TABLE)
    mirror.once()
    without_gtids(mirror, "do 0")
    assert not mirror.catch_up().said("^copying ")

    newer = rotate_log(mirror.server)
    without_gtids(mirror, "insert into t values (1)")
    mirror.execute("insert into t values (2)")
    if purges:
        purge = f"purge binary logs to '{newer}'; show binary logs"
        wait_until(lambda: mirror.server.execute(purge)[0][0] == newer, "the purge")
    mirror.start("--once").expect_failure(3, "gtid_mode", CURE)
    assert mirror.rows("t") == [(0,)]
    mirror.catch_up("--on-gap", "copy")
    mirror.execute("insert into t values (3)")
    assert not mirror.catch_up().said("^copying ")


def test_gtids_that_bypass_the_binlog_are_a_gap_at_once(private_mirror):
    mirror = private_mirror
    mirror.execute(TABLE)
    process = mirror.start_streaming()
    # As the output of mysqldump does it.
    mirror.execute(
        f"set sql_log_bin = 0; set global gtid_purged = '+{uuid.uuid4()}:1-5'",
        "insert into t values (1); set sql_log_bin = 1",
        "insert into t values (2)",
    )
    process.expect_failure(3, "gap", CURE)
    mirror.catch_up("--on-gap", "copy")


@pytest.mark.parametrize(
    ("flavor", "settings"),
    [("mariadb", {}), ("mysql", {}), ("mysql", BY_OFFSET)],
    ids=["mariadb", "gtids", "offsets"],
)
def test_a_reset_under_a_running_pipeline_is_a_gap(new_mirror, settings):
    mirror = new_mirror(settings=settings)
    mirror.execute(TABLE)
    process = mirror.start_streaming()
    time.sleep(1.1)  # A file is known by the second in which it was begun.
    mirror.execute(
        "reset master" if mirror.server.is_mariadb else "reset binary logs and gtids",
        "insert into t values (1)",
    )
    process.expect_failure(3, "gap: .*reset", CURE)
    mirror.catch_up("--on-gap", "copy")


@only_mariadb
def test_a_deleted_domain_is_a_gap_rather_than_an_end_of_all_copies(private_mirror):
    mirror = private_mirror
    mirror.execute(TABLE, "set gtid_domain_id = 7; insert into t values (1)")
    mirror.execute("set gtid_domain_id = 0")
    process = mirror.start_streaming("--on-gap", "copy")
    purge_logs(mirror.server)
    mirror.execute("flush binary logs delete_domain_id = (7)")
    mirror.execute("create table u (id int primary key); insert into u values (1)")
    mirror.wait_until_equal(process)
    assert process.stop().said("gap", "warn")


@only_mariadb
def test_a_replica_that_never_heard_of_an_earlier_primary_is_a_gap(private_mirror, new_server):
    mirror = private_mirror
    primary, replica = mirror.server, new_server(replica_of=mirror.server)
    mirror.execute("set server_id = 1", TABLE, "create table idle as select * from t")
    mirror.once()
    wait_for_replica(replica, primary)
    replica.execute("stop replica; reset master; start replica")  # as if made from a backup
    mirror.execute("set server_id = 2", "insert into t values (1)")
    mirror.once()
    wait_for_replica(replica, primary)
    mirror.options["--source"] = mirror.url(replica.port)
    mirror.start("--once").expect_failure(3, "gap", CURE)
    mirror.catch_up("--on-gap", "copy")


def test_a_commit_that_waits_for_a_replica_is_no_gap(private_mirror):
    mirror = private_mirror
    mirror.execute(TABLE, "install plugin rpl_semi_sync_source soname 'semisync_source.so'")
    process = mirror.start_streaming()
    mirror.execute(
        "set global rpl_semi_sync_source_timeout = 600000, global rpl_semi_sync_source_enabled = on"
    )
    session = mirror.database.connect()
    writer = threading.Thread(target=session.execute, args=["insert into t values (1)"])
    writer.start()
    try:
        process.wait_until(lambda: len(mirror.rows("t")) == 2, "the row that waits")
        process.stop()
        assert not mirror.once().said("^copying ")
    finally:
        mirror.execute("set global rpl_semi_sync_source_enabled = off")
        writer.join()
    mirror.execute("insert into t values (2)")
    assert not mirror.catch_up().said("^copying ")
