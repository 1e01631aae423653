"""Whatever one client does, it gets an error, and the others and replication carry on."""

import contextlib
import os
import select
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed import raw_client as raw
from testbed.query_server import serve, sync_and_serve
from testbed.raw_client import SYNC, RawClient, bind, execute, message, parse, query, run
from testbed.waiting import wait_until

SCHEMA = "create table t(id int primary key); insert into t select generate_series(1, 3000)"
ENDLESS = "select count(*) from t a, t b, t c, t d where a.id + b.id + c.id + d.id = a.id * d.id"
FLOOD = "select repeat('x', 500) || a.id, b.id from t a, t b"
MIB = 1 << 20
READY = ("Z", b"I")


def error(state):
    return "E", "ERROR", state


def fatal(state):
    return "E", "FATAL", state


def start_endless(client):
    """Returns once the statement has begun. The server sends its columns with its first rows."""
    client.send(query(f"select repeat('x', 100000); {ENDLESS}"))
    client.until("D")


def try_to_log_in(port):
    client = RawClient(port)
    if client.ask(raw.startup(user="a"))[-1] == READY:
        return client
    client.socket.close()
    assert client.error["C"] == "53300"
    return None


@contextlib.contextmanager
def serving(twins, *flags):
    server = serve(twins.mirror, *flags)
    yield server
    server.process.stop()


def test_broken_framing_ends_the_connection(server):
    for sent in (
        b"GET / HTTP/1.1\r\n\r\n",
        struct.pack("!I", 3),
        struct.pack("!IH", 6, 3),
        struct.pack("!I", 10005),
        message("", struct.pack("!I", raw.VERSION), b"user\0a"),
    ):
        with RawClient(server.port) as client:
            assert client.ask(sent) == [fatal("08P01")], sent
    for sent in b"?", b"p", b"Q\0\0\0\3", b"Q\xff\xff\xff\xff", b"B\1\0\0\5", b"S\0\1\0\0":
        with RawClient(server.port).log_in() as client:
            assert client.ask(sent) == [fatal("08P01")], sent


def test_statements_at_and_past_the_limits(server):
    with RawClient(server.port).log_in() as client:
        for sql, state in (
            ("select 1" + " " * MIB, "54000"),
            ("select 1" + "+1" * (MIB // 2 - 4), "54001"),
            ("select 1" + "+1" * 5000, "54001"),
            ("select " + "(" * 100_000, "42601"),
            (f"set my.own = '{'x' * 70_000}'", "54000"),
            ("".join(f"set my.n{n} = 1;" for n in range(1000)), "54000"),
            ("begin;" + f"savepoint s; set my.n1 = '{'x' * 60_000}';" * 16, None),
            (f"savepoint s; set my.n1 = '{'x' * 60_000}';" * 2, "54000"),
        ):
            answer = client.ask(query(sql))
            assert error(state) in answer if state else answer[-1] == ("Z", b"T"), sql[:40]
        assert client.value("rollback; select 1") == "1"
    process = server.process
    if not process.is_instrumented():
        wait_until(lambda: process.anonymous_bytes() < 32 * MIB, "the parser's memory to go back")


def test_a_session_holds_only_so_much(server):
    def count_until_refused(client, messages, kind):
        answer = client.ask(*messages, SYNC)
        assert answer[-2] == error("54000"), client.error
        return [found for found, *_ in answer].count(kind)

    with RawClient(server.port).log_in() as client:
        portals = [bind(portal=str(n)) for n in range(300)]
        assert count_until_refused(client, [parse("show timezone"), *portals], "2") == 256
        wide = parse("select 1 in (" + "1," * 10_000 + "1)")
        assert 1 < count_until_refused(client, [wide, *portals], "2") < 10
        long = [parse("show timezone" + " " * (MIB - 1000), str(n)) for n in range(33)]
        assert count_until_refused(client, long, "1") == 32
        assert client.ask(run("deallocate all"), parse("select 1", "s"), SYNC)[-2] == ("1", b"")


@pytest.mark.soak
def test_unfinished_queries_are_limited(twins):
    def suspend(client, count):
        portals = [bind(portal=str(n)) + execute(str(n), 1) for n in range(count)]
        return client.ask(run("begin"), parse(FLOOD), *portals, SYNC)[-2]

    with (
        serving(twins, "--query-max-connections", "3") as server,
        RawClient(server.port).log_in() as greedy,
        RawClient(server.port).log_in() as other,
    ):
        assert suspend(greedy, 17) == error("54000")
        greedy.ask(query("rollback"))
        assert suspend(greedy, 16) == ("s", b"")
        assert suspend(other, 3) == error("53000")
        assert other.value("rollback; select count(*) from t") == "3000"


@pytest.mark.threads
def test_cancel(server):
    with RawClient(server.port).log_in() as client:
        client.cancel()
        assert client.value("select count(*) from t") == "3000"
        start_endless(client)
        client.cancel(client.key[:4] + bytes(byte ^ 1 for byte in client.key[4:]))
        assert not select.select([client.socket], [], [], 0.1)[0]
        client.cancel()
        assert client.until()[-2:] == [error("57014"), READY]
        assert "user request" in client.error["M"]

        client.send(query(FLOOD))
        client.until("D")
        client.cancel()
        assert client.until()[-2:] == [error("57014"), READY]

        client.ask(query(f"declare held cursor with hold for {FLOOD}"))
        client.send(query("fetch all held"))
        client.until("D")
        client.cancel()
        assert client.until()[-2:] == [error("57014"), READY]
        assert error("55000") in client.ask(query("fetch held"))

        assert client.ask(query(f"set statement_timeout = 50; {ENDLESS}"))[-2] == error("57014")
        assert "statement timeout" in client.error["M"]


@pytest.mark.threads
@pytest.mark.sanitize
def test_places_come_free_and_silent_sockets_take_none(twins):
    server = serve(twins.mirror, "--query-max-connections", "1")
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(RawClient(server.port)) for _ in range(70)]
        assert silent[0].until() == [fatal("53300")]
        with RawClient(server.port).log_in() as client:
            assert try_to_log_in(server.port) is None
            start_endless(client)
            client.cancel()
            assert error("57014") in client.until()
            start_endless(client)
        # Only the client's leaving can have ended that query.
        busy = stack.enter_context(wait_until(lambda: try_to_log_in(server.port), "a place"))
        start_endless(busy)
        server.process.stop()
        assert busy.until()[-1] == silent[-1].until()[-1] == fatal("57P01")


@pytest.mark.threads
def test_sessions_side_by_side(server):
    def visit(number):
        with RawClient(server.port).log_in(application_name=str(number)) as client:
            sql = f"select current_setting('application_name')::int + max(id) - {number} from t"
            return client.value(sql)

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(visit, range(12))) == {"3000"}


def test_replication_notices_nothing(mirror):
    mirror.execute(SCHEMA)
    limits = "--query-timeout", "2s", "--query-memory", "128MiB"
    server = sync_and_serve(mirror, *limits)
    with contextlib.ExitStack() as stack:
        silent, halting, deaf, flooded, slow, hog, bystander = (
            stack.enter_context(RawClient(server.port)) for _ in range(7)
        )
        for client in halting, deaf, flooded, slow, hog, bystander:
            client.log_in()
        before = server.process.anonymous_bytes()
        halting.send(b"Q\0\xff\xff\xffselect")
        deaf.send(query("show all;" * 10) * 500)
        flooded.send(query(FLOOD))
        slow.send(query(ENDLESS))
        hog.send(query("select length(string_agg(repeat('x', 100000), a.id::text)) from t a, t b"))
        mirror.execute("insert into t values (0)")

        assert silent.until() == [fatal("57014")]
        assert halting.until() == [fatal("08P01")]
        assert slow.until()[-2:] == [error("57014"), READY]
        assert hog.until()[-2] in (error("53200"), error("57014"))
        if not server.process.is_instrumented():
            assert server.process.anonymous_bytes() - before < 64 * MIB
        hung_up = select.poll()
        hung_up.register(deaf.socket, select.POLLRDHUP)
        wait_until(lambda: hung_up.poll(0), "the end of the client that does not read")

        mirror.wait_until_equal(server.process)
        wait_until(lambda: bystander.value("select count(*) from t") == "3001", "the new row")
    assert len(server.process.said("streaming from")) == 1
    assert server.process.stop().records("warn") == []


@pytest.mark.soak
def test_many_connections_leave_nothing_behind(twins):
    def visit(count):
        for _ in range(count):
            with RawClient(server.port).log_in() as client:
                assert client.value("show timezone") == "UTC"

    with serving(twins) as server:
        visit(200)
        before = server.process.anonymous_bytes()
        visit(3000)
        assert server.process.is_instrumented() or server.process.anonymous_bytes() - before < MIB


def test_the_parser_displaces_nothing(build_dir):
    """libpg_query exports its own xxHash and strnlen."""
    traced = os.environ | {"LD_BIND_NOW": "1", "LD_DEBUG": "bindings"}
    command = [build_dir / "walberg", "--version"]
    lines = subprocess.run(command, env=traced, capture_output=True, text=True).stderr.splitlines()
    bindings = [line.split(" to ") for line in lines if "binding file" in line]
    taken = [to for by, to in bindings if "libpg_query" in to and "libpg_query" not in by]
    assert taken
    assert [to for to in taken if "`pg_query_" not in to] == []
