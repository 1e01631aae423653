"""Rows on their way from the binlog to the lake, and tables that cannot keep up."""

import contextlib

import pytest

from testbed.failing import exchange
from testbed.following import copies, field_ids
from testbed.mysql import BY_OFFSET, both_flavors, mysql_in_soak, only_mariadb, purge_logs

TABLES = """
    create table t (id int primary key, note text);
    create table pairs (a int, b varchar(8) collate utf8mb4_general_ci, n int, primary key (b, a));
    create table bag (n int, note varchar(8));
    insert into t values (1, 'one'), (2, 'two'), (3, 'three');
    insert into pairs values (1, 'x', 0), (2, 'x', 0), (1, 'y', 0);
    insert into bag values (1, null), (1, null), (2, 'b')
"""


@contextlib.contextmanager
def unwritable(mirror, table):
    folder = mirror.lake.table(table).folder / "data"
    aside = mirror.folder / "aside"
    aside.touch()
    exchange(folder, aside)
    yield
    exchange(folder, aside)


@both_flavors
@pytest.mark.sanitize
def test_each_kind_of_change_names_the_right_row(mirror):
    mirror.execute(TABLES)
    mirror.once()
    mirror.execute(
        "update t set id = id + 1 order by id desc",
        """begin; insert into t values (9, 'a'); delete from t where id = 9;
           insert into t values (9, 'b'); commit""",
        "replace into t values (2, 'replaced')",
        "insert into t values (3, 'x') on duplicate key update note = 'merged'",
        """begin; insert into t values (10, 'kept'); savepoint s; delete from t;
           rollback to s; commit""",
        "begin; delete from t; rollback",
        # The server takes the two for one key, and the lake does not.
        "update pairs set b = 'X' where a = 2",
        "update t, pairs set t.note = 'joined', pairs.n = 7 where t.id = 4 and pairs.b = 'y'",
        "delete from bag where n = 1 limit 1",
        "update bag set note = 'c' where n = 2",
    )
    assert not copies(mirror.catch_up())
    assert mirror.rows("t") == [
        (2, "replaced"),
        (3, "merged"),
        (4, "joined"),
        (9, "b"),
        (10, "kept"),
    ]
    assert mirror.rows("bag") == [(1, None), (2, "c")]


@mysql_in_soak
def test_a_key_that_the_lake_cannot_hold_stops_only_its_table(mirror):
    mirror.execute(TABLES, "create table days (day date primary key); set sql_mode = ''")
    mirror.once()
    mirror.execute("insert into days values ('2026-01-01'), ('0000-00-00')", "delete from t")
    mirror.start("--once").expect_failure(3, "day", "types")
    assert (mirror.rows("t"), mirror.rows("days")) == ([], [])
    assert mirror.lake.table("days").state == "behind"

    mirror.configure({"table-options": {"*.days": {"types": {"day": "string"}}}})
    mirror.once()
    assert mirror.rows("days") == [("0000-00-00",), ("2026-01-01",)]


@only_mariadb
def test_ddl_that_a_table_has_is_not_applied_again_on_a_replay(mirror):
    """The swap would fit a second time, and nothing but the position tells that it was made."""
    mirror.execute(
        "create table t (id int primary key, a int, b int); insert into t values (1, 10, 20)",
        "create table held (id int primary key); insert into held values (1)",
    )
    mirror.configure({"table-options": {"*.held": {"mode": "both"}}})
    mirror.once()
    before = field_ids(mirror.lake.table("t"))
    with unwritable(mirror, "held"):
        process = mirror.start()
        mirror.execute("insert into held values (2)")
        process.wait_for_log("held is behind")
        mirror.execute(
            "alter table held add note text; insert into held values (3, 'new')",
            "alter table t change a b int, change b a int; insert into t values (2, 30, 40)",
        )
        mirror.wait_until_equal(process, "t")
        process.kill()
    assert not copies(mirror.catch_up())
    assert field_ids(mirror.lake.table("t")) == before | {"a": before["b"], "b": before["a"]}


@pytest.mark.variant
@both_flavors
def test_a_table_that_keeps_failing_catches_up_from_its_park(mirror):
    mirror.execute(TABLES)
    process = mirror.start_streaming()
    with unwritable(mirror, "t"):
        mirror.execute("update t set note = 'first'")
        process.wait_for_log(r"\.t is behind")
        mirror.execute("insert into t values (7, 'parked'); delete from pairs where a = 1")
        mirror.wait_until_equal(process, "pairs")
    mirror.wait_until_equal(process)
    assert copies(process.stop())[f"{mirror.database.name}.t"] == ["whole"]


@pytest.mark.variant
@both_flavors
def test_without_a_copy_only_the_changes_arrive(mirror):
    mirror.execute(TABLES)
    mirror.once("--copy", "never")
    mirror.execute("update t set note = 'new' where id = 2; delete from t where id = 3")
    mirror.once("--copy", "never")
    assert mirror.rows("t") == [(2, "new")]
    mirror.catch_up()


@pytest.mark.variant
@pytest.mark.parametrize(
    ("flavor", "settings"), [("mysql", {}), ("mysql", BY_OFFSET), ("mariadb", {})]
)
def test_an_idle_database_does_not_need_the_log_that_others_fill(new_mirror, settings):
    mirror = new_mirror(settings)
    mirror.execute(TABLES)
    mirror.once()
    mirror.execute("create database other; create table other.t as select 1 n; flush binary logs")
    mirror.once()
    mirror.server.execute("flush binary logs")
    mirror.once()
    last = mirror.server.execute("show binary logs")[-1][0]
    mirror.server.execute(f"purge binary logs to '{last}'")
    mirror.execute("delete from t where id = 1")
    assert not copies(mirror.catch_up())

    mirror.execute("delete from t where id = 2")
    purge_logs(mirror.server)
    mirror.start("--once").expect_failure(3, "gap|purged", "resync --all")


@pytest.mark.soak
@both_flavors
def test_a_transaction_larger_than_memory_appears_at_once(mirror):
    mirror.execute("create table t (id int primary key, note varchar(400))")
    process = mirror.start_streaming("--memory", "32MiB")
    mirror.execute("begin; insert into t values (1, repeat('x', 400))")
    for power in range(19):
        mirror.execute(f"insert into t select id + {2**power}, note from t")
    mirror.execute("commit")
    process.wait_until(lambda: mirror.lake.table("t").snapshots[-1:] and count(mirror), "rows")
    assert process.is_instrumented or process.anonymous_bytes() < 128 << 20
    process.stop()
    totals = {int(s["summary"]["total-records"]) for s in mirror.lake.table("t").snapshots}
    assert totals <= {0, 2**19}


def count(mirror):
    return int(mirror.lake.table("t").snapshots[-1]["summary"]["total-records"])


@mysql_in_soak
def test_a_table_that_is_renamed_during_a_stop_keeps_its_field_ids(mirror):
    mirror.execute("create table t (id int primary key, a int, b int); insert t values (1, 2, 3)")
    mirror.once()
    ids = field_ids(mirror.lake.table("t"))
    mirror.execute("alter table t drop a; rename table t to u; insert u values (4, 5)")
    mirror.catch_up()
    assert field_ids(mirror.lake.table("u")) == {"id": ids["id"], "b": ids["b"]}
    assert mirror.lake.table("t").state == "retired"
