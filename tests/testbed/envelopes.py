"""Messages in the form of Debezium's Postgres connector, for cases that it cannot be made to send.

    source = PostgresSource()
    orders = source.table("orders", {"id": "int64", "note": "string"}, key=["id"])
    stream.send(orders.insert({"id": 1, "note": "a"}), source.commit(), orders.delete({"id": 1}))

Each call gives a list of Messages, and moves the log on. Values are given as they go on the wire.
"""

import json
from collections import Counter
from typing import NamedTuple

UNAVAILABLE = "__debezium_unavailable_value"
FIRST_LSN = 24_000_000
FIRST_TRANSACTION = 700
FIRST_MILLISECOND = 1_767_225_600_000
LSN_STEP = 136

SOURCE_FIELDS = {
    "version": "string",
    "connector": "string",
    "name": "string",
    "ts_ms": "int64",
    "snapshot": "string",
    "db": "string",
    "sequence": "string",
    "schema": "string",
    "table": "string",
    "txId": "int64",
    "lsn": "int64",
    "xmin": "int64",
}
BLOCK_FIELDS = {"id": "string", "total_order": "int64", "data_collection_order": "int64"}


class Message(NamedTuple):
    topic: str
    key: object
    value: object
    headers: dict | None = None


def logical(kind, name, **parameters):
    """Such as logical("int64", "io.debezium.time.MicroTimestamp")."""
    given = {"parameters": {key: str(value) for key, value in parameters.items()}}
    return {"type": kind, "name": name, "version": 1} | (given if parameters else {})


def decimal(precision, scale):
    parameters = {"scale": scale, "connect.decimal.precision": precision}
    return logical("bytes", "org.apache.kafka.connect.data.Decimal", **parameters)


def struct(name, fields, required=()):
    """Each of `fields` is the name of one of Connect's types, or a schema."""
    members = [
        {"optional": field not in required}
        | ({"type": kind} if isinstance(kind, str) else kind)
        | {"field": field}
        for field, kind in fields.items()
    ]
    return {"type": "struct", "fields": members, "name": name}


def with_schema(schema, payload):
    return {"schema": schema | {"optional": False}, "payload": payload}


def without_schema(_schema, payload):
    return payload


class PostgresSource:
    """`converter` is one of the two above, or a SchemaRegistry's.

    With `transactions`, events name their transaction, and the transaction topic is written.
    """

    def __init__(self, converter=with_schema, transactions=False):
        self.converter = converter
        self.transactions = transactions
        self.lsn = FIRST_LSN
        self.last_commit = FIRST_LSN
        self.transaction = FIRST_TRANSACTION
        self.first_millisecond = FIRST_MILLISECOND
        self._counts = Counter()

    def table(self, name, columns, key=("id",), schema="public"):
        return Table(self, schema, name, columns, key)

    @property
    def milliseconds(self):
        return self.first_millisecond + self.transaction - FIRST_TRANSACTION

    def commit(self):
        """End the transaction that the events since the last commit are in."""
        self.lsn += LSN_STEP
        messages = [self._boundary("END")] if self.transactions and self._counts else []
        self.last_commit = self.lsn
        self.transaction += 1
        self._counts.clear()
        return messages

    def _boundary(self, status):
        counts = [{"data_collection": name, "event_count": n} for name, n in self._counts.items()]
        value = {
            "status": status,
            "id": f"{self.transaction}:{self.lsn}",
            "event_count": self._counts.total() if status == "END" else None,
            "data_collections": counts if status == "END" else None,
            "ts_ms": self.milliseconds,
        }
        count = struct("event.collection", {"data_collection": "string", "event_count": "int64"})
        fields = {"status": "string", "id": "string", "event_count": "int64"}
        fields |= {"data_collections": {"type": "array", "items": count}, "ts_ms": "int64"}
        name = "io.debezium.connector.common.TransactionMetadata"
        key_schema = struct(f"{name}Key", {"id": "string"}, ["id"])
        return Message(
            "transaction",
            self.converter(key_schema, {"id": value["id"]}),
            self.converter(struct(f"{name}Value", fields, ["status", "id"]), value),
        )

    def stamp(self, table, snapshot):
        """The messages that go before a table's next event, and its `source` and `transaction`."""
        opening, block = [], None
        if snapshot is None:
            if self.transactions and not self._counts:
                opening.append(self._boundary("BEGIN"))
            self._counts[table.topic] += 1
            if self.transactions:
                block = {
                    "id": f"{self.transaction}:{self.lsn}",
                    "total_order": self._counts.total(),
                    "data_collection_order": self._counts[table.topic],
                }
        last_commit = str(self.last_commit) if snapshot is None else None
        source = {
            "version": "3.7.1.Final",
            "connector": "postgresql",
            "name": "pg",
            "ts_ms": self.milliseconds,
            "snapshot": snapshot,
            "db": "shop",
            "sequence": json.dumps([last_commit, str(self.lsn)], separators=(",", ":")),
            "schema": table.schema,
            "table": table.name,
            "txId": self.transaction,
            "lsn": self.lsn,
            "xmin": None,
        }
        return opening, source, block


class Table:
    """A test changes its schema by changing `columns`. A column that a row lacks is null."""

    def __init__(self, source, schema, name, columns, key):
        self.source = source
        self.schema = schema
        self.name = name
        self.columns = dict(columns)
        self.key = list(key)
        self.topic = f"{schema}.{name}"

    def read(self, row, snapshot="true"):
        return self._event("r", None, row, snapshot=snapshot)

    def insert(self, row):
        return self._change("c", None, row)

    def update(self, row, before=None):
        return self._change("u", before, row)

    def delete(self, before, tombstone=True):
        return self._change("d", before, None) + (self._tombstone(before) if tombstone else [])

    def change_key(self, before, row):
        new, old = {"__debezium.newkey": self._key(row)}, {"__debezium.oldkey": self._key(before)}
        deletion = self._change("d", before, None, new)
        return deletion + self._tombstone(before) + self._event("c", None, row, old)

    def truncate(self):
        return self._change("t", None, None)

    def _tombstone(self, row):
        return [Message(self.topic, self._key(row), None)] if self.key else []

    def _key(self, row):
        if not self.key or row is None:
            return None
        fields = {name: self.columns[name] for name in self.key}
        schema = struct(f"pg.{self.topic}.Key", fields, self.key)
        return self.source.converter(schema, {name: row[name] for name in self.key})

    def _whole(self, row):
        return None if row is None else dict.fromkeys(self.columns) | row

    def _change(self, *event):
        self.source.lsn += LSN_STEP
        return self._event(*event)

    def _event(self, op, before, after, headers=None, snapshot=None):
        opening, source, block = self.source.stamp(self, snapshot)
        row = struct(f"pg.{self.topic}.Value", self.columns, self.key)
        fields = {
            "before": row,
            "after": row,
            "source": struct("io.debezium.connector.postgresql.Source", SOURCE_FIELDS),
            "transaction": struct("event.block", BLOCK_FIELDS, BLOCK_FIELDS),
            "op": "string",
            "ts_ms": "int64",
        }
        values = [self._whole(before), self._whole(after), source, block, op, source["ts_ms"] + 5]
        schema = struct(f"pg.{self.topic}.Envelope", fields, ["source", "op"])
        value = self.source.converter(schema, dict(zip(fields, values, strict=True)))
        return [*opening, Message(self.topic, self._key(after or before), value, headers)]
