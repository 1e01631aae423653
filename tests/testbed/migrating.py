"""An application that writes and migrates, with a record of every state of each table.

One thread drives all its sessions. Their transactions overlap but never share a table, so what a
table holds just after a commit is its state at that commit. A statement that fails ends the test,
unless Postgres refuses the draw itself.
"""

import contextlib
import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import psycopg

from testbed import any_rows, random_ddl
from testbed.comparison import Rows
from testbed.oracle import source_rows

WRITERS = 2
LONGEST_PAUSE_SECONDS = 0.02
CHANGE_SHARE = 0.25
# The classes of SQLSTATE for draws that do not fit: unsupported, bad data, a broken constraint,
# dependent objects, a wrong name or type, and a wrong state.
REFUSALS = ("0A", "22", "23", "2B", "42", "55000")


class UnfitDrawError(Exception):
    pass


def _execute_ddl(connection, statement):
    try:
        connection.execute(statement)
    except psycopg.Error as error:
        if error.sqlstate and error.sqlstate.startswith(REFUSALS):
            raise UnfitDrawError from error
        raise


@dataclass
class State:
    """A table from a commit on. That commit lies between the two positions."""

    not_before: int
    not_after: int
    rows: Rows | None
    # What it may show until walberg has passed a change that no row follows, and so has no place in
    # the log: the last rows, under the columns that they were written with.
    unsettled: list = field(default_factory=list)


@dataclass
class Writer:
    connection: psycopg.Connection
    tables: set = field(default_factory=set)


class MigratingApplication:
    def __init__(self, database, seed):
        self._database = database
        self._chance = random.Random(seed)
        self._turn = threading.Lock()
        self._finished = threading.Event()
        self._writers = []
        self._allowed = 0
        self._log = []
        self.states = defaultdict(list)
        self.changes = Counter()
        database.execute(f"{any_rows.FUNCTIONS}; {random_ddl.START}")
        for table in self.tables():
            database.execute(any_rows.insert(table, range(0, random_ddl.IDS, 2)))
        self._record(self.tables(), 0)

    def tables(self):
        return [".".join(name) for name in self._database.tables()]

    def was_altered_and_dropped(self, table, since):
        """Then no catalog shows what was done to it, and its last changes may not fit."""
        kinds = {
            kind
            for position, subject, kind in self._log
            if position > since and (subject == table or kind in random_ddl.FAR_REACHING)
        }
        was_gone = any(s.rows is None and s.not_after > since for s in self.states[table])
        return was_gone and bool(kinds - {"drop_table"})

    def allow(self, changes):
        """Let the schema change until it has done so that many times in all."""
        self._allowed = changes

    @contextlib.contextmanager
    def running(self):
        """Yields a future that is done only if the application has failed."""
        with contextlib.ExitStack() as stack:
            connections = [stack.enter_context(self._database.connect()) for _ in range(WRITERS)]
            self._writers = list(map(Writer, connections))
            work = stack.enter_context(ThreadPoolExecutor(1)).submit(self._work)
            try:
                yield work
            finally:
                self._finished.set()
                work.result()

    @contextlib.contextmanager
    def paused(self):
        """Meanwhile no transaction is open, and the database's own session is the caller's."""
        with self._turn:
            self._commit_all()
            yield

    def _work(self):
        while not self._finished.wait(self._chance.uniform(0, LONGEST_PAUSE_SECONDS)):
            with self._turn:
                if self.changes.total() < self._allowed and self._chance.random() < CHANGE_SHARE:
                    self._change()
                else:
                    self._step(self._chance.choice(self._writers))
        self._commit_all()

    def _record(self, tables, not_before):
        not_after = self._database.wal_position()
        present = self.tables()
        for table in tables:
            rows = source_rows(self._database, table) if table in present else None
            if not self.states[table] or self.states[table][-1].rows != rows:
                self.states[table].append(State(not_before, not_after, rows))

    def _write(self, connection, table):
        first = self._chance.randrange(random_ddl.IDS)
        ids = range(first, min(first + self._chance.choice([1, 2, 5]), random_ddl.IDS))
        writes = [any_rows.insert, any_rows.update, any_rows.update, any_rows.delete]
        # In an open transaction, only a new lock makes the session learn what the name means now.
        connection.execute(f"lock table {table} in row exclusive mode")
        connection.execute(self._chance.choice(writes)(table, ids))

    def _step(self, writer):
        taken = {table for other in self._writers if other is not writer for table in other.tables}
        table = self._chance.choice(
            [table for table in self.tables() if table not in taken] or [""]
        )
        if table:
            if not writer.tables:
                writer.connection.execute("begin")
            writer.tables.add(table)
            self._write(writer.connection, table)
        if self._chance.random() < 0.5:
            self._end(writer, "rollback" if self._chance.random() < 0.05 else "commit")

    def _end(self, writer, how="commit"):
        if writer.tables:
            position = self._database.wal_position()
            writer.connection.execute(how)
            self._record(sorted(writer.tables), position)
            writer.tables.clear()

    def _commit_all(self):
        for writer in self._writers:
            self._end(writer)

    def _change(self):
        table, kind, statements = random_ddl.draw_change(
            self._database, self._chance, self.tables()
        )
        for writer in self._writers:
            # Writers may stay in their transactions if the change takes no lock that they hold.
            if table in writer.tables or kind == "swap_tables":
                self._end(writer)
        if not statements:
            return
        position = self._database.wal_position()
        try:
            written = self._migrate(table, statements)
        except UnfitDrawError:
            return
        except psycopg.errors.UnsafeNewEnumValueUsage:  # By a write in the label's own transaction.
            return
        print(f"{position:X}", *(" ".join(statement.split()) for statement in statements), sep="; ")
        self.changes[kind] += 1
        self._log.append((self._database.wal_position(), table, kind))
        is_local = kind in ("add", "grow", "drop", "rename", "swap", "nullability")
        before = self.states[table][-1]
        self._record([table] if is_local else sorted({*self.states, *self.tables()}), position)
        if kind in random_ddl.KEEPING_ROWS:
            is_unwritten = not written or written[0] == before.rows
            earlier = [before.rows, *before.unsettled] if is_unwritten else []
            self.states[table][-1].unsettled += [*earlier, *written]

    def _migrate(self, table, statements):
        """Return what the table held after each write among the statements."""
        connection = self._database.execute("").connection
        written = []

        def write():
            self._write(connection, table)
            written.append(source_rows(self._database, table))

        if statements[0].startswith("vacuum"):
            _execute_ddl(connection, *statements)
            return written
        has_rows = self._chance.random() < 0.4
        with connection.transaction():
            if has_rows:
                write()
            for statement in statements:
                _execute_ddl(connection, statement)
                if has_rows and table in self.tables() and not self._is_taken(table):
                    write()
        return written

    def _is_taken(self, table):
        return any(table in writer.tables for writer in self._writers)
