"""A pipeline from a database of MySQL or MariaDB."""

from testbed import mysql_oracle
from testbed.mirror import DatabaseMirror
from testbed.mysql import PASSWORD, MysqlDatabase


class MysqlMirror(DatabaseMirror):
    """walberg logs in as `user`, who may do no more than it needs."""

    oracle = mysql_oracle

    def __init__(self, server, folder, build_dir, readers, lake=None):
        database = MysqlDatabase(server)
        self.user = database.create_user()
        url = database.url(f"{self.user}:{PASSWORD}")
        super().__init__(database, url, folder, build_dir, readers[0], lake)
        self.usual_readers = readers
        self.lake.usual_schema = database.name

    @property
    def server(self):
        return self.database.server

    def url(self, *ports):
        return self.database.url(f"{self.user}:{PASSWORD}", *ports)

    def close(self):
        logs = [process.log for process in self._processes]
        super().close()
        assert not any(PASSWORD in log for log in logs), "the password is in the log"
