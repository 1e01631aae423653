"""Every answer is of one checkpoint: now, in a transaction, and at an earlier time."""

import json
import shutil

import psycopg
import pytest

from testbed.pgbench import BALANCES, running_pgbench
from testbed.query_server import ask, run_on_lake, serve, sync_and_serve

SUMS = [f"select coalesce(sum({column}), 0) from {table}" for table, column in BALANCES.items()]
ALL_SUMS = "select " + ", ".join(f"({each})" for each in SUMS)
CHECKPOINT_TIMES = "select distinct checkpoint, created_at from _walberg.checkpoints order by 1"
# When each snapshot of t first came into a checkpoint.
CHANGE_TIMES = """select min(created_at) from _walberg.checkpoints where table_name = 't'
                  group by snapshot_id order by 1"""
ROWS = "select * from t order by id"
SCHEMA = "create table t(id int primary key, n int); insert into t values (1, 10), (2, 20)"


def value(session, sql):
    return session.execute(sql).fetchone()[0]


def rows_as_of(session, time, sql=ROWS):
    with session.transaction():
        session.execute(f"set local walberg.as_of = '{time}'")
        return session.execute(sql).fetchall()


def assert_refused(session, sql, state, words):
    answer = ask(session, sql)
    assert answer.state == state, answer
    assert words in answer.message


def list_snapshots(mirror, table):
    process = run_on_lake(mirror, "snapshots", "--table", table, "--json").expect_success()
    return json.loads(process.stdout)


def balances_agree(session):
    """Returns the balance, which one statement and then four in a transaction must agree on."""
    at_once = session.execute(ALL_SUMS).fetchone()
    assert len(set(at_once)) == 1, at_once
    with session.transaction():
        in_turn = [value(session, sql) for sql in SUMS]
    assert len(set(in_turn)) == 1, in_turn
    return at_once[0]


@pytest.mark.parametrize("wanted", [8, pytest.param(50, marks=pytest.mark.soak)])
def test_the_sums_agree_in_every_answer_under_pgbench(mirror, wanted):
    with running_pgbench(mirror.database):
        inside = sync_and_serve(mirror)
        apart = serve(mirror)
        with inside.connect() as first, apart.connect() as second:
            inside.process.wait_until(lambda: not ask(first, ALL_SUMS).state, "a checkpoint")
            seen = set()
            while len(seen) < wanted:
                inside.process.assert_running()
                seen |= {balances_agree(first), balances_agree(second)}

            times = [time for _, time in second.execute(CHECKPOINT_TIMES)][-wanted // 2 :]
            past = [rows_as_of(second, time, ALL_SUMS)[0] for time in times]
            assert all(len(set(sums)) == 1 for sums in past), past
            assert len(set(past)) > 1


def test_moments_of_a_table(mirror):
    mirror.execute(SCHEMA, "create table other(id int primary key)")
    mirror.once()
    trace = mirror.folder / "trace"
    server = serve(mirror, environment={"STORE_TRACE": str(trace)})
    with server.connect() as session, session.cursor() as cursor:
        history = [mirror.database.rows(ROWS)]
        changes = "update t set n = 11 where id = 1", "delete from t where id = 2", "truncate t"
        for change in *changes, "insert into t values (3, 30)":
            with session.transaction():
                assert value(session, "select count(*) from other") == 0
                mirror.execute(change)
                mirror.once()
                # The first look, though it was at another table, fixed the moment.
                assert cursor.execute(ROWS).fetchall() == history[-1]
                # A look at another time leaves it fixed.
                session.execute("set local walberg.as_of = '2999-01-01'")
                assert cursor.execute(ROWS).fetchall() == mirror.database.rows(ROWS)
                session.execute("reset walberg.as_of")
                assert cursor.execute(ROWS).fetchall() == history[-1]
            history.append(mirror.database.rows(ROWS))
            assert cursor.execute(ROWS).fetchall() == history[-1]
            assert value(session, "select count(*) from t") == len(history[-1])

        times = [time for (time,) in session.execute(CHANGE_TIMES)]
        assert [rows_as_of(session, time) for time in times] == history
        before = [time - time.resolution for time in times]
        assert [rows_as_of(session, time) for time in before[1:]] == history[:-1]
        assert rows_as_of(session, "2999-01-01") == history[-1]
        with pytest.raises(psycopg.errors.SnapshotTooOld, match="no checkpoint as old"):
            rows_as_of(session, before[0])

        listed = list_snapshots(mirror, "public.t")
        assert [rows_as_of(session, each["time"]) for each in listed] == history
    assert {line.split()[1] for line in trace.read_text().splitlines()} <= {"get", "read", "list"}

    table = mirror.lake.table("t")
    assert [int(each["snapshot"]) for each in listed] == table.snapshot_ids
    counts = [(each["added"], each["deleted"], each["rows"]) for each in listed]
    assert counts == [(2, 0, 2), (1, 1, 2), (0, 1, 1), (0, 1, 0), (1, 0, 1)]
    assert [each["current"] for each in listed] == [False] * 4 + [True]
    assert listed[-1]["position"] == table.properties["walberg.position"]

    printed = run_on_lake(mirror, "snapshots", "--table", "public.t").expect_success().stdout
    assert printed.splitlines()[-1].split() == [
        *map(str, list(listed[-1].values())[:-1]),
        "current",
    ]
    missing = run_on_lake(mirror, "snapshots", "--table", "public.T")
    missing.expect_failure(1, "no table public.T", "letter case")


def test_a_commit_counts_only_once_its_checkpoint_is_written(mirror):
    mirror.execute(SCHEMA)
    copy = mirror.stall("public/t/data")
    copy.begin()
    process = mirror.start("--once", environment=copy.environment)
    copy.wait_until_reached(process)
    with serve(mirror).connect() as session:
        assert_refused(session, ROWS, "55000", "still being copied")
        assert_refused(session, "select count(*) from t", "55000", "still being copied")
        assert value(session, "select count(*) from pg_tables where tablename = 't'") == 1
        copy.end()
        process.expect_success()

        mirror.execute("update t set n = n + 1")
        checkpoint = mirror.stall("checkpoints/metadata/v")
        snapshots = len(mirror.lake.table("t").snapshots)
        process = mirror.start_streaming(environment=checkpoint.environment)
        mirror.wait_until_equal(process)
        process.wait_until(lambda: value(session, "select sum(n) from t") == 32, "a checkpoint")
        checkpoint.begin()
        mirror.execute("update t set n = n + 1")
        checkpoint.wait_until_reached(process)
        assert len(mirror.lake.table("t").snapshots) == snapshots + 2
        assert value(session, "select sum(n) from t") == 32
        checkpoint.end()
        process.wait_until(lambda: value(session, "select sum(n) from t") == 34, "a checkpoint")


def test_tables_that_leave_or_never_join_the_checkpoints(mirror):
    mirror.execute(
        SCHEMA, *(f"create table {name} as table t" for name in ("gone", "anew", "once"))
    )
    mirror.once("--exclude-tables", "public.once")
    mirror.start("--name", "one", "--copy", "only", "--tables", "public.once").expect_success()
    mirror.move_out_of_warehouse("anew")
    mirror.execute(*(f"insert into {name} values (3, 30)" for name in ("t", "gone", "anew")))
    mirror.once("--tables", "public.t,public.anew")

    with serve(mirror).connect() as session:
        counts = {
            name: value(session, f"select count(*) from {name}")
            for name in ("t", "gone", "anew", "once")
        }
        assert counts == {"t": 3, "gone": 2, "anew": 3, "once": 2}
        before = "select max(created_at) from _walberg.checkpoints where table_name = 'gone'"
        assert len(rows_as_of(session, value(session, before))) == 2
        with pytest.raises(psycopg.errors.SnapshotTooOld, match="copied anew"):
            rows_as_of(session, value(session, before), "table anew")

        shutil.rmtree(mirror.lake.folder / "_walberg")
        assert_refused(session, ROWS, "55000", "--system-namespace")
        assert value(session, "select count(*) from once") == 2


@pytest.mark.soak
def test_a_takeover_shows_the_old_owners_rows_until_it_has_copied(mirror):
    mirror.execute(SCHEMA)
    mirror.once()
    mirror.execute("insert into t values (3, 30)")
    copy = mirror.stall("public/t/data")
    copy.begin()
    flags = "--once", "--name", "heir", "--takeover-from", "walberg"
    process = mirror.start(*flags, environment=copy.environment)
    copy.wait_until_reached(process)
    with serve(mirror).connect() as session:
        assert value(session, "select count(*) from t") == 2
        then = value(session, "select now()")
        copy.end()
        process.expect_success()
        assert value(session, "select count(*) from t") == 3
        assert len(rows_as_of(session, then)) == 2
