"""Inserts, updates, deletes and truncates on tables with a key."""

import re

import pytest

from testbed.servers import other_versions_in_soak

pytestmark = pytest.mark.sanitize

CHANGES = {
    "a new key": ["update t set id = 10 where id = 1"],
    "a key changed and changed back": [
        "update t set id = 10 where id = 1",
        "update t set id = 1, v = 'back' where id = 10",
    ],
    "two keys swapped": [
        "update t set id = 0 where id = 1",
        "update t set id = 1 where id = 2",
        "update t set id = 2 where id = 0",
    ],
    "a vacated key used again": [
        "update t set id = 10 where id = 1",
        "insert into t values (1, 'again')",
    ],
    "insert, delete and insert": [
        "insert into t values (7, 'first')",
        "delete from t where id = 7",
        "insert into t values (7, 'last')",
    ],
    "delete, insert and delete": [
        "delete from t where id = 1",
        "insert into t values (1, 'brief')",
        "delete from t where id = 1",
    ],
    "one row updated many times": ["update t set v = v || '+' where id = 2"] * 3,
    "an update to NULL": ["update t set v = null where id = 2"],
    "an upsert": ["insert into t values (1, 'x'), (8, 'y') on conflict (id) do update set v = 'z'"],
    "every row deleted": ["delete from t"],
    "a key used again after a truncate": [
        "update t set v = 'gone'",
        "truncate t",
        "insert into t values (1, 'new'), (2, 'new')",
        "delete from t where id = 2",
    ],
}


@other_versions_in_soak
@pytest.mark.parametrize("grouping", ["one transaction", "one round", "a round each"])
def test_changes_to_a_row_collapse_to_the_last(mirror, grouping):
    # Each case has a table of its own, named for it, so that a difference says which case failed.
    tables = {case: re.sub(r"\W+", "_", case) for case in CHANGES}
    scripts = [
        [re.sub(r"\bt\b", tables[case], statement) for statement in statements]
        for case, statements in CHANGES.items()
    ]
    for table in tables.values():
        mirror.execute(
            f"create table {table} (id int primary key, v text)",
            f"insert into {table} values (1, 'a'), (2, 'b'), (3, 'c')",
        )
    mirror.once()

    if grouping == "a round each":
        for step in range(max(map(len, scripts))):
            mirror.execute(*(script[step] for script in scripts if step < len(script)))
            mirror.catch_up()
    else:
        for script in scripts:
            mirror.execute(*([";".join(script)] if grouping == "one transaction" else script))
        mirror.catch_up("--commit-interval", "1h")


def test_one_column_of_a_composite_key_changes(mirror):
    mirror.execute(
        "create table t (a text, v int, b text, primary key (b, a))",
        # Run together, the parts of these keys are the same.
        "insert into t values ('ab', 1, 'c'), ('b', 2, 'ca'), ('', 3, 'cab'), ('cab', 4, '')",
    )
    mirror.once()

    mirror.execute("update t set b = 'x' where v = 1", "delete from t where v = 3")

    mirror.catch_up()


def test_long_keys_that_differ_only_at_the_end(mirror):
    mirror.execute(
        "create table t (id text primary key, v int)",
        "insert into t select repeat('k', n) || d, 0 from generate_series(12, 40) n, "
        "generate_series(0, 9) d",
    )
    mirror.once()

    mirror.execute("update t set v = 1 where id like '%3'", "delete from t where id like '%4'")

    mirror.catch_up()


def test_identity_using_an_index_other_than_the_primary_key(mirror):
    mirror.execute(
        "create table t (id int primary key, code text not null, v int)",
        "create unique index by_code on t (code) include (v)",
        "alter table t replica identity using index by_code",
        "insert into t values (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)",
    )
    mirror.once()

    mirror.execute(
        "delete from t where id = 1",
        "update t set id = 20 where id = 2",
        "update t set code = 'z' where id = 3",
    )

    mirror.catch_up()


def test_a_primary_key_with_full_identity(mirror):
    mirror.execute(
        "create table t (id int primary key, v text)",
        "alter table t replica identity full",
        "insert into t values (1, 'a'), (2, null), (3, 'c')",
    )
    mirror.once()

    mirror.execute("update t set v = 'b' where id = 2", "update t set id = 4 where id = 3")
    mirror.execute("delete from t where id = 1")

    mirror.catch_up()


def test_a_deferred_key_that_two_rows_share_for_a_moment(mirror):
    mirror.execute(
        "create table t (id int primary key deferrable initially deferred, v text)",
        "alter table t replica identity full",
        "insert into t values (1, 'a'), (2, 'b'), (3, 'c')",
    )
    mirror.once()

    mirror.execute("update t set id = id + 1")

    mirror.catch_up()


def test_rolled_back_work_never_arrives(mirror):
    mirror.execute("create table t (id int primary key)", "insert into t values (1)")
    mirror.once()

    mirror.execute(
        "begin; insert into t values (2); truncate t; rollback",
        "begin; insert into t values (3); savepoint s; delete from t; rollback to s; commit",
    )

    mirror.catch_up()
    assert mirror.rows("t") == [(1,), (3,)]


def test_truncate_cascade_between_inserts_keeps_the_table_and_its_history(mirror):
    mirror.execute(
        "create table parent (id int primary key)",
        "create table child (id int primary key, parent int references parent)",
        "insert into parent values (1); insert into child values (1, 1)",
    )
    mirror.once()
    before = mirror.lake.table("parent")

    mirror.execute(
        "insert into parent values (2); insert into child values (2, 2);"
        "truncate parent cascade; insert into parent values (3)"
    )
    mirror.catch_up()

    after = mirror.lake.table("parent")
    assert (mirror.rows("parent"), mirror.rows("child")) == ([(3,)], [])
    assert after.metadata["table-uuid"] == before.metadata["table-uuid"]
    assert mirror.reader.read(after, before.snapshot_ids[-1]).rows == [(1,)]


def test_a_table_and_its_inheriting_child_are_separate(mirror):
    mirror.execute(
        "create table parent (id int primary key, v int)",
        "create table child (extra text) inherits (parent)",
        "insert into parent values (1, 0); insert into child values (1, 0, 'x')",
    )
    mirror.catch_up()

    mirror.execute("insert into child values (2, 0, 'y')", "update only parent set v = 1")

    mirror.catch_up()


def test_a_column_dropped_before_the_first_start(mirror):
    mirror.execute(
        "create table t (gone int, id int primary key, also_gone text, v text)",
        "insert into t values (0, 1, 'x', 'a'), (0, 2, 'x', 'b')",
        "alter table t drop gone, drop also_gone, add later int default 7",
    )
    mirror.catch_up()

    mirror.execute("update t set v = 'c' where id = 1")

    mirror.catch_up()


def test_other_programs_messages_and_origins_in_the_log(mirror):
    mirror.execute("create table t (id int primary key)")
    mirror.once()

    mirror.execute(
        "select pg_logical_emit_message(false, 'other', 'outside a transaction')",
        "insert into t values (1); select pg_logical_emit_message(true, 'walberg', 'not ours')",
        f"select pg_replication_origin_create('{mirror.database.name}')",
        f"select pg_replication_origin_session_setup('{mirror.database.name}')",
        "insert into t values (2)",
    )

    mirror.catch_up()
