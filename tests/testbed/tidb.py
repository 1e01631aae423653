"""A stand-in for TiDB: a relay in front of a real MySQL, with a Changefeed for its TiCDC.

It has TiDB's version and timestamps, and refuses each statement and variable that is not known to
work there. A timestamp is a set of MySQL's read views, and `tidb_snapshot` moves a session into
one. So rows are as of that time, but definitions are not.
"""

import contextlib
import re
import socket
import threading

from testbed.proxy import CHUNK_BYTES, Proxy, shut_down

VERSION = "8.0.11-TiDB-v8.5.1"
VIEWS_A_TIMESTAMP = 5
COMMAND_QUERY = b"\x03"
COMMANDS = {b"\x01", COMMAND_QUERY, b"\x0e"}  # With quit and ping.
ER_UNKNOWN = 1105
ER_SNAPSHOT_TOO_OLD = 8055

STATEMENTS = r"(select|set|begin|commit|show grants|show create table)\b"
VARIABLES = """
    autocommit character_set_results completion_type lower_case_table_names
    max_execution_time net_write_timeout sql_auto_is_null sql_big_selects sql_mode
    sql_quote_show_create sql_select_limit tidb_current_ts tidb_snapshot time_zone wait_timeout
"""
LACKED_TABLES = r"performance_schema\.|information_schema\.innodb_"


def _variables(statement):
    names = re.findall(r"@@(?:\w+\.)?(\w+)", statement)
    if statement.startswith("set"):
        names += re.findall(r"(\w+) =", re.sub(r"/\*m!.*?\*/", "", statement))
    return set(names)


def _failing(number, message):
    return f"signal sqlstate 'HY000' set mysql_errno = {number}, message_text = '{message}'"


class Tidb(Proxy):
    """`refused` has the statements that TiDB would not have taken."""

    def __init__(self, database, feed):
        self.database = database
        self.feed = feed
        self.refused = []
        self.version = VERSION
        self.safe_point = 0
        self.after_timestamp = lambda: None
        self._history = []
        self._views = {}
        self._lock = threading.RLock()
        super().__init__(database.server.port)

    def commit(self, statements, *changes):
        """`changes` are what TiCDC would send for them."""
        with self._lock:
            self.database.execute(statements)
            self._history.append((self.feed.next_tso(), changes))

    def send_changes(self, start_ts):
        """As a changefeed with that --start-ts does, up to now."""
        with self._lock:
            for tso, changes in self._history:
                if tso > start_ts:
                    self.feed.commit(*changes, tso=tso)
            return self.feed.watermark()

    def take_timestamp(self):
        with self._lock:
            views = [self.database.server.connect() for _ in range(VIEWS_A_TIMESTAMP)]
            for view in views:
                view.query("start transaction with consistent snapshot")
            tso = self.feed.next_tso()
            self._views[tso] = views
        self.after_timestamp()
        return tso

    def take_view(self, tso):
        with self._lock:
            return self._views[tso].pop()

    def close(self):
        super().close()
        for views in self._views.values():
            while views:
                views.pop().close()

    def _serve(self, client):
        with client, contextlib.closing(_Session(self, client)) as session:
            self._sockets.append(client)
            with contextlib.suppress(OSError):  # Either end may hang up at any time.
                session.run()


class _Session:
    def __init__(self, tidb, client):
        self._tidb = tidb
        self._client = client
        self._settings = []
        self._start_ts = 0
        self._ends = contextlib.ExitStack()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = "127.0.0.1", tidb.database.server.port
        self._attach(self._ends.enter_context(socket.create_connection(address)))

    def close(self):
        shut_down(self._server)
        self._ends.close()

    def _attach(self, server):
        self._server = server
        threading.Thread(target=self._relay_replies, args=(server,), daemon=True).start()

    def _relay_replies(self, server):
        with contextlib.suppress(OSError):
            while data := server.recv(CHUNK_BYTES):
                self._client.sendall(data)
        if server is self._server:
            shut_down(self._client)

    def run(self):
        """A command is the first packet of an exchange, which those of the login never are."""
        with self._client.makefile("rb") as packets:
            while len(head := packets.read(4)) == 4:
                body = packets.read(int.from_bytes(head[:3], "little"))
                if head[3] == 0:
                    body = self._translate(body)
                self._server.sendall(len(body).to_bytes(3, "little") + head[3:] + body)

    def _translate(self, body):
        if body[:1] not in COMMANDS:
            return COMMAND_QUERY + self._refuse(f"command {body[0]}").encode()
        if body[:1] != COMMAND_QUERY:
            return body
        return COMMAND_QUERY + self._rewrite(body[1:].decode("latin1")).encode("latin1")

    def _refuse(self, statement):
        self._tidb.refused.append(statement)
        return _failing(ER_UNKNOWN, "not supported")

    def _rewrite(self, statement):
        folded = statement.lower()
        is_known = re.match(STATEMENTS, folded) and _variables(folded) <= set(VARIABLES.split())
        if not is_known or re.search(LACKED_TABLES, folded):
            return self._refuse(statement)
        if match := re.fullmatch(r"set session tidb_snapshot = '(\d+)'", folded):
            return self._go_back(int(match[1]))
        if folded in ("begin", "commit"):
            self._start_ts = self._tidb.take_timestamp() if folded == "begin" else 0
        if folded.startswith("set"):
            self._settings.append(statement)
        answers = {
            r"version\(\)": f"'{self._tidb.version}'",
            "@@lower_case_table_names": "2",
            "@@tidb_current_ts": str(self._start_ts),
        }
        for pattern, answer in answers.items():
            statement = re.sub(pattern, answer, statement, flags=re.IGNORECASE)
        return statement

    def _go_back(self, tso):
        if tso < self._tidb.safe_point:
            return _failing(ER_SNAPSHOT_TOO_OLD, "snapshot is older than GC safe point")
        view = self._ends.enter_context(self._tidb.take_view(tso))
        for setting in self._settings:
            view.query(setting)
        former = self._server
        self._attach(view._sock)
        shut_down(former)
        return "do 0"
