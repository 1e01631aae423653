"""Events with few members in `source`, which are sent again or come late."""

import time

import pytest

NOW_MS = 1767225600000
POSITIONS = {
    "sequence": lambda n: {"lsn": n, "sequence": f'["900","{n}"]'},
    "own_ids": lambda n: {"lsn": n, "sequence": f'["900","{n}"]', "txId": n},
    "binlog": lambda n: {"file": "binlog.000003", "pos": n, "row": 0},
    "commit_scn": lambda n: {"scn": str(100 - n), "commit_scn": str(n)},
}
UNORDERED = {"lsn": lambda n: {"lsn": 100 - n}, "scn": lambda n: {"scn": str(100 - n)}}
HISTORY = [("c", 1, "first"), ("c", 2, "gone"), ("d", 1, None), ("c", 1, "second"), ("d", 2, None)]


def send(stream, table, part, late_ms=0):
    for n, (op, k, v) in list(enumerate(HISTORY, 10))[part]:
        source = {"table": table, "ts_ms": NOW_MS + late_ms} | (POSITIONS | UNORDERED)[table](n)
        image = {"before" if op == "d" else "after": {"k": k, "v": v}}
        stream.produce(f"zoo.{table}", image | {"op": op, "source": source}, {"k": k})
        if op == "d":
            stream.produce(f"zoo.{table}", None, {"k": k})


def contents(stream, tables):
    return {table: stream.rows(f"zoo.{table}") for table in tables}


@pytest.mark.variant
def test_only_evidence_of_another_log_brings_an_old_version_back(stream):
    stream.create_topics(*(f"zoo.{table}" for table in POSITIONS))
    for part, late_ms, doubted in (slice(5), 0, 0), (slice(3), 0, 0), (slice(2, 3), 5000, 1):
        for table in POSITIONS:
            send(stream, table, part, late_ms)
            stream.produce(f"zoo.{table}", None, {"k": 1})
        assert "does not go on" not in stream.once().log
        assert contents(stream, POSITIONS) == {table: [(1, "second")] for table in POSITIONS}
        reasons = [record["reason"] for record in stream.quarantine()]
        assert ["take a new snapshot" in r for r in reasons] == [True] * doubted * len(POSITIONS)

    for table in POSITIONS:
        send(stream, table, slice(1), 61_000)
    assert stream.once().log.count("does not go on") == len(POSITIONS)
    assert contents(stream, POSITIONS) == {table: [(1, "first")] for table in POSITIONS}
    assert len(stream.quarantine()) == len(POSITIONS)


@pytest.mark.variant
def test_with_no_order_a_replay_ends_right(stream):
    for part in slice(5), slice(2, 5):
        for table in UNORDERED:
            send(stream, table, part)
            stream.produce(f"zoo.{table}", None, {"k": 1})
        stream.once()
        assert contents(stream, UNORDERED) == {table: [(1, "second")] for table in UNORDERED}


def transaction(number, tables):
    """Its BEGIN, an insert into each table, and its END."""
    shares = [{"data_collection": f"zoo.{t}", "event_count": tables.count(t)} for t in set(tables)]
    end = {"status": "END", "event_count": len(tables), "data_collections": shares}
    messages = [("transaction", {"status": "BEGIN", "id": f"{number}:1"}, None)]
    for order, table in enumerate(tables, 1):
        k = 10 * number + order
        source = {"schema": "zoo", "table": table, "lsn": k, "sequence": f'["{number}","{k}"]'}
        block = {"id": f"{number}:{k}", "total_order": order}
        value = {"op": "c", "after": {"k": k}, "source": source, "transaction": block}
        messages.append((f"zoo.{table}", value, {"k": k}))
    return [*messages, ("transaction", end | {"id": f"{number}:99"}, None)]


@pytest.mark.variant
@pytest.mark.parametrize("late", [2, 3, 4, 5], ids=["second", "other", "new_topic", "end"])
def test_nothing_of_a_transaction_shows_before_all_has_come(stream, late):
    stream.create_topics("transaction", "zoo.a", "zoo.b")
    messages = transaction(2, ["a", "a", "b", "c"])
    held = messages.pop(late)
    for message in transaction(1, ["a", "b"]) + messages:
        stream.produce(*message)
    before = {"a": [(11,)], "b": [(12,)]}

    stream.once()
    assert contents(stream, before) == before
    process = stream.start("--commit-interval", "50ms")
    time.sleep(4)
    assert contents(stream, before) == before

    stream.produce(*held)
    stream.wait_for_rows(process, "zoo.a", [(11,), (21,), (22,)])
    assert process.stop().records("warn") == []
    assert contents(stream, "bc") == {"b": [(12,), (23,)], "c": [(24,)]}


def test_rows_of_one_binlog_event_come_once_however_often_the_connector_restarts(stream):
    def send_rows(run, position, rows):
        for row in rows:
            source = {"file": "binlog.000003", "pos": position, "row": row, "ts_ms": NOW_MS}
            value = {"op": "c", "after": {"at": position}, "source": source}
            stream.produce("zoo.keyless", value, headers={"__debezium.context.runId": run})

    send_rows("a", 10, [0, 1, 2])
    send_rows("b", 10, [0, 1, 2, 3])
    stream.once()
    send_rows("c", 10, [2, 3, 4])
    send_rows("d", 10, [5])
    # A compressed transaction of three statements, which insert the same.
    send_rows("d", 20, [0, 0, 0])
    stream.once()
    assert stream.rows("zoo.keyless") == [(10,)] * 6 + [(20,)] * 3
