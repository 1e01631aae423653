"""Debezium's events take effect in the order of the database's log, and once."""

import random
from collections import Counter

import pytest

from testbed.envelopes import UNAVAILABLE, PostgresSource, without_schema

COLUMNS = {"id": "int64", "note": "string"}


def postgres(commit, own):
    sequence = f'["{commit}","{own}"]'
    return {"connector": "postgresql", "txId": commit, "lsn": own, "sequence": sequence}


def mysql(commit, own):
    """A binlog is in the order of the commits, and its positions fall with each new file."""
    place = {"file": f"binlog.{commit:06}", "pos": 4 + own, "row": 0}
    return {"connector": "mysql", "server_id": 1, "gtid": f"3e11fa47-71ca:{commit}"} | place


def oracle(commit, own):
    place = {"commit_scn": str(commit), "scn": str(own), "rs_id": hex(own)}
    return {"connector": "oracle", "txId": f"0a{commit:x}"} | place


def history(position):
    """Each is (commit, the change's own position, op, id, note). The clock steps back too."""
    changes = [
        (1000, 500, "c", 1, "first"),
        (1000, 510, "c", 2, "gone"),
        (1010, 400, "d", 1, None),
        (1020, 300, "c", 1, "second"),
        (1020, 700, "u", 1, "newest"),
        (1030, 200, "d", 2, None),
        (1040, 100, "c", 3, "began first"),
    ]
    messages = []
    for commit, own, op, key, note in changes:
        row = {"id": key, "note": note}
        names = {"name": "db", "db": "shop", "schema": "shop", "table": position.__name__}
        source = names | position(commit, own) | {"ts_ms": 9000 - commit}
        images = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
        messages.append(({"id": key}, images | {"source": source, "op": op}))
        if op == "d":
            messages.append(({"id": key}, None))
    return messages


@pytest.mark.sanitize
def test_falling_positions_lose_no_row_and_resent_events_bring_none_back(stream):
    positions = [postgres, mysql, oracle]
    stream.create_topics(*(f"shop.{position.__name__}" for position in positions), partitions=2)

    def send(part):
        for position in positions:
            for key, value in history(position)[part]:
                stream.produce(f"shop.{position.__name__}", value, key, partition=key["id"] % 2)

    # The first old event is a tombstone; the last, an old version. Then again after a restart.
    for parts in [slice(None), slice(3, 5)], [slice(0, 5)]:
        for part in parts:
            send(part)
        stream.once()
        for position in positions:
            assert stream.rows(f"shop.{position.__name__}") == [(1, "newest"), (3, "began first")]


@pytest.mark.variant
def test_a_late_truncate_and_a_change_of_key_across_partitions(stream):
    source = PostgresSource()
    orders = source.table("orders", COLUMNS)
    stream.create_topics(orders.topic, partitions=3)
    old = orders.insert({"id": 1, "note": "old"})
    late = orders.insert({"id": 2, "note": "late"})
    truncate = orders.truncate() + source.commit()
    new = orders.insert({"id": 3, "note": "toasted"}) + source.commit()
    *deletion, creation = orders.change_key({"id": 3}, {"id": 4, "note": UNAVAILABLE})

    stream.send(old, new, partition=0)
    stream.once()
    assert stream.rows(orders.topic) == [(1, "old"), (3, "toasted")]

    stream.send(truncate, partition=1)
    stream.send(creation, partition=1)
    process = stream.start()
    stream.wait_for_rows(process, orders.topic, [(3, "toasted")])
    process.kill()

    stream.send(late, truncate, partition=2)
    stream.send(deletion, partition=0)
    stream.once()
    assert stream.rows(orders.topic) == [(4, "toasted")]


def make_transfers(source, tables, count):
    """Each transaction adds rows whose amounts come to nothing."""
    draw = random.Random(1)
    messages = []
    for number in range(count):
        amounts = [draw.randrange(1, 100) for _ in range(draw.randrange(1, 4))]
        for index, amount in enumerate(amounts):
            messages += tables[0].insert({"id": 10 * number + index, "amount": -amount})
        messages += tables[1].insert({"id": number, "amount": sum(amounts)}) + source.commit()
    return messages


def open_ledger(stream, partitions):
    source = PostgresSource(without_schema, transactions=True)
    columns = {"id": "int64", "amount": "int64"}
    tables = [source.table(name, columns) for name in ("debits", "credits")]
    stream.create_topics("transaction", *(table.topic for table in tables), partitions=partitions)
    return source, tables


def totals(stream):
    return [sum(row[1] for row in stream.rows(f"public.{t}")) for t in ("debits", "credits")]


def test_a_transaction_that_has_not_ended_stays_out(stream):
    source, tables = open_ledger(stream, partitions=1)
    messages = make_transfers(source, tables, 2)
    *_, credit, end = messages

    stream.send(messages[:-2])
    stream.once()
    first = totals(stream)
    assert sum(first) == 0

    stream.send(end)
    stream.once()
    assert totals(stream) == first

    stream.send(credit, end)
    stream.once()
    assert sum(totals(stream)) == 0
    assert len(stream.rows("public.credits")) == 2


@pytest.mark.variant
def test_every_checkpoint_holds_whole_transactions(stream):
    source, tables = open_ledger(stream, partitions=3)
    messages = make_transfers(source, tables, 600)
    credits = [tuple(m.value["after"].values()) for m in messages if m.topic == "public.credits"]
    draw = random.Random(2)
    flags = ("--commit-interval", "50ms")
    process = stream.start(*flags)

    for step, start in enumerate(range(0, len(messages), 101)):
        resent = draw.randrange(min(start, 150)) if step % 3 == 2 else 0
        stream.send(messages[start - resent : start + 101])
        ended = sum(m.value.get("status") == "END" for m in messages[: start + 101])
        stream.wait_for_rows(process, "public.credits", credits[:ended])
        if step == 13:
            process.kill()
            assert process.records("warn") == []
            process = stream.start(*flags)
    assert process.stop().records("warn") == []

    sums = Counter()
    for row in stream.checkpoints():
        table = stream.lake.table(row["table_name"])
        sums[row["checkpoint"]] += sum(
            r[1] for r in stream.reader.read(table, row["snapshot_id"]).rows
        )
    assert len(sums) > 20
    assert set(sums.values()) == {0}
