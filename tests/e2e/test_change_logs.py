"""What a change log holds."""

import time

import pytest

from testbed.change_logs import ChangeLog, assert_logs_replay, log_tables
from testbed.database import parse_lsn
from testbed.following import field_ids
from testbed.query_server import serve
from testbed.variants import variant
from testbed.workloads import create_documents, insert_documents


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", ["both", variant("append")])
def test_each_change_is_a_row(mirror, pyiceberg, mode):
    mirror.options["--mode"] = mode
    mirror.execute("""
        create table keyed (id int primary key, v text not null);
        create table whole (id int primary key, v text);
        alter table whole replica identity full;
        create table keyless (id int, v text);
        alter table keyless replica identity full;
        insert into keyed values (1, 'a');
        insert into whole values (1, 'a');
        insert into keyless values (1, 'a')
    """)
    mirror.once()
    began_us, before = time.time() * 1e6, mirror.database.wal_position()
    with mirror.database.connect() as connection, connection.transaction():
        for table in ("keyed", "whole", "keyless"):
            connection.execute(f"""
                insert into {table} values (2, 'b');
                update {table} set v = 'c' where id = 2;
                update {table} set id = 3 where id = 2;
                delete from {table} where id = 1
            """)
        (txid,) = connection.execute("select txid_current()").fetchone()
    ended_us, after = time.time() * 1e6, mirror.database.wal_position()
    mirror.execute("truncate keyed; insert into keyed values (4, 'd')")

    mirror.once()

    start = [("R", 1, "a"), ("I", 2, "b")]
    keyed = ChangeLog(mirror, "keyed")
    assert keyed.listed("id", "v") == [
        *start,
        *[("U", 2, "c"), ("D", 2, None), ("I", 3, "c"), ("D", 1, None)],
        *[("T", None, None), ("I", 4, "d")],
    ]
    moved = [("D", 2, "c"), ("I", 3, "c"), ("D", 1, "a")]
    assert ChangeLog(mirror, "whole").listed("id", "v") == [*start, ("U", 2, "c"), *moved]
    replaced = [("D", 2, "b"), ("I", 2, "c")]
    assert ChangeLog(mirror, "keyless").listed("id", "v") == [*start, *replaced, *moved]
    assert [entry["_seq"] for entry in keyed.entries] == list(range(1, 9))
    assert [entry["_txid"] for entry in keyed.entries[:6]] == [None] + [txid] * 5
    for entry in keyed.entries[1:6]:
        assert began_us <= entry["_commit_time"] <= ended_us
        assert before < parse_lsn(entry["_position"]) <= after
    assert keyed.cuts() == []
    assert (keyed.table.name, keyed.table.key) == ("keyed_changes", set())
    assert keyed.table.partitioning == ["day(_commit_time)"]
    assert ChangeLog(mirror, "keyed", pyiceberg).entries == keyed.entries
    assert_logs_replay(mirror)
    assert len(mirror.lake.mirrors()) == (3 if mode == "both" else 0)


@pytest.mark.sanitize
@pytest.mark.parametrize("deletes", ["position", variant("equality"), variant("copy-on-write")])
def test_the_mirror_fills_in_every_change(mirror, deletes):
    mirror.options |= {"--mode": "both", "--deletes": deletes}
    mirror.execute(create_documents(), insert_documents(1, 40))
    mirror.once()
    stored = {row[0]: row[1] for row in mirror.rows("documents")}
    mirror.execute("""
        update documents set n = 1;
        update documents set n = 2 where id <= 20;
        update documents set id = -id where id <= 10;
        delete from documents where id % 2 = 0;
        update documents set n = 3;
        truncate documents
    """)

    mirror.catch_up()

    log = ChangeLog(mirror, "documents")
    written = [entry for entry in log.entries if entry["_op"] in "UI"]
    assert len(written) == 40 + 20 + 10 + 20
    assert all(entry["body"] == stored[abs(entry["id"])] for entry in written)
    assert all(entry["parts"] and entry["_unchanged"] is None for entry in written)


def test_with_no_mirror_what_was_not_sent_is_named(mirror):
    mirror.options["--mode"] = "append"
    mirror.execute(create_documents(), insert_documents(1, 1))
    mirror.once()
    mirror.execute("update documents set image = null", "update documents set id = 2, body = 'b'")

    mirror.once()

    assert ChangeLog(mirror, "documents").listed("id", "body", "image", "_unchanged")[1:] == [
        ("U", 1, None, None, ("body", "parts")),
        ("D", 1, None, None, None),
        ("I", 2, "b", None, ("parts",)),
    ]
    mirror.execute("alter table documents rename parts to pieces")
    mirror.once()
    assert_logs_replay(mirror)


@pytest.mark.sanitize
@pytest.mark.parametrize("mode", ["both", variant("append")])
def test_columns_follow_and_none_is_lost(mirror, pyiceberg, mode):
    mirror.options["--mode"] = mode
    mirror.execute("""create table t (id int primary key, a int, b text, c int, "_Op" text);
                      insert into t values (1, 10, 'old', 100, 'mine')""")
    mirror.once()
    ids = field_ids(log_tables(mirror)["public", "t"])
    mirror.execute("alter table t rename a to renamed; alter table t drop b")
    mirror.once()
    mirror.execute("alter table t add b int", "insert into t values (2, 20, 200, 'x', 2)")
    mirror.once()
    assert ChangeLog(mirror, "t").cuts() == []
    assert_logs_replay(mirror)
    mirror.execute("alter table t alter renamed type bigint, alter c type text")

    mirror.once()

    log = ChangeLog(mirror, "t", pyiceberg)
    old_b, old_c = f"b__{ids['b']}", f"c__{ids['c']}"
    assert log.columns == ["id", "renamed", "c", "_Op_", "b"]
    assert log.table.types["renamed"] == "long"
    assert log.listed("renamed", "c", "_Op_", "b", old_b, old_c) == [
        ("R", 10, None, "mine", None, "old", 100),
        ("I", 20, None, "x", 2, None, 200),
        ("T", None, None, None, None, None, None),
        ("R", 10, "100", "mine", None, None, None),
        ("R", 20, "200", "x", 2, None, None),
    ]
    assert_logs_replay(mirror)
    kinds = [row["kind"] for row in mirror.history()]
    assert (kinds.count("column-dropped"), kinds.count("key-changed")) == (1, 0)


def test_modes_by_table_and_what_queries_and_verify_make_of_them(mirror):
    mirror.execute(
        *(
            f"create table {name} (id int primary key, v numeric not null);"
            f"insert into {name} values (1, 1.5), (2, 2.5)"
            for name in ("plain", "events", "orders")
        )
    )
    mirror.configure(
        {
            "changes-namespace": "raw_{schema}",
            "table-options": {
                "public.events": {"mode": "append", "partition": "hours(_commit_time),id"},
                "public.orders": {"mode": "both", "partition": "bucket(id,2)"},
            },
        }
    )
    mirror.once()
    mirror.execute("delete from orders where id = 1; update events set v = 9")
    mirror.once()

    logs = {table.name: table for table in log_tables(mirror).values()}
    assert {table.namespace for table in logs.values()} == {("raw_public",)}
    assert {name: table.partitioning for name, table in logs.items()} == {
        "events_changes": ["hour(_commit_time)", "identity(id)"],
        "orders_changes": ["day(_commit_time)"],
    }
    last = max(row["checkpoint"] for row in mirror.checkpoints())
    recorded = {r["table_name"] for r in mirror.checkpoints() if r["checkpoint"] == last}
    assert recorded == {"plain", "orders", *logs}
    with serve(mirror).connect() as connection:
        query = "select _op, id, v + 1 from raw_public.orders_changes where v is null or id = 2"
        assert connection.execute(f"{query} order by _seq").fetchall() == [
            ("R", 2, 3.5),
            ("D", 1, None),
        ]
    verdicts = [line.split()[:2] for line in mirror.verify().expect_success().stdout.splitlines()]
    assert [verdict for verdict in verdicts if verdict[0].startswith("public.")] == [
        ["public.events:", "log-only"],
        ["public.orders:", "equal"],
        ["public.plain:", "equal"],
    ]


def test_a_log_and_a_mirror_never_share_a_name(mirror):
    mirror.execute(
        "create table t (id int primary key); create table t_changes (id int primary key)"
    )
    clash = "the change log of public.t and the mirror of public.t_changes"
    mirror.start("--mode", "both").expect_failure(2, clash, "--changes-namespace")
    mirror.assert_source_untouched()
    mirror.execute("drop table t_changes; insert into t values (1)")
    mirror.once("--mode", "both")

    mirror.execute("create table t_changes (id int primary key); insert into t values (2)")
    mirror.start("--once", "--mode", "both").expect_failure(2, clash, "--changes-namespace")
    mirror.start("--once").expect_failure(3, "where there is a change log", "move")

    assert ChangeLog(mirror, "t").listed("id") == [("R", 1), ("I", 2)]


@pytest.mark.variant
def test_a_table_with_no_identity_logs_inserts_and_is_copied_for_the_rest(mirror):
    mirror.options["--mode"] = "append"
    mirror.execute("create table t (v int)")
    mirror.once()
    mirror.execute("insert into t values (1), (2)")
    mirror.once()
    mirror.execute("delete from t where v = 1", "select pg_stat_force_next_flush()")
    mirror.database.disconnect()

    process = mirror.start()
    process.wait_for_log("^copied public.t")
    process.stop()

    assert ChangeLog(mirror, "t").listed("v") == [("I", 1), ("I", 2), ("T", None), ("R", 2)]
