"""Queries, `snapshots` and `verify` on mirrors with each kind of deletes."""

import contextlib
import json
import re

import pytest

from testbed.maintaining import maintain
from testbed.pgbench import BALANCES, running_pgbench
from testbed.query_server import Twins, ask, run_on_lake, serve, sync_and_serve
from testbed.readers import PyIcebergReader, SparkReader
from testbed.verdicts import assert_all_equal, differences, verify

KINDS = "position", "vector", "equality", "copy-on-write"
SCHEMA = """create table t(id int primary key, day date, word text);
            insert into t select id, date '2026-01-01' + id % 3, 'w' || id
            from generate_series(1, 60) id"""
CHANGES = (
    "delete from t where id % 10 = 0",
    "update t set word = null where id between 5 and 15; update t set day = null where id = 1",
    "update t set id = -id where id in (2, 7); insert into t values (10, '2026-01-02', 'again')",
)
QUERIES = (
    "select * from t order by id",
    "select count(*) from t",
    "select * from t where id in (7, 10, 11, 20) order by id",
    "select id from t where day >= '2026-01-02' order by id",
)
# What a snapshot that deletes has in its summary.
SIGNS = {
    "position": "added-position-delete-files",
    "vector": "added-dvs",
    "equality": "added-equality-deletes",
    "copy-on-write": "deleted-data-files",
}
ALL_SUMS = "select " + ", ".join(
    f"(select coalesce(sum({column}), 0) from {table})" for table, column in BALANCES.items()
)


def partitioned(kind):
    """Equality deletes take only columns of the key."""
    first = "truncate(id,30)" if kind == "equality" else "days(day)"
    return "--partition", f"public.t={first},bucket(id,2)"


def cases(*quick):
    return [
        pytest.param(
            kind,
            flags,
            id=name,
            marks=pytest.mark.sanitize if name in quick else pytest.mark.variant,
        )
        for kind in KINDS
        for name, flags in ((kind, ()), (f"{kind}-partitioned", partitioned(kind)))
    ]


def assert_read_exactly(mirror, kind, flags):
    mirror.execute(SCHEMA)
    server = sync_and_serve(mirror, "--deletes", kind, "--maintenance", "off", *flags)
    history = []
    with contextlib.closing(Twins(mirror, server)) as twins:
        for change in CHANGES:
            mirror.execute(change)
            server.process.wait_until(lambda: not twins.difference(QUERIES[0]), "the change")
            twins.assert_same(*QUERIES)
            now = twins.walberg.execute("select now()").fetchone()[0]
            history.append((now, mirror.database.rows(QUERIES[0])))
        for time, rows in reversed(history):
            twins.walberg.execute(f"set walberg.as_of = '{time}'")
            assert twins.walberg.execute(QUERIES[0]).fetchall() == rows
    assert_all_equal(mirror)
    server.process.stop()
    assert SIGNS[kind] in mirror.lake.table("t").snapshots[-1]["summary"]

    listed = run_on_lake(mirror, "snapshots", "--table", "public.t", "--json").expect_success()
    assert [each["rows"] for each in json.loads(listed.stdout)][-4:] == [60, 54, 54, 55]


@pytest.mark.parametrize(("kind", "flags"), cases("vector-partitioned", "equality"))
def test_every_snapshot_is_read_exactly(mirror, kind, flags):
    assert_read_exactly(mirror, kind, flags)


@pytest.mark.soak
@pytest.mark.parametrize("kind", ["vector", "equality"])
def test_and_so_it_is_on_s3(open_mirror, new_cloud_lake, kind):
    with open_mirror(lake=new_cloud_lake("hadoop")) as mirror:
        assert_read_exactly(mirror, kind, partitioned(kind))


@pytest.mark.variant
@pytest.mark.parametrize("kind", KINDS[1:])
def test_verify_names_the_rows_that_differ(mirror, kind):
    mirror.execute(SCHEMA)
    mirror.once("--deletes", kind, *partitioned(kind))
    mirror.execute(*CHANGES)
    mirror.once("--deletes", kind, *partitioned(kind))
    mirror.execute(
        "delete from t where id = 11; insert into t values (20)",
        "update t set word = '' where id = 3",
    )
    mirror.database.wait_for_idle_slots()
    mirror.execute(
        "select pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) "
        "from pg_replication_slots where database = current_database()"
    )
    assert differences(verify(mirror)["t"]) == [
        ("changed", "3", "word"),
        ("extra", "11"),
        ("missing", "20"),
    ]


@pytest.mark.variant
def test_a_bucket_leaves_out_files_that_bounds_cannot(mirror, spark):
    mirror.execute(
        """create table u(id uuid primary key, twin uuid);
           insert into u select md5(n::text)::uuid, md5(n::text)::uuid
           from generate_series(1, 400) n;
           create table v(like u including all); insert into v table u"""
    )
    mirror.configure({"table-options": {"public.u": {"types": {"id": "uuid"}}}})
    mirror.once("--partition", "public.v=bucket(id,8)")
    # sync refuses to partition by Iceberg's uuid, but another engine may.
    name = SparkReader(spark).identifier(mirror.lake.table("u"))
    spark.sql(f"alter table {name} add partition field bucket(8, id)")
    maintain(mirror, "--table", "public.u")
    mirror.once("--partition", "public.v=bucket(id,8)", "--maintenance", "off")
    with contextlib.closing(Twins(mirror, serve(mirror))) as twins:
        for table in "uv":
            for number in range(1, 9):
                sql = f"select twin from {table} where id = md5('{number}')::uuid"
                twins.assert_same(sql, sql.replace("=", "<") + " order by 1")
                assert re.search("files=1/8", str(ask(twins.walberg, f"explain {sql}").rows))


@pytest.mark.soak
def test_other_engines_read_our_vectors(mirror, spark):
    mirror.execute("create table t as select generate_series(1, 400000) id")
    mirror.execute("alter table t add primary key (id)")
    flags = "--deletes", "vector", "--maintenance", "off", "--partition", "public.t=bucket(id,3)"
    mirror.once(*flags)
    # These give arrays, runs and bitsets.
    for condition in "id % 1000 = 1", "id between 5000 and 60000", "id % 7 = 0":
        mirror.execute(f"delete from t where {condition}")
        mirror.once(*flags)
        mirror.assert_equal(readers=[mirror.reader, PyIcebergReader(), SparkReader(spark)])
    assert mirror.lake.table("t").snapshots[-1]["summary"]["added-dvs"] == "3"


@pytest.mark.soak
@pytest.mark.parametrize("kind", KINDS)
def test_queries_and_verify_go_on_through_compaction(mirror, kind):
    def compactions():
        table = mirror.lake.table("pgbench_accounts")
        return sum(each["summary"]["operation"] == "replace" for each in table.snapshots)

    flags = "--deletes", kind, "--partition", "public.pgbench_accounts=bucket(aid,3)"
    with running_pgbench(mirror.database):
        server = sync_and_serve(mirror, *flags)
        with server.connect() as session:

            def is_done():
                for _ in range(10):
                    sums = session.execute(ALL_SUMS).fetchone()
                    assert len(set(sums)) == 1, sums
                    count = session.execute("select count(*) from pgbench_accounts").fetchone()
                    assert count == (100000,)
                assert_all_equal(mirror)
                return compactions() >= (0 if kind == "copy-on-write" else 3)

            server.process.wait_until(lambda: not ask(session, ALL_SUMS).state, "a checkpoint")
            server.process.wait_until(is_done, "compactions", timeout=300)
