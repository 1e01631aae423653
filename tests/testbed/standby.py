"""A physical standby of a mirror's server, and the failover to it."""

import shutil

from testbed.waiting import wait_until
from tools.postgres_server import HOST, SUPERUSER, PostgresServer

SLOT = "standby"


def create_standby_slot(server):
    server.psql(f"select pg_create_physical_replication_slot('{SLOT}', true)")


class Standby:
    """A base backup of a server that has the slot SLOT. It is not started."""

    def __init__(self, primary, settings=None):
        self.primary = primary
        inherited = {k: v for k, v in primary.settings.items() if k != "synchronized_standby_slots"}
        following = {
            "primary_conninfo": f"host={HOST} port={primary.port} user={SUPERUSER} dbname=postgres",
            "primary_slot_name": SLOT,
            "hot_standby_feedback": True,
            "wal_receiver_status_interval": "1s",
        }
        self.server = PostgresServer(primary.bin_dir, inherited | following | (settings or {}))
        shutil.rmtree(self.server.data_dir)
        self.server.run_as_owner(
            "pg_basebackup",
            f"--dbname={primary.url()}",
            f"--pgdata={self.server.data_dir}",
            "--checkpoint=fast",
            "--no-sync",
        )
        (self.server.data_dir / "standby.signal").touch()

    def url(self, database):
        """Of both servers, with this one first."""
        hosts = ",".join(f"{HOST}:{server.port}" for server in (self.server, self.primary))
        return f"postgres://{SUPERUSER}@{hosts}/{database.name}"

    def wait_for_replay(self):
        end = self.primary.psql("select pg_current_wal_flush_lsn()")
        query = f"select pg_last_wal_replay_lsn() >= '{end}'"
        wait_until(lambda: self.server.psql(query) == "t", "the standby to catch up")

    def wait_for_synced_slot(self):
        """Needs writes that walberg acknowledges: a slot lasts once its original has moved on."""

        def is_synced():
            self.primary.psql("select pg_log_standby_snapshot()")
            return self.server.psql("select 1 from pg_replication_slots where not temporary")

        wait_until(is_synced, "the slot to be synchronized")

    def promote(self, database):
        """The database is then this server's."""
        database.disconnect()
        assert self.server.psql("select pg_promote()") == "t"
        database.server = self.server

    def close(self):
        self.server.close()
