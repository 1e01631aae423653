"""The least that a person might type into a console producer, and the slips that come with it."""

import json
from collections import Counter

import pytest

TSO = 463267587686400003


def envelope(op, row, lsn, **changes):
    source = {"table": "pet", "snapshot": "false", "lsn": lsn, "sequence": f'["900","{lsn}"]'}
    rows = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
    return (
        rows | {"op": op, "ts_ms": 1767225600420, "transaction": None, "source": source} | changes
    )


def canal(table, k, **changes):
    return {
        "id": 0,
        "database": "zoo",
        "table": table,
        "pkNames": ["k"],
        "isDdl": False,
        "type": "INSERT",
        "es": 1767225600000,
        "ts": 1767225600420,
        "sql": "",
        "sqlType": {"k": 4},
        "mysqlType": {"k": "int"},
        "old": None,
        "data": [{"k": k}],
        "_tidb": {"commitTs": TSO},
    } | changes


WATERMARK = {"isDdl": False, "type": "TIDB_WATERMARK", "_tidb": {"watermarkTs": TSO + 1}}
NO_OBJECTS = {
    "text": b"hello",
    "cut": b'{"before":null,"after":{"k":',
    "empty": b"",
    "binary": b"\xff\xfe\x01",
    "zero": b"\0garbage",
    "array": b"[1]",
    "number": b"7",
    "two": b'{"k":1}{"k":2}',
    "deep": b"[" * 100_000,
}
STRAYS = {"stray": {"hello": "world"}, "bare": {}}
NO_ENVELOPES = {
    "op": envelope("x", {"k": 9}, 1),
    "no_op": {"after": {"k": 9}, "source": {"table": "pet"}},
    "only_op": {"op": "c"},
    "no_row": envelope("c", None, 1),
    "text_row": envelope("c", "k", 1),
    "empty_row": envelope("c", {}, 1),
    "empty_old_row": envelope("d", {}, 1),
    "no_old_row": envelope("d", None, 1),
    "schema": {"schema": {"type": "struct"}, "payload": 7},
    "canal": canal("pet", "9"),
    "no_columns": {"schema": {"type": "struct", "fields": []}, "payload": {"k": 9}},
}


def spell(value):
    return value if isinstance(value, bytes) else json.dumps(value, separators=",:").encode()


def check(stream, space, bad, rows):
    """Each topic has its bad message first, and once more among the good ones."""
    stream.once()
    stream.once()
    found = {name: sorted(stream.records(f"{space}.{name}"), key=str) for name in bad}
    assert found == dict.fromkeys(bad, rows)
    assert Counter(r["original"] for r in stream.quarantine()) == Counter(
        2 * [spell(value) for value in bad.values()]
    )


@pytest.mark.variant
@pytest.mark.parametrize("has_keys", [True, False])
def test_debezium(stream, has_keys):
    bad = NO_OBJECTS | STRAYS | NO_ENVELOPES
    stream.create_topics(*(f"zoo.{name}" for name in bad))
    for name, value in bad.items():
        stream.produce(f"zoo.{name}", value)
        for lsn, (op, k) in enumerate([("r", 1), ("c", 2), ("c", 3), ("d", 2)], 880):
            if k == 3:
                stream.produce(f"zoo.{name}", value)
            stream.produce(
                f"zoo.{name}", envelope(op, {"k": k}, lsn), {"k": k} if has_keys else None
            )
    check(stream, "zoo", bad, [{"k": 1}, {"k": 3}])


@pytest.mark.variant
def test_a_bad_key_does_not_stop_a_table(stream):
    keys = {"nested": {"k": {"a": 1}}, "null": {"k": None}, "cut": b'{"k":'}
    stream.create_topics(*(f"zoo.{name}" for name in keys))
    rows = keys | {"cut": {"k": 9}}
    bad = {name: envelope("c", row, 1, source=None) for name, row in rows.items()}
    for name, key in keys.items():
        for k in 1, 3:
            stream.produce(f"zoo.{name}", bad[name], key)
            stream.produce(f"zoo.{name}", envelope("c", {"k": k}, 880 + k), {"k": k})
    check(stream, "zoo", bad, [{"k": 1}, {"k": 3}])

    for key in None, b"text", {"other": 1}:
        stream.produce("zoo.null", envelope("c", {"k": 4}, 890, source=None), key)
    stream.produce("zoo.null", {"hello": "world"}, b"text")
    stream.produce("zoo.null", envelope("c", {"k": 5}, 891), {"k": 5})
    stream.once()
    assert stream.rows("zoo.null") == [(1,), (3,), (5,)]
    assert len(stream.quarantine()) == 2 * len(bad) + 4


@pytest.mark.variant
def test_canal_json(stream):
    stream.options["--message-format"] = "canal-json"
    changes = {
        "kind": {"type": "UPSERT"},
        "no_row": {"data": None},
        "no_types": {"mysqlType": None},
        "no_time": {"_tidb": {}},
        "other_key": {"pkNames": ["id"]},
        "no_statement": {"isDdl": True},
    }
    bad = NO_OBJECTS | STRAYS | {"debezium": envelope("c", {"k": 9}, 1)}
    bad |= {name: canal(name, "9", **change) for name, change in changes.items()}
    bad |= {"bad_key": canal("bad_key", None)}
    stream.create_topics(*bad)
    for name, value in bad.items():
        for message in value, canal(name, "1"), value, canal(name, "3"), WATERMARK:
            stream.produce(name, message)
    check(stream, "zoo", bad, [{"k": 1}, {"k": 3}])


@pytest.mark.variant
def test_records(stream):
    stream.options["--message-format"] = "json"
    stream.create_topics(*(f"zoo.{name}" for name in NO_OBJECTS))
    for name, value in NO_OBJECTS.items():
        for message in value, {"k": 1}, value, {"k": 3}:
            stream.produce(f"zoo.{name}", message)
    check(stream, "zoo", NO_OBJECTS, [{"k": 1}, {"k": 3}])
