"""A pipeline from a database, and what its lake must hold."""

import re

from testbed import oracle
from testbed.comparison import describe_difference
from testbed.database import Database
from testbed.pipeline import SYNC_FLAGS, Pipeline


class DatabaseMirror(Pipeline):
    """A subclass has `oracle`, a module with source_columns() and source_rows()."""

    def __init__(self, database, url, folder, build_dir, reader, lake):
        self.database = database
        super().__init__({"--source": url}, folder, build_dir, reader, lake)
        self.usual_readers = [reader]

    def execute(self, *transactions):
        for statements in transactions:
            self.database.execute(statements)

    def verify(self, *flags, environment=None):
        return self._start_without(SYNC_FLAGS, "verify", flags, environment)

    def start_streaming(self, *flags, environment=None):
        """Start, and wait until the stream is open and every table's first copy is committed."""
        process = self.start(*flags, environment=environment)
        process.wait_for_log("streaming from")
        process.wait_until(self._is_copied, "the first copy")
        # A commit is visible a moment before it is complete.
        for record in process.said("^copying "):
            process.wait_for_log(f"^copied {re.escape(record.message.split()[1])}:")
        return process

    def _is_copied(self):
        mirrors = self.lake.mirrors()
        wanted = self.database.tables()
        return all(name in mirrors and mirrors[name].state != "copying" for name in wanted)

    def catch_up(self, *flags):
        """Run with --once, and then require that the lake equals the source."""
        process = self.once(*flags)
        self.assert_equal()
        for table in self.lake.all_tables() if self.lake.has_version_hints else ():
            assert table.hinted_version == table.version, f"stale version hint in {table.location}"
        return process

    def _difference(self, tables, readers):
        mirrors = self.lake.mirrors()
        for name in map(self.lake.full_name, tables or self.database.tables()):
            if name not in mirrors:
                return f"{name} is not in the lake"
            expected = self.oracle.source_rows(self.database, name)
            for reader in readers:
                if difference := describe_difference(expected, reader.read(mirrors[name])):
                    return f"{name} as {reader.name} reads it: {difference}"
        return None

    def assert_equal(self, *tables, readers=()):
        """Compare the tables, or all of them, with the source."""
        difference = self._difference(tables, readers or self.usual_readers)
        assert difference is None, difference

    def assert_types(self, table):
        columns = self.oracle.source_columns(self.database, table)
        expected = {name: mapping.iceberg_type for name, mapping in columns.items()}
        assert self.lake.table(table).types == expected

    def wait_until_equal(self, process, *tables):
        def is_equal():
            return not self._difference(tables, [self.reader])

        try:
            process.wait_until(is_equal, "the lake to catch up")
        except TimeoutError:
            self.assert_equal(*tables)
            raise

    def drop_source(self):
        self.database.drop()


class Mirror(DatabaseMirror):
    """Of Postgres."""

    oracle = oracle

    def __init__(self, server, folder, build_dir, reader, encoding="UTF8", lake=None):
        database = Database(server, encoding)
        super().__init__(database, database.url(), folder, build_dir, reader, lake)

    def assert_source_untouched(self):
        """No slot and no publication is left in the source."""
        self.database.wait_for_idle_slots()
        assert self.database.slots() == []
        assert self.database.publications() == []
