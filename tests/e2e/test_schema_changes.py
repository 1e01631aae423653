"""A change to a table's columns, key or partitions stops with exit 3 before the position moves."""

import pytest

from testbed.servers import other_versions_in_soak

TABLES = """
    create type mood as enum ('sad', 'glad');
    create table t (id int primary key, n int, label varchar(10), feeling mood, code int not null);
    create unique index by_code on t (code);
    insert into t values (1, 10, 'a', 'sad', 1), (2, 20, 'b', 'glad', 2);
    create table parts (id int primary key, n int) partition by range (id);
    create table parts_low partition of parts for values from (0) to (10);
    create table parts_high partition of parts for values from (10) to (20);
    insert into parts values (1, 1), (11, 11)
"""
WRITE = "update t set n = coalesce(n, 0) + 1 where id = 1; update parts set n = n + 1 where id = 1"

# Each is a table and one transaction that changes it.
CHANGES = {
    "add a column": ("t", "alter table t add extra int"),
    "add a column with a constant": ("t", "alter table t add extra int default 7"),
    "add a column with random values": ("t", "alter table t add extra float8 default random()"),
    "drop a column": ("t", "alter table t drop label"),
    "drop and add the same name": ("t", "alter table t drop code, add code int default 0 not null"),
    "rename a column": ("t", "alter table t rename label to title"),
    "widen without a rewrite": ("t", "alter table t alter label type text"),
    "int to bigint": ("t", "alter table t alter n type bigint"),
    "int to text": ("t", "alter table t alter code type text"),
    "rewrite values in the same type": ("t", "alter table t alter n type int using n * 100"),
    "change the key": ("t", "alter table t drop constraint t_pkey, add primary key (code)"),
    "change the identity": ("t", "alter table t replica identity using index by_code"),
    "rename an enum's label": ("t", "alter type mood rename value 'glad' to 'happy'"),
    "add a column to a partitioned table": ("parts", "alter table parts add extra int default 1"),
    "rewrite a partitioned table": ("parts", "alter table parts alter n type int using n * 100"),
    "create a partition": (
        "parts",
        "create table parts_top partition of parts default; insert into parts values (50, 50)",
    ),
    "attach a filled partition": (
        "parts",
        "create table parts_top (like parts); insert into parts_top values (50, 50);"
        "alter table parts attach partition parts_top default",
    ),
    "detach a partition": ("parts", "alter table parts detach partition parts_high"),
    "drop a partition": ("parts", "drop table parts_high"),
}

# These leave the catalog's list of columns as it was, although the rows have changed.
UNDONE_CHANGES = {
    "a column comes and goes around a write": (
        "alter table t add extra int; update t set n = 0; alter table t drop extra"
    ),
    "two columns trade names around a write": (
        "alter table t rename n to x; alter table t rename code to n; update t set n = n + 5;"
        "alter table t rename n to code; alter table t rename x to n"
    ),
    "a rewrite is followed by another": (
        "alter table t alter n type bigint using n * 100; alter table t alter n type int"
    ),
    "the table is dropped and made again": (
        "create table twin (like t including all); drop table t; alter table twin rename to t"
    ),
}

HARMLESS = [
    "vacuum full t",
    "cluster t using t_pkey",
    "vacuum full parts",
    "vacuum (freeze, analyze)",
    "reindex table t",
    "create index on t (n)",
    "alter table t alter n set default 5",
    "alter table t alter n set statistics 500",
    "alter table t alter label set storage plain",
    "alter table t alter n set not null",
    "alter table t add check (id > 0)",
    "alter table t set (fillfactor = 50)",
    "comment on column t.n is 'a number'",
    "grant select (n) on t to public",
    "alter type mood add value 'calm' before 'glad'",
    "update t set feeling = 'calm' where id = 2",
    "truncate t; insert into t values (1, 10, 'a', 'sad', 1)",
]


def state_of(mirror, table):
    return mirror.lake.table(table).position, mirror.rows(table)


def assert_stopped_before(mirror, process, table, before, changed_at):
    process.expect_failure(3, rf"public\.{table}\b", "move")
    position, rows = state_of(mirror, table)
    assert rows == before[1]
    assert position < changed_at
    assert mirror.database.confirmed_position() < changed_at


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_while_stopped(mirror, case):
    table, change = CHANGES[case]
    mirror.execute(TABLES)
    mirror.once()
    before = state_of(mirror, table)

    mirror.execute(change)
    changed_at = mirror.database.wal_position()
    mirror.execute(WRITE)

    assert_stopped_before(mirror, mirror.start("--once"), table, before, changed_at)
    mirror.move_out_of_warehouse(table)
    mirror.catch_up()


@pytest.mark.parametrize("case", CHANGES)
def test_a_change_while_running(mirror, case):
    table, change = CHANGES[case]
    mirror.execute(TABLES)
    process = mirror.start_streaming()
    before = state_of(mirror, table)

    mirror.execute(f"{change}; {WRITE}")
    changed_at = mirror.database.wal_position()

    assert_stopped_before(mirror, process, table, before, changed_at)
    assert_stopped_before(mirror, mirror.start("--once"), table, before, changed_at)


@pytest.mark.sanitize
@pytest.mark.threads
@other_versions_in_soak
def test_a_change_that_no_write_follows_is_found_by_the_timer(mirror):
    table, change = CHANGES["rewrite values in the same type"]
    mirror.execute(TABLES)
    process = mirror.start_streaming()
    before = state_of(mirror, table)

    mirror.execute(change)

    assert_stopped_before(mirror, process, table, before, mirror.database.wal_position())


@pytest.mark.sanitize
@pytest.mark.parametrize("case", UNDONE_CHANGES)
def test_a_change_that_the_list_of_columns_no_longer_shows(mirror, case):
    mirror.execute(TABLES)
    mirror.once()
    before = state_of(mirror, "t")

    mirror.execute(UNDONE_CHANGES[case])
    changed_at = mirror.database.wal_position()

    assert_stopped_before(mirror, mirror.start("--once"), "t", before, changed_at)
    mirror.move_out_of_warehouse("t")
    mirror.catch_up()


@other_versions_in_soak
def test_harmless_changes_while_running(mirror):
    mirror.execute(TABLES)
    process = mirror.start_streaming()

    for change in HARMLESS:
        print("after", change)
        mirror.execute(change, WRITE)
        mirror.wait_until_equal(process)

    process.stop()
    assert len(process.said("^copying")) == 2


def test_harmless_changes_while_stopped(mirror):
    mirror.execute(TABLES)
    mirror.once()

    for change in HARMLESS:
        print("after", change)
        mirror.execute(change, WRITE)
        assert not mirror.catch_up().said("^copying")
