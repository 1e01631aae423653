"""A change that Iceberg cannot read old files under has the rows written again."""

from decimal import Decimal

import pytest

from testbed.cloud_lakes import backends
from testbed.comparison import plain_float
from testbed.envelopes import PostgresSource, decimal, logical
from testbed.readers import Filter
from testbed.tampering import lose
from testbed.variants import variant

DATE = logical("int32", "io.debezium.time.Date")
TIMESTAMP = logical("int64", "io.debezium.time.MicroTimestamp")
DAY_US = 86_400_000_000
UNEVEN = 2**53 + 1
FIRST_TSO = 1_767_225_600_000 << 18


def recast_twice_in_a_round(stream, deletes, readers):
    """The key, the partitions and the order are all of columns that change."""
    stream.options |= {"--deletes": deletes, "--partition": "*=day(at),bucket(id,2)"}
    stream.options["--commit-interval"] = "1m"
    if deletes == "equality":
        stream.options["--partition"] = "*=bucket(id,2)"
    columns = {"id": "int32", "at": DATE, "n": "int64", "price": decimal(5, 1)}
    table = PostgresSource().table("t", columns)
    stream.send(*(table.insert({"id": n, "at": n, "n": n, "price": "Dw=="}) for n in range(1, 6)))
    stream.send(table.update({"id": 2, "at": 2, "n": UNEVEN}))
    stream.once()
    stream.send(table.delete({"id": 1}))
    stream.once()
    old_snapshot = stream.lake.table("t").snapshot_ids[-1]

    stream.send(table.delete({"id": 3}), table.insert({"id": 6, "at": -1, "n": 6}))
    table.columns |= {"at": TIMESTAMP, "n": "double", "price": decimal(9, 3)}
    stream.send(table.insert({"id": 7, "at": 7, "n": 0.5}))
    table.columns["id"] = "string"
    stream.send(table.delete({"id": "4"}))
    stream.once()
    stream.send(table.update({"id": "7", "at": 8, "n": 0.25}))
    stream.once()

    lake = stream.lake.table("t")
    price = Decimal("1.5")
    assert lake.types == {"id": "string", "at": "timestamp", "n": "double", "price": "decimal(9,3)"}
    assert lake.partitioning[-1] == "bucket[2](id)"
    for reader in readers:
        assert sorted(reader.read(lake).rows) == [
            ("2", 2 * DAY_US, plain_float(2.0**53), None),
            ("5", 5 * DAY_US, plain_float(5.0), price),
            ("6", -DAY_US, plain_float(6.0), None),
            ("7", 8, plain_float(0.25), None),
        ], reader.name
        assert reader.matching_ids(lake, [Filter("id", "=", "5")]) == [["5"]], reader.name
        old_rows = [(2, 2, UNEVEN, None), *((n, n, n, price) for n in (3, 4, 5))]
        assert sorted(reader.read(lake, old_snapshot).rows) == old_rows, reader.name
    (kept,) = stream.quarantine()
    assert (kept["key"], kept["column_name"]) == ('{"id":"2"}', "n")
    assert kept["original_text"] == str(UNEVEN)


@pytest.mark.sanitize
@backends("folder", soak=["rest", "glue"])
@pytest.mark.parametrize(
    "deletes", ["position", variant("vector"), variant("equality"), variant("copy-on-write")]
)
def test_new_types_keep_the_rows_and_the_old_snapshots(stream, deletes, duckdb, pyiceberg):
    readers = [duckdb] if deletes == "equality" else [duckdb, pyiceberg]
    recast_twice_in_a_round(stream, deletes, readers)


@pytest.mark.soak
@pytest.mark.parametrize("deletes", ["position", "vector"])
def test_spark_reads_a_recast_table(stream, deletes, spark_reader):
    recast_twice_in_a_round(stream, deletes, [spark_reader])


@pytest.mark.variant
def test_a_key_is_never_rounded(stream):
    table = PostgresSource().table("t", {"id": "int64"})
    stream.send(table.insert({"id": UNEVEN}), table.insert({"id": UNEVEN - 1}))
    stream.once()
    table.columns["id"] = "double"
    stream.send(table.insert({"id": 0.5}))

    process = stream.start("--once")
    process.wait_until(lambda: "cannot hold" in process.log, "the refusal")

    assert stream.rows("t") == [(UNEVEN - 1,), (UNEVEN,)]


@pytest.mark.variant
def test_a_table_outlives_the_column_that_it_is_partitioned_by(stream, pyiceberg):
    stream.options["--partition"] = "public.t=region"
    table = PostgresSource().table("t", {"id": "int32", "region": "string"})
    stream.send(table.insert({"id": 1, "region": "north"}))
    stream.once()
    stream.delete_records("public.t", 1)
    del table.columns["region"]
    stream.send(table.insert({"id": 2}))

    assert "no longer arranged" in stream.once().log

    assert stream.lake.table("t").partitioning == []
    assert stream.records("t", pyiceberg) == stream.records("t") == [{"id": 1}, {"id": 2}]


@pytest.mark.variant
@pytest.mark.parametrize("is_running", [False, True])
def test_a_recast_does_not_hide_what_another_engine_did(stream, is_running):
    table = PostgresSource().table("t", {"id": "int32", "n": "int32"})
    stream.send(table.insert({"id": 1, "n": 1}), table.insert({"id": 2, "n": 2}))
    process = stream.start()
    stream.wait_for_rows(process, "t", [(1, 1), (2, 2)])
    if not is_running:
        process.stop()
    lose(stream, "t", "id == 1")
    table.columns["n"] = "string"
    stream.send(table.insert({"id": 3, "n": "three"}))

    process = process if is_running else stream.start()
    process.wait_until(lambda: (3, "three") in stream.rows("t"), "the new row")

    assert process.stop().said("another engine has changed the rows")
    assert {(2, "2"), (3, "three")} <= set(stream.rows("t"))
    assert "walberg.altered-by" in stream.lake.table("t").properties


def test_a_new_column_gets_its_default_in_the_mirror_alone(stream, pyiceberg):
    stream.options |= {"--message-format": "canal-json", "--mode": "both"}
    names = {"database": "shop", "table": "t"}
    insert = names | {"type": "INSERT", "isDdl": False, "pkNames": ["id"]}
    alter = names | {"type": "ALTER", "isDdl": True}
    messages = [
        insert | {"mysqlType": {"id": "int"}, "data": [{"id": "1"}]},
        alter | {"sql": "ALTER TABLE t ADD COLUMN n INT NOT NULL DEFAULT 7"},
        insert | {"mysqlType": {"id": "int", "n": "int"}, "data": [{"id": "2", "n": "8"}]},
    ]
    for tso, message in enumerate(messages, FIRST_TSO):
        stream.produce("t", message | {"es": tso >> 18, "_tidb": {"commitTs": tso}})
    stream.produce(
        "t", {"type": "TIDB_WATERMARK", "isDdl": False, "_tidb": {"watermarkTs": FIRST_TSO + 9}}
    )

    stream.once()

    assert stream.records("shop.t", pyiceberg) == [{"id": 1, "n": 7}, {"id": 2, "n": 8}]
    log = stream.reader.read(stream.lake.load(("shop",), "t_changes"))
    assert sorted((row["id"], row["n"]) for row in log.records()) == [(1, None), (2, 8)]
