"""A table's columns follow Debezium's messages, in whatever order the partitions are read."""

from decimal import Decimal

import pytest

from testbed.envelopes import UNAVAILABLE, PostgresSource, decimal, without_schema

EXIT_DECISION = 3


def test_changes_of_schema_over_several_partitions(stream, duckdb, pyiceberg):
    source = PostgresSource()
    first = {"id": "int32", "name": "string", "gone": "int32", "n": "int32", "seen": "boolean"}
    table = source.table("t", first | {"price": decimal(6, 2)})
    stream.create_topics(table.topic, partitions=3)

    def insert(number, **row):
        return table.insert({"id": number} | row) + source.commit()

    old = {"gone": 5, "n": 1, "seen": True, "price": "BOI="}
    stream.send(insert(1, name="a", **old), partition=0)
    late = insert(2, name="b", **old)
    table.columns = {"title" if name == "name" else name: kind for name, kind in first.items()}
    table.columns["price"] = decimal(6, 2)
    stream.send(insert(3, title="c", **old), partition=0)
    del table.columns["gone"]
    table.columns |= {"id": "int64", "n": "string", "seen": "int32", "price": decimal(6, 4)}
    table.columns["extra"] = {"type": "int32", "default": 7}
    stream.send(insert(2**40, title="d", n="x", seen=9, price="AQ==", extra=7), partition=0)
    process = stream.once()
    assert process.said('"extra" has a default')
    assert process.said('kept in "seen_old"')

    stream.send(late, partition=2)
    stream.once()
    price = Decimal("12.5")
    for reader in duckdb, pyiceberg:
        found = reader.read(stream.lake.table("public.t"))
        assert found.columns == ["id", "title", "n", "seen", "price", "extra", "seen_old"]
        assert sorted(found.rows) == [
            (1, "a", "1", None, price, None, True),
            (2, "b", "1", None, price, None, True),
            (3, "c", "1", None, price, None, True),
            (2**40, "d", "x", 9, Decimal("0.0001"), 7, None),
        ]
    assert stream.quarantine() == []


def test_without_schemas_pins_read_the_wire_and_the_placeholder_is_filled(stream):
    types = {"price": "decimal(9,2)", "at": "timestamp", "raw": "binary"}
    stream.configure({"table-options": {"public.t": {"types": types}}})
    source = PostgresSource(without_schema)
    table = source.table("t", dict.fromkeys(["id", "text", "n", *types], "string"))
    row = {"id": 1, "text": "long", "n": 1, "price": "BOI=", "at": 10**15, "raw": "AP8="}
    stream.send(table.insert(row), table.insert({"id": 2}), source.commit())
    stream.once()
    changed = row | {"id": 3, "text": UNAVAILABLE, "n": 2**70}
    stream.send(table.change_key({"id": 1}, changed), table.delete({"id": 2}), source.commit())
    stream.once()

    assert stream.rows("public.t") == [(3, "long", 2**70, Decimal("12.50"), 10**15, b"\x00\xff")]
    assert stream.quarantine() == []


@pytest.mark.variant
@pytest.mark.parametrize("key", ["id", "code"])
def test_another_key_halts_the_table_until_one_is_named(stream, key):
    source = PostgresSource()
    table = source.table("t", {"id": "int32", "code": "string"})
    stream.send(table.insert({"id": 1, "code": "a"}), source.commit())
    stream.once()
    table.key = ["code"]
    stream.send(table.insert({"id": 2, "code": "b"}), source.commit())
    stream.start("--once").expect_failure(EXIT_DECISION, r"is now \[code\]", "set `key`")

    stream.configure({"table-options": {"public.t": {"key": [key]}}})
    stream.once()
    assert stream.rows("public.t") == [(1, "a"), (2, "b")]
    assert stream.lake.table("public.t").key == {key}


@pytest.mark.variant
def test_a_keyless_delete_that_misses_its_row_is_told(stream):
    source = PostgresSource()
    table = source.table("t", {"n": "int32"}, key=[])
    stream.send(table.insert({"n": 1}), table.insert({"n": 2}), source.commit())
    stream.send(table.delete({"n": 2}), source.commit())
    assert not stream.once().said("found no row")

    table.columns["extra"] = {"type": "int32", "default": 7}
    stream.send(table.delete({"n": 1, "extra": 7}), source.commit())
    process = stream.once()

    assert process.said("as the table has no key", "warn")
    assert process.said("1 updates or deletes found no row of public.t", "warn")
