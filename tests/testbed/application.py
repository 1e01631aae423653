"""An application that writes and migrates, with a record of every state of each table.

One thread drives all its sessions. Their transactions overlap but never share a table, so what a
table holds just after a commit is its state at that commit. A statement that fails ends the test,
unless the server refuses the draw itself.
"""

import contextlib
import random
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from testbed.comparison import Rows

WRITERS = 2
LONGEST_PAUSE_SECONDS = 0.02
CHANGE_SHARE = 0.25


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
    connection: object
    tables: set = field(default_factory=set)


class Application:
    """Tables go by "schema.name", and positions are numbers.

    A subclass has `oracle`; position() of the source and position_of() a table of the lake;
    may_be_untrue(), for a table that need not be a state of its source; _write() and _change().
    """

    def __init__(self, database, seed):
        self._database = database
        self._chance = random.Random(seed)
        self._turn = threading.Lock()
        self._finished = threading.Event()
        self._writers = []
        self._allowed = 0
        self.states = defaultdict(list)
        self.changes = Counter()

    def tables(self):
        return [".".join(name) for name in self._database.tables()]

    def allow(self, changes):
        """Let the schema change until it has done so that many times in all."""
        self._allowed = changes

    @contextlib.contextmanager
    def running(self):
        """Yields a future that is done only if the application has failed."""
        with contextlib.ExitStack() as stack:
            self._writers = [Writer(self._connect()) for _ in range(WRITERS)]
            for writer in self._writers:
                stack.callback(writer.connection.close)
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
        not_after = self.position()
        present = self.tables()
        for table in tables:
            rows = self.oracle.source_rows(self._database, table) if table in present else None
            if not self.states[table] or self.states[table][-1].rows != rows:
                self.states[table].append(State(not_before, not_after, rows))

    def _connect(self):
        return self._database.connect()

    def _targets(self):
        """From each table that may be written to all those that such a write locks."""
        return {table: {table} for table in self.tables()}

    def _begin(self, writer):
        writer.connection.execute("begin")

    def _conclude(self, writer, how):
        writer.connection.execute(how)

    def _step(self, writer):
        taken = {table for other in self._writers if other is not writer for table in other.tables}
        targets = self._targets()
        table = self._chance.choice([t for t in targets if not targets[t] & taken] or [""])
        if table:
            if not writer.tables:
                self._begin(writer)
            writer.tables |= targets[table]
            self._write(writer.connection, table)
        if self._chance.random() < 0.5:
            self._end(writer, "rollback" if self._chance.random() < 0.05 else "commit")

    def _end(self, writer, how="commit"):
        if writer.tables:
            position = self.position()
            self._conclude(writer, how)
            self._record(sorted(writer.tables), position)
            writer.tables.clear()

    def _commit_all(self):
        for writer in self._writers:
            self._end(writer)
