"""walberg verify takes no change of a table's definition, and no standing of it, for a fault."""

import re

import pytest

from testbed.verdicts import assert_all_equal, differences, report_of, verdicts, verify
from testbed.workloads import create_accounts

pytestmark = pytest.mark.sanitize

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


def test_partitions_that_are_mirrored_one_by_one(mirror):
    mirror.execute(
        """create table t (id int, part int) partition by list (part);
           create table t1 partition of t (primary key (id)) for values in (1);
           create table t2 partition of t (primary key (id)) for values in (2);
           insert into t values (1, 1), (1, 2)""",
        create_accounts(),
    )
    mirror.once()
    mirror.execute(
        "update t set id = 2", "create table t3 partition of t (primary key (id)) for values in (3)"
    )

    report = verify(mirror, "--tables", "public.t")

    assert verdicts(report) == {"t1": "equal", "t2": "equal", "t3": "missing"}


@pytest.mark.parametrize(
    ("flags", "statement", "reason"),
    [
        (("--copy", "only"), "select", "--copy only"),
        ((), "select pg_drop_replication_slot('{slot}')", "is gone"),
        ((), "select pg_replication_slot_advance('{slot}', pg_current_wal_lsn())", "is ahead"),
    ],
    ids=["copied", "no slot", "moved slot"],
)
def test_without_the_log_only_a_table_that_was_not_written_is_decided(
    mirror, flags, statement, reason
):
    mirror.execute(create_accounts(), create_accounts("idle"))
    mirror.once(*flags)
    mirror.database.wait_for_idle_slots()
    mirror.execute("update accounts set balance = 1 where id = 7")
    mirror.execute(statement.format(slot=f"walberg_{mirror.database.name}"))

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "undecided", "idle": "equal"}
    assert reason in report["accounts"]["reason"]
    assert differences(report["accounts"]) == [("changed", "7", "balance")]


def test_tables_that_are_not_promised_to_be_equal(mirror):
    mirror.execute("create table log (id int); insert into log values (1), (2)")
    mirror.once()
    mirror.execute(create_accounts(rows=2))
    mirror.once("--copy", "never")
    mirror.execute("delete from log where id = 1")

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "undecided", "log": "undecided"}
    assert "--copy never" in report["accounts"]["reason"]
    assert "no key" in report["log"]["reason"]
    assert differences(report["log"]) == [("extra", "1")]


def test_rows_that_the_user_may_not_see_are_not_taken_for_extra(mirror):
    mirror.execute(create_accounts(), "alter table accounts enable row level security")
    mirror.once()
    role = mirror.database.create_role("replication in role pg_read_all_data")

    table = verify(mirror, "--source", mirror.database.url(role))["accounts"]

    assert table["verdict"] == "undecided"
    assert "BYPASSRLS" in table["hint"]


def start_and_hold_after_the_snapshot(mirror):
    stall = mirror.stall("snap-")
    stall.begin()
    process = mirror.verify("--json", environment=stall.environment)
    stall.wait_until_reached(process)
    return process, stall


MOODS = """create type mood as enum ('sad', 'glad');
           create table moods (id int primary key, m mood);
           insert into moods values (1, 'sad')"""


def test_what_happens_after_the_snapshot_is_no_difference(mirror):
    mirror.execute(*map(create_accounts, ("rewritten", "truncated", "swapped")))
    mirror.once()
    process, stall = start_and_hold_after_the_snapshot(mirror)

    mirror.execute(
        "vacuum full rewritten",
        "truncate truncated",
        "alter table swapped drop note, add note text",
    )
    stall.end()

    report = report_of(process)
    assert verdicts(report) == {"rewritten": "equal", "truncated": "equal", "swapped": "undecided"}
    assert len(process.said("will be tried again")) == 3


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
