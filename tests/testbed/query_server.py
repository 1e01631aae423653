"""A query server, and the comparison of its answers with those of the Postgres that it mirrors."""

import contextlib
import re
from dataclasses import dataclass, field

import psycopg
from psycopg import pq

SERVING = r"serving queries on (\S+):(\d+)"
DATABASE = "lake"

# What a test's Postgres would otherwise take from the machine.
SESSION_OPTIONS = "-c timezone=UTC"


def connect(url, **options):
    usual = {"autocommit": True, "prepare_threshold": None, "options": SESSION_OPTIONS}
    return psycopg.connect(url, **usual | options)


class QueryServer:
    """The server of a `walberg query` or `walberg sync` that was given --query-addr."""

    def __init__(self, process, database=DATABASE):
        process.wait_for_log(SERVING)
        host, port = re.search(SERVING, process.said(SERVING)[0].message).groups()
        self.process = process
        self.host = host
        self.port = int(port)
        self.database = database

    def url(self, user="postgres"):
        """`user` may be "name:password"."""
        return f"postgres://{user}@{self.host}:{self.port}/{self.database}"

    def connect(self, **options):
        """A psycopg connection, in autocommit mode unless the options say otherwise."""
        return connect(self.url(), **options)


def run_on_lake(mirror, command, *flags, environment=None):
    """Start a command that reads the mirror's lake, with those of its options that apply."""
    of_sync = ("--source", "--name", "--topics", "--mode", "--commit-interval", *flags)
    usual = [part for pair in mirror.options.items() if pair[0] not in of_sync for part in pair]
    return mirror.run(command, *usual, *flags, environment=environment)


def serve(mirror, *flags, environment=None):
    """Start `walberg query`. It ends when the mirror is closed."""
    flags = ("--query-addr", "127.0.0.1:0", *flags)
    process = run_on_lake(mirror, "query", *flags, environment=environment)
    return QueryServer(process, mirror.database.name)


def sync_and_serve(mirror, *flags):
    """Start `walberg sync --query-addr`, and wait for the first copy."""
    process = mirror.start_streaming("--query-addr", "127.0.0.1:0", *flags)
    return QueryServer(process, mirror.database.name)


@dataclass
class Answer:
    """Values are the bytes that were sent, or None. A failure has only `state` and `message`."""

    state: str | None = None
    names: list = field(default_factory=list)
    oids: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    message: str = field(default="", compare=False)


def ask(connection, sql, parameters=None, binary=False):
    """Send a simple query, or else an extended one whose parameters are text of no stated type."""
    if parameters is None and not binary:
        result = connection.pgconn.exec_(sql.encode())
    else:
        values = [None if value is None else str(value).encode() for value in parameters or ()]
        result = connection.pgconn.exec_params(sql.encode(), values, result_format=int(binary))
    if result.status == pq.ExecStatus.FATAL_ERROR:
        state = result.error_field(pq.DiagnosticField.SQLSTATE)
        assert state is not None, f"{sql}\nbroke the connection: {result.get_error_message()}"
        return Answer(state.decode(), message=result.get_error_message())
    columns = range(result.nfields)
    return Answer(
        names=[result.fname(column).decode() for column in columns],
        oids=[result.ftype(column) for column in columns],
        rows=[
            tuple(result.get_value(row, column) for column in columns)
            for row in range(result.ntuples)
        ],
    )


def _describe_difference(expected, found):
    if expected.state != found.state:
        outcomes = [
            f"{answer.state} {answer.message}" if answer.state else repr(answer.rows[:3])
            for answer in (expected, found)
        ]
        return f"Postgres: {outcomes[0]}\nwalberg:  {outcomes[1]}"
    for part in ("names", "oids"):
        if getattr(expected, part) != getattr(found, part):
            return f"{part}\nPostgres: {getattr(expected, part)}\nwalberg:  {getattr(found, part)}"
    for number, (wanted, got) in enumerate(zip(expected.rows, found.rows, strict=False), 1):
        for name, a, b in zip(expected.names, wanted, got, strict=True):
            if a != b:
                return f"row {number}, {name}, in {wanted[:4]}\nPostgres: {a}\nwalberg:  {b}"
    if len(expected.rows) != len(found.rows):
        return f"Postgres gives {len(expected.rows)} rows, walberg {len(found.rows)}"
    return None


class Twins:
    """A mirror's database and a server of its lake, with a session on each."""

    def __init__(self, mirror, server):
        self.mirror = mirror
        self.server = server
        self.urls = mirror.database.url(), server.url()
        self.postgres, self.walberg = map(connect, self.urls)

    def close(self):
        self.postgres.close()
        self.walberg.close()

    @contextlib.contextmanager
    def new_sessions(self):
        """The same with sessions of their own, for a test that changes settings."""
        with contextlib.closing(Twins(self.mirror, self.server)) as twins:
            yield twins

    def _oid_of_type(self, connection, oid):
        """The source's own types have other numbers in the lake, so their names stand in."""
        return oid if oid < 16384 else ask(connection, f"select {oid}::regtype").rows

    def difference(self, sql, parameters=None, binary=False, ordered=True, fails=None):
        """None if names, types, values and SQLSTATE agree. `fails` says if Postgres must refuse."""
        answers = []
        for connection in self.postgres, self.walberg:
            answer = ask(connection, sql, parameters, binary)
            answer.oids = [self._oid_of_type(connection, oid) for oid in answer.oids]
            if not ordered:
                answer.rows.sort(key=repr)
            answers.append(answer)
        if fails is not None and fails != (answers[0].state is not None):
            return f"{sql}\nthe test is wrong, since Postgres gives {answers[0]}"
        problem = _describe_difference(*answers)
        return problem and f"{sql}\n{problem}"

    def assert_same(self, *statements, fails=False, **options):
        """Compare each statement, and report all that differ. The options are difference()'s."""
        found = [self.difference(sql, fails=fails, **options) for sql in statements]
        problems = [problem for problem in found if problem]
        assert not problems, "\n\n".join(problems)

    def assert_same_error(self, *statements, **options):
        self.assert_same(*statements, fails=True, **options)
