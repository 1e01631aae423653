"""A TCP relay in front of a test's Postgres, to hold back a query or cut the network."""

import contextlib
import re
import socket
import threading

CHUNK_BYTES = 1 << 16


class Proxy:
    def __init__(self, server_port):
        self._server_port = server_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = []
        self._pattern = None
        self._held = []
        self._released = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def hold(self, pattern):
        """Keep each query that matches from the server, until release()."""
        self._held = []
        self._released.clear()
        self._pattern = re.compile(pattern.encode(), re.IGNORECASE | re.DOTALL)

    @property
    def held_count(self):
        return len(self._held)

    def is_holding(self):
        return bool(self._held)

    def release(self):
        self._pattern = None
        self._released.set()

    def redirect(self, server_port):
        """Lead new connections to another server. The open ones stay as they are."""
        self._server_port = server_port

    def cut(self):
        """Break every open connection. New ones still get through."""
        sockets, self._sockets = self._sockets, []
        shut_down(*sockets)

    def close(self):
        shut_down(self._listener)
        self._listener.close()
        self.cut()
        self.release()

    def _accept(self):
        with contextlib.suppress(OSError):  # close() ends the loop this way.
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, socket.create_connection(("127.0.0.1", self._server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._sockets.append(end)
            replies = threading.Thread(
                target=self._relay, args=(server, client, False), daemon=True
            )
            replies.start()
            self._relay(client, server, True)
            replies.join()

    def _relay(self, source, target, may_hold):
        with contextlib.suppress(OSError):  # Either end may hang up at any time.
            while data := source.recv(CHUNK_BYTES):
                pattern = self._pattern
                if may_hold and pattern and pattern.search(data):
                    self._held.append(data)
                    self._released.wait()
                target.sendall(data)
        shut_down(source, target)


def shut_down(*sockets):
    for end in sockets:
        with contextlib.suppress(OSError):  # It may be closed already.
            end.shutdown(socket.SHUT_RDWR)
