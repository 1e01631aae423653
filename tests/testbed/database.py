"""One Postgres database, as the application and the DBA see it."""

import itertools
import subprocess

import psycopg
from psycopg import sql

from testbed.waiting import wait_until

_numbers = itertools.count(1)


def unique_name(prefix):
    """A name that no other database or role of this worker's servers has."""
    return f"{prefix}_{next(_numbers)}"


def parse_lsn(text):
    high, low = text.split("/")
    return int(high, 16) << 32 | int(low, 16)


def split_name(table, usual_schema="public"):
    """Accept "t", "schema.t", or a pair for names that hold a dot."""
    if isinstance(table, tuple):
        return table
    schema, _, name = table.rpartition(".")
    return schema or usual_schema, name


def quote_name(table):
    return sql.Identifier(*split_name(table)).as_string()


class Database:
    def __init__(self, server, encoding="UTF8"):
        self.server = server
        self.name = unique_name("shop")
        self._connection = None
        self._roles = []
        self._dropped = False
        with self._connect_to("postgres") as admin:
            admin.execute(f"create database {self.name} template template0 encoding '{encoding}'")

    def _connect_to(self, name):
        # The options make what the oracle reads independent of the database's own settings.
        return psycopg.connect(
            self.url(database=name),
            autocommit=True,
            prepare_threshold=None,
            client_encoding="UTF8",
            application_name="test",
            options="-c datestyle=ISO,MDY -c intervalstyle=iso_8601 -c timezone=UTC "
            "-c extra_float_digits=3 -c bytea_output=hex -c statement_timeout=15min",
        )

    def url(self, user="postgres", port=None, database=None):
        """`user` may be "name:password"."""
        return f"postgres://{user}@127.0.0.1:{port or self.server.port}/{database or self.name}"

    def connect(self):
        """Open another session, in autocommit mode."""
        return self._connect_to(self.name)

    def disconnect(self):
        if self._connection:
            self._connection.close()
        self._connection = None

    def execute(self, statements, parameters=None):
        """Several statements in one call are one transaction."""
        if self._connection is None or self._connection.closed:
            self._connection = self.connect()
        return self._connection.execute(statements, parameters)

    def rows(self, query, parameters=None):
        return self.execute(query, parameters).fetchall()

    def values(self, query, parameters=None):
        return [value for (value,) in self.rows(query, parameters)]

    def value(self, query, parameters=None):
        (value,) = self.values(query, parameters)
        return value

    def create_role(self, attributes):
        """Create a role that can log in, and that goes when the database does."""
        name = unique_name("role")
        self.execute(f"create role {name} login {attributes}")
        self._roles.append(name)
        return name

    def tables(self, *schemas):
        """The user's tables as (schema, name), with a partitioned table standing for its leaves."""
        return self.rows(
            """select nspname::text, relname::text
               from pg_class c join pg_namespace n on n.oid = relnamespace
               where relkind in ('r', 'p') and not relispartition and relpersistence = 'p'
                 and nspname not in ('pg_catalog', 'information_schema')
                 and (nspname = any(%(schemas)s::name[]) or %(schemas)s::name[] = '{}')
               order by 1, 2""",
            {"schemas": list(schemas)},
        )

    def slots(self):
        return self.values(
            "select slot_name::text from pg_replication_slots where database = %s order by 1",
            [self.name],
        )

    def publications(self):
        return self.values("select pubname::text from pg_publication order by 1")

    def slot_field(self, field):
        """A column of pg_replication_slots, for this database's one lasting slot."""
        return self.value(
            f"select {field} from pg_replication_slots where database = %s and not temporary",
            [self.name],
        )

    def confirmed_position(self):
        return parse_lsn(self.slot_field("confirmed_flush_lsn::text"))

    def wal_position(self):
        return parse_lsn(self.value("select pg_current_wal_insert_lsn()::text"))

    def wait_for_idle_slots(self):
        """The server takes a moment to notice that a client has gone."""
        busy = "select 1 from pg_replication_slots where database = %s and (active or temporary)"
        wait_until(lambda: not self.rows(busy, [self.name]), "the slots to be released")

    def terminate_other_sessions(self):
        """End every session in this database that is not the test's."""
        self.execute(
            """select pg_terminate_backend(pid) from pg_stat_activity
               where datname = current_database() and application_name <> 'test'"""
        )

    def pgbench(self, *arguments):
        """Start pgbench and return its process."""
        command = [self.server.bin("pgbench"), *arguments, self.url()]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL)

    def drop(self):
        self.disconnect()
        if self._dropped or not self.server.running:
            return
        self._dropped = True
        with self._connect_to("postgres") as admin:
            wait_until(lambda: self._try_to_drop(admin), f"database {self.name} to be dropped")
            for role in self._roles:
                admin.execute(f"drop role {role}")

    def _try_to_drop(self, admin):
        """Dropping a database drops its slots too, but is refused while one is active."""
        admin.execute(
            "select pg_terminate_backend(pid) from pg_stat_activity where datname = %s", [self.name]
        )
        try:
            admin.execute(f"drop database {self.name} with (force)")
        except psycopg.errors.ObjectInUse:
            return False
        return True
