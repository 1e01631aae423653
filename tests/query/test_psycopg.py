"""psycopg 3 gets from the lake what it gets from the source."""

import contextlib
import datetime
import uuid
from decimal import Decimal

import psycopg
import pytest
from psycopg.pq import TransactionStatus
from psycopg.types import TypeInfo
from psycopg.types.enum import EnumInfo
from psycopg.types.json import Jsonb
from psycopg.types.range import RangeInfo

from testbed import shop
from testbed.query_server import connect, sync_and_serve

SCHEMA = shop.SCHEMA
CONFIG = shop.CONFIG


def assert_same(twins, use, **options):
    results = []
    for url in twins.urls:
        with connect(url, **options) as connection:
            results.append(use(connection))
    assert results[0]
    assert results[1] == results[0]


@pytest.mark.parametrize("binary", [False, True])
def test_rows_and_their_description(twins, binary):
    def use(connection):
        found = []
        for sql in "select * from orders order by id", "select * from kinds":
            cursor = connection.execute(sql, binary=binary)
            shapes = [(c.name, c.display_size, c.precision, c.scale) for c in cursor.description]
            found.append((shapes, cursor.rowcount, cursor.statusmessage, cursor.fetchall()))
        return found

    assert_same(twins, use)


@pytest.mark.parametrize("mark", ["%t", "%b"])
def test_parameters(twins, mark):
    conditions = {
        "id = any(?)": [1, 2, 70000],
        "customer = ?": 3,
        "status = ?": "né",
        "total > ?": Decimal("300.10"),
        "ratio = ?": 0.5,
        "paid = ?": True,
        "placed < ?": datetime.datetime(2026, 1, 1, 0, 5, tzinfo=datetime.timezone.utc),
        "placed > '2026-01-01'::timestamptz + ?": datetime.timedelta(hours=6),
        "day = ?": datetime.date(2026, 1, 9),
        "uid = ?": uuid.UUID("c4ca4238-a0b9-2382-0dcc-509a6f75849b"),
        "extra = ?": Jsonb({"n": 4}),
        "photo = ?": b"\0\0\0\5",
        "status is not distinct from ?": None,
    }

    def use(connection):
        sql = "select count(*), min(id) from orders where "
        return [
            connection.execute(sql + condition.replace("?", mark), [value]).fetchone()
            for condition, value in conditions.items()
        ]

    assert_same(twins, use)


def test_type_info(twins):
    def use(connection):
        mood = TypeInfo.fetch(connection, "mood")
        column = connection.execute(
            "select feeling, array[feeling] from orders limit 1"
        ).description
        return (
            [each.type_code for each in column] == [mood.oid, mood.array_oid],
            EnumInfo.fetch(connection, "mood").labels,
            EnumInfo.fetch(connection, "sales.tier").regtype,
            repr(TypeInfo.fetch(connection, "uuid")),
            RangeInfo.fetch(connection, "daterange").subtype_oid,
            TypeInfo.fetch(connection, "hstore"),
        )

    assert_same(twins, use)


def test_a_server_side_cursor(twins):
    def use(connection):
        with connection.cursor("named") as cursor:
            cursor.itersize = 100
            cursor.execute("select id, total from orders where id > %s order by id", [5])
            first = cursor.fetchmany(3)
            cursor.scroll(10)
            return first, cursor.fetchone(), list(cursor), cursor.description[1].scale

    assert_same(twins, use, autocommit=False)


def test_a_pipeline_with_an_error_in_it(twins):
    def use(connection):
        with connection.pipeline() as pipeline:
            before = connection.execute("select count(*) from orders where id < %s", [10])
            with pytest.raises(psycopg.errors.DivisionByZero):
                connection.execute("select 1 / (id - 1) from orders where id = 1")
                connection.execute("select 'skipped'")
                pipeline.sync()
            # psycopg raises the error as soon as it arrives, which may be before that sync.
            with contextlib.suppress(psycopg.errors.PipelineAborted):
                pipeline.sync()
            after = connection.execute("select note from sales.lines order by 1")
        return before.fetchall(), after.fetchall()

    assert_same(twins, use)


def test_statements_that_psycopg_prepares(twins):
    def use(connection):
        sql = "select total from orders where id = %s"
        found = [connection.execute(sql, [number]).fetchone() for number in range(1, 5)]
        connection.rollback()  # psycopg then sends DEALLOCATE ALL.
        return found, connection.execute(sql, [9]).fetchone()

    assert_same(twins, use, prepare_threshold=1, autocommit=False)


def test_streaming_and_copying(twins):
    def use(connection):
        cursor = connection.cursor()
        with cursor.copy("copy (select id, tags from orders order by 1) to stdout") as copy:
            copy.set_types(["int8", "text[]"])
            copied = list(copy.rows())
        return copied, list(cursor.stream("select id from orders order by 1"))

    assert_same(twins, use)


def test_transaction_status_is_truthful_and_a_new_transaction_sees_new_data(mirror):
    mirror.execute("create table t(id int primary key); insert into t values (1)")
    server = sync_and_serve(mirror)

    def count(connection):
        return connection.execute("select count(*) from t").fetchone()[0]

    with server.connect(autocommit=False) as connection, server.connect() as other:
        server.process.wait_until(lambda: count(other) == 1, "the first checkpoint")
        assert connection.info.transaction_status == TransactionStatus.IDLE
        assert count(connection) == 1
        mirror.execute("insert into t values (2)")
        server.process.wait_until(lambda: count(other) == 2, "the next checkpoint")
        assert count(connection) == 1
        assert connection.info.transaction_status == TransactionStatus.INTRANS

        with pytest.raises(psycopg.errors.UndefinedColumn):
            connection.execute("select absent from t")
        assert connection.info.transaction_status == TransactionStatus.INERROR
        with pytest.raises(psycopg.errors.InFailedSqlTransaction):
            count(connection)
        connection.rollback()

        assert connection.info.transaction_status == TransactionStatus.IDLE
        assert count(connection) == 2
    server.process.stop()
