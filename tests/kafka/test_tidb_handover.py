"""A copy from a stand-in for TiDB goes on from a stand-in for TiCDC."""

import contextlib

import pytest

from testbed.change_logs import ChangeLog
from testbed.changefeed import FIRST_TSO, Changefeed
from testbed.handing_over import assert_equal, describe_columns
from testbed.tidb import Tidb
from testbed.variants import variant

PETS = {
    "kind": "enum('cat','dog')",
    "price": "decimal(9,2)",
    "tags": "set('a','b')",
    "bits": "bit(5)",
    "walk": "time(3)",
    "chip": "bigint unsigned",
    "born": "datetime(3)",
    "photo": "varbinary(9)",
    "weight": "float",
    "notes": "json",
}
PLAIN = {"id": "int", "note": "varchar(9)"}


@pytest.fixture
def tidb(stream, new_database):
    database = new_database("mysql")
    feed = Changefeed(stream, partitions=2, database=database.name)
    stream.lake.usual_schema = database.name
    with contextlib.closing(Tidb(database, feed)) as server:
        server.url = database.url("root", server.port) + "?ssl-mode=disabled"
        yield server
        assert server.refused == []


def run_ddl(tidb, table, sql):
    tidb.commit(sql, tidb.feed.statement(sql, table.name))


def create(tidb, name, columns=PLAIN, key=("id",)):
    table = tidb.feed.table(name, columns, key)
    items = [" ".join(column) for column in columns.items()]
    items += [f"primary key ({', '.join(key)})"] if key else []
    run_ddl(tidb, table, f"create table {name} ({', '.join(items)})")
    return table


def insert(tidb, table, *row):
    tidb.commit(f"insert into {table.name} values {row}", table.insert(*row))


@pytest.mark.parametrize("is_changefeed_older", [True, variant(False)])
@pytest.mark.parametrize("content_compatible", [False, variant(True)])
def test_a_copy_at_a_timestamp_goes_on(
    stream, tidb, content_compatible, is_changefeed_older, duckdb, pyiceberg
):
    tidb.feed.content_compatible = content_compatible
    pets = create(tidb, "Pets", PETS, key=["kind", "price"])
    bag = create(tidb, "bag", key=[])
    emptied, widened, remade, _idle = (
        create(tidb, n) for n in ["emptied", "widened", "remade", "idle"]
    )
    rest = "3", "5", "-01:02:03.500", 2**64 - 1, "2026-01-02 03:04:05.600", "ÿ", "0.1", '{"a": 1}'
    tidb.commit(
        """insert into Pets values ('dog', 1.5, 'a,b', 5, '-1:2:3.5', ~0, '2026-01-02 03:04:05.6',
                                    x'ff', 0.1, '{"a":1}')""",
        pets.insert(2, "1.50", *rest),
    )
    run_ddl(tidb, bag, "truncate bag")
    for table in bag, emptied, widened, remade:
        insert(tidb, table, 1, "copied")

    def write_meanwhile():
        insert(tidb, bag, 1, "copied")
        old, new = (2, "1.50", *rest), (2, "1.50", "2", *rest[1:])
        tidb.commit("update Pets set tags = 'b'", pets.update(old, new))

    tidb.after_timestamp = write_meanwhile
    stream.options["--mode"] = "both"
    timestamp = int(stream.copy(tidb.url))
    copied = describe_columns(stream)
    assert stream.rows("bag") == [(1, "copied")]

    run_ddl(tidb, emptied, "truncate emptied")
    run_ddl(tidb, widened, "alter table widened add n int not null default 7")
    run_ddl(tidb, remade, "drop table remade")
    insert(tidb, create(tidb, "remade"), 2, "new")
    tidb.send_changes(FIRST_TSO if is_changefeed_older else timestamp)
    stream.once(*([] if is_changefeed_older else ["--start-position", timestamp]))

    assert_equal(stream, tidb.database, [duckdb, pyiceberg])
    name = tidb.database.name, "Pets"
    assert describe_columns(stream)[name] == copied[name]
    assert ChangeLog(stream, "Pets").listed("tags") == [("R", "a,b"), ("U", "b")]
    assert stream.quarantine() == []


@pytest.mark.soak
def test_what_would_leave_a_gap_is_refused(stream, tidb):
    insert(tidb, create(tidb, "pets"), 1, "copied")
    tidb.version = "5.7.25"  # As its server-version setting can make it.
    stream.from_database(tidb.url).expect_failure(2, "TiDB, which has no binlog", "--copy only")
    tidb.safe_point = 2**63
    copy = stream.from_database(tidb.url, "--copy", "only")
    copy.expect_failure(1, "no longer has the rows", "tidb_gc_life_time")

    tidb.safe_point = 0
    timestamp = int(stream.copy(tidb.url))
    stream.start("--start-position", timestamp + 1).expect_failure(
        2, "after the copy", "leave it out"
    )
    stream.start("--message-format", "debezium").expect_failure(2, "TiCDC", "canal-json")
