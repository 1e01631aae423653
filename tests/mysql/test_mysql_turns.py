"""Which process has the stream, and how resync reaches it."""

import signal

import pytest

from testbed.mysql import PASSWORD, both_flavors, mysql_in_soak, only_mariadb
from testbed.waiting import wait_until

TABLE = "create table t (id int primary key); insert into t values (0)"


def write_unlogged(mirror, number):
    mirror.execute(f"set sql_log_bin = 0; insert into t values ({number}); set sql_log_bin = 1")


def binlog_size(mirror):
    return sum(size for _, size, *_ in mirror.server.execute("show binary logs"))


def start_standby(mirror):
    standby = mirror.start("--cache-dir", mirror.folder / "other-cache")
    standby.wait_for_log("waiting as a standby")
    return standby


@mysql_in_soak
@pytest.mark.threads
def test_resync_asks_the_process_that_has_the_stream_and_writes_nothing(private_mirror):
    mirror = private_mirror
    mirror.execute(TABLE)
    mirror.server.execute("set global read_only = on")
    size = binlog_size(mirror)
    process = mirror.start_streaming()
    write_unlogged(mirror, 1)

    resync = mirror.resync("--table", f"{mirror.database.name}.t").expect_success()
    assert resync.said("asking the process")
    assert not resync.said("running the pipeline here")
    assert mirror.rows("t") == [(0,), (1,)]
    process.stop()

    # Though the request is the same, and so is the position.
    write_unlogged(mirror, 2)
    resync = mirror.resync("--table", f"{mirror.database.name}.t").expect_success()
    assert resync.said("running the pipeline here")
    assert mirror.rows("t") == [(0,), (1,), (2,)]
    assert binlog_size(mirror) == size


@pytest.mark.variant
@both_flavors
def test_requests_for_more_tables_than_fit_in_a_statement_all_arrive(mirror):
    names = [f"{'t' * 60}{number}" for number in range(100)]
    mirror.execute(*(f"create table {name} (id int primary key)" for name in names))
    process = mirror.start_streaming()
    flags = [part for name in names for part in ("--table", f"{mirror.database.name}.{name}")]
    assert len(mirror.resync(*flags).expect_success().said("has a new copy")) == len(names)
    process.stop()


@pytest.mark.variant
@both_flavors
def test_a_request_from_another_account_needs_the_privilege_to_see_it(mirror):
    mirror.execute(TABLE)
    mirror.once()
    mirror.execute(f"revoke process on *.* from {mirror.user}")
    process = mirror.start_streaming()
    other = mirror.database.url(f"{mirror.database.create_user()}:{PASSWORD}")
    resync = mirror.resync("--all", "--source", other)
    process.wait_for_log("runs under another account\n.*GRANT PROCESS")

    mirror.execute(f"grant process on *.* to {mirror.user}")
    mirror.database.kill_sessions(mirror.user)
    assert not resync.expect_success().said("running the pipeline here")
    process.stop()


@pytest.mark.variant
@both_flavors
def test_a_standby_takes_over_from_a_process_that_is_killed(mirror, new_mirror):
    mirror.execute(TABLE)
    first = mirror.start_streaming()
    standby = start_standby(mirror)
    neighbour = new_mirror()
    neighbour.execute(TABLE)
    assert not neighbour.catch_up().said("standby")

    first.kill()
    mirror.execute("insert into t values (1)")
    mirror.wait_until_equal(standby)
    assert standby.stop().said("taking over")
    assert not standby.said("^copying ")


@pytest.mark.soak
@both_flavors
def test_a_frozen_process_loses_its_turn_and_an_idle_one_does_not(mirror):
    mirror.execute(TABLE)
    first = mirror.start_streaming()
    standby = start_standby(mirror)
    mirror.execute("do sleep(25)")
    assert not standby.said("taking over")

    first.send(signal.SIGSTOP)
    mirror.execute("insert into t values (1)")
    mirror.wait_until_equal(standby)
    first.send(signal.SIGCONT)
    # Which comes first, the sight of the other's claim or word of its lost lock, is a race.
    wait_until(lambda: first.status is not None or first.said("as a standby"), "it to give way")
    if first.status is not None:
        first.expect_failure(3, "another process")
    mirror.execute("insert into t values (2)")
    mirror.wait_until_equal(standby)
    standby.stop()


@pytest.mark.variant
@only_mariadb
def test_a_process_whose_lock_is_killed_takes_it_again(mirror):
    mirror.execute(TABLE)
    process = mirror.start_streaming()
    standby = start_standby(mirror)
    holder = standby.said("waiting as a standby")[0].message.split()[-1]
    standby.stop()

    mirror.execute(f"kill {holder}", "insert into t values (1)")
    process.wait_for_log("lost the pipeline's lock")
    process.wait_for_log("streaming from", count=2)
    mirror.wait_until_equal(process)
    process.stop()
