"""walberg maintain: what it does to a table, which tables it takes, and what it says."""

import itertools
import json
import re
import signal
import time

import pytest

from testbed.cloud_lakes import CATALOGS, backends
from testbed.maintaining import (
    DATA,
    KEEP_NOTHING,
    assert_compact,
    live_files,
    maintain,
    manifests,
    neglect,
    read_file,
    report_of,
    start_maintain,
    unnamed_files,
)
from testbed.variants import variant
from testbed.workloads import churn, create_accounts, writing

MIB = 1 << 20
SYSTEM_TABLES = {"_walberg.checkpoints", "_walberg.quarantine", "_walberg.schema_changes"}
KINDS = ["position", variant("vector"), variant("equality"), variant("copy-on-write")]
PARTITIONED = "public.accounts=bucket(id,3)"
WIDE_ROWS = """
    create table accounts (id int primary key, balance bigint, note text);
    insert into accounts select id, hashint4(id), md5(id::text) || md5((-id)::text)
    from generate_series(1, {}) id
"""


def outcomes(report):
    return {name: line["outcome"] for name, line in report.items()}


def listing(lake):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in lake.folder.rglob("*")}


def versions(lake):
    return {(table.namespace, table.name): table.version for table in lake.all_tables()}


def query(mirror, statement):
    flags = [part for pair in mirror.lake.options().items() for part in pair]
    return mirror.run("query", *flags, "--csv", "-c", statement).expect_success().stdout.split()[1:]


@pytest.mark.sanitize
@backends("folder", soak=CATALOGS)
@pytest.mark.parametrize("deletes", KINDS)
def test_a_table_is_compacted_once_and_sync_goes_on(mirror, deletes, duckdb, pyiceberg):
    mirror.options["--deletes"] = deletes
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    before = mirror.lake.table("accounts")
    old_files = live_files(before, DATA)

    report = maintain(mirror)

    after = mirror.lake.table("accounts")
    (new_file,) = live_files(after)
    line = report["public.accounts"]
    assert set(report) == SYSTEM_TABLES | {"public.accounts"}
    assert (line["outcome"], line["error"], line["new_data_files"]) == ("maintained", None, 1)
    assert line["rewritten_data_files"] == len(old_files)
    assert line["rewritten_data_bytes"] == sum(file["file_size_in_bytes"] for file in old_files)
    assert line["rewritten_delete_files"] == len(live_files(before)) - len(old_files)
    assert line["new_data_bytes"] == new_file["file_size_in_bytes"]
    assert (
        line["deleted_rows"] == sum(f["record_count"] for f in old_files) - new_file["record_count"]
    )
    assert read_file(after, new_file)["id"].to_pylist() == [
        row[0] for row in mirror.rows("accounts")
    ]
    assert len(manifests(after)) <= 2
    assert (after.position, after.snapshot_ids[: len(before.snapshots)]) == (
        before.position,
        before.snapshot_ids,
    )
    mirror.assert_equal(readers=[duckdb, pyiceberg])

    settled = versions(mirror.lake)
    assert set(outcomes(maintain(mirror)).values()) == {"in order"}
    assert versions(mirror.lake) == settled

    mirror.execute(churn("accounts", 9))
    process = mirror.catch_up()
    assert not process.said("copying") and process.records("warn") == []


@backends("folder", soak=CATALOGS)
def test_history_and_orphans_go_and_the_last_checkpoint_still_answers(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")

    line = maintain(mirror, *KEEP_NOTHING)["public.accounts"]

    assert line["expired_snapshots"] >= 3
    assert unnamed_files(mirror.lake) == set()
    assert query(mirror, "select count(*), sum(balance) from accounts") == [
        "{},{}".format(*mirror.database.rows("select count(*), sum(balance) from accounts")[0])
    ]
    assert set(outcomes(maintain(mirror, *KEEP_NOTHING)).values()) == {"in order"}
    mirror.execute(churn("accounts", 9))
    assert not mirror.catch_up().said("copying")


def test_a_dry_run_changes_nothing_and_foretells_the_work(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    (mirror.lake.table("accounts").folder / "data" / "stray.parquet").write_bytes(b"12345")
    before = listing(mirror.lake)

    foretold = maintain(mirror, "--dry-run", *KEEP_NOTHING)["public.accounts"]
    text = start_maintain(mirror, "--dry-run", *KEEP_NOTHING).expect_success().stdout
    start_maintain(mirror, "--emit", "spark-sql").expect_success()

    assert listing(mirror.lake) == before
    assert (foretold["outcome"], foretold["new_data_files"]) == ("due", None)
    assert (foretold["orphan_files"], foretold["orphan_bytes"]) == (1, 5)
    assert re.match(r"table +outcome +data files +size +delete files +deleted rows +old rows", text)
    assert re.search(r"(?m)^public\.accounts +due +4 +\d+\.\d KiB +3 ", text), text
    done = maintain(mirror, *KEEP_NOTHING)["public.accounts"]
    for figure in (
        "rewritten_data_files",
        "rewritten_delete_files",
        "deleted_rows",
        "orphan_files",
    ):
        assert done[figure] == foretold[figure] > 0, figure


def test_it_keeps_what_sync_was_told_to_keep_unless_it_is_told_otherwise(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    mirror.once("--retain-snapshots", "30d", "--target-file-size", "3MiB")
    script = start_maintain(mirror, "--emit", "spark-sql").expect_success().stdout
    assert f"- {30 * 86400})" in script and f"'{3 * MIB}'" in script

    mirror.once("--retain-snapshots", "0s")

    kept = maintain(mirror, "--retain-snapshots", "1h")
    assert kept["public.accounts"]["expired_snapshots"] == 0
    assert maintain(mirror)["public.accounts"]["expired_snapshots"] >= 3


@pytest.mark.variant
def test_a_file_of_syncs_options_serves_maintain_too(mirror):
    mirror.configure({"namespace": "raw", "deletes": "vector", "retain-snapshots": "0s"})
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")

    report = maintain(mirror, "--table", "public.accounts")

    assert list(report) == ["raw.accounts"] and report["raw.accounts"]["expired_snapshots"] >= 3


def test_only_the_pipelines_own_tables_are_taken(mirror):
    mirror.execute(create_accounts(), create_accounts("theirs"), create_accounts("retired"))
    mirror.once("--name", "other", "--tables", "public.theirs")
    mirror.options["--namespace"] = "ours"
    mirror.once("--tables", "public.accounts,public.retired", "--mode", "both")
    mirror.once("--tables", "public.accounts", "--mode", "both")
    foreign = mirror.lake.folder / "foreign" / "plain" / "metadata"
    foreign.mkdir(parents=True)
    metadata = mirror.lake.load(("public",), "theirs").metadata
    metadata |= {"properties": {}, "location": f"file://{foreign.parent}"}
    (foreign / "v1.metadata.json").write_text(json.dumps(metadata))
    logs = {"ours.accounts_changes", "ours.retired_changes"}

    assert set(maintain(mirror)) - SYSTEM_TABLES == {"ours.accounts", "ours.retired"} | logs
    assert set(maintain(mirror, "--name", "other")) - SYSTEM_TABLES == {"public.theirs"}
    chosen = "public.accounts,ours.accounts,ours.retired_changes,_walberg.checkpoints"
    assert list(maintain(mirror, "--table", chosen)) == [
        "_walberg.checkpoints",
        "ours.accounts",
        "ours.accounts_changes",
        "ours.retired_changes",
    ]

    before = listing(mirror.lake)
    for flags, cause, cure in [
        (("--table", "public.theirs"), 'belongs to the pipeline "other"', "--name other"),
        (("--table", "foreign.plain"), "has not written", "other writers"),
        (("--table", "public.accounts,public.Accounts"), "no table public.Accounts", "letter case"),
        (("--name", "absent"), 'no table of the pipeline "absent"', "has tables of"),
        (("--system-namespace", "elsewhere"), "no record", "--system-namespace"),
        (("--json", "--emit", "spark-sql"), "prints no report", "leave out"),
    ]:
        process = start_maintain(mirror, *flags, *KEEP_NOTHING).expect_failure(2, cause, cure)
        assert process.stdout == ""
    assert listing(mirror.lake) == before


@pytest.mark.variant
def test_a_copy_with_no_stream_is_maintained(mirror):
    mirror.execute(WIDE_ROWS.format(50_000))
    mirror.start("--copy", "only", "--target-file-size", "200KiB").expect_success()

    assert maintain(mirror, *KEEP_NOTHING)["public.accounts"]["rewritten_data_files"] > 1

    assert len(live_files(mirror.lake.table("accounts"))) == 1
    mirror.assert_equal()


@pytest.mark.variant
def test_old_rows_leave_the_log_and_the_quarantine_only_when_that_is_asked_for(mirror):
    def log():
        return mirror.reader.read(mirror.lake.load(("public",), "t_changes")).rows

    mirror.execute("create table t (id int primary key, v numeric(9,2))")
    for number in (1, 2):
        mirror.execute(f"insert into t values ({number}, 'NaN')")
        mirror.once("--mode", "both", "--maintenance", "off")
    quarantined = len(mirror.quarantine())

    maintain(mirror, *KEEP_NOTHING)
    assert (len(log()), len(mirror.quarantine())) == (2, quarantined)
    report = maintain(mirror, "--retain-changes", "1ms")

    assert (log(), mirror.quarantine()) == ([], [])
    assert report["public.t_changes"]["expired_rows"] == 2
    assert report["_walberg.quarantine"]["expired_rows"] == quarantined > 0
    assert len(mirror.reader.read(mirror.lake.load(("public",), "t")).rows) == 2


@pytest.mark.parametrize("damaged", ["a data file", variant("its metadata")])
def test_a_failing_table_does_not_stop_the_rest(mirror, damaged):
    mirror.execute(create_accounts(), create_accounts("others"))
    neglect(mirror, "accounts", "others")
    table = mirror.lake.table("accounts")
    largest = max(table.folder.glob("data/*"), key=lambda path: path.stat().st_size)
    file = largest if damaged == "a data file" else table.metadata_file
    content = file.read_bytes()
    file.write_bytes(bytes(len(content)))

    process = start_maintain(mirror, "--json").expect_failure(1, "1 of 5 tables failed.*accounts")

    report = report_of(process)
    assert (report["public.accounts"]["outcome"], report["public.others"]["outcome"]) == (
        "failed",
        "maintained",
    )
    assert file.name in report["public.accounts"]["error"]
    assert process.said("maintaining public.accounts", "warn")
    file.write_bytes(content)
    mirror.assert_equal()
    assert unnamed_files(mirror.lake) == set()


def test_sigterm_ends_it_with_a_report_and_no_leftovers(mirror):
    mirror.execute(create_accounts(), create_accounts("others"))
    neglect(mirror, "accounts", "others")
    stall = mirror.stall("/accounts/data/")
    stall.begin()
    process = start_maintain(mirror, "--json", environment=stall.environment)
    stall.wait_until_reached(process)

    process.send(signal.SIGTERM)
    stall.end()

    process.expect_failure(1, "stopped before", "run maintain again")
    line = report_of(process)["public.others"]
    assert (line["outcome"], line["rewritten_data_files"]) == ("unfinished", 0)
    assert unnamed_files(mirror.lake) == set()
    mirror.assert_equal()


@pytest.mark.variant
def test_long_work_shows_its_progress(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    stall = mirror.stall("/accounts/data/")
    stall.begin()
    process = start_maintain(mirror, environment=stall.environment)
    stall.wait_until_reached(process)
    time.sleep(2.1)
    stall.end()

    assert process.expect_success().said(r"^compacting.*: \d+%, .* left")


@pytest.mark.variant
def test_a_new_partitioning_and_order_reach_the_old_files(mirror, pyiceberg):
    mirror.execute(WIDE_ROWS.format(3000))
    neglect(mirror, "accounts")
    mirror.execute(churn("accounts", 8))
    mirror.once("--partition", PARTITIONED, "--sort", "public.accounts=balance desc")

    maintain(mirror)

    table = mirror.lake.table("accounts")
    files = live_files(table)
    assert sorted(value for file in files for value in file["partition"].values()) == [0, 1, 2]
    for file in files:
        balances = read_file(table, file)["balance"].to_pylist()
        assert balances == sorted(balances, reverse=True)
    mirror.assert_equal(readers=[mirror.reader, pyiceberg])
    assert maintain(mirror)["public.accounts"]["outcome"] == "in order"


@pytest.mark.parametrize(
    ("rows", "target_mib"),
    [variant(100_000, 1), pytest.param(3_000_000, 16, marks=pytest.mark.soak)],
)
def test_files_are_sorted_and_of_the_target_size_within_the_memory(mirror, rows, target_mib):
    memory_mib, allowance_mib = 16, 64
    mirror.options["--sort"] = "public.accounts=balance"
    mirror.execute(WIDE_ROWS.format(rows))
    neglect(mirror, "accounts")
    size = ("--target-file-size", f"{target_mib}MiB")

    process = start_maintain(mirror, "--memory", f"{memory_mib}MiB", *size)
    peak = 0
    while process.status is None:
        peak = max(peak, process.anonymous_bytes())
        time.sleep(0.005)

    process.expect_success()
    assert process.is_instrumented() or 0 < peak < (memory_mib + allowance_mib) * MIB
    assert [path for path in mirror.cache.rglob("*spill*") if path.is_file()] == []
    assert_compact(mirror, "accounts")
    table = mirror.lake.table("accounts")
    _, *sizes = sorted(file["file_size_in_bytes"] / MIB for file in live_files(table))
    assert len(sizes) > 1 and all(0.75 < size / target_mib < 1.25 for size in sizes), sizes
    runs = sorted(read_file(table, file)["balance"].to_pylist() for file in live_files(table))
    balances = list(itertools.chain(*runs))
    assert balances == sorted(balances)
    totals = "select count(*), sum(id), sum(balance), min(note), max(note) from "
    assert mirror.reader.query(totals + mirror.reader.scan(table)) == mirror.database.rows(
        totals + "accounts"
    )
    assert maintain(mirror, *size)["public.accounts"]["outcome"] == "in order"


@pytest.mark.threads(soak=True)
@backends("folder", soak=CATALOGS)
@pytest.mark.parametrize(
    ("deletes", "partition", "maintenance"),
    [
        ("position", None, "off"),
        variant("position", PARTITIONED, "auto"),
        variant("vector", None, "auto"),
        variant("vector", PARTITIONED, "off"),
        variant("equality", None, "auto"),
        variant("equality", PARTITIONED, "off"),
        variant("copy-on-write", None, "auto"),
    ],
)
def test_it_neither_starves_nor_harms_a_busy_sync(mirror, deletes, partition, maintenance):
    """Every transaction deletes rows from the files that are being rewritten."""

    def change(step):
        return f"""
            {churn("accounts", step)};
            update accounts set balance = balance + 1 where id % 997 = {step % 997};
            delete from accounts where id = {20_000 - step}
        """

    mirror.options |= {"--deletes": deletes, "--maintenance": maintenance}
    mirror.options |= {"--partition": partition} if partition else {}
    mirror.execute(WIDE_ROWS.format(20_000))
    # One commit of maintain's must fit between two of sync's, also on a slow machine.
    process = mirror.start_streaming("--commit-interval", "250ms")

    with writing(mirror.database, change):
        for _ in range(2):
            process.wait_for_log("^committed", len(process.said("^committed")) + 3)
            line = maintain(mirror, "--retain-snapshots", "0s")["public.accounts"]
            assert maintenance == "auto" or line["rewritten_data_files"] > 1

    mirror.wait_until_equal(process)
    process.stop()
    assert len(process.said("^copying")) == 1
    assert process.records("warn") == process.said("^reconnecting.*has changed the files")


@pytest.mark.variant
def test_two_runs_at_once_leave_one_copy_of_each_row(mirror):
    mirror.execute(create_accounts())
    neglect(mirror, "accounts")
    stall = mirror.stall("/accounts/data/")
    stall.begin()
    slow = start_maintain(mirror, "--json", environment=stall.environment)
    stall.wait_until_reached(slow)

    maintain(mirror)
    stall.end()

    assert report_of(slow.expect_success())["public.accounts"]["new_data_files"] == 0
    assert_compact(mirror, "accounts")
    mirror.assert_equal()
    assert unnamed_files(mirror.lake) == set()
