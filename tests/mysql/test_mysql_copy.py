"""A copy is exact at its position, and neither fails the application nor keeps it waiting."""

import contextlib
import itertools
import shutil
import signal
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed.mysql import (
    BY_OFFSET,
    both_flavors,
    mysql_in_soak,
    only_mariadb,
    wait_for_replica,
)
from testbed.variants import variant
from testbed.waiting import wait_until

DEBUG = ("--log-level", "debug")
PARALLEL = ("--copy-jobs", "3", *DEBUG)
# What walberg may cost a writer is about a second at worst. The rest is for a busy machine.
LONGEST_WAIT_SECONDS = 3
LEDGERS = [f"ledger_{number}" for number in range(12)]
TAKES_ITS_LOCK = "select 1 from `[^`]*`.`{}` limit 0$"
READS = "from `[^`]*`.`{}` force index"

in_soak = pytest.mark.parametrize("flavor", [variant("mysql"), variant("mariadb")])


def make_ledgers(database, ledgers=LEDGERS):
    """They have no key, so a change that is in both the copy and the stream shows."""
    database.execute(";".join(f"create table {name} (writer int, n int)" for name in ledgers))


class Writers:
    """Each commits a row to every ledger at once, again and again. None may fail."""

    def __init__(self, database, ledgers=LEDGERS, count=3, frame=("begin", "commit")):
        self.commits = 0
        self.longest_seconds = 0
        self._ledgers, self._frame = ledgers, frame
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(count)
        self._jobs = [self._pool.submit(self._write, database, n) for n in range(count)]

    def _write(self, database, writer):
        # In opposite orders, which is what would deadlock with a lock on several tables.
        ledgers = self._ledgers[:: 1 if writer % 2 else -1]
        with contextlib.closing(database.connect()) as session:
            for n in itertools.takewhile(lambda _: not self._stop.is_set(), itertools.count()):
                begin, commit = (part.format(f"'w{writer}'") for part in self._frame)
                inserts = (f"insert into {name} values ({writer}, {n})" for name in ledgers)
                started = time.monotonic()
                session.execute(";".join([begin, *inserts, commit]))
                self.longest_seconds = max(self.longest_seconds, time.monotonic() - started)
                self.commits += 1
                time.sleep(0.002)

    def __enter__(self):
        wait_until(lambda: self.commits > 0, "a first commit")
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for job in self._jobs:
            job.result()
        assert self.longest_seconds < LONGEST_WAIT_SECONDS


@contextlib.contextmanager
def no_lull(database):
    """To walberg a commit seems to be under way all the time, as on a very busy server."""
    with contextlib.closing(database.connect()) as session:
        if database.server.is_mariadb:
            session.execute("xa start 'lull'; xa end 'lull'; xa prepare 'lull'")
            ending = "xa rollback 'lull'"
        else:
            has_gtids = session.value("select @@gtid_mode") == "ON"
            session.execute(
                f"set gtid_next = '{f'{uuid.uuid4()}:1' if has_gtids else 'anonymous'}'"
            )
            ending = "rollback"
        try:
            yield
        finally:
            session.execute(ending)


def log_in_with(mirror, grants, on_database="select"):
    mirror.user = mirror.database.create_user(grants, on_database)
    mirror.options["--source"] = mirror.url()


def grant(mirror, privileges, where="*"):
    mirror.execute(f"grant {privileges} on {where}.* to {mirror.user}")


@pytest.fixture
def relay(mirror, proxy):
    """A proxy that can read what walberg sends."""
    mirror.options["--source"] += "?ssl-mode=disabled"
    return proxy


def start_held(mirror, relay, pattern, *flags):
    relay.hold(pattern)
    process = mirror.start(*flags)
    process.wait_until(relay.is_holding, f"a statement like {pattern}")
    return process


def start_afresh(mirror):
    shutil.rmtree(mirror.folder / "lake", ignore_errors=True)
    mirror.delete_cache()


@pytest.mark.threads
@both_flavors
def test_views_that_begin_under_a_lock_are_exact(mirror, duckdb):
    make_ledgers(mirror.database)
    grant(mirror, "reload")

    with Writers(mirror.database), no_lull(mirror.database):
        process = mirror.once(*PARALLEL)

    assert process.said("began . views under a lock on all")
    mirror.once()
    mirror.assert_equal(readers=[duckdb])


@in_soak
def test_a_quiet_server_is_not_locked_and_takes_no_grant_for_that(mirror):
    make_ledgers(mirror.database)
    mirror.execute(*(f"insert into {name} values (1, 1)" for name in LEDGERS))
    monitor = "binlog monitor" if mirror.server.is_mariadb else "replication client"
    log_in_with(mirror, f"replication slave, {monitor}")

    process = mirror.catch_up(*PARALLEL)

    assert process.said("began 3 views with no lock")
    warned = process.said(r"GRANT RELOAD, PROCESS ON \*\.\*", "warn")
    assert len(warned) == (0 if mirror.server.is_mariadb else 1)


# With a delay, a commit is in the log long before it can be seen.
SLOW_COMMITS = {"sync-binlog": 1, "binlog-group-commit-sync-delay": 30000}
XA = ("xa start {}", "xa end {0}; xa prepare {0}; xa commit {0}")
LOADS = {
    "gtids": ("mysql", {}, {}),
    "offsets": ("mysql", BY_OFFSET, {}),
    "one-writer": ("mysql", {}, {"count": 1}),
    "slow-gtids": ("mysql", SLOW_COMMITS, {"count": 1}),
    "slow-offsets": ("mysql", BY_OFFSET | SLOW_COMMITS, {"count": 1}),
    "unordered": ("mysql", BY_OFFSET | {"binlog-order-commits": "off"}, {}),
    "xa": ("mysql", {}, {"frame": XA}),
    "mariadb": ("mariadb", {}, {}),
    "mariadb-xa": ("mariadb", {}, {"frame": XA}),
}


@pytest.mark.parametrize("copies", [variant(2), pytest.param(8, marks=pytest.mark.soak)])
@pytest.mark.parametrize(("flavor", "settings", "load"), LOADS.values(), ids=LOADS)
def test_copies_under_write_load_are_exact(new_mirror, duckdb, settings, load, copies):
    mirror = new_mirror(settings=settings)
    make_ledgers(mirror.database)
    grant(mirror, "reload")

    for _ in range(copies):
        start_afresh(mirror)
        with Writers(mirror.database, **load):
            print(*mirror.once(*PARALLEL).said("began . views"))
        mirror.once()
        mirror.assert_equal(readers=[duckdb])
        mirror.execute(*(f"delete from {name}" for name in LEDGERS))


@pytest.mark.variant
@pytest.mark.parametrize(
    ("flavor", "settings"), [("mysql", {}), ("mysql", BY_OFFSET), ("mariadb", {})]
)
def test_a_commit_that_waits_for_a_replica_is_neither_lost_nor_doubled(new_mirror, settings):
    mirror = new_mirror(settings=settings)
    make_ledgers(mirror.database, ["a", "b"])
    if mirror.server.is_mariadb:
        mirror.execute("set global rpl_semi_sync_master_wait_point = after_sync")
    else:
        mirror.execute("install plugin rpl_semi_sync_master soname 'semisync_master.so'")
    mirror.execute("set global rpl_semi_sync_master_timeout = 60000")
    mirror.execute("set global rpl_semi_sync_master_enabled = on")
    waiting = "select 1 from information_schema.processlist where state like '%semi-sync ACK%'"

    with ThreadPoolExecutor(1) as pool:
        commit = pool.submit(mirror.database.connect().execute, "insert into a values (1, 1)")
        wait_until(lambda: mirror.database.execute(waiting), "the commit to be logged")
        process = mirror.start(*DEBUG)
        try:
            process.wait_for_log("no lock yet|has yet to commit|copied ")
        finally:
            mirror.execute("set global rpl_semi_sync_master_enabled = off")
        commit.result()

    mirror.wait_until_equal(process)


@in_soak
def test_a_copy_from_a_replica_is_exact(new_mirror, new_server, duckdb):
    mirror = new_mirror(settings={})
    replica = new_server(replica_of=mirror.server)
    make_ledgers(mirror.database)
    grant(mirror, "reload")
    wait_for_replica(replica, mirror.server)
    mirror.options["--source"] = mirror.url(replica.port)

    for _ in range(3):
        start_afresh(mirror)
        with Writers(mirror.database, count=2):
            mirror.once(*PARALLEL)
        wait_for_replica(replica, mirror.server)
        mirror.once()
        mirror.assert_equal(readers=[duckdb])


@pytest.mark.variant
def test_one_table_is_locked_alone(mirror):
    make_ledgers(mirror.database, ["t"])
    log_in_with(mirror, "replication slave, replication client", "select, lock tables")

    with Writers(mirror.database, ["t"], count=1), no_lull(mirror.database):
        process = mirror.once(*DEBUG)

    assert process.said("under a lock on one table")
    mirror.catch_up()
    with Writers(mirror.database, ["t"], count=1), no_lull(mirror.database):
        assert mirror.verify(*DEBUG).expect_success().said("under a lock on one table")


@pytest.mark.variant
@pytest.mark.parametrize("settings", [{}, BY_OFFSET], ids=["gtids", "offsets"])
def test_tables_that_have_no_moment_in_common_are_copied_one_by_one(new_mirror, duckdb, settings):
    mirror = new_mirror(settings=settings)
    make_ledgers(mirror.database, LEDGERS[:3])
    log_in_with(mirror, "replication slave, replication client", on_database=None)
    mirror.execute(*(f"grant select on {name} to {mirror.user}" for name in LEDGERS[:3]))

    with no_lull(mirror.database):
        process = mirror.start()
        process.wait_for_log("(?s)never stops committing.*GRANT LOCK TABLES ON")
        process.kill()
        grant(mirror, "lock tables", mirror.database.name)
        start_afresh(mirror)
        with Writers(mirror.database, LEDGERS[:3], count=1):
            process = mirror.once(*DEBUG)

    assert process.said("copying 3 tables one at a time")
    assert len(process.said("under a lock on one table")) == 3
    mirror.once()
    mirror.assert_equal(readers=[duckdb])


@pytest.mark.variant
def test_neither_a_long_query_nor_a_table_in_use_keeps_the_others_from_their_copy(mirror):
    make_ledgers(mirror.database, ["a", "b"])
    mirror.execute("insert into b values (1, 1)")
    grant(mirror, "lock tables", mirror.database.name)
    reader, open_writer = mirror.database.connect(), mirror.database.connect()
    reader_id = reader.value("select connection_id()")
    open_writer.execute("begin; insert into a values (-1, -1)")

    with ThreadPoolExecutor(1) as pool, no_lull(mirror.database):
        pool.submit(reader.execute, "select sleep(60) from b")
        try:
            with Writers(mirror.database, ["a", "b"], count=1):
                process = mirror.start()
                process.wait_for_log(r"copied \w+\.b:")
                assert not process.said(r"copied \w+\.a:")
            open_writer.execute("commit")
            mirror.wait_until_equal(process)
        finally:
            mirror.execute(f"kill {reader_id}")


@pytest.mark.variant
def test_a_busy_mysql_asks_for_the_grants_of_its_lock(mirror):
    make_ledgers(mirror.database, ["a", "b"])
    log_in_with(mirror, "replication slave, replication client")

    with no_lull(mirror.database):
        process = mirror.start()
        process.wait_for_log("(?s)never stops committing.*GRANT RELOAD, PROCESS ON")
        grant(mirror, "reload, process")
        mirror.wait_until_equal(process)


@pytest.mark.variant
@only_mariadb
def test_mariadb_needs_no_lock_for_one_view(new_mirror, duckdb):
    # A replica that logs nothing hides its commits, so only one view can be trusted.
    mirror = new_mirror(settings={"log-slave-updates": None})
    primary = new_mirror(settings={}).server
    mirror.execute(
        f"change master to master_host = '127.0.0.1', master_port = {primary.port},"
        " master_user = 'root'; start replica"
    )
    wait_until(
        lambda: mirror.database.execute("show status like 'Slaves_running'")[0][1] == "1",
        "the replica to run",
    )
    make_ledgers(mirror.database)

    process = mirror.start("--copy", "only", *PARALLEL).expect_success()

    assert process.said("(?s)with one connection and not 3.*GRANT RELOAD")
    mirror.assert_equal(readers=[duckdb])


@pytest.mark.variant
@only_mariadb
def test_a_mariadb_whose_snapshots_are_out_of_step_with_its_log_is_refused(new_mirror):
    mirror = new_mirror(settings={"binlog-optimize-thread-scheduling": "off"})
    make_ledgers(mirror.database, ["t"])

    mirror.start("--once").expect_failure(2, "binlog_optimize_thread_scheduling is OFF", "restart")


LONG_USES = {
    "select": ("select sleep(60) from other", r"connection \d+ of the user root has been running"),
    "lock-tables": ("lock tables other read", r"someone keeps \w+\.other open"),
}


@pytest.mark.parametrize("use", ["select", variant("lock-tables")])
def test_no_flush_is_asked_for_behind_a_long_use_of_a_table(mirror, use):
    statement, complaint = LONG_USES[use]
    make_ledgers(mirror.database, ["a", "b", "other"])
    mirror.execute("insert into other values (1, 1)")
    reader, open_writer = mirror.database.connect(), mirror.database.connect()
    reader_id = reader.value("select connection_id()")
    open_writer.execute("begin; insert into a values (-1, -1)")

    with ThreadPoolExecutor(1) as pool, Writers(mirror.database, ["a", "b"], count=2):
        pool.submit(reader.execute, statement)
        wait_until(
            lambda: mirror.database.execute("show open tables where `table` = 'other' and in_use"),
            "its start",
        )
        with no_lull(mirror.database):
            process = mirror.start("--once", *DEBUG)
            try:
                process.wait_for_log(complaint)
                # After a flush this would wait for as long as the other lasts.
                mirror.execute("set lock_wait_timeout = 1; select * from other")
            finally:
                mirror.execute(f"kill {reader_id}")
            process.expect_success()

    assert process.said("under a lock on all")
    assert "sleep" not in process.log
    open_writer.execute("commit")
    mirror.catch_up()


@in_soak
def test_a_lock_that_does_not_come_is_given_up_at_once(mirror, relay):
    make_ledgers(mirror.database)
    grant(mirror, "reload")
    asks = "backup stage start" if mirror.server.is_mariadb else "with read lock"
    blocker = mirror.database.connect()

    with no_lull(mirror.database):
        process = start_held(mirror, relay, asks, "--once", *PARALLEL)
        blocker.execute(
            "backup stage start" if mirror.server.is_mariadb else "lock tables ledger_0 write"
        )
        relay.release()
        with Writers(mirror.database, LEDGERS[1:]):
            process.wait_for_log("did not give a lock within")
        blocker.close()
        process.expect_success()

    mirror.catch_up()


@in_soak
def test_a_lock_does_not_outlive_a_frozen_walberg(mirror, relay):
    make_ledgers(mirror.database)
    grant(mirror, "reload")

    with no_lull(mirror.database):
        process = start_held(mirror, relay, "start transaction", "--once", *PARALLEL)
        process.send(signal.SIGSTOP)
        with Writers(mirror.database) as writers:
            relay.release()
            process.send(signal.SIGCONT)
            process.expect_success()

    assert writers.longest_seconds > 0.2, "there was no lock"
    assert process.said("took a lock back")
    mirror.catch_up()


PARTS = (
    "partition by range (id) (partition p values less than (10), partition q values less than (99))"
)
# Table a comes first, and its read is held back until all of these are done.
CHANGES = {
    "swapped": "rename table swapped to old, spare_1 to swapped, old to spare_1",
    "emptied": "truncate emptied",
    "widened": "alter table widened add more int default 5",
    "traded_parts": "alter table traded_parts exchange partition p with table spare_2",
    "emptied_parts": "alter table emptied_parts truncate partition p",
    "fewer_parts": "alter table fewer_parts drop partition p",
}


@pytest.mark.parametrize(
    ("flavor", "flags"),
    [
        ("mariadb", "--copy=only"),
        pytest.param("mysql", "--copy=only", marks=pytest.mark.variant),
        pytest.param("mariadb", "--once", marks=pytest.mark.variant),
        pytest.param("mysql", "--once", marks=pytest.mark.variant),
    ],
)
def test_ddl_between_the_snapshot_and_the_read_has_the_table_copied_again(
    mirror, relay, duckdb, flags
):
    for number, name in enumerate(["a", *CHANGES, "spare_1", "spare_2"]):
        mirror.execute(
            f"create table {name} (id int primary key, v int) {PARTS if 'parts' in name else ''}",
            f"insert into {name} values (1, {number})",
        )
    mirror.options["--tables"] = ",".join(f"{mirror.database.name}.{n}" for n in ["a", *CHANGES])
    process = start_held(mirror, relay, TAKES_ITS_LOCK.format("a"), flags, "--copy-jobs", "1")

    for name, change in CHANGES.items():
        mirror.execute(change, f"insert into {name} (id, v) values (50, 50)")
    relay.release()

    process.expect_success()
    mirror.assert_equal("a", *CHANGES, readers=[duckdb])


@in_soak
def test_a_copy_outlasts_its_idle_connection(mirror, relay):
    mirror.execute("create table t (id int primary key)", "insert into t values (1)")
    process = start_held(mirror, relay, READS.format("t"), "--once")

    # It was opened just before the one view.
    helper = mirror.database.value(
        f"select max(id) from information_schema.processlist where user = '{mirror.user}'"
        " and id < (select max(trx_mysql_thread_id) from information_schema.innodb_trx)"
    )
    mirror.execute(f"kill {helper}")
    relay.release()

    assert len(process.expect_success().said("^copying")) == 1
    mirror.assert_equal()


@in_soak
def test_a_copy_gives_way_to_ddl(mirror, relay):
    mirror.execute("create table t (id int primary key)", "insert into t values (1)")
    process = start_held(mirror, relay, READS.format("t"))

    mirror.execute(f"set lock_wait_timeout = {LONGEST_WAIT_SECONDS + 1}; alter table t add v int")
    relay.release()

    process.wait_for_log("a copy was blocking a statement")
    mirror.wait_until_equal(process)


@pytest.mark.parametrize(
    ("flavor", "more_grants", "gives_way"),
    [("mysql", "", False), ("mariadb", "binlog admin", False), ("mariadb", "", True)],
)
@pytest.mark.variant
def test_a_table_that_has_been_read_is_free_for_ddl(mirror, relay, more_grants, gives_way):
    mirror.execute("create table a (id int primary key)", "create table b like a")
    if more_grants:
        grant(mirror, more_grants)
    process = start_held(mirror, relay, READS.format("b"), "--copy-jobs", "1")

    mirror.execute(f"set lock_wait_timeout = {LONGEST_WAIT_SECONDS + 1}; alter table a add v int")
    relay.release()

    mirror.wait_until_equal(process)
    assert bool(process.said("gave way")) == gives_way


@in_soak
def test_a_kill_during_the_first_copy_leaves_the_finished_tables(mirror, relay):
    make_ledgers(mirror.database, ["a"])
    mirror.execute("create table z (writer int, n int, primary key (writer, n))")

    with Writers(mirror.database, ["a", "z"], count=1):
        process = start_held(mirror, relay, READS.format("z"), "--copy-jobs", "1")
        process.kill()
        relay.release()
        mirror.execute("create table b like a")
        process = mirror.start_streaming()
        process.kill()
        assert not mirror.once().said("^copying")

    mirror.catch_up()


@mysql_in_soak
def test_grants_on_some_columns_give_a_refusal_and_not_a_short_copy(mirror):
    mirror.execute("create table t (id int primary key, a int, hidden int invisible)")
    monitor = "binlog monitor" if mirror.server.is_mariadb else "replication client"
    log_in_with(mirror, f"replication slave, {monitor}", on_database=None)

    for privileges in ("select (id, a)", "insert"):
        mirror.execute(f"grant {privileges} on t to {mirror.user}")
        refused = mirror.start("--once").expect_failure(2, "columns|denied", "GRANT SELECT ON")

    mirror.execute(refused.records("error")[0].hint.partition("run: ")[2])
    mirror.catch_up()


@in_soak
def test_a_server_with_no_binlog_is_copied_at_one_moment(new_mirror, duckdb):
    mirror = new_mirror(settings={"log-bin": None, "skip-log-bin": True, "log-slave-updates": None})
    make_ledgers(mirror.database)
    grant(mirror, "reload")

    with Writers(mirror.database):
        process = mirror.start("--copy", "only", *PARALLEL).expect_success()

    assert process.said("began . views under a lock on all")
    copies = [sorted(map(tuple, mirror.rows(name))) for name in LEDGERS]
    assert copies[0]
    assert all(rows == copies[0] for rows in copies)


@in_soak
def test_a_copy_makes_do_with_the_connections_that_it_may_have(mirror):
    make_ledgers(mirror.database, [f"t{number}" for number in range(40)])
    mirror.execute(f"alter user {mirror.user} with max_user_connections 8")

    process = mirror.catch_up("--copy-jobs", "10")

    assert process.said(r"reading with \d connections and not 10")
