"""walberg verify takes no change of a table's definition for a fault."""

import contextlib
import re
from collections import Counter

import psycopg
import pytest

from testbed import any_rows, ddl_column_cases, ddl_table_cases, tampering
from testbed.database import quote_name
from testbed.migrating import MigratingApplication
from testbed.model import SEED
from testbed.variants import variant
from testbed.verdicts import assert_all_equal, report_of, verdicts, verify
from testbed.workloads import create_accounts

PARTITIONED = """
    create table {0} (id int primary key, note text) partition by range (id);
    create table {0}_low partition of {0} for values from (0) to (10);
    create table {0}_high (note text, id int primary key);
    alter table {0} attach partition {0}_high for values from (10) to (20);
    insert into {0} select n, 'x' from generate_series(0, 19) n
"""

# For a table: what is done to it while sync is stopped, and why it is then undecided.
UNFOLLOWED = {
    "added": ("alter table added add extra int", 'lacks the source\'s column "extra"'),
    "dropped": ("alter table dropped drop note", 'lacks the lake\'s column "note"'),
    "retyped": ("alter table retyped alter id type bigint", '"id" has another type'),
    "readded": ("alter table readded drop note, add note text", "columns or their types"),
    "reordered": ("alter table reordered drop balance, add balance int", 'is now "note"'),
    "converted": ("alter table converted alter note type text using 'x'", "rewritten"),
    "unpublished": (
        "alter publication walberg_changes drop table unpublished; delete from unpublished",
        "out of the publication",
    ),
    "detached": ("drop table detached_low", "detached or dropped"),
    "attached": (
        "create table attached_rest partition of attached default; "
        "insert into attached values (50)",
        "new partitions",
    ),
    "gone": ("drop table gone", "no table of that name"),
    "unlogged": (
        "alter publication walberg_changes drop table unlogged; alter table unlogged set unlogged",
        "now .*unlogged",
    ),
    "remade": (f"drop table remade; {create_accounts('remade', rows=5)}", "another table"),
    "undone": (
        "alter table undone add extra int; update undone set balance = 1; "
        "alter table undone drop extra",
        "other columns",
    ),
    "rekeyed": (
        "alter table rekeyed drop constraint rekeyed_pkey, add primary key (note); "
        "delete from rekeyed where id = 1",
        "another key",
    ),
    "cut": ("truncate cut_low", "some of its partitions"),
}
HARMLESS = {
    "rewritten": "cluster rewritten using rewritten_pkey",
    "indexed": "create index on indexed (note); alter table indexed alter note set default ''",
    "moved": "update moved set id = 25 - id where id in (6, 7); delete from moved where id = 3",
    "emptied": "truncate emptied; insert into emptied values (1), (11)",
}
PARTITIONED_NAMES = ("cut", "moved", "emptied", "detached", "attached")


@pytest.mark.sanitize
def test_changes_that_the_lake_has_yet_to_follow(mirror):
    for name in UNFOLLOWED | HARMLESS:
        mirror.execute(
            PARTITIONED.format(name) if name in PARTITIONED_NAMES else create_accounts(name)
        )
    mirror.execute("delete from moved where id > 17")
    mirror.once()
    mirror.execute(*(change for change, _ in UNFOLLOWED.values()), *HARMLESS.values())
    mirror.execute(
        *(create_accounts("new"), PARTITIONED.format("parted"), create_accounts("unwanted")),
        "create unlogged table scratch (id int); create view seen as select 1",
    )

    report = verify(mirror, "--exclude-tables", "*.unwanted")

    assert verdicts(report) == {
        **dict.fromkeys(UNFOLLOWED, "undecided"),
        **dict.fromkeys(HARMLESS, "equal"),
        **dict.fromkeys(("new", "parted"), "missing"),
    }
    for name, (_, reason) in UNFOLLOWED.items():
        assert re.search(reason, report[name]["reason"]), report[name]

    # Once it is followed, no change is an excuse any more.
    mirror.execute("alter table unlogged set logged")
    mirror.once()
    forged = [name for name in UNFOLLOWED | HARMLESS if name not in ("gone", "unpublished")]
    for name in forged:
        tampering.invent(mirror, name, id=-1)
    report = verify(mirror)
    assert {name for name in report if report[name]["verdict"] == "different"} == set(forged)
    assert report["gone"]["verdict"] == "retired"
    assert "dropped" in report["gone"]["reason"]


def write_some_rows(database, schema, number):
    for table in map(quote_name, database.tables(schema)):
        database.execute(any_rows.insert(table, [10 + number, 110 + number, 210 + number]))
        database.execute(any_rows.update(table, [1 + number, 101 + number]))
        database.execute(any_rows.delete(table, [9 + number]))


@pytest.mark.variant
@pytest.mark.parametrize("postgres_version", [14, 15, 18])
def test_no_kind_of_change_is_taken_for_a_difference(mirror, postgres_version):
    database = mirror.database
    cases = {
        name.replace(" ", "_") + "_": case
        for name, case in (ddl_column_cases.CASES | ddl_table_cases.CASES).items()
        if postgres_version in case.versions
    }

    def execute(schema, statements):
        mirror.execute(f"set search_path = {schema}", statements.replace("{schema}", schema))

    mirror.execute(any_rows.FUNCTIONS)
    for schema, case in cases.items():
        execute(schema, f"create schema {schema}; {case.setup}")
        for table in map(quote_name, database.tables(schema)):
            mirror.execute(any_rows.insert(table, [*range(1, 9), *range(101, 109)]))
    mirror.once()
    for number in range(max(len(case.steps) for case in cases.values())):
        for schema, case in cases.items():
            for step in case.steps[number : number + 1]:
                execute(schema, step)
                # Until walberg has moved a table that has lost its key, Postgres refuses these.
                with contextlib.suppress(psycopg.errors.ObjectNotInPrerequisiteState):
                    write_some_rows(database, schema, number)
        report = verify(mirror)
        assert [table for table in report.values() if table["verdict"] == "different"] == []

    mirror.once()
    report = verify(mirror)
    assert [t for t in report.values() if t["verdict"] not in ("equal", "retired")] == []


@pytest.mark.parametrize("changes", [variant(30), pytest.param(400, marks=pytest.mark.soak)])
def test_nothing_is_reported_under_random_changes(mirror, changes):
    application = MigratingApplication(mirror.database, SEED)
    seen = Counter()
    mirror.once()
    with application.running() as work:
        while application.changes.total() < changes and not work.done():
            process = mirror.start()
            for number in range(4):
                if number == 2:
                    process.kill()
                application.allow(application.changes.total() + 3)
                report = verify(mirror)
                assert [t for t in report.values() if t["verdict"] == "different"] == []
                seen.update(verdicts(report).values())

    assert seen["equal"] > seen["undecided"] > 0


def test_partitions_that_are_mirrored_one_by_one(mirror):
    mirror.execute(
        """create table t (id int, part int) partition by list (part);
           create table t1 partition of t (primary key (id)) for values in (1);
           create table t2 partition of t (primary key (id)) for values in (2);
           insert into t values (1, 1), (1, 2)""",
        "create table hollow (id int primary key) partition by list (id)",
        create_accounts(),
    )
    mirror.once()
    mirror.execute(
        "update t set id = 2", "create table t3 partition of t (primary key (id)) for values in (3)"
    )

    report = verify(mirror, "--tables", "public.t,public.hollow")

    assert verdicts(report) == {"hollow": "equal", "t1": "equal", "t2": "equal", "t3": "missing"}


def start_and_hold_after_the_snapshot(mirror):
    stall = mirror.stall("snap-")
    stall.begin()
    process = mirror.verify("--json", environment=stall.environment)
    stall.wait_until_reached(process)
    return process, stall


MOODS = """create type mood as enum ('sad', 'glad');
           create table moods (id int primary key, m mood);
           insert into moods values (1, 'sad')"""


@pytest.mark.sanitize
def test_what_happens_after_the_snapshot_is_no_difference(mirror):
    mirror.execute(*map(create_accounts, ("rewritten", "truncated", "swapped", "widened")), MOODS)
    mirror.execute(create_accounts("blank"))
    mirror.once()
    tampering.alter(mirror, "blank", "id > 0", note=None)
    process, stall = start_and_hold_after_the_snapshot(mirror)

    mirror.execute(
        "vacuum full rewritten",
        "truncate truncated",
        "alter table swapped drop note, add note int default 7",
        "alter table widened add extra int default 7",
        "alter type mood rename value 'sad' to 'blue'",
        "alter table blank drop note, add note text",
    )
    stall.end()

    report = report_of(process)
    assert verdicts(report) == {
        **dict.fromkeys(("rewritten", "truncated", "widened"), "equal"),
        **dict.fromkeys(("swapped", "moods"), "undecided"),
        "blank": "equal",
    }
    # A new column of its name would have hidden the fault at the first position.
    retried = {record.message.split()[0] for record in process.said("will be tried again")}
    assert retried == {f"public.{name}" for name in report if name != "widened"}


@pytest.mark.threads
def test_it_gives_way_to_a_statement_that_needs_the_table_alone(mirror):
    mirror.execute(MOODS)
    mirror.once()
    process, stall = start_and_hold_after_the_snapshot(mirror)
    is_reading = """select count(*) from pg_locks join pg_stat_activity using (pid)
                    where relation = 'moods'::regclass and wait_event_type = 'Lock'"""

    with mirror.database.connect() as obstacle:
        # The reader needs this catalog to print its first row.
        obstacle.execute("begin; lock pg_catalog.pg_enum")
        stall.end()
        process.wait_until(lambda: mirror.database.value(is_reading), "a reader with a lock")
        mirror.execute("set local lock_timeout = '30s'; lock moods")

    assert verdicts(report_of(process)) == {"moods": "equal"}
    assert process.said("gave way", "warn")
    assert_all_equal(mirror)
