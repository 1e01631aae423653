"""Whether the binlog goes on from where the lake is: purges, resets, restarts and failovers."""

import shutil
import time

import pytest

from testbed.mysql import (
    BY_OFFSET,
    both_flavors,
    promote,
    purge_logs,
    rotate_log,
    wait_for_replica,
)
from testbed.mysql_restart import restart
from testbed.variants import variant

TABLE = "create table t (id int primary key); insert into t values (0)"
CURE = "resync --all.*--on-gap copy"

each_counting = pytest.mark.parametrize(
    ("flavor", "settings"),
    [("mariadb", {}), variant("mysql", {}), variant("mysql", BY_OFFSET)],
    ids=["mariadb", "gtids", "offsets"],
)


def insert(mirror, *ids):
    mirror.execute(*(f"insert into t values ({number})" for number in ids))


def catch_up_without_copy(mirror, *flags):
    assert not mirror.catch_up(*flags).said("^copying ")


def reset_log(server):
    time.sleep(1.1)  # A file is known by the second in which it was begun.
    server.execute("reset master" if server.is_mariadb else "reset binary logs and gtids")


def fail_over(mirror, replica):
    promote(replica)
    mirror.server.kill()
    mirror.database.move_to(replica)


@each_counting
def test_a_purge_is_a_gap_only_if_it_takes_what_the_lake_needs(new_mirror, settings):
    mirror = new_mirror(settings=settings)
    mirror.execute(TABLE)
    mirror.once()
    newer = rotate_log(mirror.server)
    insert(mirror, 1)
    if settings is BY_OFFSET:
        mirror.once()  # Offsets cannot tell that nothing followed in the file that is gone.
    mirror.server.execute(f"purge binary logs to '{newer}'")
    assert not mirror.once().said("^copying ")

    insert(mirror, 2)
    purge_logs(mirror.server)
    refused = mirror.start().expect_failure(3, "gap: the server has purged", CURE)
    assert not refused.said("streaming from")
    assert mirror.rows("t") == [(0,), (1,)]
    assert mirror.once("--on-gap", "copy").said("purged", "warn")
    assert mirror.rows("t") == [(0,), (1,), (2,)]

    insert(mirror, 3)
    purge_logs(mirror.server)
    mirror.resync("--all").expect_success()
    insert(mirror, 4)
    catch_up_without_copy(mirror)


@pytest.mark.variant
@each_counting
def test_a_reset_is_a_gap_even_once_the_same_positions_have_come_again(new_mirror, settings):
    mirror = new_mirror(settings=settings)
    mirror.execute(TABLE)
    reset_log(mirror.server)
    insert(mirror, 1)
    mirror.once()

    reset_log(mirror.server)
    mirror.start().expect_failure(3, "gap: the server lacks commits", CURE)
    insert(mirror, 2, 3)
    mirror.start().expect_failure(3, "gap: .* is not the file that the lake was read from", CURE)
    mirror.catch_up("--on-gap", "copy")
    insert(mirror, 4)
    catch_up_without_copy(mirror)


@pytest.mark.variant
@each_counting
def test_a_restore_is_a_gap(new_mirror, settings, tmp_path):
    mirror = new_mirror(settings=settings)
    data, backup = mirror.server.data_dir, tmp_path / "backup"
    mirror.execute(TABLE)
    restart(mirror, while_stopped=lambda: shutil.copytree(data, backup))
    insert(mirror, 1)
    mirror.once()

    def restore():
        shutil.rmtree(data)
        shutil.move(backup, data)
        time.sleep(1.1)

    restart(mirror, while_stopped=restore)
    insert(mirror, 2, 3)
    mirror.start().expect_failure(3, "gap: .*restore", CURE)
    mirror.catch_up("--on-gap", "copy")


@pytest.mark.variant
@each_counting
def test_it_outlasts_killed_connections_a_restart_and_a_crash(new_mirror, settings):
    mirror = new_mirror(settings=settings)
    mirror.execute(TABLE)
    process = mirror.start_streaming()

    def crash():
        mirror.server.kill()
        mirror.server.start()
        mirror.database.move_to(mirror.server)

    troubles = [lambda: mirror.database.kill_sessions(mirror.user), lambda: restart(mirror), crash]
    for number, trouble in enumerate(troubles, 1):
        trouble()
        insert(mirror, number)
        mirror.wait_until_equal(process)
    assert len(process.stop().said("^copying ")) == 1


@pytest.mark.variant
def test_gtids_may_be_turned_on_but_not_off(new_mirror):
    with_gtids = {"gtid-mode": "on", "enforce-gtid-consistency": "on"}
    mirror = new_mirror(settings=BY_OFFSET)
    mirror.options["--mode"] = "both"
    mirror.execute(TABLE)
    mirror.once()
    restart(mirror, with_gtids)
    insert(mirror, 2)
    catch_up_without_copy(mirror)
    assert mirror.lake.table("t").properties["walberg.position"].startswith("binlog.")
    process = mirror.start()
    process.wait_for_log("streaming from")
    mirror.resync("--table", f"{mirror.database.name}.t").expect_success()
    process.stop()

    insert(mirror, 3)
    purge_logs(mirror.server)
    mirror.catch_up("--on-gap", "copy")
    restart(mirror, BY_OFFSET)
    insert(mirror, 4)
    mirror.start().expect_failure(3, "gap: .*gtid_mode is no longer ON", CURE)
    mirror.catch_up("--on-gap", "copy")

    # With GTIDs on, the server does not send what it wrote without them.
    insert(mirror, 5)
    restart(mirror, with_gtids)
    mirror.start().expect_failure(3, "gtid_mode has changed", CURE)
    mirror.resync("--all").expect_success()
    catch_up_without_copy(mirror)


@pytest.mark.variant
@both_flavors
def test_a_failover_to_a_replica_needs_no_copy(private_mirror, new_server):
    mirror = private_mirror
    replica = new_server({"read-only": True}, replica_of=mirror.server)
    mirror.execute(TABLE, "create table idle (id int primary key)")
    wait_for_replica(replica, mirror.server)
    mirror.options["--source"] = mirror.url(replica.port, mirror.server.port)
    process = mirror.start_streaming()
    assert process.said(f"{replica.port} is read-only")
    insert(mirror, 1)
    wait_for_replica(replica, mirror.server)

    fail_over(mirror, replica)
    mirror.execute("set global read_only = off")
    insert(mirror, 2)
    mirror.wait_until_equal(process)
    assert len(process.stop().said("^copying ")) == 2
    mirror.execute("insert into idle values (1)")
    catch_up_without_copy(mirror)


@pytest.mark.variant
@both_flavors
def test_a_failover_that_lost_commits_is_a_gap(private_mirror, new_server):
    mirror = private_mirror
    replica = new_server(replica_of=mirror.server)
    mirror.execute(TABLE)
    wait_for_replica(replica, mirror.server)
    replica.execute("stop replica")
    insert(mirror, 1)
    mirror.once()

    fail_over(mirror, replica)
    mirror.options["--source"] = mirror.url()
    insert(mirror, 2, 3)  # In MariaDB these take the lost one's number, and pass it.
    mirror.start().expect_failure(3, "failover that lost commits", CURE)
    mirror.catch_up("--on-gap", "copy")
    insert(mirror, 4)
    catch_up_without_copy(mirror)


@pytest.mark.variant
@both_flavors
def test_a_replica_whose_binlog_begins_after_the_lake_is_a_gap(private_mirror, new_server):
    mirror = private_mirror
    replica = new_server(replica_of=mirror.server)
    mirror.execute(TABLE)
    mirror.once()
    insert(mirror, 1)
    wait_for_replica(replica, mirror.server)

    # So it is as if it had just been made from a backup.
    if replica.is_mariadb:
        replica.execute("stop replica; reset master; start replica")
    else:
        purge_logs(replica)
    insert(mirror, 2)
    wait_for_replica(replica, mirror.server)
    mirror.options["--source"] = mirror.url(replica.port)
    mirror.start().expect_failure(3, "has purged|does not lead on", CURE)
    mirror.catch_up("--on-gap", "copy")


@pytest.mark.variant
def test_offsets_do_not_carry_over_to_another_server(new_mirror, new_server):
    mirror = new_mirror(settings=BY_OFFSET)
    mirror.execute(TABLE)
    mirror.once()
    other = new_server(BY_OFFSET)
    other.execute(f"create database {mirror.database.name}; use {mirror.database.name}; {TABLE}")
    url = mirror.database.url("root", other.port)
    mirror.start("--source", url).expect_failure(3, "another source", CURE)
