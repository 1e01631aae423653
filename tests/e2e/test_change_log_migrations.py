"""What a change log keeps of its history when DDL comes between its changes."""

import pytest

from testbed.change_logs import ChangeLog, assert_logs_replay, log_tables
from testbed.following import copies
from testbed.variants import variant
from testbed.workloads import RANDOM_TEXT_FUNCTION

TABLE = f"""{RANDOM_TEXT_FUNCTION};
    create table t (id int primary key, n int, body text, last int);
    alter table t alter body set storage external;
    insert into t values (1, 0, random_text(9000))"""
CHANGES = ("insert into t values (2, 1)", "update t set n = 2 where id = 1")
LOGGED = [("R", 1), ("I", 2), ("U", 1)]
COPY = [("T", None), ("R", 1), ("R", 2)]
DEFAULT = "alter table t add x int default 7"


def begin(mirror, mode="both"):
    mirror.options["--mode"] = mode
    mirror.execute(TABLE)
    mirror.once()


def listed_by_id(log):
    """A copy's rows come in any order."""
    listed = log.listed("id")
    return listed[:-2] + sorted(listed[-2:])


@pytest.mark.sanitize
@pytest.mark.parametrize(
    ("mode", "migration"),
    [
        ("both", (DEFAULT, "update t set n = 3")),
        variant("append", (DEFAULT, "update t set n = 3")),
        variant("both", (DEFAULT,)),
        variant("both", ("alter table t add x float8 default random()",)),
        variant("both", ("alter table t alter id type bigint", "update t set n = 3")),
        variant("append", ("alter table t alter n type text, alter id type bigint",)),
    ],
)
def test_what_came_before_ddl_that_needs_a_copy_is_logged(mirror, pyiceberg, mode, migration):
    mirror.options["--partition"] = "*=id,truncate(n,2)"
    begin(mirror, mode)
    mirror.execute(*CHANGES, *migration)

    process = mirror.once()

    log = ChangeLog(mirror, "t")
    assert listed_by_id(log) == LOGGED + COPY
    assert [entry["_seq"] for entry in log.entries[:4]] == [1, 2, 3, 10**10]
    assert log.entries[2]["body"] == (log.entries[0]["body"] if mode == "both" else None)
    assert ChangeLog(mirror, "t", pyiceberg).entries == log.entries
    assert pyiceberg.open(log.table).scan(row_filter="id = 2").to_arrow().num_rows == 2
    assert process.said(f"change log of public.t is cut at _seq {10**10}, as ", "warn")
    assert_logs_replay(mirror)
    if mode == "both":
        mirror.assert_equal()


@pytest.mark.variant
def test_so_is_what_a_running_walberg_has_yet_to_commit(mirror):
    begin(mirror)
    process = mirror.start_streaming("--commit-interval", "1h")

    mirror.execute(*CHANGES, DEFAULT)
    process.wait_for_log("^copied public.t")
    mirror.execute("update t set n = 3 where id = 2", "alter table t alter n type bigint")
    process.wait_until(lambda: len(ChangeLog(mirror, "t").cuts()) == 2, "the second copy")
    process.stop()

    log = ChangeLog(mirror, "t")
    assert "".join(entry["_op"] for entry in log.entries) == "RIUTRRUTRR"
    assert_logs_replay(mirror)
    mirror.assert_equal()


@pytest.mark.variant
@pytest.mark.parametrize(
    "migration",
    [
        "alter table t alter body type text using body || '!'",
        "alter table t drop last, add last int default 7",
    ],
)
def test_changes_whose_meaning_is_in_doubt_are_not_logged(mirror, migration):
    begin(mirror)
    mirror.execute(migration, *CHANGES)

    mirror.once()

    assert listed_by_id(ChangeLog(mirror, "t")) == [("R", 1), *COPY]
    assert_logs_replay(mirror)


@pytest.mark.variant
@pytest.mark.parametrize("mode", ["both", "append"])
def test_a_dropped_sort_column_costs_no_history_and_no_other_term(mirror, mode):
    mirror.options |= {"--sort": "public.t=last,n", "--partition": "public.t=bucket(id,2)"}
    begin(mirror, mode)
    mirror.execute(CHANGES[0], "alter table t drop last", CHANGES[1])

    process = mirror.once()

    log = ChangeLog(mirror, "t")
    table = mirror.lake.table("t") if mode == "both" else log.table
    assert (log.listed("id"), copies(process)) == (LOGGED, {})
    assert (table.partitioning, table.order) == (["bucket[2](id)"], ["identity(n) asc nulls-first"])
    assert process.said('a term is left out.*`sort` of public.t.*"last"', "warn")


@pytest.mark.variant
def test_a_mirror_that_loses_its_partition_column_does_not_hold_up_its_log(mirror):
    mirror.options["--partition"] = "public.t=last"
    begin(mirror)
    mirror.execute("alter table t drop last")
    mirror.once()
    mirror.execute(*CHANGES)

    mirror.catch_up()

    assert ChangeLog(mirror, "t").listed("id") == [("R", 1), ("T", None), *LOGGED]
    assert mirror.lake.table("t").partitioning == []


@pytest.mark.variant
def test_a_setting_means_the_logs_own_column_of_a_name_that_the_source_has_too(mirror):
    mirror.options |= {"--mode": "append", "--partition": "*=hours(_commit_time)"}
    mirror.execute("create table t (id int primary key, _commit_time timestamptz)")

    mirror.once()

    assert log_tables(mirror)["public", "t"].partitioning == ["hour(_commit_time)"]
