"""A throwaway MySQL server on a free loopback port, and its databases."""

import getpass
import os

import pymysql
from pymysql.constants import CLIENT

from testbed.database import unique_name
from tools.cloud.child import Child, until_end_of_input
from tools.postgres_server import HOST, free_port

START_TIMEOUT_SECONDS = 180
SETTINGS = (
    "--no-defaults",
    "--character-set-server=utf8mb4",
    f"--user={getpass.getuser()}",
    "--default-time-zone=+00:00",
    "--enforce-gtid-consistency",
    "--gtid-mode=on",
    "--innodb-doublewrite=off",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-redo-log-capacity=16M",
    "--innodb-use-native-aio=off",
    "--mysqlx=0",
    "--sync-binlog=0",
)
# A relative path would be taken from where MySQL is installed.
INITIALISE_AND_SERVE = """
    set -- "$@" "--datadir=$PWD/data" "--socket=$PWD/socket" "--tmpdir=$PWD"
    "$@" --initialize-insecure && exec "$@"
"""


class MysqlServer:
    """Serves once it is created. Its user root has no password."""

    def __init__(self):
        self.port = free_port()
        server = [os.environ["WALBERG_MYSQL"], *SETTINGS]
        server += [f"--bind-address={HOST}", f"--port={self.port}"]
        command = until_end_of_input(["bash", "-c", INITIALISE_AND_SERVE, "mysql", *server])
        self._child = Child("mysql", command, os.environ)
        self._child.wait_until_ready(self._is_ready, START_TIMEOUT_SECONDS)

    def connect(self, database=None):
        return pymysql.connect(
            host=HOST,
            port=self.port,
            user="root",
            database=database,
            autocommit=True,
            charset="utf8mb4",
            client_flag=CLIENT.MULTI_STATEMENTS,
            ssl_disabled=True,
        )

    def _is_ready(self):
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True

    def close(self):
        self._child.close()


class MysqlSession:
    def __init__(self, connection):
        self._connection = connection

    def execute(self, statements):
        """The rows of the last statement. Each is a transaction, unless they say otherwise."""
        with self._connection.cursor() as cursor:
            cursor.execute(statements)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
        return list(rows)

    def close(self):
        self._connection.close()


class MysqlDatabase(MysqlSession):
    def __init__(self, server):
        super().__init__(server.connect())
        self.server = server
        self.name = unique_name("shop")
        self.execute(f"create database {self.name}; use {self.name}")

    def connect(self):
        return MysqlSession(self.server.connect(self.name))
