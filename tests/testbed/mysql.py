"""MySQL and MariaDB servers for the tests, and their databases as the application sees them."""

import os

import pymysql
import pytest
from pymysql.constants import ER

from testbed.database import unique_name
from testbed.variants import variant
from testbed.waiting import TIMEOUT_SECONDS, wait_until
from tools.mysql_server import MysqlServer, run_statements
from tools.postgres_server import HOST

PROGRAM_VARIABLES = {
    "mysql": "WALBERG_MYSQL",
    "mariadb": "WALBERG_MARIADB",
    "mysql-8.0": "WALBERG_MYSQL_8_0",
}
PASSWORD = "Sesame-7-open"
# With SELECT on what it mirrors, all that walberg may need.
MYSQL_GRANTS = "replication slave, replication client, reload, process"
MARIADB_GRANTS = "replication slave, binlog monitor, process"
BY_OFFSET = {"gtid-mode": "off", "enforce-gtid-consistency": "off"}

both_flavors = pytest.mark.parametrize("flavor", ["mysql", "mariadb"])
mariadb_in_soak = pytest.mark.parametrize("flavor", ["mysql", variant("mariadb")])
mysql_in_soak = pytest.mark.parametrize("flavor", [variant("mysql"), "mariadb"])
only_mariadb = pytest.mark.parametrize("flavor", ["mariadb"])


def start_server(flavor, settings=None):
    return MysqlServer(os.environ[PROGRAM_VARIABLES[flavor]], settings)


def tls_settings(certificates):
    """Without them MySQL has a certificate that it signed itself, and MariaDB has no TLS."""
    files = {"ssl-ca": "ours", "ssl-cert": "server", "ssl-key": "server.key"}
    return {name: str(certificates / file) for name, file in files.items()}


def quote(name):
    return "`" + name.replace("`", "``") + "`"


def rotate_log(server):
    """Returns the name of the new file."""
    return server.execute("flush binary logs; show binary logs")[-1][0]


def purge_logs(server):
    """Leaves only a new file. For a moment a server may keep those that a reader has open."""
    purge = f"purge binary logs to '{rotate_log(server)}'; show binary logs"
    wait_until(lambda: len(server.execute(purge)) == 1, "the binlog to be purged")


def replicate(replica, primary):
    """By GTID, from the start of the primary's history."""
    if primary.is_mariadb:
        replica.execute(
            f"""change master to master_host = '{HOST}', master_port = {primary.port},
                    master_user = 'root', master_use_gtid = slave_pos;
                start replica"""
        )
    else:
        replica.execute(
            f"""change replication source to source_host = '{HOST}', source_port = {primary.port},
                    source_user = 'root', source_auto_position = 1;
                start replica"""
        )


def wait_for_replica(replica, primary):
    position, wait = (
        ("gtid_binlog_pos", "master_gtid_wait")
        if primary.is_mariadb
        else ("gtid_executed", "wait_for_executed_gtid_set")
    )
    [(reached,)] = primary.execute(f"select @@global.{position}")
    assert replica.execute(f"select {wait}('{reached}', {TIMEOUT_SECONDS})") == [(0,)], replica.log


def promote(replica):
    replica.execute("stop replica; reset replica all")


class MysqlSession:
    """Root's, in autocommit mode and in UTC. It connects when it is first used."""

    def __init__(self, server, name=None):
        self.server = server
        self.name = name
        self._connection = None

    def execute(self, statements, parameters=None):
        """The rows of the last statement. Each is a transaction, unless they say otherwise."""
        if self._connection is None:
            self._connection = self.server.connect(self.name)
        return run_statements(self._connection, statements, parameters)

    def values(self, query, parameters=None):
        return [value for (value,) in self.execute(query, parameters)]

    def value(self, query, parameters=None):
        (value,) = self.values(query, parameters)
        return value

    def close(self):
        connection, self._connection = self._connection, None
        if connection and connection.open:
            connection.close()


class MysqlDatabase(MysqlSession):
    def __init__(self, server):
        super().__init__(server, unique_name("shop"))
        self._users = []
        server.execute(f"create database {self.name}")

    def connect(self):
        return MysqlSession(self.server, self.name)

    def move_to(self, server):
        """After a restart or a failover."""
        self.close()
        self.server = server

    def create_user(self, grants=None, on_database="select"):
        """One with PASSWORD and the server's default authentication. drop() drops it."""
        if grants is None:
            grants = MARIADB_GRANTS if self.server.is_mariadb else MYSQL_GRANTS
        user = unique_name("reader")
        self.execute(f"create user {user} identified by '{PASSWORD}'")
        self._users.append(user)
        for given, where in ((grants, "*"), (on_database, self.name)):
            if given:
                self.execute(f"grant {given} on {where}.* to {user}")
        return user

    def url(self, user, *ports):
        """`user` may be "name:password"."""
        hosts = ",".join(f"{HOST}:{port}" for port in ports or [self.server.port])
        return f"mysql://{user}@{hosts}/{self.name}"

    def tables(self):
        """As (database, name)."""
        return self.execute(
            """select table_schema, table_name from information_schema.tables
               where table_schema = %s and table_type = 'BASE TABLE' order by 2""",
            [self.name],
        )

    def kill_sessions(self, user):
        """Returns how many there were."""
        listed = self.server.execute("show processlist")
        sessions = [session for session, owner, *_ in listed if owner == user]
        for session in sessions:
            self._kill(session)
        return len(sessions)

    def _kill(self, session):
        try:
            self.server.execute(f"kill {session}")
        except pymysql.MySQLError as error:
            if error.args[0] != ER.NO_SUCH_THREAD:
                raise

    def drop(self):
        self.close()
        if not self.server.running:
            return
        # A session that a test has left in a transaction would hold the DROP up.
        for session, _, _, database, *_ in self.server.execute("show processlist"):
            if database == self.name:
                self._kill(session)
        self.server.execute(f"drop database if exists {self.name}")
        while self._users:
            self.server.execute(f"drop user if exists {self._users.pop()}")
