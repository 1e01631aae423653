"""A stand-in for TiCDC: messages in canal-json, as its documents and its encoder have them.

    feed = Changefeed(stream, partitions=2)
    pets = feed.table("pets", {"id": "int", "name": "varchar(20)"})
    feed.commit(pets.insert(1, "Rex"), pets.delete(2, "Tom"))
    feed.watermark()

Values are given as TiCDC writes them, but need not be strings.
"""

import random
import re
import zlib
from typing import NamedTuple

FIRST_TSO = 1_767_225_600_000 << 18
TSO_STEP = (1 << 18) + 1
DATABASE = "zoo"


class Change(NamedTuple):
    topic: str
    partition: int
    body: dict


class Changefeed:
    """The first of `topics` is its default topic."""

    def __init__(
        self, stream, topics=("feed",), partitions=1, content_compatible=True, database=DATABASE
    ):
        self.stream = stream
        self.database = database
        self.topics = list(topics)
        self.partitions = partitions
        self.content_compatible = content_compatible
        self.tso = FIRST_TSO
        stream.options["--message-format"] = "canal-json"
        stream.create_topics(*topics, partitions=partitions)

    def table(self, name, columns, key=("id",), topic=None):
        return Table(self, name, columns, key, topic or self.topics[0])

    def next_tso(self):
        self.tso += TSO_STEP
        return self.tso

    def send(self, change, tso, name="commitTs", **extension):
        nothing = dict.fromkeys(["pkNames", "sqlType", "mysqlType", "old", "data"])
        head = {"id": 0, "database": "", "table": "", "isDdl": False, "sql": ""}
        times = {"es": tso >> 18, "ts": (tso >> 18) + 420}
        value = head | nothing | times | change.body | {"_tidb": {name: tso} | extension}
        self.stream.produce(change.topic, value, partition=change.partition)

    def commit(self, *changes, tso=None):
        tso = tso or self.next_tso()
        for change in changes:
            self.send(change, tso)
        return tso

    def statement(self, sql, table="", topic=None):
        body = {"database": self.database, "table": table, "isDdl": True, "type": "QUERY"}
        return Change(topic or self.topics[0], 0, body | {"sql": sql})

    def ddl(self, sql, table="", topic=None):
        return self.commit(self.statement(sql, table, topic))

    def watermark(self, tso=None, topics=None, partitions=None):
        tso = tso or self.next_tso()
        for topic in topics or self.topics:
            for partition in partitions or range(self.partitions):
                self.send(Change(topic, partition, {"type": "TIDB_WATERMARK"}), tso, "watermarkTs")
        return tso


class Table:
    """A test changes its schema by changing `columns`. A row is a value for each."""

    def __init__(self, feed, name, columns, key, topic):
        self.feed = feed
        self.name = name
        self.columns = dict(columns)
        self.key = list(key)
        self.topic = topic

    def create(self):
        items = [f"`{name}` {kind}" for name, kind in self.columns.items()]
        items += [f"PRIMARY KEY({','.join(self.key)})"] if self.key else []
        return self.ddl(f"CREATE TABLE `{self.name}` ({','.join(items)})")

    def ddl(self, sql):
        return self.feed.ddl(sql, self.name, self.topic)

    def alter(self, clauses, columns=None):
        self.columns = dict(columns or self.columns)
        return self.ddl(f"ALTER TABLE `{self.name}` {clauses}")

    def insert(self, *row):
        return self._change("INSERT", self._named(row))

    def update(self, old, new):
        old, new = self._named(old), self._named(new)
        if self.feed.content_compatible:
            old = {name: value for name, value in old.items() if value != new[name]}
        return self._change("UPDATE", new, old=[old])

    def delete(self, *row):
        """With only the first values, it is as from delete-only-output-handle-key-columns."""
        return self._change("DELETE", self._named(row))

    def _named(self, row):
        texts = [None if value is None else str(value) for value in row]
        return dict(zip(self.columns, texts, strict=False))

    def _type(self, name):
        kind = self.columns[name]
        return kind if self.feed.content_compatible else re.sub(r"\(.*\)", "", kind)

    def _change(self, kind, row, **more):
        # The encoder writes mysqlType from one of Go's maps.
        types = {name: self._type(name) for name in random.sample(list(row), len(row))}
        body = {"database": self.feed.database, "table": self.name, "pkNames": self.key or None}
        partition = zlib.crc32(repr([row[name] for name in self.key]).encode())
        body |= {"type": kind, "mysqlType": types, "data": [row]} | more
        return Change(self.topic, partition % self.feed.partitions, body)
