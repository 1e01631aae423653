"""The messages that the server answers with, against those of Postgres."""

import struct
import subprocess

import pytest

from testbed import raw_client as raw
from testbed.query_server import run_on_lake
from testbed.raw_client import (
    FLUSH,
    SYNC,
    RawClient,
    assert_same_talk,
    bind,
    close,
    describe,
    execute,
    message,
    parse,
    query,
    run,
)

pytestmark = pytest.mark.sanitize

SCHEMA = r"""
create table t(id int primary key, note text, price numeric(6, 2));
insert into t values (1, 'plain', 1.5), (2, null, null), (3, '', 30), (4, E'a\tb\\c\nd\r\b', -4),
    (5, 'say "so", | or '' so', 5), (6, '\.', 6), (7, 'Zoë 漢字', 7), (8, 'NULL', 8);
"""
IDS = "select id from t order by id"
INT4, TEXT = 23, 25


def test_simple_queries(twins):
    assert_same_talk(
        twins,
        "select * from t order by id",
        "select from t where id = 1",
        "",
        " ;; -- nothing",
        "select 1 as a;; select 'b' as b; select id from t where false",
        "select 1; select * from missing; select 2",
        "select 1; selec 2",
        "select $1",
        query(b"select '\xff'"),
        "unlisten *",
    )


def test_an_error_points_at_its_character(server):
    with RawClient(server.port).log_in() as client:
        for sent in query("select 'é', )"), parse("select 'é', missing") + SYNC:
            client.ask(sent)
            assert client.error["P"] == "13"


def test_extended_queries(twins):
    by_id = "select id, note, price from t where id = $1 or note = $2"
    assert_same_talk(
        twins,
        parse(by_id, "s") + describe("S", "s") + SYNC,
        bind(b"1", None, statement="s") + describe("P") + execute() + SYNC,
        bind(b"\0\0\0\7", b"?", statement="s", formats=[1], results=[1]) + execute() + SYNC,
        bind(b"4", b"?", statement="s", formats=[0, 1], results=[1, 0, 1]) + describe("P") + SYNC,
        parse("select $1, $2", oids=[INT4, TEXT, INT4]) + describe("S") + SYNC,
        bind(b"1", b"two", b"3") + execute() + SYNC,
        parse("") + describe("S") + bind() + describe("P") + execute() + SYNC,
        run("show timezone", results=[1]) + run("set application_name = 'x'") + SYNC,
        run("select 1") + run("select 2") + execute() + SYNC,
        close("S", "s") + close("S", "s") + close("P", "none") + SYNC,
        SYNC,
    )


def test_an_error_skips_to_sync(twins):
    mistakes = [
        parse("select 1; select 2"),
        parse("select * from missing"),
        parse("select 1", "s"),
        bind(statement="missing"),
        bind(statement="s"),
        bind(b"\xff", statement="s"),
        bind(b"1\0", statement="s"),
        bind(b"1", statement="s", formats=[2]),
        bind(b"1", statement="s", formats=[0, 0]),
        bind(b"1", statement="s", results=[0, 0]),
        bind(b"1", statement="s", portal="p") * 2,
        describe("S", "missing"),
        describe("P", "missing"),
        describe("?"),
        execute("missing"),
        run("set application_name = 'undone'") + execute(),
        message("P", b"\0select 1"),
        message("B", b"\0s\0\0\0\0\1\x7f\xff\xff\xff"),
        message("E", b"\0\0\0\0\0 and more"),
    ]
    after = run("select 1") + query("select 2") + SYNC
    assert_same_talk(twins, parse("select $1::int", "s") + SYNC, *(m + after for m in mistakes))
    twins.assert_same_error("select $1::int", parameters=["x"])


def test_portals_give_their_rows_in_parts(twins):
    assert_same_talk(
        twins,
        parse(IDS, "s") + bind(statement="s") + execute(rows=4) * 4 + SYNC,
        execute() + SYNC,
        "begin",
        bind(statement="s", portal="a") + bind(statement="s", portal="b", results=[1]) + SYNC,
        execute("a", 3) + execute("b", 1) + SYNC,
        close("S", "s") + execute("a", 3) + execute("b", -1) + SYNC,
        "fetch 1 from a",
        "commit",
        execute("a") + SYNC,
    )


def test_flush_and_pipelines(server):
    with RawClient(server.port).log_in() as client:
        client.send(run("select 7"), FLUSH)
        assert [kind for kind, *_ in client.until("C")] == list("12TDC")
        client.send(SYNC, *(run("show timezone") + SYNC for _ in range(300)), query("select 8"))
        answers = [client.until() for _ in range(302)]
        assert all(("D", [b"UTC"]) in answer for answer in answers[1:-1])
        assert ("D", [b"8"]) in answers[-1]
        assert client.ask(message("F", b"\0" * 10)) == [("E", "ERROR", "0A000"), ("Z", b"I")]
        assert client.ask(message("d", b"x"), message("c"), SYNC) == [("Z", b"I")]


def test_cursors(twins):
    assert_same_talk(
        twins,
        f"declare c cursor for {IDS}",
        f"begin; declare c no scroll cursor for {IDS}; declare b binary cursor for {IDS}",
        "fetch 0 c; move 0 c; fetch c; move 0 c; move 2 c; fetch relative 2 c; fetch absolute 7 c",
        "fetch 2 b; fetch all c; fetch c; move all b; close b",
        "savepoint s; declare c cursor for select 1",
        "rollback to s; move backward 1 c",
        "rollback to s; fetch b",
        "rollback; begin",
        run("declare p cursor for select id from t where id > $1 order by id", b"2") + SYNC,
        describe("P", "p") + run("fetch 2 p", results=[1]) + SYNC,
        parse("fetch 3 p") + bind(results=[1]) + execute(rows=2) * 2 + SYNC,
        f"declare held cursor with hold for {IDS}; fetch held; commit",
        "fetch 2 held",
        "fetch p",
        f"begin; declare undone cursor with hold for {IDS}; rollback; fetch held; fetch undone",
        "close all; fetch held",
    )


def test_copy(twins):
    rows = "(select * from t order by id)"
    assert_same_talk(
        twins,
        f"copy {rows} to stdout",
        f"copy {rows} to stdout (header, delimiter '|', null 'NULL')",
        f"copy {rows} to stdout csv header",
        f"copy {rows} to stdout (format csv, null 'NULL', quote '''', escape '\\', delimiter ';')",
        f"copy {rows} to stdout (format csv, force_quote (price), encoding 'utf-8')",
        f"copy {rows} to stdout (format csv, force_quote *, header false)",
        f"copy {rows} to stdout (format binary)",
        "copy (select 1 where false) to stdout binary",
        "copy t (note) to stdout csv",
        run("copy public.t to stdout") + SYNC,
        *(
            f"copy t to stdout ({options})"
            for options in (
                "format xml",
                "colour 'red'",
                "header, header",
                "header 'perhaps'",
                "delimiter '||'",
                "delimiter 'a'",
                "delimiter",
                "quote '\"'",
                "null E'\\n'",
                "format binary, null ''",
                "format binary, header",
                "format csv, delimiter '\"'",
                "format csv, null 'a,b'",
                "format csv, force_quote (missing)",
                "format csv, force_null (id)",
            )
        ),
        "copy t (missing) to stdout",
        "copy missing to stdout",
    )


def test_everything_else_is_refused(server, tmp_path):
    refusals = {
        "25006": [
            "insert into t values (9)",
            "update t set id = 9",
            "with gone as (delete from t returning *) select * from gone",
            "select * into copied from t",
            "select * from t for update",
            "create temp table x as select 1",
            "drop table t",
            "create extension httpfs",
            "vacuum",
            "copy t from stdin",
            "copy (delete from t returning *) to stdout",
            "explain analyze delete from t",
            "prepare p as delete from t",
            "begin read write; truncate t",
        ],
        "42501": [
            f"copy t to '{tmp_path}/out'",
            f"copy t to program 'touch {tmp_path}/out'",
            f"copy t from '{tmp_path}/in'",
            "load 'httpfs'",
            "alter system set work_mem = 1",
            "set role somebody",
        ],
        "0A000": [
            "do 'begin end'",
            "listen x",
            "begin; prepare transaction 'x'",
            "declare c scroll cursor with hold for select 1",
            "explain analyze select 1",
        ],
        "42601": ["install httpfs", f"attach '{tmp_path}/out'", "pragma version", "from t"],
    }
    with RawClient(server.port).log_in() as client:
        for state, statements in refusals.items():
            for sql in statements:
                assert ("E", "ERROR", state) in client.ask(query(sql)), (sql, client.error)
                client.ask(query("rollback"))
    assert list(tmp_path.iterdir()) == []


def test_explain_names_the_table(server):
    with server.connect() as connection:
        lines = connection.execute("explain select * from t where id = %s", [1]).fetchall()
    assert "public.t" in lines[0][0]


def test_startup(server):
    with RawClient(server.port) as client:
        for request in raw.GSS_REQUEST, raw.TLS_REQUEST:
            client.send(request)
            assert client.take(1) == b"N"
        options = r"-c search_path=a,\ b --extra-float-digits=2 -cmy.own=\\ -c timezone=Asia/Dili"
        pairs = {"user": "ann", "_pq_.new": "1", "TimeZone": "asia/tokyo", "options": options}
        greeting = client.ask(raw.startup(raw.VERSION + 2, **pairs))
        assert greeting[0] == ("v", struct.pack("!II", raw.VERSION, 1) + b"_pq_.new\0")
        assert [kind for kind, _ in greeting[1:]] == ["R", *"S" * 13, "K", "Z"]
        assert ("S", b"TimeZone\0Asia/Tokyo\0") in greeting
        names = "search_path", "extra_float_digits", "my.own"
        assert [client.value(f"reset all; show {name}") for name in names] == ["a, b", "2", "\\"]
        assert client.value("select current_user || ' ' || current_database()") == "ann ann"


def test_a_refused_startup_says_why(server):
    refusals = [
        (raw.startup(2 << 16, user="a"), "0A000"),
        (raw.startup(database="a"), "28000"),
        (raw.startup(user="a" * 64), "28000"),
        (raw.startup(user=b"\xff"), "22021"),
        (raw.startup(user="a", replication="database"), "0A000"),
        (raw.startup(user="a", options="-F"), "42601"),
        (raw.startup(user="a", options="-c"), "42601"),
        (raw.startup(user="a", missing="1"), "42704"),
        (raw.startup(user="a", client_encoding="LATIN1"), "0A000"),
        (raw.startup(user="a", **{"walberg.as_of": "then"}), "22007"),
    ]
    for sent, state in refusals:
        with RawClient(server.port) as client:
            assert client.ask(sent)[-1] == ("E", "FATAL", state), sent


def test_one_statement_prints_as_psql_does(twins):
    def ours(*flags):
        return run_on_lake(twins.mirror, "query", *flags)

    def psql(sql):
        command = [twins.mirror.database.server.bin("psql"), "-Xq", twins.urls[0], "-c", sql]
        return subprocess.check_output(command, text=True, env={"LC_ALL": "C.UTF-8"})

    rows = "select * from t order by id"
    sql = f"set timezone = 2; {rows}; select note, id from t where id = 4; {IDS} limit 0"
    assert ours("-c", sql).expect_success().stdout == psql(sql)
    csv = psql(f"copy ({rows}) to stdout csv header")
    assert ours("--csv", "-c", rows).expect_success().stdout == csv
    failed = ours("-c", "select 1 as first; delete from t").expect_failure(1, "25006", "source")
    assert "first" in failed.stdout
