"""The Postgres protocol message by message, for what drivers hide and what they would not send."""

import socket
import struct

from testbed.waiting import TIMEOUT_SECONDS

VERSION = 3 << 16
TLS_REQUEST = struct.pack("!II", 8, 80877103)
GSS_REQUEST = struct.pack("!II", 8, 80877104)
CANCEL_CODE = 80877102


def text(value):
    return (value if isinstance(value, bytes) else value.encode()) + b"\0"


def message(kind, *parts):
    body = b"".join(parts)
    return kind.encode() + struct.pack("!I", len(body) + 4) + body


def startup(version=VERSION, **pairs):
    parts = [text(part) for pair in pairs.items() for part in pair]
    return message("", struct.pack("!I", version), *parts, b"\0")


def _numbers(code, numbers):
    return struct.pack(f"!H{len(numbers)}{code}", len(numbers), *numbers)


def query(sql):
    return message("Q", text(sql))


def parse(sql, name="", oids=()):
    return message("P", text(name), text(sql), _numbers("I", oids))


def bind(*values, statement="", portal="", formats=(), results=()):
    cells = [b"\xff" * 4 if v is None else struct.pack("!I", len(v)) + v for v in values]
    parameters = struct.pack("!H", len(values)) + b"".join(cells)
    names = text(portal) + text(statement)
    return message("B", names, _numbers("H", formats), parameters, _numbers("H", results))


def describe(kind, name=""):
    return message("D", kind.encode(), text(name))


def execute(portal="", rows=0):
    return message("E", text(portal), struct.pack("!i", rows))


def close(kind, name=""):
    return message("C", kind.encode(), text(name))


def run(sql, *values, **options):
    """As libpq sends one statement, but with no Sync."""
    return parse(sql) + bind(*values, **options) + describe("P") + execute()


SYNC = message("S")
FLUSH = message("H")


def _columns(body):
    rest, columns = body[2:], []
    while rest:
        name, _, rest = rest.partition(b"\0")
        columns.append((name.decode(), *struct.unpack("!IhiH", rest[6:18])))
        rest = rest[18:]
    return columns


def _values(body):
    at, values = 2, []
    while at < len(body):
        (size,) = struct.unpack_from("!i", body, at)
        values.append(None if size < 0 else body[at + 4 : at + 4 + size])
        at += 4 + max(size, 0)
    return values


def fields(body):
    """Of an error or a notice."""
    return {chr(part[0]): part[1:].decode() for part in body.split(b"\0") if part}


def summary(kind, body):
    """A message without what two servers may differ in: the words of errors, and tables' oids."""
    if kind in "EN":
        return kind, fields(body)["V"], fields(body)["C"]
    return kind, {"T": _columns, "D": _values}.get(kind, bytes)(body)


class RawClient:
    def __init__(self, port, host="127.0.0.1"):
        self.address = host, port
        self.socket = socket.create_connection(self.address, TIMEOUT_SECONDS)
        self.key = None
        self.error = None  # the fields of the latest one
        self._buffer = bytearray()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, *messages):
        self.socket.sendall(b"".join(messages))

    def take(self, size):
        """Fewer bytes only if the server has closed the connection."""
        try:
            while len(self._buffer) < size and (more := self.socket.recv(1 << 16)):
                self._buffer += more
        except ConnectionResetError:
            pass
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    def receive(self):
        """The summary of the next message, or None at the end."""
        if len(header := self.take(5)) < 5:
            return None
        kind, size = chr(header[0]), int.from_bytes(header[1:], "big") - 4
        if len(body := self.take(size)) < size:
            return None
        if kind == "K":
            self.key = body
        if kind == "E":
            self.error = fields(body)
        return summary(kind, body)

    def until(self, kinds="Z"):
        """The messages up to one of these kinds, or up to the end."""
        received = []
        while (not received or received[-1][0] not in kinds) and (found := self.receive()):
            received.append(found)
        return received

    def ask(self, *messages):
        self.send(*messages)
        return self.until()

    def log_in(self, user="postgres", **pairs):
        greeting = self.ask(startup(user=user, **pairs))
        assert greeting[-1:] == [("Z", b"I")], self.error
        return self

    def value(self, sql):
        rows = [values for kind, values, *_ in self.ask(query(sql)) if kind == "D"]
        assert len(rows) == 1, self.error
        return rows[0][0].decode()

    def cancel(self, key=None):
        """Returns once the server has dealt with the request."""
        with RawClient(self.address[1], self.address[0]) as other:
            other.send(message("", struct.pack("!I", CANCEL_CODE), key or self.key))
            assert other.take(1) == b""


def assert_same_talk(twins, *steps):
    """Each step is SQL, or messages that end with one Sync. The answers must be Postgres's."""
    database = twins.mirror.database
    like_ours = r"-c default_transaction_isolation=repeatable\ read -c timezone=UTC"
    options = f"{like_ours} -c default_transaction_read_only=on"
    with RawClient(database.server.port) as postgres, RawClient(twins.server.port) as walberg:
        for client in postgres, walberg:
            client.log_in(database=database.name, options=options)
        for step in steps:
            sent = query(step) if isinstance(step, str) else step
            expected, found = postgres.ask(sent), walberg.ask(sent)
            assert found == expected, f"{step!r}\n{expected}\n{found}\n{walberg.error}"
