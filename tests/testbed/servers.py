"""Postgres servers for the tests."""

import os

import pytest

from testbed.variants import variant
from tools.postgres_server import PostgresServer

USUAL_VERSION = 15

# Members of this role must give a password. Everyone else is trusted.
PASSWORD_GROUP = "password_users"

SETTINGS = {
    # Without autovacuum and its ANALYZE, a database writes no WAL that the test did not ask for.
    "autovacuum": False,
    # The server spills a larger transaction to disk, slowly, and then sends the same messages.
    "logical_decoding_work_mem": "512MB",
    "max_replication_slots": 20,
    "max_wal_senders": 20,
}

every_version = pytest.mark.parametrize("postgres_version", [14, 15, 18])
# For a slow test whose subject is the same in each version, or is also in a quicker test.
other_versions_in_soak = pytest.mark.parametrize("postgres_version", [variant(14), 15, variant(18)])


def start_server(version, settings=None):
    server = PostgresServer(os.environ[f"WALBERG_PG_{version}"], SETTINGS | (settings or {}))
    rules = server.data_dir / "pg_hba.conf"
    rules.write_text(f"host all +{PASSWORD_GROUP} 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
    server.start()
    server.psql(f"create role {PASSWORD_GROUP}")
    return server
