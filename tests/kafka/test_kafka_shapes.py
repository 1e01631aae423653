"""Kinds of delete, partitions and maintenance work with Kafka as they do with Postgres."""

import random

import pytest

from testbed.arranging import KINDS
from testbed.envelopes import UNAVAILABLE, PostgresSource

COLUMNS = {"id": "int64", "shard": "int32", "large": "string"}


class Table:
    """Random changes, among them changes of key and values that are left out."""

    def __init__(self):
        self.rows = {}
        self._dice = random.Random(8)
        self._source = PostgresSource()
        self._table = self._source.table("t", COLUMNS)

    def _change(self):
        key, other = self._dice.sample(range(200), 2)
        row = {"id": key, "shard": self._dice.randrange(3), "large": UNAVAILABLE}
        if key not in self.rows:
            self.rows[key] = (key, row["shard"], f"large {self._source.lsn}")
            return self._table.insert(row | {"large": self.rows[key][2]})
        large = self.rows.pop(key)[2]
        if self._dice.random() < 0.2:
            return self._table.delete({"id": key})
        if other in self.rows or self._dice.random() < 0.7:
            self.rows[key] = (key, row["shard"], large)
            return self._table.update(row)
        self.rows[other] = (other, row["shard"], large)
        return self._table.change_key({"id": key}, row | {"id": other})

    def transaction(self):
        return [message for _ in range(40) for message in self._change()] + self._source.commit()


@pytest.mark.parametrize(
    "kind",
    [kind if kind == "vector" else pytest.param(kind, marks=pytest.mark.variant) for kind in KINDS],
)
def test_a_partitioned_table_stays_equal_while_it_is_maintained(stream, pyiceberg, kind):
    table = Table()
    stream.create_topics("public.t", partitions=3)
    term = "bucket(id,3)" if kind == "equality" else "shard"
    stream.options |= {"--deletes": kind, "--partition": f"public.t={term}"}
    sync = stream.start("--commit-interval", "20ms")

    def change_until_compacted():
        messages = table.transaction()
        stream.send(messages, messages[len(messages) // 2 :])
        stream.wait_for_rows(sync, "public.t", sorted(table.rows.values()))
        return stream.lake.table("public.t").compactions or kind == "copy-on-write"

    for _ in range(3):
        sync.wait_until(change_until_compacted, "a compaction")
    sync.stop()
    stream.run(
        "maintain", "--warehouse", stream.options["--warehouse"], "--name", stream.name
    ).expect_success()
    stream.send(table.transaction())
    stream.once()

    assert len(stream.lake.table("public.t").partitioning) == 1
    assert stream.rows("public.t") == sorted(table.rows.values())
    if kind != "equality":
        assert stream.records("public.t", pyiceberg) == stream.records("public.t")
    assert stream.quarantine() == []
