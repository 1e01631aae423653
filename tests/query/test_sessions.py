"""Transactions, settings and prepared statements."""

import psycopg
import pytest
from psycopg.pq import TransactionStatus

from testbed.query_server import ask, run_on_lake
from testbed.raw_client import (
    FLUSH,
    SYNC,
    RawClient,
    assert_same_talk,
    bind,
    describe,
    execute,
    parse,
    query,
    run,
)

SCHEMA = """
create table t(id int primary key, at date); insert into t values (1, '2026-01-01'), (2, null);
create table growing(id serial primary key); insert into growing default values;
create table widening(id int primary key); insert into widening values (1);
"""
COUNT = "select count(*) from growing"


def grow(mirror):
    mirror.execute("insert into growing default values")
    mirror.once()
    return mirror.database.value(COUNT)


@pytest.mark.sanitize
def test_transactions(twins):
    assert_same_talk(
        twins,
        "commit",
        "rollback and chain",
        "savepoint a",
        "select 1; savepoint a",
        "start transaction isolation level serializable, read only; begin",
        "commit and chain; show transaction_isolation",
        "select * from missing",
        "select 1",
        "",
        run("select 1") + SYNC,
        "commit; show transaction_isolation",
        run("begin") + run("savepoint a") + run("savepoint b") + run("savepoint a") + SYNC,
        "release a; selec",
        "rollback to missing",
        "release b",
        run("rollback to a") + SYNC,
        "release b",
        "abort; set application_name = 'kept'; commit; set application_name = 'lost'; fetch x",
        "set application_name = 'lost'; begin; fetch x",
        "end",
        "set transaction isolation level read committed",
        "set session characteristics as transaction isolation level read committed",
        "begin; show transaction isolation level; discard all",
        "rollback",
        "discard all",
        "discard plans; discard temp; show default_transaction_isolation",
    )


@pytest.mark.sanitize
def test_settings_follow_their_transaction(twins):
    assert_same_talk(
        twins,
        "set local application_name = 'alone'",
        "begin; set application_name = 'a'; set local application_name = 'b'",
        "savepoint s; set application_name = 'c'; set my.own = 1; show my.own",
        "fetch x",
        "rollback to s; show my.own; savepoint r; reset all; release r",
        "rollback to s",
        "commit",
        "begin; set local application_name = 'd'; set application_name from current; commit",
        "select set_config('application_name', 'e', false), set_config('my.own', 'f', true)",
        "select current_setting('application_name'), current_setting('my.own')",
        run("select set_config('timezone', $1, false)", b"Asia/Tokyo") + SYNC,
        "select timestamptz '2026-01-01 00:00Z'",
        "set timezone to default; reset application_name; set role none; reset role",
        "set session authorization default; set session authorization postgres",
    )


def test_what_pools_send_between_users(twins):
    assert_same_talk(
        twins,
        "set application_name = 'used'; declare c cursor with hold for select 1",
        "set session authorization default; reset all; close all; unlisten *",
        "select pg_advisory_unlock_all(); discard sequences; discard temp",
    )


def test_values_are_read_as_postgres_reads_them(twins):
    values = {
        "search_path": ["a, 'B c', \"$user\"", "''", "public"],
        "datestyle": ["iso", "'ISO, US'", "iso, mdy", "'sideways'"],
        "intervalstyle": ["ISO_8601", "other"],
        "extra_float_digits": ["3", "-15", "'2.4'", "4", "'many'", "1, 2"],
        "statement_timeout": ["60000", "'1.5 min'", "'90001ms'", "-1", "'1 year'"],
        "work_mem": ["'1GB'", "2048"],
        "jit": ["tr", "0", "'o'"],
        "client_encoding": ["'sql_ascii'", "'utf-8'"],
        "application_name": ["'é" + "x" * 80 + "'", "-1.5"],
        "standard_conforming_strings": ["true"],
        "server_version_num": ["1"],
        "missing": ["1"],
        '"my.1"': ["1"],
    }
    steps = [f"set {name} = {value}; show {name}" for name in values for value in values[name]]
    quiet = "set client_min_messages = error"
    assert_same_talk(twins, quiet, "commit", *steps, "show missing", "show max_identifier_length")


@pytest.mark.sanitize
def test_time_zones(twins):
    zones = [
        *("'europe/PARIS'", "'utc'", "'EST5EDT'", "'Etc/GMT+3'", "2", "-3.5", "'0'", "local"),
        *("'GMT-02:00'", "'utc+3'", "'+05:30'", "'<+02>-02'", "'a1b'"),
        *("'CET-1CEST,M3.5.0,M10.5.0/3'", "interval '-08:00' hour to minute", "interval '1 day'"),
        *("'Mars/Olympus'", "''", "'Europe'", "'zone.tab'", "'right/UTC'", "'a1b,M13.1.0,1'"),
        *("'../zoneinfo/UTC'", "'/usr/share/zoneinfo/UTC'", "'Europe//Paris'", "1000"),
    ]
    times = "select timestamptz '2026-01-15 12:00Z', timestamptz '2026-07-15 12:00'"
    assert_same_talk(twins, *(f"set time zone {zone}; {times}" for zone in zones))


def test_what_cannot_be_honoured_is_refused(server):
    with server.connect() as connection:
        for setting in (
            "datestyle = 'German'",
            "datestyle = 'ISO, DMY'",
            "intervalstyle = sql_standard",
            "bytea_output = escape",
            "standard_conforming_strings = off",
            "client_encoding = 'WIN1252'",
            "transform_null_equals = on",
            "walberg.read = 'fresh'",
        ):
            assert ask(connection, f"set {setting}").state == "0A000", setting
        assert ask(connection, "set walberg.asof = 'now'").state == "42704"
        for lifted in "0", "'1h'":
            shown = ask(connection, f"set statement_timeout = {lifted}; show statement_timeout")
            assert shown.rows == [(b"5min",)]
        shown = {name: value for name, value, _ in connection.execute("show all")}
        assert shown["server_version_num"] == "150000"
        assert connection.info.server_version == 150000


@pytest.mark.sanitize
def test_prepare_and_execute(twins):
    assert_same_talk(
        twins,
        "select 'é'; prepare p(int, date) as select id, $2 + 1, $3::text[] from t where id = $1; ;",
        "execute p(0.9, '2026-02-28', array['a', null]); execute p(1 + 1, null, '{}')",
        describe("S", "p") + bind(b"1", None, None, statement="p") + execute() + SYNC,
        run("execute p(2, date '2026-01-01', null)", results=[1]) + SYNC,
        "execute p(1)",
        "execute p('x', null, null)",
        "prepare p as select 1",
        "prepare q as select * from missing",
        parse("select 5", "q") + SYNC,
        "execute q; deallocate q; deallocate q",
        "deallocate all; execute p(1, null, null)",
    )


def test_a_transaction_sees_one_moment(twins):
    """Query clients, scenario 2."""
    with twins.server.connect(autocommit=False) as connection:
        (first,) = connection.execute(COUNT).fetchone()
        assert connection.info.transaction_status == TransactionStatus.INTRANS
        assert grow(twins.mirror) == first + 1
        assert connection.execute(COUNT).fetchone() == (first,)
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute("select 1 / (id - id) from growing")
        assert connection.info.transaction_status == TransactionStatus.INERROR
        with pytest.raises(psycopg.errors.InFailedSqlTransaction):
            connection.execute(COUNT)
        connection.rollback()
        assert connection.info.transaction_status == TransactionStatus.IDLE
        assert connection.execute(COUNT).fetchone() == (first + 1,)


def test_time_travel_and_statements_outside_a_transaction(twins):
    with RawClient(twins.server.port).log_in() as client:
        before = client.value(COUNT)
        then = client.value("select now()")
        client.send(run(COUNT), FLUSH)
        assert ("D", [before.encode()]) in client.until("C")
        after = str(grow(twins.mirror))
        assert ("D", [after.encode()]) in client.ask(run(COUNT), SYNC)

        assert client.value(f"begin; {COUNT}") == after
        assert client.value(f"savepoint s; set local walberg.as_of = '{then}'; {COUNT}") == before
        assert client.value("show walberg.as_of") == then
        assert client.value(f"rollback to s; {COUNT}") == after
        assert ("E", "ERROR", "22007") in client.ask(query("set walberg.as_of = 'then'"))
    with RawClient(twins.server.port).log_in(**{"walberg.as_of": then}) as client:
        assert client.value(f"set walberg.as_of = ''; {COUNT}") == after
        assert client.value(f"reset all; {COUNT}") == before
    printed = run_on_lake(twins.mirror, "query", "--as-of", then, "--csv", "-c", COUNT)
    assert printed.expect_success().stdout == f"count\n{before}\n"
    refused = run_on_lake(twins.mirror, "query", "--as-of", "then", "-c", COUNT)
    refused.expect_failure(2, "--as-of", "give a time")


def test_a_statement_whose_table_has_changed_is_not_misread(twins):
    with RawClient(twins.server.port).log_in() as client:
        client.ask(parse("select * from widening", "s"), SYNC)
        twins.mirror.execute("alter table widening add b text; insert into widening values (2)")
        twins.mirror.move_out_of_warehouse("widening")
        twins.mirror.once()
        assert client.ask(bind(statement="s"), execute(), SYNC)[0] == ("E", "ERROR", "0A000")
        assert client.error["R"] == "RevalidateCachedQuery"


def test_idle_limits(server):
    for setting, state in (
        ("set idle_session_timeout = 20", "57P05"),
        ("begin; set idle_in_transaction_session_timeout = 20", "25P03"),
    ):
        with RawClient(server.port).log_in() as client:
            client.ask(query(setting))
            assert client.until() == [("E", "FATAL", state)]
