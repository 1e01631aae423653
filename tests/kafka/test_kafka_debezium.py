"""Debezium's values and forms, through the broker. No connector runs here.

Oracle's messages are written from the connector's documents, and Avro's by fastavro.
"""

import base64
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from testbed.envelopes import (
    UNAVAILABLE,
    Message,
    PostgresSource,
    decimal,
    logical,
    struct,
    with_schema,
    without_schema,
)

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
VARIABLE = struct("io.debezium.data.VariableScaleDecimal", {"scale": "int32", "value": "bytes"})
POINT = struct("io.debezium.data.geometry.Point", {"x": "double", "y": "double", "srid": "int32"})
# With decimal.handling.mode=string and column.propagate.source.type.
SPELLED_DECIMAL = {
    "type": "string",
    "parameters": {
        f"__debezium.source.column.{name}": value
        for name, value in {"type": "NUMERIC", "length": "12", "scale": "2"}.items()
    },
}
HSTORE = {"type": "map", "keys": {"type": "string"}, "values": {"type": "string", "optional": True}}


def time_type(kind, name):
    return logical(kind, f"io.debezium.time.{name}")


def data_type(kind, name, **parameters):
    return logical(kind, f"io.debezium.data.{name}", **parameters)


def array(items):
    return {"type": "array", "items": items | {"optional": True}}


def b64(data):
    return base64.b64encode(data).decode()


def unscaled(number):
    return b64(number.to_bytes(number.bit_length() // 8 + 1, "big", signed=True))


def days(text):
    return (date.fromisoformat(text) - EPOCH.date()).days


def micros(text):
    return (datetime.fromisoformat(f"{text}Z") - EPOCH) // datetime.resolution


LAST_INSTANT = micros("9999-12-31 23:59:59.999999")
# Each has its schema, a value as it is sent, and its type and its value in the lake.
VALUES = {
    "flag": ("boolean", True, "boolean", True),
    "small": ("int16", -32768, "int", -32768),
    "big": ("int64", -(2**63), "long", -(2**63)),
    "single": ("float", 0.5, "float", (0.5).hex()),
    "nan": ("double", "NaN", "double", "nan"),
    "text": ("string", "é\0😀", "string", "é\0😀"),
    "bytes": ("bytes", b64(b"\0\xff"), "binary", b"\0\xff"),
    "precise": (decimal(12, 2), unscaled(-1250), "decimal(12,2)", Decimal("-12.50")),
    "unsigned": (decimal(20, 0), unscaled(2**64 - 1), "decimal(20,0)", Decimal(2**64 - 1)),
    "wide": (decimal(65, 30), unscaled(-(10**60)), "string", f"-{10**30}.{'0' * 30}"),
    "as_string": (SPELLED_DECIMAL, "-12.50", "decimal(12,2)", Decimal("-12.50")),
    "as_bare_string": ("string", "-12.50", "string", "-12.50"),
    "as_double": ("double", -12.5, "double", (-12.5).hex()),
    "variable": (VARIABLE, {"scale": 3, "value": unscaled(15)}, "string", "0.015"),
    "day": (time_type("int32", "Date"), -1, "date", -1),
    "last_day": (time_type("int32", "Date"), 2146033979, "date", days("9999-12-31")),
    "connect_day": (logical("int32", "org.apache.kafka.connect.data.Date"), 3, "date", 3),
    "iso_day": (time_type("string", "IsoDate"), "2026-01-02Z", "date", days("2026-01-02")),
    "milli_time": (time_type("int32", "Time"), 3723500, "string", "01:02:03.5"),
    "negative_time": (time_type("int64", "MicroTime"), -3020399 * 10**6, "string", "-838:59:59"),
    "nano_time": (time_type("int64", "NanoTime"), 1, "string", "00:00:00.000000001"),
    "zoned_time": (time_type("string", "ZonedTime"), "06:30:00Z", "string", "06:30:00+00"),
    "millis": (time_type("int64", "Timestamp"), -1, "timestamp", -1000),
    "micros": (time_type("int64", "MicroTimestamp"), -1, "timestamp", -1),
    "nanos": (time_type("int64", "NanoTimestamp"), -1000, "timestamp", -1),
    "infinity": (time_type("int64", "MicroTimestamp"), 2**63 - 1, "timestamp", LAST_INSTANT),
    "zoned": (time_type("string", "ZonedTimestamp"), "1970-01-01T05:30:00+05:30", "timestamptz", 0),
    "interval": (time_type("string", "Interval"), "P0Y1M2DT0H0M1.5S", "string", "P1M2DT1.5S"),
    "duration": (time_type("int64", "MicroDuration"), 90 * 10**6, "string", "PT1M30S"),
    "bits": (data_type("bytes", "Bits", length=10), b64(b"\x05"), "string", "0000000101"),
    "enum": (data_type("string", "Enum", allowed="a,b"), "b", "string", "b"),
    "set": (data_type("string", "EnumSet", allowed="a,b"), "a,b", "string", "a,b"),
    "json": (data_type("string", "Json"), '{"b": 1.10}', "string", '{"b": 1.10}'),
    "point": (POINT, {"x": 0.1, "y": 2.0, "srid": None}, "string", "(0.1,2)"),
    "hstore": (HSTORE, {"aa": "1", "b": None}, "string", '"b"=>NULL, "aa"=>"1"'),
    "numbers": (array(decimal(6, 2)), [unscaled(150), None], "list<decimal(6,2)>", (1.5, None)),
    "unknown": (logical("int32", "com.example.Colour"), 7, "int", 7),
}
# Each has its schema, a value as it is sent and as it is in the lake, and the placeholder.
LARGE_VALUES = {
    "text": ("string", "a", "a", UNAVAILABLE),
    "bytes": ("bytes", b64(b"a"), b"a", b64(UNAVAILABLE.encode())),
    "texts": (array({"type": "string"}), ["a"], ("a",), [UNAVAILABLE]),
    "numbers": (array({"type": "int32"}), [1], (1,), list(UNAVAILABLE.encode())),
    "uuids": (
        array(data_type("string", "Uuid")),
        [],
        (),
        ["b68a35a7-17ad-35b3-af2a-ae46edb4545a"],
    ),
    "hstore": (HSTORE, {"a": "1"}, '"a"=>"1"', {UNAVAILABLE: UNAVAILABLE}),
}


def part(cases, index):
    return {name: case[index] for name, case in cases.items()}


def types_of(stream, table):
    return {name: kind.replace(" ", "") for name, kind in stream.lake.table(table).types.items()}


def pretty(schema, payload):
    return json.dumps(with_schema(schema, payload), indent=2)


def reordered(schema, payload):
    return json.dumps(with_schema(schema, payload), sort_keys=True)


@pytest.mark.sanitize
def test_every_converter_gives_the_same_values(stream, registry, pyiceberg):
    def mixed(schema, payload):
        return (with_schema if "op" in payload else registry.converter)(schema, payload)

    converters = {
        "json": with_schema,
        "pretty": pretty,
        "reordered": reordered,
        "avro": registry.converter,
        "mixed": mixed,
    }
    large = {f"large_{name}": case for name, case in LARGE_VALUES.items()}
    source = PostgresSource()
    stream.create_topics(*(f"public.{name}" for name in converters))
    for name, source.converter in converters.items():
        table = source.table(name, {"id": "int64"} | part(VALUES | large, 0))
        row = part(VALUES | large, 1)
        stream.send(
            table.read(row | {"id": 1}),
            table.insert({"id": 2}),
            table.insert(row | {"id": 3}),
            table.update(row | part(large, 3) | {"id": 1}),
            table.change_key({"id": 1}, row | part(large, 3) | {"id": 4}),
            table.delete({"id": 3}),
            source.commit(),
        )

    stream.once()

    full = {"id": 4} | part(VALUES, 3) | part(large, 2)
    for name in converters:
        assert part(VALUES, 2).items() <= types_of(stream, name).items()
        assert stream.records(name) == [dict.fromkeys(full) | {"id": 2}, full], name
    assert stream.records("json", pyiceberg) == stream.records("json")
    assert stream.quarantine() == []

    sums = "variable + 1, wide < 0, t.interval * 2, milli_time + duration, enum, numbers, bits"
    query = "-c", f"select {sums} from avro t where id = 4", "--csv"
    answer = stream.run("query", "--warehouse", stream.options["--warehouse"], *query)
    shown = '1.015,t,2 mons 4 days 00:00:03,01:03:33.5,b,"{1.50,NULL}",0000000101'
    assert answer.expect_success().stdout.splitlines()[1:] == [shown]


ORACLE_COLUMNS = {
    "ID": (VARIABLE, {"scale": 0, "value": unscaled(1)}, "string", "1"),
    "NUMBER_2": ("int8", 99, "int", 99),
    "NUMBER_18": ("int64", 10**18 - 1, "long", 10**18 - 1),
    "INTEGER": (decimal(38, 0), unscaled(10**38 - 1), "decimal(38,0)", Decimal(10**38 - 1)),
    "HUNDREDS": (decimal(20, -2), unscaled(-12), "decimal(22,0)", Decimal(-1200)),
    "FLOAT": (VARIABLE, {"scale": -120, "value": unscaled(15)}, "string", str(15 * 10**120)),
    "PINNED": (VARIABLE, {"scale": 1, "value": unscaled(15)}, "decimal(9,2)", Decimal("1.50")),
    "DATE": (time_type("int64", "Timestamp"), 1000, "timestamp", 10**6),
    "TIMESTAMP_9": (time_type("int64", "NanoTimestamp"), 5000, "timestamp", 5),
    "WITH_ZONE": (
        time_type("string", "ZonedTimestamp"),
        "1969-12-31T13:00:00.000007000-11:00",
        "timestamptz",
        7,
    ),
    "DAY_TO_SECOND": (time_type("double", "MicroDuration"), 9.0e10, "string", "PT25H"),
    "CLOB": ("string", "a", "string", "a"),
    "BLOB": ("bytes", b64(b"b"), "binary", b"b"),
}


def oracle_change(op, before, after, scn, commit_scn):
    source = {
        "version": "3.3.0.Final",
        "connector": "oracle",
        "name": "ora",
        "ts_ms": 1_767_225_600_000,
        "snapshot": "false",
        "db": "ORCLPDB1",
        "schema": "HR",
        "table": "STAFF",
        "txId": f"0a001b00{commit_scn:08x}",
        "scn": str(scn),
        "commit_scn": str(commit_scn),
        "redo_thread": 1,
    }
    kinds = {name: "string" if isinstance(v, str) else "int64" for name, v in source.items()}
    row = struct("ora.HR.STAFF.Value", part(ORACLE_COLUMNS, 0), ["ID"])
    fields = {"before": row, "after": row, "op": "string"}
    fields["source"] = struct("io.debezium.connector.oracle.Source", kinds)
    value = {"before": before, "after": after, "source": source, "op": op}
    key = struct("ora.HR.STAFF.Key", {"ID": VARIABLE}, ["ID"])
    return Message(
        "HR.STAFF",
        with_schema(key, {"ID": (after or before)["ID"]}),
        with_schema(struct("ora.HR.STAFF.Envelope", fields), value),
    )


FLAT_ROW = {"id": 1, "op": "d", "after": "noon", "payload": "{}"}
SHARD = "__dbz__physicalTableIdentifier"


def flattened(topic, converter, row, **added):
    """With no more than an id and no added fields, it is a tombstone."""
    columns = {"id": "int32", "op": "string", "after": "string", "payload": "string"}
    added = {f"__{name}": value for name, value in added.items()}
    columns |= {name: "string" if isinstance(v, str) else "int64" for name, v in added.items()}
    key = converter(struct(f"{topic}.Key", {"id": "int32"}, ["id"]), {"id": row["id"]})
    value = converter(struct(f"{topic}.Value", columns), dict.fromkeys(columns) | row | added)
    return Message(f"public.{topic}", key, value if added or len(row) > 1 else None)


def flattened_changes(form, converter):
    """Each of its tables ends with FLAT_ROW."""
    first, second = FLAT_ROW | {"op": "x"}, FLAT_ROW | {"id": 2}
    for row in (first, second, FLAT_ROW, {"id": 2}):
        yield flattened(f"tombstone_{form}", converter, row)
    for op, row in zip("rcud", (first, second, FLAT_ROW, second), strict=True):
        deleted = str(op == "d").lower()
        yield flattened(f"rewrite_{form}", converter, row, deleted=deleted)
        yield flattened(f"added_{form}", converter, row, deleted=deleted, op=op, source_ts_ms=5)
    yield flattened(f"added_{form}", converter, {"id": 2})


def test_other_forms_and_messages(stream, registry):
    staff = part(ORACLE_COLUMNS, 1)
    other = staff | {"ID": {"scale": 0, "value": unscaled(2)}}
    unread = staff | {"CLOB": UNAVAILABLE, "BLOB": b64(UNAVAILABLE.encode())}
    messages = [
        oracle_change("c", None, other, scn=20, commit_scn=21),
        oracle_change("c", None, staff | {"NUMBER_2": 0}, scn=10, commit_scn=22),
        oracle_change("u", unread | {"NUMBER_2": 0}, unread, scn=23, commit_scn=25),
        oracle_change("d", other, None, scn=24, commit_scn=25),
    ]
    expected = {"HR.STAFF": [part(ORACLE_COLUMNS, 3)]}
    forms = {"json": with_schema, "bare": without_schema, "avro": registry.converter}
    for form, converter in forms.items():
        messages += flattened_changes(form, converter)
        expected |= {f"{mode}_{form}": [FLAT_ROW] for mode in ("tombstone", "rewrite", "added")}

    for key, value in [("1", {"id": 1}), ("2", {"id": 2}), ("1", None)]:
        messages.append(Message("public.plain_key", key, value))
    expected["plain_key"] = [{"id": 2}]

    shards = PostgresSource(without_schema)
    for shard in "abc":
        (insert,) = shards.table(shard, {"id": "int32"}).insert({"id": 1})
        messages.append(Message("public.merged", {"id": 1, SHARD: shard}, insert.value))
    (delete,) = shards.table("b", {"id": "int32"}).delete({"id": 1}, tombstone=False)
    messages.append(Message("public.merged", {"id": 1, SHARD: "b"}, delete.value))

    source = {"connector": "mysql", "db": "shop", "table": "t", "ts_ms": 1}
    messages += [
        Message("beats", {"serverName": "pg"}, {"ts_ms": 1}),
        Message("ddl", {"databaseName": "shop"}, {"source": source, "ddl": "DROP TABLE t"}),
        Message("message", None, {"op": "m", "source": source, "message": {"prefix": "p"}}),
        Message("signals", "pg", {"type": "execute-snapshot", "data": {}}),
    ]
    stream.create_topics(*{message.topic for message in messages})
    stream.send(messages)
    pin, key = {"types": {"PINNED": "decimal(9,2)"}}, {"key": ["id"]}
    stream.configure({"table-options": {"HR.STAFF": pin, "public.plain_key": key}})

    stream.once()

    assert types_of(stream, "HR.STAFF") == part(ORACLE_COLUMNS, 2)
    assert len(stream.lake.mirrors()) == len(expected) + 1
    assert sorted(record[SHARD] for record in stream.records("merged")) == ["a", "c"]
    assert {table: stream.records(table) for table in expected} == expected
    assert stream.quarantine() == []


def test_bad_messages_and_values_are_set_aside_once(stream, registry):
    columns = {"id": "int64", "n": "int32", "at": time_type("int64", "NanoTimestamp")}
    source = PostgresSource()
    table = source.table("t", columns)
    (good,) = table.insert({"id": 1, "n": 1, "at": 1000})
    source.converter = registry.converter
    (avro,) = table.insert({"id": 2, "n": 2, "at": 2000})
    source.converter = with_schema
    payload = good.value["payload"]
    bad = {
        "not JSON": json.dumps(good.value).encode()[:-9],
        "not valid UTF-8": b'{"id":"\xff"}',
        "not an object": b"[1]",
        'its op is "x"': json.dumps(good.value | {"payload": payload | {"op": "x"}}).encode(),
        "its key's columns": b'{"hello":"world"}',
        "--message-format canal-json": b'{"database":"d","table":"t","isDdl":false}',
        "Avro": avro.value[:-3],
        "9999": b"\0" + (9999).to_bytes(4, "big") + avro.value[5:],
    }
    stream.send(good, avro, [good._replace(value=value) for value in bad.values()])
    stream.send(good._replace(key=None, value=b'{"no":"key"}'))
    stream.send(table.insert({"id": 3, "n": "three", "at": 3001}), table.insert({"id": "four"}))

    stream.once()
    stream.send(table.insert({"id": 5}))
    stream.once()

    assert stream.rows("t") == [(1, 1, 1), (2, 2, 2), (3, None, 3), (5, None, None)]
    records = stream.quarantine()
    reasons = {record["original"]: record["reason"] for record in records}
    for reason, value in bad.items():
        assert reason in reasons[value]
    assert b'{"no":"key"}' in reasons
    assert sorted(r["column_name"] for r in records if r["column_name"]) == ["at", "n"]
    assert len(records) == len(bad) + 4


@pytest.mark.variant
def test_avro_asks_for_a_registry(stream, registry):
    stream.send(PostgresSource(registry.converter).table("t", {"id": "int64"}).insert({"id": 1}))
    url = stream.options.pop("--schema-registry")

    stream.start("--once").expect_failure(2, "is Avro", "--schema-registry")

    stream.once("--schema-registry", url)
    assert stream.rows("t") == [(1,)]
    assert stream.quarantine() == []


@pytest.mark.variant
def test_the_truncate_of_a_merged_table_is_set_aside(stream):
    source = PostgresSource(without_schema)
    shards = {name: source.table(name, {"id": "int32"}) for name in ("merged", "other")}
    for name, shard in shards.items():
        (insert,) = shard.insert({"id": 1})
        stream.produce("public.merged", insert.value, {"id": 1, SHARD: name})
    stream.once()
    for shard in shards.values():
        stream.produce("public.merged", shard.truncate()[0].value)
    stream.once()

    assert sorted(stream.rows("merged")) == [(1, "merged"), (1, "other")]
    assert ["truncates one of" in record["reason"] for record in stream.quarantine()] == [True] * 2
