"""A database, its copy in a stream's lake, and a stand-in for its connector."""

import contextlib

from testbed import mysql_oracle, oracle
from testbed.comparison import describe_difference
from testbed.database import Database
from testbed.envelopes import LSN_STEP, PostgresSource
from testbed.following import field_ids


def assert_equal(stream, database, readers):
    """Each table of the database is in the lake, with its rows and its types."""
    judge = oracle if isinstance(database, Database) else mysql_oracle
    for name in database.tables():
        table = stream.lake.table(name)
        columns = judge.source_columns(database, name)
        assert table.types == {column: kind.iceberg_type for column, kind in columns.items()}, name
        for reader in readers:
            difference = describe_difference(judge.source_rows(database, name), reader.read(table))
            assert difference is None, f"{name} as {reader.name} reads it: {difference}"


def describe_columns(stream):
    return {
        name: (field_ids(table), table.types, table.key)
        for name, table in stream.lake.mirrors().items()
    }


class Connector:
    """Sends the messages that a test gives for each statement, at the place that Postgres gave it.

    An event is a function and its arguments, as in (orders.insert, row).
    """

    def __init__(self, stream, database):
        self.stream = stream
        self.database = database
        self.source = PostgresSource()
        self.table = self.source.table

    def begin(self, statements, *events):
        """Returns a function that commits the transaction, and sends its events."""
        session = self.database.connect()
        session.execute("begin")
        [(number,)] = session.execute("select txid_current()")
        lsn = self.database.wal_position()
        session.execute(statements)

        def commit():
            before_commit = self.database.wal_position()
            with contextlib.closing(session):
                session.execute("commit")
            self.source.transaction = number
            for step, (make, *arguments) in enumerate(events):
                self.source.lsn = lsn + step - LSN_STEP
                self.stream.send(make(*arguments))
            self.source.last_commit = before_commit

        commit.transaction, commit.lsn = number, lsn
        return commit

    def commit(self, statements, *events):
        self.begin(statements, *events)()

    def snapshot(self, table, *rows):
        self.source.lsn = self.database.wal_position()
        self.stream.send(*(table.read(row) for row in rows))
