"""Other people's readers and writers judge our Iceberg metadata, and we read theirs."""

import datetime
import json
import math
import operator
from decimal import Decimal
from pathlib import Path

import fastavro
import pytest
from ledger_shell import LedgerError, LedgerShell, read_avro
from pyiceberg import expressions

from testbed.spark import hadoop_catalog, spark_identifier
from testbed.variants import variant
from tools import duckdb_reader

UTC = datetime.timezone.utc
TOP = "\U0010ffff"

# For each column: its type, its type in SQL, and three values in ascending order.
COLUMNS = {
    "flag": ("boolean", "boolean", [False, True, True]),
    "small": ("int", "int", [-(2**31), -1, 2**31 - 1]),
    "large": ("long", "bigint", [-(2**63) + 1, 2**32, 2**63 - 1]),
    "single": ("float", "float", [-(2.0**127), 1.5, 2.0**127]),
    "zero": ("double", "double", [-math.inf, -0.0, 5e-324]),
    "cents": ("decimal(9,2)", "decimal(9,2)", [Decimal("-1.29"), Decimal("0.00"), Decimal("1.28")]),
    "wide": ("decimal(38,0)", "decimal(38,0)", [Decimal(n) for n in (1 - 10**38, -128, 2**63)]),
    "day": ("date", "date", [datetime.date(year, 12, 31) for year in (1600, 1969, 9999)]),
    "moment": (
        "timestamptz",
        "timestamp with time zone",
        [datetime.datetime(year, 12, 31, 23, 59, 59, 999999, UTC) for year in (1600, 1969, 9998)],
    ),
    "word": ("string", "string", ["", "é" * 15 + "\ud7ff" + "é" * 99, TOP * 17]),
    "blob": ("binary", "binary", [b"", b"\x80" + b"\xff" * 20, b"\xff" * 20]),
}
COMPARISONS = {
    "=": (operator.eq, expressions.EqualTo),
    "<=": (operator.le, expressions.LessThanOrEqual),
    ">=": (operator.ge, expressions.GreaterThanOrEqual),
}


@pytest.fixture
def ledger(build_dir, tmp_path):
    shell = LedgerShell(build_dir, tmp_path / "a lake %20 é:[1]")
    yield shell
    shell.close()


@pytest.fixture(scope="module")
def duckdb():
    with duckdb_reader.connect() as connection:
        yield connection


def commit_rows_and_deletes(ledger):
    """Leaves the rows 1, 3 and 6."""
    ledger.create(
        tags={"type": "list", "element-id": 3, "element": "int", "element-required": False}
    )
    first, second = ledger.data([1, 2, 3, 4], tags=[[1], [], None, [None]]), ledger.data([5, 6, 7])
    ledger.commit(first)
    ledger.commit(second, ledger.deletes((first, 1), (second, 0)), ledger.deletes((second, 2)))
    ledger.commit(ledger.deletes((first, 3)), position="3")
    return first, second


def compact(spark, ledger):
    ledger.call(spark, "rewrite_data_files", ", options => map('rewrite-all', 'true')")


def expire(spark, ledger):
    ledger.call(spark, "expire_snapshots", ", older_than => timestamp '2999-01-01'")


def test_every_reader_follows_each_kind_of_commit(ledger, duckdb, spark):
    def assert_rows(ids):
        assert ledger.duckdb_ids(duckdb) == ledger.pyiceberg_ids() == ids
        assert ledger.spark_ids(spark) == ids

    commit_rows_and_deletes(ledger)
    assert_rows([1, 3, 6])
    fresh = ledger.data([8, 9])
    ledger.commit(fresh, ledger.deletes((fresh, 0)), removes_all=True)
    assert_rows([9])
    ledger.commit(removes_all=True)
    assert_rows([])
    ledger.commit(ledger.data([10]))
    assert_rows([10])
    assert len(ledger.manifests()) == 1

    ledger.create(name="empty")
    ledger.commit()
    assert_rows([])


def test_fastavro_finds_the_entries_that_the_spec_asks_for(ledger):
    first, second = commit_rows_and_deletes(ledger)
    entries = [
        entry["data_file"]
        for manifest in ledger.manifests()
        for entry in read_avro(manifest["manifest_path"])[1]
        if manifest["content"] == 1
    ]
    assert [entry["referenced_data_file"] for entry in entries] == [
        first["location"],
        None,
        second["location"],
    ]
    bounds = [{"key": 2147483546, "value": first["location"].encode()}]
    assert entries[0]["lower_bounds"] == entries[0]["upper_bounds"] == bounds

    before = ledger.live_files()
    snapshot = ledger.commit(removes_all=True)["snapshot"]
    removed = []
    for manifest in ledger.manifests():
        header, entries = read_avro(manifest["manifest_path"])
        path = Path(manifest["manifest_path"].removeprefix("file://"))
        assert manifest["manifest_length"] == path.stat().st_size
        assert manifest["added_snapshot_id"] == snapshot
        assert manifest["deleted_files_count"] == len(entries)
        assert header["content"] == ["data", "deletes"][manifest["content"]]
        assert json.loads(header["schema"]) == ledger.metadata()["schemas"][0]
        for entry in entries:
            file = entry["data_file"]
            assert (entry["status"], entry["snapshot_id"]) == (2, snapshot)
            assert entry["file_sequence_number"] == entry["sequence_number"]
            removed.append(
                (file["content"], file["file_path"], file["record_count"], entry["sequence_number"])
            )
    assert sorted(removed) == before
    assert [file[3] for file in sorted(before, key=lambda file: file[3])] == [1, 2, 2, 2, 3]


def rewrite_avro(location, change):
    """Write the file again as another writer might: other names, another order, no compression."""
    header, records = read_avro(location)
    schema = json.loads(header["avro.schema"])
    schema["fields"] = [field | {"name": "x" + field["name"]} for field in schema["fields"][::-1]]
    for record in records:
        change(record)
    with Path(location.removeprefix("file://")).open("wb") as file:
        renamed = [{"x" + name: value for name, value in record.items()} for record in records]
        fastavro.writer(file, schema, renamed, sync_interval=1)


def test_fields_are_matched_by_id(ledger):
    commit_rows_and_deletes(ledger)
    before = ledger.live_files()
    rewrite_avro(
        ledger.metadata()["snapshots"][-1]["manifest-list"],
        lambda manifest: rewrite_avro(manifest["manifest_path"], lambda entry: None),
    )
    ledger.open()
    assert ledger.live_files() == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"content": 2, "equality_ids": [9]}, "unknown columns"), ({"file_format": "ORC"}, "ORC")],
)
def test_files_that_we_cannot_follow_are_refused(ledger, change, cause):
    commit_rows_and_deletes(ledger)
    newest = ledger.manifests()[0]["manifest_path"]
    rewrite_avro(newest, lambda entry: entry["data_file"].update(change))
    with pytest.raises(LedgerError, match=f"decision: .*{cause}"):
        ledger.live_files()


@pytest.fixture
def filters(ledger):
    """A file for each value, one of NULLs and one of all; and filters with the ids they match."""
    ledger.create(**{name: kind for name, (kind, _, _) in COLUMNS.items()})
    values = {name: [*column[2], None] for name, column in COLUMNS.items()}
    ledger.commit(
        *(ledger.data([i], **{name: [v[i]] for name, v in values.items()}) for i in range(4)),
        ledger.data([4, 5, 6, 7], **values),
    )
    return [
        (name, sign, wanted, [i for i in (0, 1, 2, 4, 5, 6) if holds(values[name][i % 4], wanted)])
        for name in COLUMNS
        for sign, (holds, _) in COMPARISONS.items()
        for wanted in [*values[name][:3], *([0.0] if name == "zero" else [])]
    ]


def test_bounds_hide_no_row_from_duckdb(ledger, duckdb, filters):
    scan = duckdb_reader.scan(ledger.folder)
    for name, sign, value, ids in filters:
        query = f"select id from {scan} where {name} {sign} ?::{COLUMNS[name][1]} order by id"
        assert [row[0] for row in duckdb.execute(query, [value]).fetchall()] == ids, (query, value)
    for name in COLUMNS:
        assert ledger.duckdb_ids(duckdb, f"{name} is null") == [3, 7]


def test_pyiceberg_skips_files_by_the_bounds_but_no_row(ledger, filters):
    table = ledger.pyiceberg()
    for name, sign, value, ids in filters:
        scan = table.scan(COMPARISONS[sign][1](name, value), selected_fields=("id",))
        assert sorted(scan.to_arrow()["id"].to_pylist()) == ids, (name, sign, value)
    assert len(list(table.scan("cents = 1.28").plan_files())) == 2


def test_bounds_hide_no_row_from_spark(ledger, spark, filters):
    table = spark.table(ledger.spark_name(spark))
    for name, sign, value, ids in filters:
        if sign == "=":
            rows = table.where(table[name] == value).select("id").collect()
            assert sorted(row.id for row in rows) == ids, (name, value)


def test_nan_is_above_every_number(ledger, duckdb, spark):
    ledger.create(x="double")
    ledger.commit(ledger.data([1, 2], x=[1.0, math.nan]), ledger.data([3], x=[math.nan]))
    table = spark.table(ledger.spark_name(spark))
    assert sorted(row.id for row in table.where("x > 5").collect()) == [2, 3]
    assert ledger.duckdb_ids(duckdb, "x > 5") == ledger.duckdb_ids(duckdb, "x = 'nan'") == [2, 3]
    assert ledger.pyiceberg_ids(expressions.IsNaN("x")) == [2, 3]


def test_every_reader_finds_tables_with_odd_names(ledger, duckdb, spark):
    names = ["a b.'\"`%41é", "../..", "..", "a#b?c:d\t", "_a", ".a", "a*[b]", "x.json", "metadata"]
    for number, name in enumerate(names):
        ledger.create(space=name, name=name)
        rows = ledger.data([number, -1])
        ledger.commit(rows, ledger.deletes((rows, 1)))
        assert ledger.folder.parent.parent == ledger.warehouse
        assert ledger.duckdb_ids(duckdb) == ledger.pyiceberg_ids() == [number]
        assert ledger.spark_ids(spark) == [number]
        space = spark_identifier(hadoop_catalog(spark, ledger.warehouse), ledger.folder.parent.name)
        assert len(spark.sql(f"show tables in {space}").collect()) == 1


def test_we_go_on_after_sparks_maintenance(ledger, duckdb, spark):
    commit_rows_and_deletes(ledger)
    before = ledger.live_files()
    ledger.call(spark, "rewrite_manifests")
    expire(spark, ledger)
    ledger.commit(position="4")
    assert ledger.live_files() == before

    compact(spark, ledger)
    with pytest.raises(LedgerError, match=r"retry: .*changed the files"):
        ledger.commit(ledger.data([8]), position="5")
    compact(spark, ledger)
    compact(spark, ledger)
    expire(spark, ledger)
    assert ledger.open()["position"] == "4"
    ledger.commit(ledger.data([8]), position="5")
    assert ledger.spark_ids(spark) == ledger.duckdb_ids(duckdb) == [1, 3, 6, 8]

    # Spark's expiry removes exactly the files that our entries give as deleted.
    last = ledger.data([9])
    old = [Path(file[1].removeprefix("file:")) for file in ledger.live_files()]
    ledger.commit(last, removes_all=True)
    expire(spark, ledger)
    assert not any(path.exists() for path in old)
    assert ledger.spark_ids(spark) == ledger.pyiceberg_ids() == [9]


@pytest.mark.parametrize("procedure", ["rollback_to_snapshot", variant("set_current_snapshot")])
def test_sparks_rollback_is_noticed(ledger, spark, procedure):
    commit_rows_and_deletes(ledger)
    older = ledger.metadata()["snapshots"][-2]["snapshot-id"]
    ledger.call(spark, procedure, f", snapshot_id => {older}")
    for step in (None, compact, compact, expire):
        if step:
            step(spark, ledger)
        with pytest.raises(LedgerError, match=r"gap: .*rolled back"):
            ledger.open()


@pytest.mark.parametrize("codec", ["uncompressed", "snappy", "zstd"])
def test_sparks_codecs_are_read(ledger, spark, codec):
    commit_rows_and_deletes(ledger)
    spark.sql(
        f"alter table {ledger.spark_name(spark)} set tblproperties"
        f"('write.manifest.compression-codec' = '{codec}',"
        " 'write.metadata.compression-codec' = 'gzip')"
    )
    compact(spark, ledger)
    header = {"uncompressed": b"\x08null", "snappy": b"\x0csnappy", "zstd": b"\x12zstandard"}[codec]
    assert any(b"avro.codec" + header in p.read_bytes() for p in ledger.folder.glob("*/*.avro"))
    ledger.open()
    files = spark.sql(f"select file_path from {ledger.spark_name(spark)}.files").collect()
    assert sorted(file[1] for file in ledger.live_files()) == sorted(row[0] for row in files)
    ledger.commit(ledger.data([8]))
    assert ledger.spark_ids(spark) == [1, 3, 6, 8]


def test_sparks_own_tables_are_refused_for_having_no_owner(ledger, spark):
    shapes = [
        "(id long)",
        "(id long) tblproperties('format-version' = '1')",
        "(id long) partitioned by (id)",
        "(id map<int, int>)",
    ]
    for number, shape in enumerate(shapes):
        spark.sql(f"create table {hadoop_catalog(spark, ledger.warehouse)}.n.t{number} {shape}")
        with pytest.raises(LedgerError, match=r"decision: .*has no owner"):
            ledger.open(f"t{number}")
