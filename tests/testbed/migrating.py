"""The application of testbed.application on Postgres, which may refuse a draw of DDL."""

import psycopg

from testbed import any_rows, oracle, random_ddl
from testbed.application import Application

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


class MigratingApplication(Application):
    oracle = oracle

    def __init__(self, database, seed):
        super().__init__(database, seed)
        self._log = []
        database.execute(f"{any_rows.FUNCTIONS}; {random_ddl.START}")
        for table in self.tables():
            database.execute(any_rows.insert(table, range(0, random_ddl.IDS, 2)))
        self._record(self.tables(), 0)

    def position(self):
        return self._database.wal_position()

    def position_of(self, table):
        return table.position

    def may_be_untrue(self, table, since):
        """No catalog shows how a dropped table was altered, so its last changes may not fit."""
        kinds = {
            kind
            for position, subject, kind in self._log
            if position > since and (subject == table or kind in random_ddl.FAR_REACHING)
        }
        was_gone = any(s.rows is None and s.not_after > since for s in self.states[table])
        return was_gone and bool(kinds - {"drop_table"})

    def _write(self, connection, table):
        first = self._chance.randrange(random_ddl.IDS)
        ids = range(first, min(first + self._chance.choice([1, 2, 5]), random_ddl.IDS))
        writes = [any_rows.insert, any_rows.update, any_rows.update, any_rows.delete]
        # In an open transaction, only a new lock makes the session learn what the name means now.
        connection.execute(f"lock table {table} in row exclusive mode")
        connection.execute(self._chance.choice(writes)(table, ids))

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
        position = self.position()
        try:
            written = self._migrate(table, statements)
        except UnfitDrawError:
            return
        except psycopg.errors.UnsafeNewEnumValueUsage:  # By a write in the label's own transaction.
            return
        print(f"{position:X}", *(" ".join(statement.split()) for statement in statements), sep="; ")
        self.changes[kind] += 1
        self._log.append((self.position(), table, kind))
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
            written.append(oracle.source_rows(self._database, table))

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
