"""Whatever has a table copied again, its log keeps what it had, marks the cut, and replays."""

import pytest

from testbed.backups import back_up
from testbed.change_logs import ChangeLog, assert_logs_replay, log_tables
from testbed.database import parse_lsn
from testbed.following import copies
from testbed.variants import variant
from testbed.workloads import (
    RANDOM_TEXT_FUNCTION,
    churn,
    create_accounts,
    create_documents,
    insert_documents,
    writing,
)

BLOCK = 10**10


@pytest.fixture
def mode():
    return "both"


@pytest.fixture
def logged(mirror, mode):
    """A mirror of the table t, whose log has two copied rows and an insert."""
    mirror.options["--mode"] = mode
    mirror.execute("create table t (id int primary key); insert into t values (1), (2)")
    mirror.once()
    mirror.execute("insert into t values (3)")
    mirror.once()
    return mirror


def by_resync(mirror):
    mirror.resync("--table", "public.t").expect_success()
    assert ChangeLog(mirror, "t").listed("id")[3] == ("D", 1), "what came before it is missing"


def by_resync_of_the_log(mirror):
    mirror.resync("--table", "public.t_changes").expect_success()


def by_a_gap(mirror):
    mirror.database.wait_for_idle_slots()
    mirror.execute(f"select pg_drop_replication_slot('{mirror.database.slots()[0]}')")
    mirror.start("--once").expect_failure(3, "slot|gap")
    mirror.once("--on-gap", "copy")


def by_a_takeover(mirror):
    mirror.start("--once", "--name", "heir").expect_failure(3, "owned by")
    mirror.options["--name"] = "heir"
    mirror.once("--takeover-from", "walberg")


def by_a_spell_as_upsert(mirror):
    mirror.catch_up("--mode", "upsert")
    table = log_tables(mirror)["public", "t"]
    assert (table.state, table.properties["walberg.cause"]) == ("retired", "its mode is now upsert")
    mirror.once()


def by_a_spell_as_append(mirror):
    mirror.once("--mode", "append")
    assert mirror.lake.table("t").state == "retired"
    assert ChangeLog(mirror, "t").listed("id")[3:] == [("D", 1)]
    mirror.once()


def by_making_it_anew(mirror):
    mirror.execute("drop table t")
    mirror.once()
    assert log_tables(mirror)["public", "t"].state == "retired"
    mirror.execute("create table t (id int primary key); insert into t values (2), (3)")
    mirror.once()


def by_losing_the_mirror(mirror):
    mirror.move_out_of_warehouse("t")
    mirror.once()


CAUSES = (by_a_gap, by_a_takeover, by_a_spell_as_upsert, by_making_it_anew)


@pytest.mark.parametrize(
    ("cause", "mode"),
    [
        (by_resync, "both"),
        *(variant(cause, "append") for cause in (by_resync, *CAUSES)),
        *(variant(cause, "both") for cause in CAUSES),
        *(
            variant(cause, "both")
            for cause in (by_resync_of_the_log, by_a_spell_as_append, by_losing_the_mirror)
        ),
    ],
)
def test_a_copy_cuts_the_history_and_keeps_it(logged, cause, mode):
    before = ChangeLog(logged, "t").entries
    logged.execute("delete from t where id = 1")
    position = logged.database.wal_position()

    cause(logged)
    logged.execute("insert into t values (4)")
    logged.once()

    log = ChangeLog(logged, "t")
    assert log.entries[:3] == before
    assert log.listed("id", "_seq")[-4:] == [
        ("T", None, BLOCK),
        ("R", 2, BLOCK + 1),
        ("R", 3, BLOCK + 2),
        ("I", 4, BLOCK + 3),
    ]
    (cut,) = log.cuts()
    assert parse_lsn(cut["_position"]) >= position
    assert_logs_replay(logged)
    if mode == "both":
        logged.assert_equal()


def test_a_log_that_is_switched_on_later_begins_with_a_copy(mirror):
    mirror.execute("create table t (id int primary key); insert into t values (1)")
    mirror.once()
    mirror.options["--mode"] = "both"
    mirror.start("--copy", "never").expect_failure(3, "must begin with a copy", "leave out")

    mirror.catch_up()

    assert ChangeLog(mirror, "t").listed("id", "_seq") == [("R", 1, 1)]


@pytest.mark.variant
@pytest.mark.parametrize("mode", ["both", "append"])
def test_copy_never_and_only(new_mirror, mode):
    never, only = new_mirror(), new_mirror()
    for mirror, copy in ((never, "never"), (only, "only")):
        mirror.options["--mode"] = mode
        mirror.execute(create_documents(), insert_documents(1, 1))
        mirror.once("--copy", copy)
        mirror.execute("update documents set n = 1")
    only.assert_source_untouched()

    never.once("--copy", "never")
    only.once()

    unchanged = ("body", "image", "parts")
    assert ChangeLog(never, "documents").listed("n", "_unchanged") == [("U", 1, unchanged)]
    assert ChangeLog(only, "documents").listed("n") == [("R", 0), ("T", None), ("R", 1)]


@pytest.mark.parametrize("mode", ["both", variant("append")])
def test_a_new_partition_adds_its_rows_and_cuts_nothing(mirror, mode):
    mirror.options["--mode"] = mode
    mirror.execute("""
        create table t (id int primary key) partition by range (id);
        create table low partition of t for values from (0) to (10);
        insert into t values (1), (2)
    """)
    mirror.once()
    mirror.execute(
        """create table high (id int primary key); insert into high values (10);
           alter table t attach partition high for values from (10) to (20)""",
        "update t set id = 11 where id = 1",
    )
    assert copies(mirror.once()) == {"public.t": ["partitions"]}
    mirror.execute("delete from t where id = 10")

    mirror.once()

    listed = ChangeLog(mirror, "t").listed("id")
    assert listed[2:] == [("D", 1), ("R", 10), ("R", 11), ("D", 10)]
    assert_logs_replay(mirror)


@pytest.mark.variant
def test_a_renamed_table_ends_its_log_and_begins_another(logged):
    logged.execute("insert into t values (4)", "alter table t rename to u")

    logged.once()

    old = ChangeLog(logged, "t")
    assert (old.table.state, old.listed("id")[-1]) == ("retired", ("I", 4))
    assert logged.lake.table("t").state == "retired"
    assert_logs_replay(logged, "u")


@pytest.mark.variant
def test_changes_after_the_snapshot_of_a_copy_are_logged(mirror):
    mirror.options["--mode"] = "both"
    mirror.execute(create_accounts("t", rows=20000))
    process = mirror.start_streaming()
    with writing(mirror.database, lambda step: churn("t", step)):
        for _ in range(3):
            mirror.resync("--table", "public.t").expect_success()
    process.stop()

    mirror.catch_up()

    assert len(ChangeLog(mirror, "t").cuts()) == 3
    assert_logs_replay(mirror)


NEW_PARTITION = """create table high (like t including all); insert into high values (10);
                   alter table t attach partition high for values from (10) to (20)"""


def leave_log_ahead(mirror, change, interval="100ms"):
    """Kills walberg between the commit of the second row of the log of t, and its mirror's."""
    version = mirror.lake.table("t").version
    stall = mirror.stall(match=f"/t/metadata/v{version + 1}.")
    process = mirror.start_streaming("--commit-interval", interval, environment=stall.environment)
    stall.begin()
    mirror.execute(change)
    process.wait_until(lambda: len(ChangeLog(mirror, "t").entries) == 2, "the log's commit")
    process.kill()
    assert mirror.lake.table("t").version == version


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("change", "interval", "cause"),
    [
        ("update t set n = 1", "100ms", None),
        variant("alter table t add x int; update t set x = 1", "100ms", "a change of its columns"),
        variant(NEW_PARTITION, "1h", "its last copy"),
    ],
)
def test_a_log_that_a_kill_left_ahead_of_its_mirror(mirror, change, interval, cause):
    mirror.options["--mode"] = "both"
    mirror.execute(f"""{RANDOM_TEXT_FUNCTION};
        create table t (id int primary key, n int, body text) partition by range (id);
        alter table t alter body set storage external;
        create table low partition of t for values from (0) to (10);
        insert into t values (1, 0, random_text(9000))""")
    mirror.once()
    leave_log_ahead(mirror, change, interval)
    mirror.execute("update t set n = 2 where id = 1", "update t set body = 'new' where id = 1")

    process = mirror.catch_up()

    log = ChangeLog(mirror, "t")
    assert_logs_replay(mirror)
    if cause is None:
        body = log.entries[0]["body"]
        assert log.listed("_seq", "n", "body")[1:] == [
            ("U", 2, 1, body),
            ("U", 3, 2, body),
            ("U", 4, 2, "new"),
        ]
    else:
        assert len(log.cuts()) == 1
        assert process.said(f"copied again, as {cause} reached only its change log")


@pytest.mark.variant
def test_a_log_that_was_ahead_takes_the_lower_positions_of_a_restored_source(private_mirror):
    mirror = private_mirror
    mirror.options["--mode"] = "both"
    mirror.execute("create table t (id int primary key); insert into t values (1)")
    mirror.once()
    restore = back_up(mirror)
    mirror.execute("select pg_switch_wal()")
    mirror.once()
    leave_log_ahead(mirror, "insert into t values (2)")
    restore()

    process = mirror.start("--on-gap", "copy")
    process.wait_for_log("^copied public.t")
    mirror.execute("insert into t values (3)")
    mirror.wait_until_equal(process)
    process.stop()

    assert ChangeLog(mirror, "t").listed("id")[2:] == [("T", None), ("R", 1), ("I", 3)]
