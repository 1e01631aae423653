"""Snapshots, checkpoints, files and old rows go when they should, and never sooner."""

import itertools
import json
import os
import random
import time
from collections import defaultdict

import psycopg
import pytest

from testbed.cloud_lakes import CATALOGS, backends, every_backend
from testbed.maintaining import ALL_ORPHANS
from testbed.query_server import run_on_lake, serve
from testbed.reachable import assert_tidy, reachable_files, stored_files
from testbed.workloads import churn, create_accounts, writing

AT_ONCE = ("--retain-snapshots", "0s", "--removal-delay", "0s")
FAST = ("--commit-interval", "1ms")
SNAPSHOTS_MAX = 220
UNBROKEN = 100
TRANSFER = "update a set balance = balance + 1 where id = 1; update b set balance = balance - 1"
TOTAL = "select (select sum(balance) from a), (select sum(balance) from b)"


def sweep(mirror, *flags):
    return mirror.maintain("--removal-delay", "0s", *ALL_ORPHANS, *flags).expect_success()


def wait_for_store_clock(mirror):
    """S3 dates an object to the second."""
    time.sleep(1.1 if hasattr(mirror.lake, "bucket") else 0.01)


def last_checkpoint(mirror, pipeline):
    table = mirror.lake.system_table("checkpoints")
    return int(table.properties.get(f"walberg.{pipeline}.last-checkpoint", 0)) if table else 0


def wait_for_commits(process, count):
    process.wait_until(lambda: process.log.count('"committed ') >= count, "commits", timeout=240)


def assert_checkpoints_have_their_snapshots(mirror):
    kept = {id for table in mirror.lake.all_tables() for id in table.snapshot_ids}
    assert {row["snapshot_id"] for row in mirror.checkpoints()} <= kept


def assert_every_snapshot_reads(mirror):
    for table in mirror.lake.mirrors().values():
        for snapshot_id in table.snapshot_ids:
            mirror.reader.read(table, snapshot_id)


def notices(mirror):
    return [file for file in mirror.lake.files() if "/walberg-expired-" in str(file)]


@pytest.mark.sanitize
@pytest.mark.threads(soak=True)
@every_backend
def test_history_is_thinned_and_time_travel_stays_consistent(mirror, backend):
    mirror.execute(create_accounts("a"), create_accounts("b", rows=1))
    process = mirror.start_streaming(*FAST, "--removal-delay", "0s")
    started = mirror.database.value("select now()")
    with writing(mirror.database, lambda _: TRANSFER):
        wait_for_commits(process, 200)
    mirror.wait_until_equal(process)
    ended = mirror.database.value("select now()")
    assert not process.stop().records("warn")

    for table in mirror.lake.mirrors().values():
        numbers = sorted(snapshot["sequence-number"] for snapshot in table.snapshots)
        assert UNBROKEN < len(numbers) < min(numbers[-1], SNAPSHOTS_MAX)
        assert numbers[-1] - numbers[-UNBROKEN] == UNBROKEN - 1
    numbers = {row["checkpoint"] for row in mirror.checkpoints()}
    assert UNBROKEN < len(numbers) < max(numbers)
    assert_checkpoints_have_their_snapshots(mirror)

    listed = run_on_lake(mirror, "snapshots", "--table", "public.a", "--json").expect_success()
    assert {each["rows"] for each in json.loads(listed.stdout)} == {100}

    with serve(mirror).connect() as session:
        totals = []
        # Any earlier, thinning may give a checkpoint from before both tables were copied.
        for step in range(6, 21):
            session.execute(f"set walberg.as_of = '{started + (ended - started) * step / 20}'")
            totals.append(session.execute(TOTAL).fetchone())
        assert all(a + b == 0 for a, b in totals)
        assert totals == sorted(totals) and len(set(totals)) > 5

        wait_for_store_clock(mirror)
        sweep(mirror, "--retain-snapshots", "0s")
        session.execute(f"set walberg.as_of = '{started + (ended - started) / 2}'")
        with pytest.raises(psycopg.errors.SnapshotTooOld, match="no checkpoint as old"):
            session.execute(TOTAL)
    assert_tidy(mirror.lake)
    assert_every_snapshot_reads(mirror)
    mirror.execute(TRANSFER)
    assert not mirror.catch_up().records("warn")


@pytest.mark.soak
def test_every_snapshot_that_thinning_leaves_is_whole(mirror):
    mirror.execute(create_accounts())
    process = mirror.start_streaming(*FAST, "--removal-delay", "0s")
    with writing(mirror.database, lambda step: churn("accounts", step)):
        wait_for_commits(process, 1500)
    mirror.wait_until_equal(process)
    assert not process.stop().records("warn")
    for table in mirror.lake.all_tables():
        assert len(table.snapshots) <= SNAPSHOTS_MAX
        assert table.metadata_file.stat().st_size < 300_000
    assert_every_snapshot_reads(mirror)
    sweep(mirror)
    assert_tidy(mirror.lake)
    assert_every_snapshot_reads(mirror)


@pytest.mark.soak
def test_runs_from_cron_level_off(mirror):
    mirror.execute(create_accounts())
    mirror.options["--mode"] = "both"
    for step in range(1, 201):
        mirror.execute(churn("accounts", step))
        assert not mirror.once("--removal-delay", "0s").records("warn")
    mirror.assert_equal()
    for table in mirror.lake.table("accounts"), mirror.lake.system_table("checkpoints"):
        assert UNBROKEN < len(table.snapshots) < 180
        assert len(stored_files(table) - reachable_files(table)) == 0
    log = mirror.lake.load(("public",), "accounts_changes")
    assert len(log.snapshots) == log.metadata["last-sequence-number"]


@every_backend
def test_an_idle_pipeline_lets_go_of_all_that_is_old(mirror):
    mirror.execute(create_accounts())
    process = mirror.start_streaming("--retain-snapshots", "500ms", "--removal-delay", "0s")
    for step in range(1, 4):
        mirror.execute(churn("accounts", step))
        mirror.wait_until_equal(process)

    def is_settled():
        tables = mirror.lake.all_tables()
        return all(len(table.snapshots) <= 1 for table in tables) and not notices(mirror)

    process.wait_until(is_settled, "one snapshot each")
    version = mirror.lake.table("accounts").version
    time.sleep(1.2)
    assert mirror.lake.table("accounts").version == version
    assert not process.stop().records("warn")
    assert len(mirror.checkpoints()) == 1
    assert_checkpoints_have_their_snapshots(mirror)
    mirror.assert_equal()


@pytest.mark.variant
def test_files_outlive_their_snapshot_across_runs_from_cron(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    old = mirror.lake.table("accounts")
    (data_file,) = (file for file in reachable_files(old) if file.endswith(".parquet"))
    mirror.execute("truncate accounts", churn("accounts", 1))
    mirror.once()
    time.sleep(1)
    mirror.once("--retain-snapshots", "0s", "--maintenance", "off")
    assert old.snapshot_ids[0] in mirror.lake.table("accounts").snapshot_ids

    # A query that began before the expiry has the old metadata.
    mirror.once("--retain-snapshots", "0s")
    assert old.snapshot_ids[0] not in mirror.lake.table("accounts").snapshot_ids
    mirror.maintain(*ALL_ORPHANS).expect_success()
    assert len(mirror.reader.read(old).rows) == 100

    trace = mirror.folder / "trace"
    mirror.once(environment={"STORE_TRACE": str(trace)})
    assert "walberg-expired" not in trace.read_text()

    for notice in notices(mirror):
        notice.rename(notice.with_name(f"walberg-expired-1-{notice.name[-21:]}"))
    mirror.execute(churn("accounts", 2))
    mirror.once()
    time.sleep(1)
    mirror.catch_up("--retain-snapshots", "0s")
    assert not os.path.exists(data_file)


@pytest.mark.variant
def test_a_table_that_forbids_it_keeps_all(mirror):
    mirror.execute(create_accounts())
    mirror.once("--table-property", "gc.enabled=false")
    mirror.execute("truncate accounts")
    mirror.once()
    before = mirror.lake.table("accounts")
    (before.folder / "data/orphan.parquet").touch()
    files = stored_files(before)
    time.sleep(1)
    mirror.once(*AT_ONCE, "--orphan-age", "0s")
    sweep(mirror, "--retain-snapshots", "0s")
    assert set(before.snapshot_ids) <= set(mirror.lake.table("accounts").snapshot_ids)
    assert files <= stored_files(before)


@pytest.mark.variant
def test_orphans_go_while_a_commit_is_in_flight(mirror):
    mirror.execute(create_accounts())
    stall = mirror.stall("accounts/metadata/v")
    process = mirror.start_streaming(environment=stall.environment)
    orphan = mirror.lake.table("accounts").folder / "data/orphan.parquet"
    orphan.touch()
    os.utime(orphan, (1000, 1000))
    stall.begin()
    mirror.execute(churn("accounts", 1))
    stall.wait_until_reached(process)
    table = mirror.lake.table("accounts")
    in_flight = stored_files(table) - reachable_files(table) - {str(orphan)}
    mirror.maintain(*AT_ONCE).expect_success()
    assert in_flight and in_flight <= stored_files(table)
    assert not orphan.exists()
    stall.end()
    mirror.wait_until_equal(process)
    process.stop()


@pytest.mark.variant
def test_pipelines_thin_only_their_own_checkpoints(mirror):
    mirror.execute(create_accounts("a"), create_accounts("b"))
    short = mirror.start("--name", "short", "--tables", "public.a", *FAST, *AT_ONCE)
    long = mirror.start("--name", "long", "--tables", "public.b", *FAST)
    for process in short, long:
        process.wait_for_log("^copied ")
    for step in range(1, 31):
        mirror.execute(churn("a", step), churn("b", step))
        time.sleep(0.1)
    mirror.wait_until_equal(short)
    short.wait_until(lambda: len(mirror.lake.table("a").snapshots) == 1, "expiry")
    assert not short.stop().records("warn") + long.stop().records("warn")
    numbers = defaultdict(set)
    for row in mirror.checkpoints():
        numbers[row["pipeline"]].add(row["checkpoint"])
    assert numbers["short"] == {last_checkpoint(mirror, "short")}
    assert numbers["long"] == set(range(1, last_checkpoint(mirror, "long") + 1))
    assert_checkpoints_have_their_snapshots(mirror)


@pytest.mark.variant
@backends("folder", soak=["rest"])
def test_old_changes_go_from_the_log_and_the_quarantine(mirror):
    mirror.execute("create table t (id int primary key, n numeric(5))")
    flags = ("--mode", "both", "--retain-changes", "4s")
    process = mirror.start_streaming(*flags)

    def log():
        return mirror.lake.load(("public",), "t_changes")

    def ids():
        return sorted(row["id"] for row in mirror.reader.read(log()).records())

    mirror.execute("insert into t values (1, 'NaN')")
    process.wait_until(lambda: ids() == [1] and mirror.quarantine(), "the first change")
    time.sleep(3)
    mirror.execute("insert into t values (2, 2)")
    process.wait_until(lambda: ids() == [2] and not mirror.quarantine(), "the first to go")
    process.wait_until(lambda: ids() == [], "the second to go")
    mirror.execute("insert into t values (3, 3)")
    process.wait_until(lambda: ids() == [3], "the third change")
    process.stop()
    for snapshot in log().snapshots:
        summary = snapshot["summary"]
        lost = int(summary.get("deleted-records", 0)) - int(summary.get("added-records", 0))
        assert (lost > 0) == (summary["operation"] in ("delete", "overwrite")), summary

    mirror.maintain("--retain-changes", "1ms").expect_success()
    assert ids() == []
    mirror.execute("insert into t values (4, 4)")
    assert not mirror.once("--mode", "both").records("warn")
    assert ids() == [4]


@pytest.mark.soak
@backends("folder", *CATALOGS)
def test_kills_lose_nothing_and_their_leftovers_go(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    chance = random.Random(1)
    with writing(mirror.database, lambda step: churn("accounts", step)):
        for _ in range(12):
            process = mirror.start(*FAST, *AT_ONCE, "--orphan-age", "2s")
            process.wait_for_log("streaming from")
            time.sleep(chance.uniform(0, 2))
            process.assert_running()
            process.kill()
            assert_checkpoints_have_their_snapshots(mirror)
    mirror.catch_up()
    wait_for_store_clock(mirror)
    sweep(mirror)
    assert_tidy(mirror.lake)
    assert_every_snapshot_reads(mirror)


@pytest.mark.soak
def test_maintain_is_killed_after_each_call(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    flags = (*AT_ONCE, *ALL_ORPHANS)
    for call in itertools.count(1, 3):
        mirror.execute(churn("accounts", call))
        assert not mirror.catch_up("--maintenance", "off").records("warn")
        status = mirror.maintain(*flags, environment={"STORE_FAULT": f"kill:{call}"}).wait()
        mirror.assert_equal()
        assert_checkpoints_have_their_snapshots(mirror)
        mirror.maintain(*flags).expect_success()
        assert_tidy(mirror.lake)
        if status == 0:
            break
    assert call > 60


@pytest.mark.soak
@backends("folder", "rest", "glue")
def test_sparks_tags_and_branches_keep_their_files(mirror, spark_reader):
    def sql(statement):
        name = spark_reader.identifier(mirror.lake.table("accounts"))
        return spark_reader.spark.sql(statement.format(t=name)).collect()

    mirror.execute(create_accounts())
    mirror.once()
    sql("alter table {t} create tag first")
    mirror.execute("delete from accounts where id > 10")
    mirror.once()
    sql("alter table {t} create branch side with snapshot retention 2 snapshots")
    sql("insert into {t}.branch_side values (1000, 0, 'a')")
    sql("insert into {t}.branch_side values (1001, 0, 'b')")
    for step in 1, 2:
        mirror.execute("truncate accounts", churn("accounts", step))
        mirror.once()
    time.sleep(1.1)
    assert not mirror.catch_up(*AT_ONCE).records("warn")
    assert len(mirror.lake.table("accounts").snapshots) == 4
    sweep(mirror, "--retain-snapshots", "0s")
    assert_tidy(mirror.lake)
    assert_every_snapshot_reads(mirror)
    assert sql("select count(*) from {t} version as of 'first'")[0][0] == 100
    assert sql("select count(*) from {t} version as of 'side'")[0][0] == 12
    mirror.assert_equal(readers=[spark_reader])

    sql("alter table {t} drop tag first")
    sql("alter table {t} drop branch side")
    mirror.once()  # Its checkpoint lets go of the snapshot before maintain's compaction.
    wait_for_store_clock(mirror)
    sweep(mirror, "--retain-snapshots", "0s")
    assert len(mirror.lake.table("accounts").snapshots) == 1
    assert_tidy(mirror.lake)


@pytest.mark.soak
def test_a_spark_stream_skips_the_dropping_of_old_changes(mirror, spark, spark_reader):
    def log():
        return mirror.lake.load(("public",), "accounts_changes")

    def operations():
        return {snapshot["summary"]["operation"] for snapshot in log().snapshots}

    mirror.execute(create_accounts())
    process = mirror.start_streaming("--mode", "both", "--retain-changes", "3s")
    stream = (
        spark.readStream.format("iceberg")
        .option("streaming-skip-delete-snapshots", "true")
        .option("streaming-skip-overwrite-snapshots", "true")
        .load(spark_reader.identifier(log()))
        .writeStream.format("memory")
        .queryName("trimmed")
        .option("checkpointLocation", str(mirror.folder / "stream"))
        .start()
    )
    try:
        for id in itertools.count(101):
            mirror.execute(f"insert into accounts values ({id})")
            time.sleep(0.3)
            if "overwrite" in operations():
                break
        process.wait_until(lambda: not mirror.reader.read(log()).rows, "all rows to go")
        assert "delete" in operations()
        mirror.execute(f"insert into accounts values ({id + 1})")
        mirror.wait_until_equal(process)
        stream.processAllAvailable()
    finally:
        stream.stop()
    streamed = spark.sql("select id from trimmed order by id").collect()
    assert [row.id for row in streamed] == list(range(1, id + 2))
