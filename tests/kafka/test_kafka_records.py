"""Plain JSON records, and the types that are inferred for them."""

import datetime
import json
from decimal import Decimal

import pytest

from testbed.comparison import plain_float

NEW_YEAR_US = 1_767_225_600_000_000
NEW_YEAR_DAY = (datetime.date(2026, 1, 1) - datetime.date(1970, 1, 1)).days


@pytest.fixture
def records(stream):
    stream.options["--message-format"] = "json"
    return stream


def produce(stream, topic, *values):
    for value in values:
        stream.produce(topic, value)


def struct(**members):
    return tuple(members.items())


def quarantined(stream):
    return sorted((row["column_name"] or "", row["original_text"]) for row in stream.quarantine())


@pytest.mark.sanitize
def test_types_grow_across_a_restart_and_bad_values_are_kept_once(records, duckdb, pyiceberg):
    produce(
        records,
        "web.clicks",
        {"n": 1, "score": 2, "big": 2**53 + 1, "user": {"name": "a", "tags": []}, "late": None},
        {"n": 2, "big": "many", "user": {"tags": ["x", None]}, "grid": [[1], [], None]},
        "[3]",
        "{not json",
        None,
    )
    records.once()
    produce(
        records,
        "web.clicks",
        {"n": 3, "score": 0.5, "big": 1.25, "late": True, "N": "upper"},
        {"n": 4, "user": {"name": {"b": 1}, "visits": [{"at": 7}, {}]}, "big": 2**64},
        {"schema": {"type": "struct", "fields": []}, "payload": {"n": 5}},
        {"n": 5},
    )
    records.once()

    def expected(no_visits):
        def user(name=None, tags=None, visits=no_visits):
            return struct(name=name, tags=tags, visits=visits)

        visits = (struct(at=7), struct(at=None))
        rows = [
            {"n": 1, "score": plain_float(2.0), "big": 2**53 + 1, "user": user(name="a")},
            {"n": 2, "user": user(tags=("x", None)), "grid": ((1,), (), None)},
            {"n": 3, "score": plain_float(0.5), "big": 1, "late": True, "N_2": "upper"},
            {"n": 4, "user": user(name='{"b":1}', visits=visits), "big": 2**64},
            {"n": 5},
            {"n": 5},
        ]
        blank = dict.fromkeys(["n", "score", "big", "user", "grid", "late", "N_2"])
        return [blank | row for row in rows]

    assert records.records("web.clicks", duckdb) == expected(no_visits=None)
    # PyIceberg rebuilds a list of structs from its offsets alone, which makes a NULL one empty.
    assert records.records("web.clicks", pyiceberg) == expected(no_visits=())
    assert quarantined(records) == [
        ("", "[3]"),
        ("", "{not json"),
        ("big", "1.25"),
        ("big", "many"),
    ]


def test_pins_give_types_and_a_key_keeps_the_last_record(records):
    types = {"at": "timestamptz", "day": "date", "price": "decimal(9,2)", "extra": "string"}
    options = {
        "shop.sales": {"types": types, "partition": "days(at)"},
        "shop.stock": {"key": ["sku"]},
    }
    records.configure({"table-options": options})
    produce(
        records,
        "shop.sales",
        {"n": 1, "price": 12.5, "extra": {"k1": [1]}},
        {"n": 2, "at": "2026-01-01T01:00:00+01:00", "day": "2026-01-01", "price": "0.10"},
        {"n": 3, "at": NEW_YEAR_US // 1000, "day": NEW_YEAR_DAY, "price": "free"},
    )
    produce(records, "shop.stock", {"sku": "a", "left": 2}, {"left": 9}, {"sku": "a", "left": 1})
    records.once()

    assert [[row[name] for name in types] for row in records.records("shop.sales")] == [
        [None, None, Decimal("12.50"), '{"k1":[1]}'],
        [NEW_YEAR_US, NEW_YEAR_DAY, Decimal("0.10"), None],
        [NEW_YEAR_US, NEW_YEAR_DAY, None, None],
    ]
    assert records.rows("shop.stock") == [("a", 1)]
    assert quarantined(records) == [("", '{"left":9}'), ("price", "free")]


@pytest.mark.variant
def test_a_new_pin_recasts_the_rows_or_replays_the_topic(records):
    produce(records, "web.recast", {"n": 1, "code": 7})
    produce(records, "web.replayed", {"n": 1, "at": NEW_YEAR_US})
    records.once()
    records.delete_records("web.recast", 1)
    options = {
        "web.recast": {"types": {"code": "string"}},
        "web.replayed": {"types": {"at": "timestamp"}},
    }
    records.configure({"table-options": options})
    produce(records, "web.recast", {"n": 2, "code": "x"})
    produce(records, "web.replayed", {"n": 2, "at": "2026-01-01 00:00:01"})
    records.once()

    assert records.rows("web.recast") == [(1, "7"), (2, "x")]
    assert records.rows("web.replayed") == [(1, NEW_YEAR_US), (2, NEW_YEAR_US + 1_000_000)]
    assert records.lake.table("web.replayed").types["at"] == "timestamp"
    assert records.quarantine() == []


@pytest.mark.variant
def test_a_change_log_of_records_has_an_insert_for_each(records, duckdb):
    produce(records, "web.clicks", {"n": 1, "o": {"a": 1}}, {"n": 2, "o": {"b": "x"}})
    records.once("--mode", "append")

    log = duckdb.read(records.lake.load(("web",), "clicks_changes")).records()
    assert sorted((row["n"], row["_op"], row["o"]) for row in log) == [
        (1, "I", struct(a=1, b=None)),
        (2, "I", struct(a=None, b="x")),
    ]


@pytest.mark.variant
def test_a_pin_and_a_replay_bring_in_a_record_that_had_too_many_members(records):
    wide = {f"k{number}": number for number in range(2001)}
    produce(records, "web.clicks", {"n": 1}, {"n": 2, "note": "kept", "by_id": wide})
    records.once()
    assert records.rows("web.clicks") == [(1,)]
    assert "more than 2000" in records.quarantine()[0]["reason"]

    records.configure({"table-options": {"web.clicks": {"types": {"by_id": "string"}}}})
    records.once()
    records.resync("--table", "web.clicks").expect_success()
    text = json.dumps(wide, separators=(",", ":"))
    assert records.records("web.clicks") == [
        {"n": 1, "note": None, "by_id": None},
        {"n": 2, "note": "kept", "by_id": text},
    ]
