"""What the stream meets while a table is copied, fails or is left out, and in a backlog."""

import pytest

from testbed.change_logs import ChangeLog
from testbed.failing import block
from testbed.mysql import only_mariadb
from testbed.workloads import writing

pytestmark = [pytest.mark.variant, only_mariadb]

FAMILY = """
    create table parents (id int primary key); insert into parents values (1), (2);
    create table children (parent int, note text,
        foreign key (parent) references parents (id) on delete set null);
    insert into children values (1, 'a'), (2, 'b')
"""
LOGGED = "create table t (id int primary key); create table filler (bytes longblob)"
# More than walberg reads between two looks at its tables, in many transactions.
FILLER = ["insert into filler values (repeat('x', 20000))"] * 60


def test_a_cascade_into_a_failing_table_outlasts_a_restart(mirror):
    mirror.execute(FAMILY)
    mirror.once()
    unblock = block(mirror, "children")
    for change in ("insert into children values (2, 'c')", "delete from parents where id = 1"):
        mirror.execute(change)
        mirror.start("--once").expect_failure(1, "children")
    unblock()
    mirror.catch_up()


def test_a_row_that_a_cascade_has_changed_during_its_copy_is_not_missed(mirror):
    mirror.execute(FAMILY)
    stall = mirror.stall(".parquet")
    stall.begin()
    process = mirror.start(environment=stall.environment)
    stall.wait_until_reached(process)
    mirror.execute("delete from parents where id = 1; update children set note = 'new'")
    stall.end()
    mirror.wait_until_equal(process)
    assert not process.said("were not in the lake")
    assert len(process.said("^streaming from")) == 1


def test_a_copy_of_an_idle_server_has_its_values_quarantined(mirror):
    mirror.execute("set sql_mode = ''")
    for name in "ab":
        mirror.execute(f"create table {name} (day date); insert into {name} values ('2020-00-00')")
    mirror.once("--tables", f"{mirror.database.name}.a")
    mirror.once()
    assert sorted(record["table_name"][-1] for record in mirror.quarantine()) == ["a", "b"]


def test_a_table_that_was_left_out_while_it_was_away_is_copied(mirror):
    mirror.execute("create table a (id int primary key); create table b (id int primary key)")
    mirror.once()
    folder, away = mirror.lake.table("b").folder, mirror.folder / "away"
    folder.rename(away)
    mirror.execute("insert into a values (1); insert into b values (1)")
    mirror.once("--tables", f"{mirror.database.name}.a")
    away.rename(folder)
    mirror.catch_up()


def test_a_log_gets_the_changes_before_ddl_though_the_table_is_gone_by_now(mirror):
    mirror.options["--mode"] = "append"
    mirror.execute(LOGGED)
    mirror.once()
    mirror.execute("insert into t values (1); alter table t add n int not null", *FILLER)
    mirror.execute("drop table t")
    mirror.once()
    assert ChangeLog(mirror, "t").listed("id") == [("I", 1)]


def test_a_failing_log_keeps_the_changes_before_ddl_through_more_ddl(mirror):
    mirror.options["--mode"] = "both"
    mirror.execute(LOGGED, "insert into t values (0)")
    mirror.once()
    unblock = block(mirror, "t")
    mirror.execute("insert into t values (1)")
    process = mirror.start()
    process.wait_for_log("is behind")
    for turn in range(3):
        mirror.execute(f"alter table t add n{turn} int not null; insert into filler values ('')")
        process.wait_until(lambda n=turn: len(mirror.rows("filler")) > n, "a round")
    process.stop()
    unblock()
    mirror.once()
    assert ChangeLog(mirror, "t").listed("id")[:3] == [("R", 0), ("I", 1), ("T", None)]


def test_a_log_gets_the_last_changes_of_a_table_that_is_made_anew_within_a_round(mirror):
    mirror.options["--mode"] = "append"
    mirror.execute(LOGGED)
    mirror.once()
    process = mirror.start("--commit-interval", "1m")
    process.wait_for_log("streaming from")
    mirror.execute("insert into t values (1); drop table t")
    process.wait_for_log("not kept current")
    mirror.execute("create table t (id int primary key) select 2 id")
    process.wait_for_log(r"^copied .*\.t:")
    assert ChangeLog(mirror, "t").listed("id") == [("I", 1), ("T", None), ("R", 2)]


def test_a_copy_that_the_log_contradicts_is_made_again_after_a_pause(mirror):
    mirror.execute("create table t (id int primary key); insert into t values (1)")
    stall = mirror.stall(".parquet")
    stall.begin()
    process = mirror.start(environment=stall.environment)
    stall.wait_until_reached(process)
    mirror.execute(
        "set sql_log_bin = 0; alter table t add n int; set sql_log_bin = 1",
        "insert into t values (2, 2)",
    )
    process.wait_for_log("starts over in .* the log has a column n")
    stall.end()
    mirror.wait_until_equal(process)


def test_a_run_with_once_ends_while_tables_keep_coming(mirror):
    mirror.execute("create table t (id int primary key) select 1 id")
    with writing(mirror.database, lambda step: f"create table t{step} (id int)", pause=0.02):
        mirror.once()
    assert mirror.rows("t") == [(1,)]
