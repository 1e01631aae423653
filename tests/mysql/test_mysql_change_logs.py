"""Change logs from the binlog."""

import datetime

import pytest

from testbed.change_logs import ChangeLog, assert_logs_replay
from testbed.mysql import BY_OFFSET, both_flavors, mysql_in_soak

TABLE = "create table t (id int primary key, note text); insert into t values (1, 'one')"


@pytest.mark.parametrize(
    ("flavor", "settings"),
    [("mysql", {}), ("mariadb", {}), pytest.param("mysql", BY_OFFSET, marks=pytest.mark.variant)],
)
def test_each_change_is_listed_once_with_its_transaction(
    new_mirror, shared_mysql, flavor, settings
):
    mirror = new_mirror(server=shared_mysql(flavor, settings))
    mirror.options["--mode"] = "both"
    mirror.execute(TABLE)
    mirror.once()
    began = mirror.database.value("select utc_timestamp()").replace(tzinfo=datetime.UTC)
    mirror.execute(
        "begin; insert into t values (2, 'two'); update t set note = 'uno' where id = 1; commit",
        "update t set id = 3 where id = 2",
        "delete from t where id = 1",
        "truncate t",
        "insert into t values (4, 'four')",
    )
    mirror.catch_up()
    log = ChangeLog(mirror, "t")
    assert log.listed("id", "note") == [
        ("R", 1, "one"),
        ("I", 2, "two"),
        ("U", 1, "uno"),
        ("D", 2, "two"),
        ("I", 3, "two"),
        ("D", 1, "uno"),
        ("T", None, None),
        ("I", 4, "four"),
    ]
    assert log.cuts() == []
    changes = log.entries[1:]
    for column in ("_position", "_txid"):
        values = [entry[column] for entry in changes]
        assert [values.index(value) for value in values] == [0, 0, 2, 2, 4, 5, 6]
    first = began.timestamp() * 1e6
    assert all(first <= entry["_commit_time"] < first + 60e6 for entry in changes)


@mysql_in_soak
def test_the_changes_before_ddl_that_needs_a_copy_are_kept(mirror):
    mirror.options["--mode"] = "both"
    mirror.execute(TABLE, "create table gone (id int primary key)")
    mirror.once()
    mirror.execute(
        "insert into t values (2, 'two')",
        "alter table t add plain int; update t set plain = 5 where id = 2",
        "alter table t add filled int not null default 7",
        "insert into gone values (1); drop table gone",
    )
    mirror.catch_up()
    entries = ChangeLog(mirror, "t").listed("id", "plain", "filled")
    assert entries[:4] == [
        ("R", 1, None, None),
        ("I", 2, None, None),
        ("U", 2, 5, None),
        ("T", None, None, None),
    ]
    assert sorted(entries[4:]) == [("R", 1, None, 7), ("R", 2, 5, 7)]
    assert ChangeLog(mirror, "gone").listed("id") == [("I", 1)]
    assert mirror.lake.table("gone").state == "retired"


@pytest.mark.variant
@both_flavors
@pytest.mark.parametrize("mode", ["append", "both"])
def test_kills_neither_lose_nor_repeat_an_entry(mirror, mode):
    mirror.options["--mode"] = mode
    mirror.execute(TABLE)
    mirror.once()
    for turn in range(8):
        process = mirror.start()
        for step in range(30 * turn, 30 * turn + 30):
            mirror.execute(f"update t set note = '{step}'")
            if step % 30 == 10:
                process.wait_for_log("streaming from")
        mirror.execute(f"do sleep({turn * 0.02})")
        process.kill()
    mirror.once()
    assert ChangeLog(mirror, "t").listed("note") == [
        ("R", "one"),
        *(("U", str(step)) for step in range(240)),
    ]
    assert_logs_replay(mirror)
