"""walberg verify names what differs from a MySQL server, and nothing else."""

import contextlib
import itertools
import random
from types import SimpleNamespace

import pytest

from testbed import tampering
from testbed.changefeed import FIRST_TSO
from testbed.mysql import BY_OFFSET, both_flavors, mysql_in_soak, only_mariadb, purge_logs
from testbed.mysql_types import WideTable
from testbed.tidb import Tidb
from testbed.verdicts import assert_all_equal, differences, report_of
from testbed.workloads import writing

NUMBERS = ("int", "long", "float", "double", "decimal(9,2)", "string")
MOMENTS = ("date", "timestamp", "timestamptz", "string")
# Types with values that are hard to hold, and all that `types` can ask for.
OVERRIDES = {
    "bigint": (["0", "1", "2", "-9223372036854775808", "16777217"], ("boolean", *NUMBERS)),
    "int zerofill": (["0", "1", "4294967295"], ("boolean", *NUMBERS)),
    "decimal(40,3) zerofill": (["0", "0.005", "2.5", "1e35"], NUMBERS),
    "float": (["0.1", "2.5", "-0.5", "1.2345679e18", "1e-30", "3e38", "-0e0"], NUMBERS),
    "double": (["0.1", "-2.5", "1234567890123456789e0", "1e-300", "1e300", "1e15"], NUMBERS),
    "double(9,2)": (["0.1", "2.5"], NUMBERS),
    "year": (["0", "2155"], ("boolean", *NUMBERS)),
    "bit(64)": (["0", "1", "5", "~0"], ("boolean", *NUMBERS)),
    "date": (["'0000-00-00'", "'0000-01-01'", "'2024-00-10'", "'2023-02-30'"], MOMENTS),
    "datetime(2)": (["'0000-00-00'", "'1969-12-31 23:59:59.99'", "'2023-02-30 1:00'"], MOMENTS),
    "timestamp(1) null": (["0", "'2026-01-02 03:04:05.6'"], MOMENTS),
    "time(3)": (["'-0:00:00.5'", "'24:00'", "'23:59:59.999'", "'838:59:59'"], ("time", "string")),
    "enum('a','😀','')": (["'😀'", "3", "'none'"], ("int", "decimal(9,2)", "string")),
    "set('a','é') charset utf16": (["3", "0"], ("long", "string")),
    "varchar(40) charset utf16": (
        ["'12'", "' 1.50 '", "'1e2'", "'x?'", "''", "'NaN'", f"'{'aB' * 16}'"],
        (*NUMBERS, "uuid", "binary"),
    ),
    "char(9) charset cp1250": (["'ž?'", "_cp1250 x'813f'"], ("string", "binary")),
    "char(9) charset ucs2": (["'é'", "_ucs2 x'd800'"], ("string",)),
    "char(9) charset ascii": (["'a?'"], ("string",)),
    "char(9) charset latin1": (["_latin1 x'8081ff'"], ("string", "binary")),
    "varbinary(20)": (["x'ff00'", "'é'", f"x'{'0f' * 16}'"], ("string", "uuid", "binary")),
    "json": (["""'{"b": [1.0, "é"], "a": null}'""", "'12'"], ("string", "binary", "int")),
    "point": (["point(1, -2.5)"], ("binary",)),
}
MARIADB_OVERRIDES = {
    "uuid": (["'123e4567-e89b-12d3-a456-426655440000'"], ("string", "uuid")),
    "inet6": (["'::ffff:1.2.3.4'", "'2001:db8::1'"], ("string",)),
    "text compressed": (["repeat('é', 900)"], ("string",)),
}


def by_name(report):
    return {label.partition(".")[2]: table for label, table in report.items()}


def verify(mirror):
    return by_name(report_of(mirror.verify("--json")))


def assert_undecided(table, reason):
    assert table["verdict"] == "undecided", table
    assert reason in table["reason"]


def create_accounts(name, rows):
    return f"""create table {name} (id int primary key, balance int, note varchar(20));
        insert into {name}
        with recursive d (n) as (select 0 union all select n + 1 from d where n < 99)
        select a.n * 100 + b.n + 1, 0, 'new' from d a, d b where a.n * 100 + b.n < {rows}"""


@both_flavors
@pytest.mark.sanitize
@pytest.mark.threads
def test_faults_are_named_among_changes_that_the_lake_has_yet_to_get(mirror):
    wide = WideTable()
    mirror.execute(
        create_accounts("accounts", 500),
        create_accounts("emptied", 5),
        "create table bag (n int); insert into bag values (1), (1), (2), (null)",
        wide.create("wide"),
        wide.insert("wide", 1),
    )
    mirror.once()
    tampering.lose(mirror, "accounts", "id in (10, 11)")
    tampering.double(mirror, "accounts", "id = 20")
    tampering.alter(mirror, "accounts", "id = 30", note="forged")
    tampering.invent(mirror, "accounts", id=0)
    mirror.execute(
        "update accounts set balance = 1 where id in (11, 12)",
        "update accounts set id = 900 where id = 13; delete from accounts where id = 14",
        "truncate emptied; insert into emptied (id) values (7)",
        "delete from bag where n = 1 limit 1; create index by_n on bag (n)",
        wide.insert("wide", 100),
        "create table later (id int)",
    )

    report = verify(mirror)

    assert {name: (table["verdict"], table["rows"]) for name, table in report.items()} == {
        "accounts": ("different", 499),
        "bag": ("equal", 3),
        "emptied": ("equal", 1),
        "later": ("missing", 0),
        "wide": ("equal", 8),
    }
    assert differences(report["accounts"]) == [
        *(("extra", "0"), ("missing", "10"), ("missing", "11")),
        *(("doubled", "20"), ("changed", "30", "note")),
    ]
    assert report["accounts"]["pending_changes"] == 4


@both_flavors
@pytest.mark.variant
def test_a_value_is_equal_to_what_its_type_in_the_lake_makes_of_it(mirror, flavor):
    """The first half of the rows is copied, and the second comes by the binlog."""
    overrides = OVERRIDES | (MARIADB_OVERRIDES if flavor == "mariadb" else {})
    options = {}
    inserts = []
    mirror.execute("set sql_mode = 'ALLOW_INVALID_DATES'")
    for number, (kind, (values, types)) in enumerate(overrides.items()):
        names = {f"as {each}": each for each in types}
        columns = ", ".join(f"`{name}` {kind}" for name in names)
        mirror.execute(f"create table t{number} (id int auto_increment primary key, {columns})")
        options[f"*.t{number}"] = {"types": names}
        rows = ", ".join(f"(null{f', {value}' * len(types)})" for value in [*values, "null"])
        inserts.append(f"insert into t{number} values {rows}")
    mirror.configure({"table-options": options})
    mirror.execute(*inserts)
    mirror.once()
    mirror.execute(*inserts)
    mirror.once()

    report = verify(mirror)

    assert len(report) == len(overrides)
    assert {
        list(overrides)[int(name[1:])]: table["reason"] or differences(table)
        for name, table in report.items()
        if table["verdict"] != "equal"
    } == {}


def transfer(step):
    chance = random.Random(step)
    first, second, third = (chance.randrange(1, 300) for _ in range(3))
    return f"""begin; update accounts set balance = balance - 1 where id = {first};
        replace into accounts values ({second}, {step}, 'moved');
        delete from accounts where id = {third}; update bag set n = n + 1 limit 1;
        insert into bag values ({step % 3}); commit"""


@pytest.mark.parametrize(
    ("flavor", "settings", "rounds"),
    [
        ("mariadb", {}, 1),
        pytest.param("mariadb", {}, 8, marks=pytest.mark.soak),
        pytest.param("mysql", {}, 8, marks=pytest.mark.soak),
        pytest.param("mysql", BY_OFFSET, 8, marks=pytest.mark.soak),
    ],
)
def test_nothing_is_reported_under_load_with_sync_running_and_stopped(
    new_mirror, shared_mysql, flavor, settings, rounds
):
    mirror = new_mirror(server=shared_mysql(flavor, settings))
    mirror.execute(create_accounts("accounts", 3000), "create table bag (n int)")
    mirror.once()
    with writing(mirror.database, transfer):
        for _ in range(rounds):
            process = mirror.start()
            process.wait_for_log("streaming from")
            assert_all_equal(mirror)
            process.stop()
            mirror.execute(transfer(0))
            assert all(table["pending_changes"] for table in assert_all_equal(mirror).values())


@mysql_in_soak
def test_what_the_lake_has_yet_to_follow_is_no_fault(mirror):
    names = ("added", "dropped", "swapped", "parted", "rebuilt", "parent")
    mirror.execute(*(create_accounts(name, 5) for name in names))
    mirror.execute(
        "alter table parted partition by range (id)"
        " (partition low values less than (3), partition high values less than maxvalue)",
        "create table child (id int primary key, foreign key (id) references parent (id)"
        " on delete cascade); insert into child values (1), (2)",
    )
    mirror.once()
    mirror.execute(
        "alter table added add more int; drop table dropped; alter table rebuilt force",
        "create table fresh like swapped; rename table swapped to old, fresh to swapped",
        "drop table old; alter table parted truncate partition low",
        "delete from parent where id < 3; insert into parent (id) values (2)",
        "insert into child values (2)",
    )

    report = verify(mirror)

    assert_undecided(report["added"], "it has a new column more")
    assert_undecided(report["dropped"], "no table of that name")
    assert_undecided(report["swapped"], "it was renamed")
    assert_undecided(report["parted"], "partition")
    assert_undecided(report["child"], "a foreign key")
    assert (report["rebuilt"]["verdict"], report["parent"]["verdict"]) == ("equal", "equal")
    mirror.once()
    report = verify(mirror)
    assert report.pop("dropped")["verdict"] == "retired"
    assert {table["verdict"] for table in report.values()} == {"equal"}


@both_flavors
@pytest.mark.variant
def test_a_table_that_is_changed_after_the_snapshot_is_tried_again(mirror):
    """The run stalls at its first table, when it has yet to look at the others."""
    names = ("a_swapped", "b_swapped", "emptied", "intact")
    mirror.execute(*(create_accounts(name, rows) for rows, name in enumerate(names, 1)))
    mirror.once()
    stall = mirror.stall(".avro")
    stall.begin()
    process = mirror.verify("--json", environment=stall.environment)
    stall.wait_until_reached(process)
    mirror.execute(
        "rename table a_swapped to c, b_swapped to a_swapped, c to b_swapped; truncate emptied"
    )
    stall.end()

    report = by_name(report_of(process))

    assert process.said("b_swapped will be tried again: it changed while it was read")
    assert {name: table["verdict"] for name, table in report.items()} == dict(
        zip(names, ("undecided", "undecided", "equal", "equal"), strict=True)
    )


@only_mariadb
@pytest.mark.variant
def test_it_waits_for_a_running_sync_to_copy_a_table(mirror):
    mirror.execute(create_accounts("t", 5))
    stall = mirror.stall(".parquet")
    stall.begin()
    sync = mirror.start(environment=stall.environment)
    stall.wait_until_reached(sync)
    process = mirror.verify("--json")
    process.wait_for_log("t will be tried again")
    stall.end()

    assert by_name(report_of(process))["t"]["verdict"] == "equal"


@both_flavors
@pytest.mark.variant
def test_a_gap_or_a_lone_copy_excuses_a_difference(new_mirror):
    mirror = new_mirror(settings={})
    copied = new_mirror(server=mirror.server)
    for each in (mirror, copied):
        each.execute(create_accounts("still", 5), create_accounts("moving", 5))
    mirror.once()
    copied.start("--copy", "only").expect_success()
    for each in (mirror, copied):
        each.execute("delete from moving where id = 1")
    purge_logs(mirror.server)

    for each, reason in ((mirror, "purged"), (copied, "--copy only")):
        report = verify(each)
        assert report["still"]["verdict"] == "equal"
        assert_undecided(report["moving"], reason)
        assert differences(report["moving"]) == [("extra", "1")]


@pytest.mark.variant
def test_a_copy_from_a_stand_in_for_tidb(mirror):
    mirror.execute(
        create_accounts("Still", 5),
        create_accounts("moving", 5),
        "alter table Still add twice int as (2 * id) virtual",
    )
    clock = SimpleNamespace(next_tso=itertools.count(FIRST_TSO).__next__)
    with contextlib.closing(Tidb(mirror.database, clock)) as tidb:
        mirror.options["--source"] = mirror.database.url("root", tidb.port) + "?ssl-mode=disabled"
        mirror.start("--copy", "only").expect_success()
        mirror.execute("update moving set note = 'newer' where id = 2")
        report = verify(mirror)

    assert tidb.refused == []
    assert list(mirror.lake.table("Still").types) == ["id", "balance", "note"]
    assert report["Still"]["verdict"] == "equal"
    assert differences(report["moving"]) == [("changed", "2", "note")]


@only_mariadb
@pytest.mark.variant
def test_a_write_that_the_binlog_does_not_show_is_a_difference(mirror):
    mirror.execute(create_accounts("t", 5), create_accounts("minimal", 5))
    mirror.once()
    with contextlib.closing(mirror.database.connect()) as session:
        session.execute("set binlog_row_image = minimal; update minimal set balance = 1")
        session.execute("set sql_log_bin = 0; update t set note = 'NEW' where id = 2")

    report = verify(mirror)

    assert report["t"]["verdict"] == "different"
    assert differences(report["t"]) == [("changed", "2", "note")]
    assert_undecided(report["minimal"], "binlog_row_image")
