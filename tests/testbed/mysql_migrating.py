"""The application of testbed.application on MySQL or MariaDB, which may refuse a draw of DDL."""

import re

import pymysql
from pymysql.constants import ER

from testbed import mysql_oracle, mysql_random_ddl
from testbed.application import Application
from testbed.mysql_random_ddl import CHILD, PARENT, attic_of, shadow_of
from testbed.mysql_random_rows import IDS, Writes, read_columns

# Only walberg could make a statement wait, as the sessions never share a table.
SESSION = "set sql_mode = '', lock_wait_timeout = 30, innodb_lock_wait_timeout = 30"
FIRST_CLIENT_ERROR, FIRST_LATER_SERVER_ERROR = 2000, 3000
NO_PARTITION_FOR_VALUE, DUPLICATE_IN_CHILD, MARIADB_CHECK_FAILED = 1526, 1761, 4025
UNFIT_WRITES = {ER.DUP_ENTRY, ER.NO_REFERENCED_ROW_2}
UNFIT_WRITES |= {NO_PARTITION_FOR_VALUE, DUPLICATE_IN_CHILD, MARIADB_CHECK_FAILED}
NOT_REFUSALS = {ER.PARSE_ERROR, ER.LOCK_WAIT_TIMEOUT, ER.LOCK_DEADLOCK, ER.QUERY_INTERRUPTED}
NOT_REFUSALS |= set(range(FIRST_CLIENT_ERROR, FIRST_LATER_SERVER_ERROR))


def position_number(text):
    """For the history of a server that is its only writer."""
    if text in ("none", ""):
        return 0
    file, _, offset = text.partition(":")
    if file.startswith("binlog."):
        return int(file.removeprefix("binlog.")) << 32 | int(offset)
    return int(text.replace(":", "-").rpartition("-")[2])


class MysqlApplication(Application):
    """It leaves the tables that are already there alone. With `two_phase`, it uses XA at times."""

    oracle = mysql_oracle

    def __init__(self, database, seed, two_phase=False):
        super().__init__(database, seed)
        self._two_phase = two_phase
        self._foreign = database.tables()
        self._kind, self._steps = None, []
        # Of each session in an XA transaction, whether that is prepared.
        self._is_prepared = {}
        self._is_mariadb = database.server.is_mariadb
        self._has_gtids = self._is_mariadb or database.value("select @@gtid_mode") == "ON"
        database.execute(f"{SESSION}; create database {attic_of(database)}")
        database.execute(mysql_random_ddl.START)
        self._read_columns()
        for name in sorted(self._columns, key=lambda name: name != PARENT):
            database.execute(self._writes(name).insert(range(0, IDS, 2)))
        self._record(self.tables(), 0)

    def _label(self, name):
        return f"{self._database.name}.{name}"

    def _read_columns(self):
        names = [table[1] for table in self._database.tables() if table not in self._foreign]
        self._columns = {name: read_columns(self._database, name) for name in names}

    def _writes(self, name):
        return Writes(self._chance, name, self._columns[name])

    def tables(self):
        return list(map(self._label, self._columns))

    def position(self):
        if self._has_gtids:
            variable = "gtid_binlog_pos" if self._is_mariadb else "gtid_executed"
            return position_number(self._database.value(f"select @@global.{variable}"))
        [(file, offset, *_)] = self._database.execute("show binary log status")
        return position_number(f"{file}:{offset}")

    def position_of(self, table):
        return position_number(table.properties["walberg.position"])

    def may_be_untrue(self, table, since):
        """The log does not have what a cascade does, which only the next copy brings."""
        return table == self._label(CHILD) or tuple(table.split(".")) in self._foreign

    def _connect(self):
        session = self._database.connect()
        session.execute(SESSION)
        return session

    def _targets(self):
        def touched(name):
            names = {PARENT, CHILD} if name in (PARENT, CHILD) else {name, shadow_of(name)}
            return {self._label(each) for each in names if each in self._columns}

        return {self._label(n): touched(n) for n in self._columns if not n.startswith("_")}

    def _begin(self, writer):
        session = writer.connection
        if not self._is_mariadb:
            compresses = self._chance.random() < 0.3
            session.execute(f"set binlog_transaction_compression = {compresses}")
        if self._two_phase and self._chance.random() < 0.1:
            session.execute(f"xa start '{id(session)}'")
            self._is_prepared[session] = False
        else:
            session.execute("begin")

    def _step(self, writer):
        session = writer.connection
        if self._is_prepared.get(session):
            self._end(writer, self._chance.choice(["commit", "commit", "rollback"]))
        elif session in self._is_prepared and self._chance.random() < 0.7:
            session.execute(f"xa end '{id(session)}'; xa prepare '{id(session)}'")
            self._is_prepared[session] = True
        else:
            super()._step(writer)

    def _conclude(self, writer, how):
        session = writer.connection
        name = f"'{id(session)}'"
        match self._is_prepared.pop(session, None):
            case None:
                session.execute(how)
            case True:
                session.execute(f"xa {how} {name}")
            case False:
                session.execute(f"xa end {name}; xa {how} {name} {'one phase' * (how == 'commit')}")

    def _write(self, connection, table):
        writes = self._writes(table.partition(".")[2])
        ending = self._chance.choices([None, "release savepoint", "rollback to"], [8, 1, 1])[0]
        if ending:
            connection.execute("savepoint step")
        for _ in range(self._chance.choice([1, 1, 3])):
            try:
                connection.execute(writes.draw())
            except pymysql.MySQLError as error:
                if error.args[0] not in UNFIT_WRITES:
                    raise
        if ending:
            connection.execute(f"{ending} step")

    def _change(self):
        is_first = not self._steps
        if is_first:
            self._kind, self._steps = mysql_random_ddl.draw_change(
                self._database, self._chance, self._columns
            )
        if not self._steps:
            return
        try:
            for statement in self._steps.pop(0):
                self._migrate(statement)
        except pymysql.MySQLError as error:
            if not is_first or error.args[0] in NOT_REFUSALS:
                raise
            self._steps = []
        else:
            self.changes[self._kind] += 1

    def _migrate(self, statement):
        """A statement that fails may have done a part of its work."""
        named = set(map(self._label, re.findall(r"\w+", statement)))
        for writer in self._writers:
            # Writers may stay in their transactions if the change takes no lock that they hold.
            if writer.tables & named:
                self._end(writer)
        position = self.position()
        try:
            self._database.execute(statement)
            print(f"{position:X}", *statement.split())
        finally:
            self._read_columns()
            self._record(sorted(named & {*self.states, *self.tables()}), position)
