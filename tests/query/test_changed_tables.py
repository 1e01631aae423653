"""The server of `sync` through changes of the source's schema, and tables that it sets aside."""

import contextlib

import psycopg
import pytest

from testbed.query_server import QueryServer, Twins, ask

SCHEMA = """
create type mood as enum ('sad', 'glad');
create table t(id int primary key, a inet, b varchar(5), doc text, n int, x real,
               price numeric(5, 2), m mood, tags int[], gone text);
insert into t values (1, '::1', 'one', '[1,  2]', -10, 1.5, -1.25, 'sad', '{1,NULL}', 'old'),
                     (2, '10.0.0.2', 'two', '{}', 20, 2.5, 2.50, 'glad', '{}', 'old');
"""
# Each is one transaction. The first three need no copy.
CHANGES = [
    """alter table t rename a to z; alter table t rename b to a; alter table t rename z to b;
       insert into t(id, a, b) values (3, 'three', '10.0.0.3')""",
    """alter table t drop gone; alter table t alter price type numeric(30, 2);
       alter table t alter a type text;
       update t set price = 1e20, a = 'much longer' where id = 2""",
    "alter table t add gone interval; update t set gone = '1 day' where id = 3",
    """alter table t alter id type bigint, alter n type bigint, alter x type float8,
                     alter tags type bigint[], alter doc type jsonb using doc::jsonb""",
    "alter type mood rename value 'sad' to 'blue'; alter table t alter n type text",
]
QUERIES = [
    "select * from t order by id",
    "select id from t where price < 0 and x = 1.5",
    "select id, m from t order by m desc, id",
]
LAST_CHECKPOINT = "select max(created_at) from _walberg.checkpoints"


def answers(session):
    found = [ask(session, sql) for sql in QUERIES]
    for answer in found:
        # The source's own types have other numbers in the lake.
        answer.oids = [min(oid, 16384) for oid in answer.oids]
    return found


def value(session, sql):
    return session.execute(sql).fetchone()[0]


@contextlib.contextmanager
def as_of(session, time):
    with session.transaction():
        session.execute(f"set local walberg.as_of = '{time}'")
        yield


def wait_until_same(twins):
    """No answer on the way may be an error, or other than one that the source has given."""
    wanted = answers(twins.postgres)

    def is_same():
        found = answers(twins.walberg)
        assert not any(answer.state for answer in found), found
        return found == wanted

    twins.server.process.wait_until(is_same, "the same answers")
    return wanted


def wait_for_checkpoint(twins, table, is_listed=True):
    """Returns its time."""
    listed = f"""select coalesce(bool_or(table_name = '{table}'), false), max(created_at)
                 from _walberg.checkpoints where created_at = ({LAST_CHECKPOINT})"""

    def find():
        has_table, time = twins.walberg.execute(listed).fetchone()
        return has_table == is_listed and time

    return twins.server.process.wait_until(find, "a checkpoint")


@contextlib.contextmanager
def serving(mirror, environment=None):
    flags = ("--query-addr", "127.0.0.1:0")
    process = mirror.start_streaming(*flags, environment=environment)
    server = QueryServer(process, mirror.database.name)
    process.wait_until(mirror.checkpoints, "a checkpoint")
    with contextlib.closing(Twins(mirror, server)) as twins:
        yield twins
    server.process.stop()


def test_every_moment_has_its_own_columns_and_types(mirror):
    mirror.execute(SCHEMA)
    with serving(mirror) as twins, twins.server.connect() as early:
        session = twins.walberg
        moments = [(wait_until_same(twins), wait_for_checkpoint(twins, "t"))]
        session.execute("prepare everything as select * from t")
        session.execute("prepare one(int) as select doc::text from t where id = $1")
        early.execute("begin; select from _walberg.checkpoints")

        for change in CHANGES:
            mirror.execute(change)
            moments.append((wait_until_same(twins), wait_for_checkpoint(twins, "t")))

        assert answers(early) == moments[0][0]
        for wanted, time in moments:
            with as_of(session, time):
                assert answers(session) == wanted
        assert value(session, "execute one(1)") == "[1, 2]"
        with pytest.raises(psycopg.errors.FeatureNotSupported, match="change result type"):
            session.execute("execute everything")
        twins.assert_same(
            """select column_name, udt_name, numeric_precision, is_nullable
               from information_schema.columns where table_name = 't' order by ordinal_position"""
        )


def rows(twins, table):
    return twins.walberg.execute(f"select * from {table} order by id").fetchall()


def wait_for_rows(twins, table, *wanted, **options):
    twins.server.process.wait_until(
        lambda: rows(twins, table) == list(wanted), f"the rows of {table}", **options
    )


def test_tables_that_are_behind_or_retired(mirror):
    mirror.execute(
        *(f"create table {name}(id int primary key)" for name in ("slow", "old", "steady")),
        "insert into slow values (1)",
    )
    copies = mirror.stall("slow/data")
    with serving(mirror, copies.environment) as twins:
        wait_for_checkpoint(twins, "slow")
        copies.begin()
        mirror.execute(
            "alter table slow add n int default 7",
            "insert into old values (1)",
            "drop table old",
            "insert into steady values (1)",
        )
        wait_for_rows(twins, "steady", (1,))
        during = max(wait_for_checkpoint(twins, table, False) for table in ("slow", "old"))
        assert mirror.lake.table("slow").state == "behind"
        assert mirror.lake.table("old").state == "retired"
        assert rows(twins, "slow") == rows(twins, "old") == [(1,)]

        copies.end()
        wait_for_rows(twins, "slow", (1, 7))
        with as_of(twins.walberg, during):
            assert rows(twins, "slow") == [(1,)]

        # No checkpoint can follow this.
        mirror.execute("drop table slow")
        wait_for_checkpoint(twins, "slow", False)
        mirror.execute("insert into steady values (2); drop table steady")
        wait_for_rows(twins, "steady", (1,), (2,))


def test_a_name_that_passes_to_another_table(mirror):
    mirror.execute("create table t(id int primary key); insert into t values (1)")
    with serving(mirror) as twins:
        before = wait_for_checkpoint(twins, "t")
        mirror.execute(
            """alter table t rename to former;
               create table t(id text primary key, at inet); insert into t values ('one', '::1')"""
        )
        wait_for_checkpoint(twins, "former")
        twins.server.process.wait_until(lambda: rows(twins, "t") != [(1,)], "the new table")
        twins.assert_same("table t", "table former")
        with as_of(twins.walberg, before):
            assert rows(twins, "t") == [(1,)]
            assert ask(twins.walberg, "table former").state == "72000"


@pytest.mark.soak
def test_checkpoints_wait_ten_seconds_for_a_new_partition(mirror):
    """They go on then even if the source is quiet, or queries would not see what is committed."""
    mirror.execute(
        "create table steady(id int primary key)",
        "create table parts(id int primary key) partition by range (id)",
        "create table low partition of parts for values from (0) to (10)",
        "insert into parts values (1)",
    )
    copies = mirror.stall("parts/data")
    with serving(mirror, copies.environment) as twins:
        wait_for_checkpoint(twins, "parts")
        copies.begin()
        mirror.execute(
            """create table high(id int primary key); insert into high values (10);
               alter table parts attach partition high for values from (10) to (20);
               insert into steady values (1)"""
        )
        mirror.wait_until_equal(twins.server.process, "steady")
        assert rows(twins, "steady") == []
        wait_for_rows(twins, "steady", (1,), timeout=20)
        during = wait_for_checkpoint(twins, "parts", False)
        assert mirror.lake.table("parts").state == "streaming"
        assert rows(twins, "parts") == [(1,)]

        copies.end()
        wait_for_rows(twins, "parts", (1,), (10,))
        with as_of(twins.walberg, during):
            assert rows(twins, "parts") == [(1,)]
