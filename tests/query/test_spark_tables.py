"""Tables that other engines wrote or maintained. Spark's own answers are the oracle."""

import datetime
import json
import uuid

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from testbed.lake import local_path
from testbed.query_server import ask, run_on_lake, serve
from testbed.spark_warehouse import MERGE_ON_READ, open_warehouse

KEEP_ONE = "older_than => timestamp '9999-01-01', retain_last => 1"


@pytest.fixture(scope="module")
def lake(spark, open_mirror):
    with open_warehouse(spark, open_mirror) as warehouse:
        yield warehouse


def test_partitions_deletes_and_evolution(lake):
    lake.run(
        f"""create table s.events(id int, kind string, at timestamp, old int, amount decimal(5, 2),
                                  ratio float)
            partitioned by (kind, days(at)) tblproperties ({MERGE_ON_READ})""",
        """insert into s.events
           select id, if(id % 2 = 0, 'a=b', '[*]'),
                  timestamp '1969-12-30 12:00' + make_interval(0, 0, 0, cast(id % 3 as int)),
                  id, id / 4, id / 8 from range(30)""",
        "delete from s.events where id % 5 = 0",
    )
    before = lake.run("select * from s.events order by id")
    then = lake.rows("select now()")[0][0]
    lake.run(
        "alter table s.events alter column id type bigint",
        "alter table s.events alter column amount type decimal(20, 2)",
        "alter table s.events alter column ratio type double",
        "alter table s.events drop column old",
        "alter table s.events rename column kind to old",
        "alter table s.events add partition field truncate(10, id)",
        "insert into s.events values (5000000000, 'c', date '2026-01-01', 1e17, double('nan'))",
        "update s.events set amount = -amount where id % 7 = 0",
        "alter table s.events add column late int",
    )
    columns = "id, old, amount, late"
    conditions = "true", "id >= 29", "old = '[*]'", "amount < 0", "ratio < 1", "id = 5000000000"
    conditions += "at < timestamp '1969-12-31 00:00'", "at >= timestamp '1969-12-31 12:00'"
    lake.assert_same(
        *(f"select {columns} from s.events where {each} order by id" for each in conditions),
        "select count(*) from s.events",
    )
    # Spark skips that file, though it too ranks NaN above all numbers.
    assert lake.rows("select id from s.events where ratio > 9") == [(5000000000,)]
    assert lake.files_read("select id from s.events where old = 'c'").startswith("1/")
    with lake.session.transaction():
        lake.session.execute(f"set local walberg.as_of = '{then}'")
        found = lake.rows("select id, kind, old, amount, ratio from s.events order by id")
    assert found == [(*row[:2], *row[3:]) for row in before]

    listed = run_on_lake(lake.mirror, "snapshots", "--table", "s.events", "--json").expect_success()
    counts = [(each["added"], each["deleted"], each["rows"]) for each in json.loads(listed.stdout)]
    assert counts == [(30, 0, 30), (0, 6, 24), (1, 0, 25), (4, 4, 25)]

    # With its manifests gone, only the summaries in the list can rule out the other partitions.
    for path, summaries in lake.run("select path, partition_summaries from s.events.manifests"):
        if summaries[0].lower_bound != "c":
            local_path(path).unlink()
    with serve(lake.mirror).connect() as cold:
        for condition in "old = 'c'", "at > '2025-12-31'":
            assert cold.execute(f"select id from s.events where {condition}").fetchall() == [
                (5000000000,)
            ]
        assert ask(cold, "table s.events").state == "58030"


@pytest.mark.soak
def test_nested_columns_are_jsonb(lake):
    lake.run(
        """create table s.nested(id int, tags array<int>, grid array<array<string>>,
               prices map<int, decimal(5, 2)>, who struct<name: string, age: int, gone: int>,
               parts array<struct<a: int>>) tblproperties ('format-version'='1')""",
        """insert into s.nested values
               (1, array(1, null), array(array('x"'), null, array()), map(10, 1.5, 9, null),
                struct('Ann', 30, 1), array(struct(1), null)),
               (2, null, null, null, null, null),
               (3, array(), array(), map(), struct(null, 1, 1), array())""",
        "alter table s.nested drop column who.gone",
        "alter table s.nested rename column who.name to gone",
        "alter table s.nested add column who.name date",
        "alter table s.nested alter column who.age type bigint",
        "alter table s.nested add column parts.element.b int",
        "alter table s.nested drop column parts.element.a",
        """insert into s.nested
           values (4, null, null, null, struct('Bo', 5000000000, date '2026-01-02'), null)""",
    )
    answer = ask(lake.session, "select tags, grid, prices, who, parts from s.nested order by id")
    assert answer.oids == [1007, 3802, 3802, 3802, 3802]
    assert [[each and each.decode() for each in row] for row in answer.rows] == [
        [
            "{1,NULL}",
            r'[["x\""], null, []]',
            '{"9": null, "10": 1.50}',
            '{"age": 30, "gone": "Ann", "name": null}',
            '[{"b": null}, null]',
        ],
        [None] * 5,
        ["{}", "[]", "{}", '{"age": 1, "gone": null, "name": null}', "[]"],
        [None, None, None, '{"age": 5000000000, "gone": "Bo", "name": "2026-01-02"}', None],
    ]


@pytest.mark.soak
def test_types_that_spark_cannot_write(open_mirror, new_cloud_lake):
    row = {"id": uuid.UUID(int=2**127 + 1), "code": b"abc", "clock": datetime.time(1, 2, 3, 4)}
    row |= {"stamp": datetime.datetime(2026, 1, 2), "ratio": float("inf"), "flag": True}
    types = pa.uuid(), pa.binary(3), pa.time64("us"), pa.timestamp("us"), pa.float32(), pa.bool_()
    fields = list(zip(row, types, strict=True))
    schema = pa.schema([*fields, ("nested", pa.struct(fields))])
    stored = row | {"id": row["id"].bytes}
    columns = [pa.array([stored[name]], kind) for name, kind in fields]
    nested = {"id": str(row["id"]), "code": r"\x616263", "clock": "01:02:03.000004"}
    nested |= {"stamp": "2026-01-02T00:00:00", "ratio": "Infinity", "flag": True}
    with open_mirror(lake=new_cloud_lake("rest")) as mirror:
        catalog = mirror.lake.pyiceberg_catalog()
        catalog.create_namespace(("a",))
        catalog.create_namespace(("a", "b"))
        table = catalog.create_table(("a", "b", "odd"), schema)
        table.append(
            pa.table([*columns, pa.StructArray.from_arrays(columns, list(row))], schema=schema)
        )
        with serve(mirror).connect() as session:
            sql = (
                """select * from "a.b".odd where id = %s and code = 'abc' and clock > '01:02:03'"""
            )
            assert session.execute(sql, [row["id"]]).fetchall() == [(*row.values(), nested)]
            listed = "select schemaname from pg_tables where tablename = 'odd'"
            assert session.execute(listed).fetchall() == [("a.b",)]


@pytest.mark.soak
def test_what_cannot_be_read_is_refused_and_harms_no_other(lake, tmp_path):
    pq.write_table(pa.table({"id": pa.array([1], pa.int32())}), tmp_path / "plain.parquet")
    lake.run(
        "create table s.orc tblproperties ('write.format.default'='orc') as select 1 id",
        "create table s.imported(id int)",
        "create table s.broken(id int)",
    )
    lake.assert_same("select * from s.imported")
    lake.call("add_files", "s.imported", f"source_table => '`parquet`.`{tmp_path}`'")
    lake.mirror.lake.load(("s",), "broken").metadata_file.write_text("{")
    try:
        lake.assert_refused("s.orc", "ORC")
        lake.assert_refused("s.imported", "no field ids")
        assert "is corrupt" in ask(lake.session, "table s.broken").message
        names = {name for (name,) in lake.rows("select tablename from pg_tables")}
        assert names & {"t", "orc", "broken"} == {"t", "orc"}
    finally:
        (lake.mirror.lake.folder / "s" / "broken").rename(tmp_path / "broken")


@pytest.mark.soak
def test_a_mirror_is_read_through_compaction_and_expiry(lake):
    rows = "select * from t order by id"
    for id in 1, 2:
        lake.mirror.execute(f"update t set id = -id where id = {id}")
        lake.mirror.once()
    times = [
        time for (time,) in lake.rows("select created_at from _walberg.checkpoints order by 1")
    ]
    with serve(lake.mirror).connect() as waiting, waiting.transaction(force_rollback=True):
        waiting.execute("select from pg_tables")
        for table in "public.t", "`_walberg`.checkpoints":
            lake.call("rewrite_data_files", table, "options => map('rewrite-all', 'true')")
            lake.call("rewrite_manifests", table, "use_caching => false")
        lake.call("expire_snapshots", "public.t", KEEP_ONE)
        assert ask(waiting, rows).state == "72000"
    lake.call("expire_snapshots", "`_walberg`.checkpoints", KEEP_ONE)

    with serve(lake.mirror).connect() as cold:
        assert cold.execute(rows).fetchall() == lake.mirror.database.rows(rows)
        expected = lake.mirror.database.rows(rows)
        lake.mirror.execute("delete from t where id = 3")
        lake.mirror.once()
        assert cold.execute(rows).fetchall() == lake.mirror.database.rows(rows)
        cold.execute(f"set walberg.as_of = '{times[-1]}'")
        assert cold.execute(rows).fetchall() == expected
        cold.execute(f"set walberg.as_of = '{times[-2]}'")
        with pytest.raises(psycopg.errors.SnapshotTooOld, match="has expired"):
            cold.execute(rows)
