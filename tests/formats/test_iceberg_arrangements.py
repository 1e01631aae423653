"""Other people's readers and writers judge our partitions, format 3, and rewritten manifests."""

import contextlib
import copy
import datetime
import itertools
import uuid
from decimal import Decimal

import pytest
from ledger_shell import LedgerError, LedgerShell, read_avro
from pyiceberg.expressions import EqualTo, IsNull
from pyiceberg.partitioning import _to_partition_representation
from pyiceberg.transforms import parse_transform

from testbed.rest_fronts import is_table_commit
from testbed.variants import variant
from tools import duckdb_reader
from tools.cloud import faults

UTC = datetime.timezone.utc
# In a filter, DuckDB rounds a timestamp before 1970 up to the next day or month.
TIMES = [datetime.datetime(1969, 12, 1), datetime.datetime(2024, 2, 29, 1)]

# For each column: its type, its type in SQL, two values, and its transforms.
COLUMNS = {
    "flag": ("boolean", "boolean", [False, True], ["identity"]),
    "small": ("int", "int", [-7, 2**31 - 1], ["identity", "truncate[10]"]),
    "large": ("long", "bigint", [-(2**40), 5], ["identity", "bucket[16]"]),
    "single": ("float", "float", [-1.5, 0.25], ["identity"]),
    # PyIceberg reads a double in a manifest as a float.
    "real": ("double", "double", [-1.5, 2.0**100], ["identity"]),
    "cents": ("decimal(9,2)", "decimal(9,2)", [Decimal("-1.29"), Decimal("1.28")], ["identity"]),
    "wide": (
        "decimal(30,2)",
        "decimal(30,2)",
        [Decimal("-0.01"), Decimal("9.99")],
        ["truncate[50]"],
    ),
    "day": ("date", "date", [time.date() for time in TIMES], ["identity", "year"]),
    "local": ("timestamp", "timestamp", TIMES, ["identity", "month"]),
    "moment": (
        "timestamptz",
        "timestamptz",
        [time.replace(tzinfo=UTC) for time in TIMES],
        ["identity", "day"],
    ),
    "1 é-😀": ("string", "varchar", ["", "é/=%😀"], ["identity", "truncate[2]"]),
    "blob": ("binary", "blob", [b"\x01", b"\xff\x00"], ["identity", "bucket[3]"]),
    "instant": ("timestamp", "timestamp", TIMES, ["hour", "void"]),
}
BY_BUCKET = [{"source-id": 1, "transform": "bucket[2]"}]
BY_X = [{"source-id": 2, "transform": "identity"}]


@pytest.fixture
def ledger(request, build_dir, tmp_path):
    """Its parameter is the kind of catalog."""
    with contextlib.ExitStack() as stack:
        url = None
        if getattr(request, "param", "hadoop") == "rest":
            catalog = request.getfixturevalue("rest_server").new_catalog(f"file://{tmp_path}")
            url = stack.enter_context(contextlib.closing(catalog)).url
        yield stack.enter_context(contextlib.closing(LedgerShell(build_dir, tmp_path, url)))


@pytest.fixture(scope="module")
def duckdb():
    with duckdb_reader.connect() as connection:
        yield connection


@pytest.fixture
def assert_ids(ledger, duckdb, spark):
    def check(ids, where="true"):
        assert ledger.spark_ids(spark, where) == ids
        assert ledger.duckdb_ids(duckdb, where) == ids
        assert ledger.pyiceberg_ids(where) == ids

    return check


def arranged(partitioning=(), deletes="position", order=()):
    return {"deletes": deletes, "partitioning": partitioning, "order": order}


def partitioned(ledger, spec, ids, **columns):
    """A data file in the partition that PyIceberg finds for its first row."""
    schema = ledger.pyiceberg().schema()
    values = []
    for term in spec:
        field = schema.find_field(term["source-id"])
        value = (columns | {"id": ids})[field.name][0]
        value = _to_partition_representation(field.field_type, value)
        value = parse_transform(term["transform"]).transform(field.field_type)(value)
        if isinstance(value, Decimal):
            value = int(value.scaleb(field.field_type.scale))
        value = value.encode() if isinstance(value, str) else value
        values.append(
            list(value)
            if isinstance(value, bytes)
            else int(value)
            if isinstance(value, bool)
            else value
        )
    return ledger.data(ids, **columns) | {"spec": spec, "values": values}


def entries(ledger):
    """The live ones, by location."""
    return {
        entry["data_file"]["file_path"]: entry
        for manifest in ledger.manifests()
        for entry in read_avro(manifest["manifest_path"])[1]
        if entry["status"] != 2
    }


def edited_schema(ledger, edit):
    schema = copy.deepcopy(ledger.metadata()["schemas"][-1])
    edit(schema["fields"])
    ledger.use_schema(schema)
    return schema


@pytest.fixture
def every_transform(ledger):
    """Two specs, each with a file for either value and one of NULLs. The ids count them."""
    ledger.create(**{name: column[0] for name, column in COLUMNS.items()})
    for number in range(2):
        spec = [
            {"source-id": source, "transform": column[3][-number]}
            for source, column in enumerate(COLUMNS.values(), start=2)
        ]
        for row in range(3):
            values = {name: [[*column[2], None][row]] for name, column in COLUMNS.items()}
            file = partitioned(ledger, spec, [3 * number + row], **values)
            ledger.commit(file, arrangement=arranged(spec))


@pytest.mark.sanitize
def test_no_partition_or_summary_hides_a_row(ledger, duckdb, every_transform):
    for manifests in (6, 2):
        assert len(ledger.manifests()) == manifests
        table, scan = ledger.pyiceberg(), duckdb_reader.scan(ledger.folder)
        for name, (_, kind, values, _) in COLUMNS.items():
            tests = [EqualTo(name, value) for value in values] + [IsNull(name)]
            for row, test in enumerate(tests):
                planned = table.scan(test).plan_files()
                assert [task.file.lower_bounds[1][0] % 3 for task in planned] == [row, row], name
                where = f'"{name}" = ?::{kind}' if row < 2 else f'"{name}" is null'
                query = f"select id from {scan} where {where} order by id"
                found = duckdb.execute(query, values[row : row + 1]).fetchall()
                assert found == [(row,), (row + 3,)], name
        ledger.commit(merges=True, keeps_rows=True)


@pytest.mark.variant
def test_spark_finds_and_writes_the_same_partitions(ledger, spark, every_transform):
    table = spark.table(ledger.spark_name(spark))
    for name, (kind, _, values, _) in COLUMNS.items():
        for row, value in enumerate(values):
            column = table[f"`{name}`"]
            test = column.cast("string") == str(value) if kind == "timestamp" else column == value
            assert sorted(found.id for found in table.where(test).collect()) == [row, row + 3], name
    assert (
        len(spark.table(ledger.spark_name(spark) + ".partitions").collect()) == 5
    )  # NULLs are one

    ours = list(ledger.ask("list")["partitions"].values())
    ledger.call(spark, "rewrite_data_files", ", options => map('rewrite-all', 'true')")
    ledger.open()
    theirs = list(ledger.ask("list")["partitions"].values())
    assert set(map(bytes, theirs)) == set(map(bytes, ours[:3]))

    before = {path: entry["data_file"] for path, entry in entries(ledger).items()}
    summaries = ledger.manifests()[0]["partitions"]
    ledger.commit(ledger.data([9]))
    assert ledger.manifests()[1]["partitions"] == summaries
    ledger.commit(merges=True, keeps_rows=True)
    after = entries(ledger)
    for path, file in before.items():
        assert after[path]["status"] == 0
        said = {key: value for key, value in file.items() if value not in (None, [])}
        assert said == {key: after[path]["data_file"][key] for key in said}
    assert ledger.spark_ids(spark) == [0, 1, 2, 3, 4, 5, 9]


def test_uuids_and_times_are_partition_values(ledger, duckdb):
    ledger.create(key="uuid", at="time")
    spec = [{"source-id": source, "transform": "identity"} for source in (2, 3)]
    key, at = uuid.UUID(int=2**127 + 1), datetime.time(1, 2, 3)
    file = ledger.data([1], key=[None], at=[at])
    ledger.commit(file | {"spec": spec, "values": [list(key.bytes), 3723 * 10**6]})
    (task,) = ledger.pyiceberg().scan().plan_files()
    assert task.file.partition[0] in (key, key.bytes)
    assert task.file.partition[1] == 3723 * 10**6
    assert ledger.duckdb_ids(duckdb, f"\"at\" = '{at}'") == [1]


@pytest.mark.parametrize("ledger", ["rest", variant("hadoop")], indirect=True)
def test_a_table_moves_through_specs_and_types(ledger, assert_ids):
    ledger.create(x="int", y="string")
    order = [
        {"source-id": 2, "transform": "identity", "direction": "desc", "null-order": "nulls-last"}
    ]
    plain, first = ledger.data([1], x=[5]), partitioned(ledger, BY_X, [2, 3], x=[-6, -6])
    ledger.commit(plain, first, ledger.deletes((first, 0)), arrangement=arranged(BY_X, order=order))
    assert ledger.metadata()["sort-orders"][-1]["fields"] == order

    wider = edited_schema(ledger, lambda fields: fields[1].update(type="long"))
    large = ledger.data([4], x=[2**40]) | {"spec": BY_X, "values": [2**40]}
    last = partitioned(ledger, BY_BUCKET, [5], x=[-6])
    ledger.commit(large, last, schema=wider, arrangement=arranged(BY_BUCKET, order=order))
    assert_ids([3, 5], "x = -6")
    ledger.commit(merges=True, keeps_rows=True)
    assert_ids([3, 4, 5], "x <> 5")

    # A whole copy, without the column that an earlier spec and the sort order are by.
    narrower = edited_schema(ledger, lambda fields: fields.pop(1))
    ledger.commit(partitioned(ledger, BY_BUCKET, [6]), schema=narrower, removes_all=True)
    assert ledger.metadata()["default-sort-order-id"] == 0
    assert_ids([6], "id > 0")
    again = edited_schema(
        ledger,
        lambda fields: fields.append({"id": 4, "name": "x", "required": False, "type": "string"}),
    )
    ledger.commit(ledger.data([7], x=["new"]), schema=again, arrangement=arranged())
    ledger.open()
    assert_ids([6, 7])


@pytest.mark.parametrize("ledger", [variant("rest"), "hadoop"], indirect=True)
def test_files_outlive_the_column_that_they_were_partitioned_by(ledger, assert_ids):
    ledger.create(x="int")
    old = partitioned(ledger, BY_X, [1, 2, 3, 4], x=[1] * 4)
    ledger.commit(old, ledger.deletes((old, 0)), arrangement=arranged(BY_X))
    new = partitioned(ledger, [{"source-id": 2, "transform": "bucket[4]"}], [5], x=[1])
    narrower = edited_schema(ledger, lambda fields: fields.pop(1))
    ledger.commit(new | {"columns": new["columns"][:1]}, ledger.deletes((old, 1)), schema=narrower)
    ledger.commit(ledger.deletes((old, 2)))
    assert_ids([4, 5], "id > 0")


@pytest.mark.parametrize("ledger", ["rest", variant("hadoop")], indirect=True)
def test_vectors_replace_each_other_and_rows_keep_their_ids(ledger, assert_ids, spark):
    def lineage():
        query = f"select id, _row_id, _last_updated_sequence_number from {ledger.spark_name(spark)}"
        return {row[0]: row[1:] for row in spark.sql(query).collect()}

    ledger.create(x="int")
    old = ledger.data([1, 2, 3])
    ledger.commit(old, ledger.deletes((old, 0)))
    new = partitioned(ledger, BY_X, [4, 5, 6], x=[1, 1, 1])
    first = ledger.vectors((new, [0]), (old, [0, 1]))
    positions = [{"location": file[1]} for file in ledger.live_files() if file[0] == 1]
    ledger.commit(new, first, removed=positions, arrangement=arranged(BY_X, "vector"))
    assert_ids([3, 5, 6])
    before = lineage()
    assert before == {5: (1, 2), 6: (2, 2), 3: (5, 1)}

    ledger.commit(ledger.data([7]), ledger.vectors((new, [0, 1])), removed=first["vectors"][:1])
    ledger.commit(merges=True, keeps_rows=True)
    assert_ids([3, 6, 7])
    assert lineage() == {6: before[6], 3: before[3], 7: (6, 3)}


@pytest.mark.variant
@pytest.mark.parametrize("ledger", ["rest", "hadoop"], indirect=True)
def test_we_go_on_after_spark_upgrades_the_table(ledger, assert_ids, spark):
    ledger.create()
    rows = ledger.data([1, 2, 3])
    ledger.commit(rows)
    name = ledger.spark_name(spark)
    settings = "'format-version' = '3', 'write.delete.mode' = 'merge-on-read'"
    spark.sql(f"alter table {name} set tblproperties({settings})")
    with pytest.raises(LedgerError, match=r"retry: .*format version"):
        ledger.commit(ledger.deletes((rows, 0)))
    spark.sql(f"delete from {name} where id = 2")
    ledger.open()
    ledger.commit(ledger.data([4]), merges=True)
    assert_ids([1, 3, 4])
    (theirs,) = [file[1] for file in ledger.live_files() if file[0] == 1]
    removed = [{"location": theirs, "target": rows["location"]}]
    ledger.commit(ledger.vectors((rows, [0, 1])), removed=removed)
    assert_ids([3, 4])


@pytest.mark.variant
def test_equality_deletes_reach_a_compactions_file_by_its_older_number(ledger, duckdb, spark):
    ledger.create(x="int")
    old = partitioned(ledger, BY_X, [1, 2, 3], x=[1] * 3)
    ledger.commit(old, ledger.data([4, 5]), arrangement=arranged(BY_X, "equality"))
    keys = ledger.keys([2, 3]) | {"spec": BY_X, "values": [1]}
    ledger.commit(keys, ledger.keys([1, 4]), partitioned(ledger, BY_X, [2], x=[1]))
    assert ledger.spark_ids(spark) == ledger.duckdb_ids(duckdb) == [2, 5]
    compacted = partitioned(ledger, BY_X, [1, 2, 3], x=[1] * 3) | {"sequence_number": 1}
    ledger.commit(compacted, removed=[old], keeps_rows=True)
    assert ledger.spark_ids(spark) == ledger.duckdb_ids(duckdb) == [2, 5]
    ledger.commit(merges=True, keeps_rows=True)
    assert ledger.spark_ids(spark) == ledger.duckdb_ids(duckdb) == [2, 5]


@pytest.mark.variant
def test_a_spark_stream_gets_each_row_once_while_manifests_are_merged(ledger, spark, tmp_path):
    ledger.create(merges=True, x="int")
    ids = itertools.count()
    for _ in range(13):
        specs = [BY_X, BY_BUCKET, BY_X, []]
        ledger.commit(*(partitioned(ledger, spec, [next(ids)], x=[1]) for spec in specs))
    assert len(ledger.manifests()) <= 3 * 5
    source = spark.readStream.option("streaming-max-files-per-micro-batch", 7)
    sink = source.table(ledger.spark_name(spark)).writeStream.format("memory").queryName("merged")
    query = sink.option("checkpointLocation", str(tmp_path / "checkpoint")).start()
    query.processAllAvailable()
    query.stop()
    assert sorted(row.id for row in spark.table("merged").collect()) == list(range(next(ids)))


@pytest.mark.variant
def test_sparks_commit_notices_deletes_and_removals_in_merged_manifests(ledger, spark):
    def rewrite_from(snapshot, location):
        table = spark._jvm.org.apache.iceberg.hadoop.HadoopTables().load(ledger.location)
        tasks = table.newScan().useSnapshot(snapshot).planFiles().iterator()
        file = tasks.next().file()
        while file.location() != location:
            file = tasks.next().file()
        table.newRewrite().validateFromSnapshot(snapshot).deleteFile(file).commit()

    ledger.create(merges=True)
    files = [ledger.data([2 * number, 2 * number + 1]) for number in range(3)]
    start = ledger.commit(*files)["snapshot"]
    ledger.commit(ledger.deletes((files[0], 0)), merges=True)
    ledger.commit(removed=files[1:2], merges=True)
    for number in range(6):
        ledger.commit(ledger.data([10 + number]))
    for file, refusal in zip(
        files, ["found new (position )?delete", "Missing required"], strict=False
    ):
        with pytest.raises(Exception, match=refusal):
            rewrite_from(start, file["location"])
    rewrite_from(start, files[2]["location"])
    assert ledger.spark_ids(spark, "id < 10") == [1]


@pytest.mark.parametrize("ledger", ["rest", variant("hadoop")], indirect=True)
def test_snapshots_are_thinned_unless_a_ref_has_moved_to_one(ledger, spark):
    ledger.create()
    ids = [ledger.commit(ledger.data([number]))["snapshot"] for number in range(4)]
    name = ledger.spark_name(spark)
    spark.sql(f"alter table {name} create tag kept as of version {ids[1]}")
    ledger.ask("refresh")
    spark.sql(f"alter table {name} replace tag kept as of version {ids[2]}")
    with pytest.raises(LedgerError, match="conflict"):
        ledger.commit(verb="aside", expired=ids[2:3])

    spark.sql(f"alter table {name} drop tag kept")
    ledger.ask("refresh")
    times = [snapshot["timestamp-ms"] for snapshot in ledger.metadata()["snapshots"]]
    ledger.commit(verb="aside", expired=ids[1:3])
    assert [snapshot["snapshot-id"] for snapshot in ledger.metadata()["snapshots"]] == ids[::3]
    ledger.commit(ledger.data([4]))
    assert ledger.spark_ids(spark) == [0, 1, 2, 3, 4]
    if not ledger.rest:  # A server drops the log before the gap.
        assert ledger.pyiceberg().snapshot_as_of_timestamp(times[0]).snapshot_id == ids[0]
        rows = spark.sql(f"select id from {name} timestamp as of timestamp_millis({times[1]})")
        assert [row.id for row in rows.collect()] == [0]


def test_a_side_commit_whose_reply_is_lost_is_made_once(
    build_dir, tmp_path, rest_server, new_fault_proxy
):
    with contextlib.closing(rest_server.new_catalog(f"file://{tmp_path}")) as catalog:
        proxy = new_fault_proxy("rest", catalog.port)
        with contextlib.closing(LedgerShell(build_dir, tmp_path, proxy.url)) as ledger:
            ledger.create()
            old = ledger.data([1])
            first = ledger.commit(old)["snapshot"]
            rewrite = {"removed": [old], "keeps_rows": True}
            for files, change in (([ledger.data([1])], rewrite), ([], {"expired": [first]})):
                proxy.add(faults.lose_reply(), is_table_commit, times=1)
                ledger.commit(*files, verb="aside", **change)
                ledger.ask("refresh")
            ledger.commit(ledger.data([2]))
            labels = [each["summary"]["operation"] for each in ledger.metadata()["snapshots"]]
            assert labels == ["replace", "append"]
            assert ledger.pyiceberg_ids() == [1, 2]
