"""Deletion vectors and equality deletes that others wrote. Spark's own answers are the oracle."""

import contextlib
import datetime
import decimal
import json
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from testbed.lake import local_path
from testbed.query_server import ask, run_on_lake, serve
from testbed.spark_warehouse import MERGE_ON_READ, open_warehouse

DELETES_CACHE = "spark.sql.iceberg.executor-cache.enabled"
VERSION_3 = f"tblproperties ('format-version'='3', {MERGE_ON_READ})"


@pytest.fixture(scope="module")
def lake(spark, open_mirror):
    with open_warehouse(spark, open_mirror) as warehouse:
        # Keys that Spark has cached as ints match no row once their column is a long.
        spark.conf.set(DELETES_CACHE, "false")
        yield warehouse
        spark.conf.unset(DELETES_CACHE)


@contextlib.contextmanager
def java_table(lake, name):
    """Iceberg's own interface to `s.name`, and its package."""
    iceberg = lake.spark._jvm.org.apache.iceberg
    session = lake.spark._jsparkSession
    yield iceberg.spark.Spark3Util.loadIcebergTable(session, f"{lake.catalog}.s.{name}"), iceberg
    lake.run(f"refresh table s.{name}")


def delete_by_key(lake, name, keys, spec_id=0, partition=None):
    """Commit the rows of a pyarrow table as equality deletes, and return the file's path."""
    with java_table(lake, name) as (table, iceberg):
        ids = [table.schema().findField(field.name).fieldId() for field in keys.schema]
        fields = [
            field.with_metadata({"PARQUET:field_id": str(id)})
            for field, id in zip(keys.schema, ids, strict=True)
        ]
        path = local_path(table.location()) / f"{uuid.uuid4()}.parquet"
        pq.write_table(keys.cast(pa.schema(fields)), path)
        gateway = lake.spark.sparkContext._gateway
        java_ids = gateway.new_array(gateway.jvm.int, len(ids))
        java_ids[:] = ids
        file = table.io().newInputFile(str(path))
        metrics = iceberg.parquet.ParquetUtil.fileMetrics(file, iceberg.MetricsConfig.getDefault())
        builder = iceberg.FileMetadata.deleteFileBuilder(table.specs().get(spec_id))
        builder.ofEqualityDeletes(java_ids).withInputFile(file).withMetrics(metrics)
        if partition is not None:
            builder.withPartitionPath(partition)
        table.newRowDelta().addDeletes(builder.build()).commit()
    return path


def keys_of(**columns):
    """Python's integers become Iceberg's int."""
    arrays = {name: pa.array(values) for name, values in columns.items()}
    narrow = {name: each.cast(pa.int32()) for name, each in arrays.items() if each.type == "int64"}
    return pa.table(arrays | narrow)


def counts(lake, name):
    listed = run_on_lake(lake.mirror, "snapshots", "--table", name, "--json").expect_success()
    return [(each["added"], each["deleted"], each["rows"]) for each in json.loads(listed.stdout)]


def test_vectors_and_keys_in_one_table(lake):
    lake.run(
        f"create table s.both(id int, kind string) partitioned by (kind) {VERSION_3}",
        "insert into s.both select id, if(id % 2 = 0, 'a', 'b') from range(0, 20, 1, 1)",
        "delete from s.both where id % 5 = 0",
    )
    delete_by_key(lake, "both", keys_of(id=[0, 2, 3]), partition="kind=a")
    lake.run("delete from s.both where id = 7")
    lake.assert_same("select * from s.both order by id")
    assert counts(lake, "s.both") == [(20, 0, 20), (0, 4, 16), (0, 1, 15), (0, 1, 14)]


@pytest.mark.soak
def test_vectors_after_an_upgrade_and_a_compaction(lake):
    answers = (
        "select count(*), sum(id), sum(n) from s.up",
        "select * from s.up where id < 9 order by id",
    )
    lake.run(
        f"""create table s.up(id int, n int) partitioned by (bucket(2, id))
            tblproperties ({MERGE_ON_READ})""",
        "insert into s.up select id, 0 from range(0, 400000, 1, 1)",
        "delete from s.up where id % 1000 = 1",
        "alter table s.up set tblproperties ('format-version'='3')",
    )
    # These give arrays, runs and bitsets. The first leaves one file with its old deletes.
    for change in (
        "delete from s.up where id = 4",
        "delete from s.up where id between 1000 and 150000",
        "update s.up set n = 1 where id % 3 = 0",
    ):
        lake.run(change)
        lake.assert_same(*answers)
    lake.call("rewrite_data_files", "s.up", "options => map('rewrite-all', 'true')")
    (path,) = lake.run("select file_path from s.up.data_files")[0]
    assert "_row_id" in pq.read_schema(local_path(path)).names
    lake.run("delete from s.up where id % 7 = 0")
    lake.assert_same(*answers)

    (path,) = lake.run("select file_path from s.up.delete_files order by record_count")[0]
    whole = local_path(path).read_bytes()
    local_path(path).write_bytes(whole[:40] + bytes([whole[40] ^ 1]) + whole[41:])
    for damage, cause in (None, "checksum"), (whole[:40], path):
        if damage is not None:
            local_path(path).write_bytes(damage)
        with serve(lake.mirror).connect() as cold:
            answer = ask(cold, answers[0])
        assert (answer.state, cause in answer.message) == ("58030", True), answer


@pytest.mark.soak
def test_keys_through_changes_of_the_spec_and_the_schema(lake):
    rows = "select * from s.keyed order by n"
    fill = "insert into s.keyed(n, id, kind, price) select {} + id, nullif(id % 9, 8), "
    fill += (
        "element_at(array('a', 'b', null), cast(id % 3 as int) + 1), id / 4 from range(0, 40, 1, 1)"
    )
    history = []

    def check():
        lake.assert_same(
            rows,
            "select count(*) from s.keyed",
            "select n from s.keyed where kind = 'a' order by n",
        )
        history.append((lake.rows("select now()")[0][0], lake.rows("select count(*) from s.keyed")))

    def delete(keys, *scope):
        before = lake.rows("select count(*) from s.keyed")
        path = delete_by_key(lake, "keyed", keys, *scope)
        check()
        assert history[-1][1] < before
        return path

    lake.run(
        "create table s.keyed(n int, id int, kind string, price decimal(5, 2))", fill.format(0)
    )
    delete(keys_of(id=[1, None]))
    lake.run("alter table s.keyed add partition field kind", fill.format(100))
    delete(keys_of(id=[2, 3]), 1, "kind=a")
    delete(keys_of(id=[5]), 1, "kind=__HIVE_DEFAULT_PARTITION__")
    delete(keys_of(kind=[None, "b"], id=[2, 0]))
    delete(pa.table({"price": pa.array([decimal.Decimal("1.00")], pa.decimal128(5, 2))}))
    lake.run(
        "alter table s.keyed alter column id type bigint",
        "alter table s.keyed alter column price type decimal(20, 2)",
        fill.format(200),
        "alter table s.keyed add column day date",
        "insert into s.keyed values (300, 7, 'a', 0, date '2026-01-01')",
    )
    check()
    delete(pa.table({"id": [7], "day": pa.array([None], pa.date32())}))
    last = delete(keys_of(day=[datetime.date(2026, 1, 1)]))
    expected = lake.run("select n from s.keyed order by n")

    lake.run("alter table s.keyed drop column price", "alter table s.keyed drop column id")
    with serve(lake.mirror).connect() as cold:
        assert cold.execute("select n from s.keyed order by n").fetchall() == expected
        for time, count in reversed(history):
            cold.execute(f"set walberg.as_of = '{time}'")
            assert cold.execute("select count(*) from s.keyed").fetchall() == count

    assert lake.rows("select n from s.keyed order by n") == expected
    last.write_bytes(last.read_bytes()[:-9])
    assert lake.rows("select n from s.keyed order by n") == expected
    with serve(lake.mirror).connect() as cold:
        answer = ask(cold, "select count(*) from s.keyed")
    assert (answer.state, last.name in answer.message) == ("58030", True), answer


@pytest.mark.soak
def test_partitions_prune_files_that_have_no_bounds(lake):
    conditions = {
        "id": "id = 5",
        "bucket(8, id)": "id = 5",
        "bucket(8, word)": "word = 'w05'",
        "bucket(8, price)": "price = 1.25",
        "bucket(8, at)": "at = timestamp '2020-01-01 00:00'",
        "truncate(2, id)": "id between 4 and 5",
        "truncate(3, word)": "word >= 'w07'",
        "hours(at)": "at <= timestamp '2020-01-01 00:00'",
        "days(day)": "day = date '2021-02-04'",
        "months(at)": "at >= timestamp '2027-01-01 00:00'",
        "years(day)": "day < date '2020-06-01'",
    }
    for number, (partitioning, condition) in enumerate(conditions.items()):
        lake.run(
            f"""create table s.p{number} partitioned by ({partitioning})
                tblproperties ('write.metadata.metrics.default'='none') as
                select id, format_string('w%02d', id) word, cast(id / 4 as decimal(5, 2)) price,
                       timestamp '2020-01-01' + make_interval(0, 0, 0, cast(id * 400 as int)) at,
                       date '2020-01-01' + cast(id * 400 as int) day
                from range(0, 8, 1, 1)"""
        )
        sql = f"select id from s.p{number} where {condition} order by id"
        lake.assert_same(sql)
        assert lake.rows(sql)
        assert lake.files_read(sql).startswith("1/"), partitioning


@pytest.mark.soak
def test_what_would_read_as_null_is_refused(lake):
    lake.run(
        f"create table s.defaults {VERSION_3} as select 1 id",
        "create table s.nested as select named_struct('id', 1) who",
    )
    with java_table(lake, "defaults") as (table, iceberg):
        text = iceberg.types.Types.StringType.get()
        table.updateSchema().addColumn(
            "late", text, iceberg.expressions.Expressions.lit("x")
        ).commit()
    lake.assert_refused("s.defaults", "a default for older rows")

    with java_table(lake, "nested") as (table, iceberg):
        gateway = lake.spark.sparkContext._gateway
        ids = gateway.new_array(gateway.jvm.int, 1)
        ids[0] = table.schema().findField("who.id").fieldId()
        (path,) = lake.run("select file_path from s.nested.files")[0]
        builder = iceberg.FileMetadata.deleteFileBuilder(table.spec()).ofEqualityDeletes(ids)
        builder.withInputFile(table.io().newInputFile(path)).withRecordCount(1)
        table.newRowDelta().addDeletes(builder.build()).commit()
    lake.assert_refused("s.nested", "equality deletes")
