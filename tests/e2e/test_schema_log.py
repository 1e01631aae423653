"""Each change is recorded once in `_walberg.schema_changes`, and listed by `walberg schema log`."""

import itertools
import json
import re
import signal
from collections import Counter

import pytest

from testbed.cloud_lakes import CATALOGS, backends
from testbed.comparison import describe_difference
from testbed.database import parse_lsn
from testbed.variants import variant
from testbed.workloads import create_accounts

TABLES = """
    create type mood as enum ('sad');
    create table t (id int primary key, a varchar(5), b int, c int, m mood);
    insert into t values (1, 'a', 2, 3, 'sad');
    create table parts (id int primary key) partition by range (id);
    create table part1 partition of parts for values from (0) to (10);
    create table old (id int primary key)
"""
SHOWN = ("source_table", "kind", "column_name", "field_id", "old_value", "new_value")


def of_column(kind, column, field_id, old, new):
    return ("public.t", kind, column, field_id, old, new)


def of_table(name, kind):
    return (f"public.{name}", kind, None, None, None, None)


COPIED = of_table("t", "table-copied")
CHANGES = {
    "alter table t add d text": [of_column("column-added", "d", 6, None, "text as string")],
    "alter table t drop c": [of_column("column-dropped", "c", 4, "int4 as int", None)],
    "alter table t rename a to z": [of_column("column-renamed", "z", 2, "a", "z")],
    "alter table t alter z type text": [
        of_column("type-changed", "z", 2, "varchar(5) as string", "text as string")
    ],
    "alter table t alter b set not null": [
        of_column("nullability-changed", "b", 3, "nullable", "not null")
    ],
    "alter type mood add value 'glad'": [
        of_column("labels-changed", "m", 5, '["sad"]', '["sad", "glad"]')
    ],
    "alter table t alter b type bigint": [
        of_column("type-changed", "b", 3, "int4 as int", "int8 as long"),
        COPIED,
    ],
    "alter table t drop constraint t_pkey, add primary key (b)": [
        ("public.t", "key-changed", None, None, '["id"]', '["b"]'),
        COPIED,
    ],
    "create table part2 partition of parts for values from (10) to (20)": [
        of_table("parts", "partitions-copied")
    ],
    "alter table old rename to new": [
        of_table("old", "table-retired"),
        of_table("new", "table-added"),
    ],
    "drop table new": [of_table("new", "table-retired")],
}


def shown(records):
    return Counter(tuple(record[name] for name in SHOWN) for record in records)


def schema_log(mirror, *flags):
    options = itertools.chain(*mirror.lake.options().items())
    return mirror.run("schema", "log", *options, *flags)


def listed(mirror, *flags):
    return json.loads(schema_log(mirror, "--json", *flags).expect_success().stdout)


def cells(mirror, *flags):
    lines = schema_log(mirror, *flags).expect_success().stdout.splitlines()
    return [re.split(" {2,}", line.strip()) for line in lines]


@backends("folder", soak=CATALOGS)
@pytest.mark.parametrize("state", [variant("running"), "stopped"])
def test_each_kind_of_change_is_recorded_once(mirror, duckdb, pyiceberg, state):
    mirror.execute(TABLES)
    process = mirror.start_streaming() if state == "running" else mirror.once()
    assert listed(mirror) == []
    expected = Counter()

    for statement, records in CHANGES.items():
        mirror.execute(statement)
        expected.update(records)
        if state == "running":
            process.wait_until(lambda: len(listed(mirror)) >= expected.total(), "the records")
        else:
            mirror.once()
        assert shown(listed(mirror)) == expected, statement

    if state == "running":
        process.stop()
    mirror.catch_up()
    table = mirror.lake.system_table("schema_changes")
    assert describe_difference(duckdb.read(table), pyiceberg.read(table)) is None
    stored = sorted(mirror.history(), key=lambda record: record["id"])
    assert [r | {"recorded_at": 0} for r in listed(mirror)] == [
        r | {"recorded_at": 0} for r in stored
    ]
    assert [record["id"] for record in stored] == list(range(1, expected.total() + 1))
    assert {(record["pipeline"], record["status"]) for record in stored} == {("walberg", "applied")}
    assert all(parse_lsn(r["position"]) <= mirror.database.wal_position() for r in stored)
    uuids = {".".join(n): t.metadata["table-uuid"] for n, t in mirror.lake.mirrors().items()}
    assert all(record["table_uuid"] == uuids[record["source_table"]] for record in stored)


def test_a_blocked_table_is_recorded_once_however_often_walberg_starts(mirror):
    mirror.execute("create table days (day date primary key)")
    mirror.once()
    mirror.execute("insert into days values ('infinity')")

    for _ in range(3):
        mirror.start("--once").expect_failure(3, "days")
    mirror.execute("delete from days")
    mirror.catch_up()

    blocked, copied = listed(mirror)
    assert (blocked["kind"], blocked["status"]) == ("table-blocked", "waiting")
    assert "key" in blocked["detail"]
    assert (copied["kind"], copied["status"]) == ("table-copied", "applied")


@pytest.mark.parametrize(
    "path", ["schema_changes/metadata/version-hint", variant("checkpoints/metadata/v")]
)
def test_a_kill_after_the_record_doubles_none(mirror, path):
    mirror.execute(TABLES)
    stall = mirror.stall(path)
    process = mirror.start_streaming(environment=stall.environment)
    stall.begin()
    mirror.execute("alter table t add d text")
    stall.wait_until_reached(process)
    process.kill()
    assert shown(listed(mirror)) == Counter(CHANGES["alter table t add d text"])

    mirror.execute("alter table t drop c")
    mirror.catch_up()

    assert [record["kind"] for record in listed(mirror)] == ["column-added", "column-dropped"]


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_a_kill_at_each_store_call_loses_and_doubles_no_record(new_mirror):
    for call in itertools.count(1):
        mirror = new_mirror()
        mirror.execute(*map(create_accounts, ("plain", "copied", "old")))
        mirror.once()
        mirror.execute(
            "alter table plain rename note to remark",
            "update plain set balance = 1 where id = 1",
            "alter table copied add flag int default 1",
            "alter table old rename to new",
        )

        status = mirror.start("--once", environment={"STORE_FAULT": f"kill:{call}"}).wait()
        mirror.once()

        assert sorted((r["source_table"], r["kind"]) for r in listed(mirror)) == [
            ("public.copied", "column-added"),
            ("public.copied", "table-copied"),
            ("public.new", "table-added"),
            ("public.old", "table-retired"),
            ("public.plain", "column-renamed"),
        ], call
        mirror.close(logs_shown=0)
        if status == 0:
            break
        assert status == -signal.SIGKILL


@pytest.mark.sanitize
def test_the_listing_keeps_odd_names_as_text(mirror):
    table, column = 'it\'s "é", a.b', 'line\nbreak \x1b[31m \\ "q" %s'
    quoted_table, quoted_column = ('"' + name.replace('"', '""') + '"' for name in (table, column))
    mirror.execute(create_accounts(quoted_table), create_accounts())
    mirror.once("--namespace", "raw")
    mirror.execute(
        f"alter table {quoted_table} rename note to {quoted_column}",
        "alter table accounts alter balance type text",
    )
    mirror.once("--namespace", "raw")
    printable = re.sub("[\n\x1b]", " ", column)

    (record,) = listed(mirror, "--table", f"public.{quoted_table}")
    heading, line = cells(mirror, "--table", f"raw.{quoted_table}")
    _, retyped, copied = cells(mirror, "--table", "public.accounts")

    assert (record["table_name"], record["column_name"]) == (table, column)
    assert " ".join(heading) == "time pipeline id position table status kind column change"
    assert line[:4] == [record["recorded_at"], "walberg", str(record["id"]), record["position"]]
    assert line[4:7] == [f"public.{table}", "applied", "column-renamed"]
    assert "  ".join(line[7:]) == f"{printable}  note -> {printable}"
    assert retyped[6:] == [
        "type-changed",
        "balance",
        "int8 as long -> text as string; under a new field id",
    ]
    assert copied[6:8] == ["table-copied", "-"]
    assert len(listed(mirror, "--table", f"public.accounts,public.{quoted_table}")) == 3


def test_a_table_with_no_record_is_told_from_an_unknown_one(mirror):
    schema_log(mirror).expect_failure(1, "does not exist", "--warehouse")
    empty = mirror.run("schema", "log", "--warehouse", mirror.folder)
    empty.expect_failure(1, "no table _walberg.schema_changes", "--warehouse")
    schema_log(mirror, "--name", "x").expect_failure(2, "--name", "leave it out")
    mirror.execute(create_accounts())
    mirror.once()

    assert listed(mirror, "--table", "public.accounts") == []
    schema_log(mirror, "--table", "public.absent").expect_failure(1, "no table public.absent")
