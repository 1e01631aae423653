"""A throwaway MySQL or MariaDB server on a free loopback port, for the tests and the benchmark.

As a program it serves until its input ends, or makes the data folder that each server copies.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import getpass
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT

from tools.cloud.child import Child, until_end_of_input
from tools.postgres_server import HOST, free_port

START_TIMEOUT_SECONDS = 180

# True is an option with no value, and None leaves one out.
Settings = Mapping[str, str | int | bool | None]

# What is committed survives the death of the process, but not that of the machine.
COMMON_SETTINGS: Settings = {
    "binlog-format": "row",
    "binlog-row-metadata": "full",
    "character-set-server": "utf8mb4",
    "default-time-zone": "+00:00",
    "innodb-buffer-pool-dump-at-shutdown": "off",
    "innodb-buffer-pool-load-at-startup": "off",
    "innodb-buffer-pool-size": "64M",
    "innodb-doublewrite": "off",
    "innodb-flush-log-at-trx-commit": 2,
    "innodb-flush-method": "nosync",
    "innodb-purge-threads": 1,
    "innodb-use-native-aio": "off",
    "log-bin": "binlog",
    "log-slave-updates": True,
    "max-allowed-packet": "256M",
    "relay-log": "relay",
    "skip-name-resolve": True,
    "sync-binlog": 0,
}
MYSQL_SETTINGS: Settings = {
    "enforce-gtid-consistency": "on",
    "gtid-mode": "on",
    "innodb-log-writer-threads": "off",
    "innodb-redo-log-capacity": "16M",
    "mysqlx": "off",
}
MARIADB_SETTINGS: Settings = {"debug-no-sync": True, "innodb-log-file-size": "16M"}


def _options(settings: Settings) -> list[str]:
    given = {name: value for name, value in settings.items() if value is not None}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


class Installation:
    """`program` is PREFIX/bin/mysqld or PREFIX/sbin/mariadbd."""

    def __init__(self, program: str | Path) -> None:
        self.program = Path(program)
        self.prefix = self.program.parent.parent
        self.is_mariadb = self.program.name == "mariadbd"
        self.template = self.prefix / "data-template"
        own = MARIADB_SETTINGS if self.is_mariadb else MYSQL_SETTINGS
        place = {"basedir": str(self.prefix), "user": getpass.getuser()}
        self.settings: Settings = {**COMMON_SETTINGS, **own, **place}

    def environment(self) -> dict[str, str]:
        """It finds the libraries that were unpacked with a Debian package."""
        unpacked = self.prefix / "lib" / sysconfig.get_config_var("MULTIARCH")
        folders = [str(unpacked), os.environ.get("LD_LIBRARY_PATH")]
        return {**os.environ, "LD_LIBRARY_PATH": ":".join(filter(None, folders))}

    def make_template(self) -> None:
        shutil.rmtree(self.template, ignore_errors=True)
        settings = {**self.settings, "datadir": str(self.template)}
        if self.is_mariadb:
            program = self.prefix / "bin/mariadb-install-db"
            settings |= {"auth-root-authentication-method": "normal", "skip-test-db": True}
        else:
            program = self.program
            # Its own root comes from "localhost", which no address is unless names are resolved.
            script = self.prefix / "data-template.sql"
            script.write_text(
                f"set sql_log_bin = 0;\nrename user root@localhost to root@'{HOST}';\n"
            )
            settings |= {"initialize-insecure": True, "init-file": str(script)}
        command = [str(program), "--no-defaults", *_options(settings)]
        ran = subprocess.run(command, env=self.environment(), capture_output=True, text=True)
        if ran.returncode != 0:
            sys.exit(f"{program} failed:\n{ran.stdout}{ran.stderr}")
        # Each copy makes an identity and a history of its own.
        for file in [*self.template.glob("auto.cnf"), *self.template.glob("binlog.*")]:
            file.unlink()


class MysqlServer:
    """Serves once it is created. Its user root has no password.

    `settings` replace the usual ones, and may be changed while it is stopped.
    """

    def __init__(self, program: str | Path, settings: Settings | None = None) -> None:
        self._installation = Installation(program)
        self.is_mariadb = self._installation.is_mariadb
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="walberg-mysql-"))
        self.data_dir = self.folder / "data"
        self.settings = {
            **self._installation.settings,
            "bind-address": HOST,
            "port": self.port,
            "server-id": self.port,
            "datadir": str(self.data_dir),
            "socket": str(self.folder / "socket"),
            "tmpdir": str(self.folder),
            **(settings or {}),
        }
        self._child: Child | None = None
        atexit.register(self.close)
        subprocess.run(
            ["cp", "--recursive", "--sparse=always", self._installation.template, self.data_dir],
            check=True,
        )
        self.start()

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.running

    @property
    def log(self) -> str:
        assert self._child
        return self._child.log

    def start(self) -> None:
        assert self._child is None
        program = self._installation.program
        command = until_end_of_input([str(program), "--no-defaults", *_options(self.settings)])
        self._child = Child(program.name, command, self._installation.environment())
        self._child.wait_until_ready(self._is_ready, START_TIMEOUT_SECONDS)

    def stop(self) -> None:
        """An orderly shutdown."""
        assert self._child
        self.execute("shutdown")
        self._child.wait()
        self.kill()

    def kill(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def connect(self, database: str | None = None) -> Any:
        return pymysql.connect(
            host=HOST,
            port=self.port,
            user="root",
            database=database,
            autocommit=True,
            charset="utf8mb4",
            client_flag=CLIENT.MULTI_STATEMENTS,
            init_command="set time_zone = '+00:00'",
            max_allowed_packet=1 << 30,
            ssl_disabled=True,
        )

    def execute(self, statements: str) -> list[Any]:
        """In a session of their own."""
        with contextlib.closing(self.connect()) as connection:
            return run_statements(connection, statements)

    def _is_ready(self) -> bool:
        try:
            self.connect().close()
        except pymysql.OperationalError:
            return False
        return True

    def close(self) -> None:
        """Stops the server and deletes its files."""
        atexit.unregister(self.close)
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def run_statements(connection: Any, statements: str | bytes, parameters: Any = None) -> list[Any]:
    """The rows of the last statement. Each is a transaction, unless they say otherwise."""
    with connection.cursor() as cursor:
        cursor.execute(statements, parameters)
        rows = cursor.fetchall()
        while cursor.nextset():
            rows = cursor.fetchall()
    return list(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--make-template", action="store_true")
    parser.add_argument("program", help="mysqld or mariadbd")
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    arguments = parser.parse_args()
    if arguments.make_template:
        Installation(arguments.program).make_template()
        return
    settings = dict(setting.split("=", 1) for setting in arguments.settings)
    with contextlib.closing(MysqlServer(arguments.program, settings)) as server:
        print(f"mysql://root@{HOST}:{server.port} serves from {server.data_dir}", flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
