"""Spark maintains, alters and rolls back walberg's tables, whether or not it is running."""

import itertools
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from testbed.cloud_lakes import CATALOGS, backends, every_backend
from testbed.comparison import describe_difference
from testbed.spark import add_catalog
from testbed.variants import variant
from testbed.workloads import churn, create_accounts, create_documents, insert_documents, writing
from tools.cloud import faults

ALTERED = "another engine has changed the rows"
RESYNC = "walberg resync --table public.accounts"
REWRITE_ALL = ", options => map('rewrite-all', 'true')"
KEEP_ONE = ", older_than => timestamp '9999-01-01', retain_last => 1"
# Spark's own commits to a Hadoop catalog on S3 are not conditional, so they must meet no others.
SERVED = ["rest", "glue"]
SPARK_LOST_A_RACE = "ValidationException|CommitFailedException"
MOST_ROUNDS_IN_A_RACE = 3
# remove_orphan_files spares what is younger than three days.
ORPHAN_AGE_SECONDS = 4 * 86400
# For so long, walberg takes an object that it has stored to be there.
S3_TRUST_SECONDS = 30


@pytest.fixture
def mirror(mirror):
    """Or walberg's rewrites would spoil Spark's. test_maintain_with_spark.py has both at work."""
    mirror.options["--maintenance"] = "off"
    return mirror


@pytest.fixture
def call(spark_reader):
    """Call one of Iceberg's procedures on a lake table."""

    def call_procedure(procedure, table, arguments=""):
        name = spark_reader.identifier(table)
        catalog = spark_reader.catalog(table)
        statement = f"call {catalog}.system.{procedure}(table => '{name}' {arguments})"
        return spark_reader.spark.sql(statement).collect()

    return call_procedure


@pytest.fixture
def compact_and_expire(call):
    def run(table):
        (result,) = call("rewrite_data_files", table, REWRITE_ALL)
        assert result.rewritten_data_files_count > 0
        call("expire_snapshots", table, KEEP_ONE)

    return run


def resync_and_go_on(mirror):
    """Gives the run after it."""
    before = mirror.lake.table("accounts")
    mirror.resync("--table", "public.accounts").expect_success()
    mirror.assert_equal()
    assert (
        mirror.lake.table("accounts").snapshot_ids[: len(before.snapshots)] == before.snapshot_ids
    )
    mirror.execute(churn("accounts", 9))
    process = mirror.catch_up()
    assert not process.said("copying")
    return process


def change(mirror, step):
    mirror.execute(
        churn("accounts", step),
        insert_documents(10 + step, 10 + step),
        f"update documents set n = {step} where id % 2 = {step % 2}",
        "insert into multiset values (1), (1), (null)",
        "delete from multiset where ctid = (select min(ctid) from multiset)",
    )


@every_backend
@pytest.mark.parametrize("state", ["running", "stopped", variant("stopped, without its cache")])
def test_walberg_resumes_exactly_after_compaction_and_expiry(
    mirror, compact_and_expire, all_readers, state
):
    mirror.execute(create_accounts(), create_documents(), insert_documents(1, 4))
    mirror.execute("create table multiset (n int)", "alter table multiset replica identity full")
    process = mirror.start_streaming()
    for step in (1, 2):
        change(mirror, step)
        mirror.wait_until_equal(process)
    if state != "running":
        process.stop()

    for table in mirror.lake.mirrors().values():
        compact_and_expire(table)
    assert all(len(table.snapshots) == 1 for table in mirror.lake.mirrors().values())
    if state == "stopped, without its cache":
        mirror.delete_cache()
    change(mirror, 3)
    if state != "running":
        process = mirror.start("--maintenance", "auto")
    mirror.wait_until_equal(process)
    change(mirror, 4)
    mirror.wait_until_equal(process)

    process.stop()
    assert state == "running" or not process.said("copying")
    assert not process.said(ALTERED)
    mirror.assert_equal(readers=all_readers)


@pytest.mark.parametrize("paused_at", ["/accounts/data/", "/accounts/metadata/v"])
def test_rows_change_in_a_file_while_it_is_compacted(mirror, compact_and_expire, paused_at):
    """The round's deletes name rows in files that are gone by the time it commits."""
    mirror.execute(create_accounts())
    stall = mirror.stall(paused_at)
    process = mirror.start_streaming(environment=stall.environment)
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    stall.begin()
    mirror.execute(churn("accounts", 2) + "; update accounts set note = 'late' where id % 7 = 0")
    stall.wait_until_reached(process)

    compact_and_expire(mirror.lake.table("accounts"))
    stall.end()

    mirror.wait_until_equal(process)
    mirror.execute("update accounts set balance = balance + 1")
    mirror.wait_until_equal(process)
    process.stop()


@backends("rest", soak=["hadoop", "glue"])
def test_spark_maintains_a_table_while_a_commit_is_on_its_way(mirror, call, compact_and_expire):
    mirror.execute(create_accounts())
    proxy = mirror.commit_proxy()
    process = mirror.start_streaming()
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    hold = faults.Hold()
    proxy.add(hold, lambda request: mirror.lake.is_commit(request, "accounts"), times=1)
    mirror.execute(churn("accounts", 2) + "; update accounts set note = 'late' where id % 7 = 0")
    process.wait_until(lambda: hold.held, "a commit")

    call("rewrite_manifests", mirror.lake.table("accounts"))
    compact_and_expire(mirror.lake.table("accounts"))
    hold.release()

    mirror.wait_until_equal(process)
    mirror.execute("update accounts set balance = balance + 1")
    mirror.wait_until_equal(process)
    process.stop()
    assert hold.replies[0].status >= 400
    assert not process.said(ALTERED)


@backends(soak=["rest"])
def test_a_compaction_that_walberg_overtakes_is_refused(mirror, spark, new_fault_proxy):
    """Spark looks for new deletes only in the snapshots whose operation says they may have some."""
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    proxy = new_fault_proxy(*mirror.lake.services["catalog"])
    catalog = add_catalog(spark, mirror.lake.spark_properties() | {"uri": proxy.url})
    hold = faults.Hold()
    proxy.add(hold, lambda request: mirror.lake.is_commit(request, "accounts"), times=1)
    statement = f"call {catalog}.system.rewrite_data_files(table => 'public.accounts'{REWRITE_ALL})"

    with ThreadPoolExecutor(1) as pool:
        compaction = pool.submit(spark.sql, statement)
        try:
            process.wait_until(lambda: hold.held or compaction.done(), "Spark's commit")
            mirror.execute(churn("accounts", 1))
            mirror.wait_until_equal(process)
        finally:
            hold.release()

    assert "found new position delete" in str(compaction.exception())
    process.stop()
    mirror.assert_equal()


@backends(soak=SERVED)
def test_spark_maintains_every_table_under_writes(mirror, call, all_readers):
    procedures = {
        "rewrite_data_files": REWRITE_ALL,
        "rewrite_position_delete_files": REWRITE_ALL,
        "rewrite_manifests": "",
        "expire_snapshots": KEEP_ONE,
    }
    steps = itertools.count(1)

    def write_a_round():
        step = next(steps)
        mirror.execute(f"{churn('accounts', step)}; insert into history values ({step})")
        process.wait_until(lambda: (step,) in mirror.rows("history"), "a round")

    def race(procedure, table):
        """The rounds are counted, or each would make a slow Spark slower still."""
        write_a_round()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(call, procedure, table, procedures[procedure])
            for _ in range(MOST_ROUNDS_IN_A_RACE):
                if not running.done():
                    write_a_round()
        if running.exception() is None:
            return running.result()
        assert re.search(SPARK_LOST_A_RACE, str(running.exception())), running.exception()
        return call(procedure, table, procedures[procedure])

    mirror.execute(create_accounts(), "create table history (step int)")
    process = mirror.start_streaming()
    for procedure in procedures:
        results = [race(procedure, table) for table in mirror.lake.all_tables()]
        assert any(any(row) for (row,) in results), f"{procedure} did nothing"

    mirror.wait_until_equal(process)
    process.stop()
    assert not process.said(ALTERED)
    assert not mirror.catch_up().said("copying")
    mirror.assert_equal(readers=all_readers)


@every_backend
def test_manifests_and_delete_files_are_rewritten(mirror, call, all_readers):
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    with writing(mirror.database, lambda step: churn("accounts", step)):
        process.wait_until(lambda: len(mirror.lake.table("accounts").snapshots) > 4, "some rounds")
    mirror.wait_until_equal(process)

    call("rewrite_position_delete_files", mirror.lake.table("accounts"), REWRITE_ALL)
    call("rewrite_manifests", mirror.lake.table("accounts"))

    mirror.execute("update accounts set note = 'after'")
    mirror.wait_until_equal(process)
    process.stop()
    assert not process.said(ALTERED)
    mirror.delete_cache()
    mirror.execute("delete from accounts where id % 2 = 0")
    mirror.once()
    mirror.assert_equal(readers=all_readers)


@every_backend
def test_the_system_tables_are_ordinary_tables(mirror, compact_and_expire, all_readers):
    mirror.execute("create table t (id int primary key, v numeric(9,2))")
    for number in (1, 2):
        mirror.execute(f"insert into t values ({number}, 'NaN')")
        mirror.once()

    for name in ("checkpoints", "quarantine"):
        first, *others = (reader.read(mirror.lake.system_table(name)) for reader in all_readers)
        assert [describe_difference(first, rows) for rows in others] == [None, None]
        compact_and_expire(mirror.lake.system_table(name))

    mirror.execute("insert into t values (3, 'NaN')")
    mirror.catch_up()
    assert len(mirror.quarantine()) == 3


@every_backend
@pytest.mark.parametrize("state", ["running", "stopped"])
def test_a_rollback_is_noticed(mirror, call, state):
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    copied = mirror.lake.table("accounts").snapshot_ids[-1]
    rolled_back = mirror.rows("accounts")
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    if state == "stopped":
        process.stop()

    call("rollback_to_snapshot", mirror.lake.table("accounts"), f", snapshot_id => {copied}")
    mirror.execute(churn("accounts", 2))
    if state == "stopped":
        process = mirror.start("--once")

    process.expect_failure(3, "accounts", RESYNC)
    assert mirror.rows("accounts") == rolled_back
    resync_and_go_on(mirror)


@backends(soak=["folder", *CATALOGS])
@pytest.mark.parametrize("damage", ["a rollback", "a column"])
def test_resync_mends_what_a_running_sync_has_yet_to_notice(mirror, call, spark_reader, damage):
    mirror.execute(create_accounts())
    mirror.once()
    copied = mirror.lake.table("accounts").snapshot_ids[-1]
    mirror.execute(churn("accounts", 1))
    mirror.once()
    process = mirror.start_streaming("--commit-interval", "1h")
    table = mirror.lake.table("accounts")
    if damage == "a rollback":
        call("rollback_to_snapshot", table, f", snapshot_id => {copied}")
    else:
        spark_reader.spark.sql(f"alter table {spark_reader.identifier(table)} drop column note")

    mirror.resync("--table", "public.accounts").expect_success()

    mirror.assert_equal()
    if damage == "a rollback":
        process.stop()


@every_backend
@pytest.mark.parametrize(
    ("state", "statement"),
    [
        ("idle", "delete from {} where id = 1"),
        ("writing", "insert into {} values (9999, 0, 'stray')"),
        ("stopped, and the evidence expired", "update {} set note = 'stray' where id = 1"),
    ],
)
def test_changed_rows_are_reported_until_the_table_is_copied_anew(
    mirror, spark_reader, compact_and_expire, state, statement
):
    mirror.execute(create_accounts(), create_accounts("others"))
    process = mirror.start_streaming()
    if state.startswith("stopped"):
        process.stop()

    spark_reader.spark.sql(statement.format(spark_reader.identifier(mirror.lake.table("accounts"))))
    culprit = mirror.lake.table("accounts").snapshot_ids[-1]
    if state.startswith("stopped"):
        compact_and_expire(mirror.lake.table("accounts"))
        process = mirror.start()
    if state == "writing":
        mirror.execute("update accounts set balance = 1 where id = 2")
    process.wait_for_log(rf"{ALTERED} of public\.accounts, in snapshot {culprit}")

    mirror.execute("update accounts set balance = 77 where id = 2", churn("others", 1))
    process.wait_until(lambda: (2, 77) in [row[:2] for row in mirror.rows("accounts")], "the row")
    mirror.wait_until_equal(process, "others")
    process.stop()
    assert len(process.said(ALTERED)) == 1
    (warning,) = mirror.once().said(ALTERED)
    assert RESYNC in warning.hint
    assert not resync_and_go_on(mirror).said(ALTERED)


@pytest.mark.variant
def test_resync_removes_files_that_walberg_cannot_read(mirror, spark_reader, all_readers):
    mirror.execute(create_accounts())
    mirror.once()
    table = spark_reader.identifier(mirror.lake.table("accounts"))
    stray = spark_reader.spark.sql("select 9999 id, 0L balance, 'stray' note")
    stray.writeTo(table).option("write-format", "avro").append()
    mirror.execute(churn("accounts", 1))

    mirror.start("--once").wait_for_log(f"(?s)which walberg cannot follow.*{RESYNC}")

    resync_and_go_on(mirror)
    mirror.assert_equal(readers=all_readers)


@every_backend
def test_checkpoints_follow_the_compaction_of_an_idle_table(mirror, compact_and_expire):
    def last_named():
        return max(mirror.checkpoints(), key=lambda row: row["checkpoint"])["snapshot_id"]

    mirror.execute(create_accounts())
    process = mirror.start_streaming()

    compact_and_expire(mirror.lake.table("accounts"))

    (compacted,) = mirror.lake.table("accounts").snapshot_ids
    process.wait_until(lambda: last_named() == compacted, "a checkpoint of the new snapshot")
    process.stop()
    assert mirror.lake.table("accounts").snapshot_ids == [compacted]


def test_orphan_removal_spares_a_commit_in_flight_unless_its_files_are_old(mirror, call):
    mirror.execute(create_accounts())
    stall = mirror.stall("/accounts/metadata/")
    process = mirror.start_streaming(environment=stall.environment)
    table = mirror.lake.table("accounts")

    for step, age_seconds in enumerate([0, ORPHAN_AGE_SECONDS], 1):
        committed = set(table.folder.glob("data/*"))
        stall.begin()
        mirror.execute(churn("accounts", step))
        stall.wait_until_reached(process)
        in_flight = set(table.folder.glob("data/*")) - committed
        for file in in_flight:
            os.utime(file, (time.time() - age_seconds,) * 2)

        removed = call("remove_orphan_files", table)
        stall.end()

        assert in_flight and len(removed) == (len(in_flight) if age_seconds else 0)
        mirror.wait_until_equal(process)
    process.stop()
    assert process.said("removed before it could be committed")


@backends(soak=CATALOGS)
def test_a_commit_names_no_object_that_was_removed_while_it_waited(mirror):
    def data_files():
        return {file for file in mirror.lake.files() if "/accounts/data/" in file}

    mirror.execute(create_accounts())
    s3 = mirror.proxy("s3")
    process = mirror.start_streaming()
    committed = data_files()
    hold = faults.Hold()
    s3.add(hold, lambda request: request.is_write and "/accounts/metadata/" in request.path)
    mirror.execute("insert into accounts values (0, 0, 'new')")
    (in_flight,) = process.wait_until(lambda: data_files() - committed, "an upload")

    mirror.lake.delete(in_flight)
    time.sleep(S3_TRUST_SECONDS + 2)
    hold.release()

    mirror.wait_until_equal(process)
    process.stop()
    assert process.said("removed before it could be committed")


@backends(soak=["folder", *CATALOGS])
def test_branches_tags_and_properties_outlive_walbergs_commits(mirror, spark_reader):
    """None of these moves `main`, which is all that a REST catalog can be asked to guard."""
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    table = spark_reader.identifier(mirror.lake.table("accounts"))
    statements = [
        f"alter table {table} create tag first",
        f"alter table {table} create branch trial",
        f"insert into {table}.branch_trial values (9999, 0, 'stray')",
        f"alter table {table} set tblproperties ('team' = 'billing')",
    ]

    for step, statement in enumerate(statements, 1):
        spark_reader.spark.sql(statement)
        mirror.execute(churn("accounts", step))
        mirror.wait_until_equal(process)

    process.stop()
    assert process.records("warn") == []
    after = mirror.lake.table("accounts")
    numbers = [snapshot["sequence-number"] for snapshot in after.snapshots]
    assert len(set(numbers)) == len(numbers)
    assert set(after.metadata["refs"]) == {"main", "first", "trial"}
    assert after.properties["team"] == "billing"
    mirror.assert_equal(readers=[spark_reader])


@backends(soak=["folder", *CATALOGS])
@pytest.mark.parametrize(
    "change", ["add partition field balance", "set tblproperties('format-version' = '3')"]
)
def test_the_stream_goes_on_when_spark_partitions_or_upgrades_a_table(mirror, spark_reader, change):
    mirror.execute(create_accounts())
    process = mirror.start_streaming("--commit-interval", "1s")
    name = spark_reader.identifier(mirror.lake.table("accounts"))

    spark_reader.spark.sql(f"alter table {name} {change}")
    mirror.execute("update accounts set balance = balance + 1 where id < 3")

    mirror.wait_until_equal(process)
    mirror.assert_equal(readers=[spark_reader])


@backends(soak=["folder", *CATALOGS])
@pytest.mark.parametrize(
    ("statement", "cause", "cure"),
    [
        ("alter table {} add column extra int", "altered its columns", RESYNC),
        ("alter table {} rename column note to remark", "altered its columns", RESYNC),
        ("drop table {}", "dropped or moved", "start again"),
    ],
)
def test_a_table_that_is_altered_or_dropped_takes_no_commit(
    mirror, spark_reader, statement, cause, cure
):
    mirror.execute(create_accounts())
    process = mirror.start_streaming("--commit-interval", "1s")
    before = mirror.lake.table("accounts")

    spark_reader.spark.sql(statement.format(spark_reader.identifier(before)))
    mirror.execute("insert into accounts values (0, 0, 'new')")

    process.expect_failure(3, cause, cure)
    if after := mirror.lake.load(before.namespace, before.name):
        assert after.snapshot_ids == before.snapshot_ids
        mirror.start("--once").expect_failure(3, "accounts", cure)
    if cure == RESYNC:
        resync_and_go_on(mirror)
    mirror.catch_up()


@backends(soak=["folder", "rest"])
@pytest.mark.parametrize("deletes", ["position", "equality"])
@pytest.mark.parametrize(
    "alteration",
    [
        "add partition field balance",
        "write ordered by note desc",
        "set tblproperties ('format-version' = '3')",
    ],
)
def test_a_table_that_spark_rearranges_stays_equal(
    mirror, spark_reader, compact_and_expire, deletes, alteration
):
    mirror.options["--deletes"] = deletes
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    table = mirror.lake.table("accounts")

    spark_reader.spark.sql(f"alter table {spark_reader.identifier(table)} {alteration}")
    mirror.execute(churn("accounts", 2))
    mirror.wait_until_equal(process)
    compact_and_expire(table)
    mirror.execute(churn("accounts", 3), "update accounts set balance = 7 where id % 3 = 0")
    mirror.wait_until_equal(process)

    process.stop()
    mirror.execute(churn("accounts", 4))
    assert not mirror.catch_up("--maintenance", "auto").said("copying")
    mirror.assert_equal(readers=[spark_reader])
    metadata = mirror.lake.table("accounts").metadata
    specs = {spec["spec-id"]: spec["fields"] for spec in metadata["partition-specs"]}
    assert specs[metadata["default-spec-id"]] == []
