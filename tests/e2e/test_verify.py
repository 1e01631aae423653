"""walberg verify names what differs and nothing else, whatever is being written."""

import re
import signal

import pytest

from testbed import tampering
from testbed.pgbench import running_pgbench
from testbed.random_workload import TABLES, RandomWorkload
from testbed.servers import other_versions_in_soak
from testbed.verdicts import assert_all_equal, differences, report_of, verdicts, verify
from testbed.waiting import wait_until
from testbed.workloads import churn, create_accounts, create_documents, insert_documents, writing

MIB = 1 << 20


def tamper_in_every_way(mirror):
    tampering.lose(mirror, "accounts", "id = 10")
    tampering.double(mirror, "accounts", "id = 20")
    tampering.alter(mirror, "accounts", "id = 30", note="forged")
    tampering.invent(mirror, "accounts", id=0)


EVERY_WAY = [("extra", "0"), ("missing", "10"), ("doubled", "20"), ("changed", "30", "note")]


@pytest.mark.sanitize
@pytest.mark.threads
def test_lost_doubled_altered_and_invented_rows_are_named(mirror):
    mirror.execute(
        create_accounts(rows=5000),
        create_accounts("intact"),
        "create table bag (id int, note text); alter table bag replica identity full",
        "insert into bag select n % 5, repeat('é', n % 5 / 4 * 500) from generate_series(0, 9) n",
    )
    mirror.once("--target-file-size", "16KiB", "--namespace", "raw")
    mirror.execute("delete from intact where id > 90", "update intact set balance = 1")
    mirror.once("--namespace", "raw")
    tamper_in_every_way(mirror)
    tampering.lose(mirror, "bag", "id in (1, 4)")
    tampering.double(mirror, "bag", "id = 2")
    mirror.delete_cache()
    files = mirror.lake.files()

    report = verify(mirror)
    text = mirror.verify("--table", "public.accounts", "--table", "raw.intact")

    assert verdicts(report) == {"accounts": "different", "bag": "different", "intact": "equal"}
    assert differences(report["accounts"]) == EVERY_WAY
    long, *short = report["bag"]["differences"]
    assert [(each["kind"], each["key"], each["rows"]) for each in short] == [
        ("missing", {"id": "1", "note": ""}, 2),
        ("doubled", {"id": "2", "note": ""}, 2),
    ]
    assert re.fullmatch(r'\{"id":"4","note":"é+.?\.\.\.', long["key"])
    text.expect_failure(1, "1 different, 0 missing and 0 undecided, of 2", "resync")
    assert re.sub("[0-9A-F]+/[0-9A-F]+", "LSN", text.stdout).splitlines() == [
        "public.accounts: different at LSN, 5000 rows",
        '  extra   {"id":"0"}',
        '  missing {"id":"10"}',
        '  doubled {"id":"20"}',
        '  changed {"id":"30"} in note',
        "  in all: 1 missing, 1 extra, 1 doubled, 1 changed",
        "public.intact: equal at LSN, 90 rows",
    ]
    mirror.verify("--table", "public.nothing").expect_failure(2, r"public\.nothing", "--table")
    mirror.database.wait_for_idle_slots()
    assert len(mirror.database.slots()) == 1
    assert mirror.lake.files() == files


@pytest.mark.sanitize
def test_faults_show_in_rows_that_are_being_written(mirror):
    mirror.execute(create_documents(), insert_documents(1, 12), create_accounts("emptied"))
    mirror.once()
    tampering.lose(mirror, "documents", "id in (1, 2)")
    tampering.double(mirror, "documents", "id in (3, 4)")
    tampering.alter(mirror, "documents", "id in (5, 6, 7)", body="forged")
    tampering.invent(mirror, "documents", id=13)
    tampering.lose(mirror, "emptied", "id = 1")
    confirmed = mirror.database.confirmed_position()
    mirror.execute(
        "update documents set n = n + 1 where id not in (2, 4)",
        "delete from documents where id in (2, 4, 8)",
        "update documents set id = id + 100 where id in (6, 9, 10)",
        "update documents set id = 9, body = 'short' where id = 110",
        "update documents set body = 'mended' where id = 7",
        insert_documents(13, 14),
        "truncate emptied; insert into emptied values (1), (2); delete from emptied where id = 2",
    )

    report = verify(mirror)

    assert differences(report["documents"]) == [
        *(("missing", "1"), ("missing", "2"), ("doubled", "3"), ("extra", "4")),
        *(("changed", "5", "body"), ("doubled", "13"), ("changed", "106", "body")),
    ]
    assert report["documents"]["pending_changes"] == 20
    assert (report["emptied"]["verdict"], report["emptied"]["rows"]) == ("equal", 1)
    assert mirror.database.confirmed_position() == confirmed


def verify_until_each_was_equal(mirror, with_pending_changes):
    """The workload truncates often enough to cut all tries at a table short, now and then."""
    waiting = set(TABLES)

    def verify_once():
        for name, table in verify(mirror).items():
            is_cut_short = "truncated after the snapshot" in (table["reason"] or "")
            assert table["verdict"] == "equal" or is_cut_short, table
            if table["verdict"] == "equal" and table["pending_changes"] >= with_pending_changes:
                waiting.discard(name)
        return not waiting

    wait_until(verify_once, "each table to be found equal")


def verify_under_load(mirror, rounds):
    mirror.options["--exclude-tables"] = "audit.*"
    workload = RandomWorkload(mirror.database, seed=rounds)
    mirror.once()
    with workload.running():
        for _ in range(rounds):
            process = mirror.start()
            process.wait_for_log("streaming from")
            for _ in range(3):
                verify_until_each_was_equal(mirror, with_pending_changes=0)
            process.stop()
            verify_until_each_was_equal(mirror, with_pending_changes=10)


@pytest.mark.sanitize
@pytest.mark.threads
@other_versions_in_soak
def test_nothing_is_reported_under_load_with_sync_running_and_stopped(mirror):
    verify_under_load(mirror, rounds=1)


@pytest.mark.soak
def test_nothing_is_reported_under_load_time_after_time(mirror):
    verify_under_load(mirror, rounds=40)


@pytest.mark.soak
def test_nothing_is_reported_under_pgbench(mirror):
    with running_pgbench(mirror.database):
        process = mirror.start_streaming()
        for _ in range(20):
            assert assert_all_equal(mirror)["pgbench_accounts"]["rows"] == 100_000
        process.stop()


@pytest.mark.parametrize(
    "backend",
    ["rest", *(pytest.param(each, marks=pytest.mark.soak) for each in ("hadoop", "glue"))],
)
def test_a_lake_on_s3(mirror):
    mirror.execute(create_accounts(rows=3000))
    mirror.once()
    mirror.execute(churn("accounts", 1))
    mirror.once()
    mirror.execute(churn("accounts", 2))

    table = assert_all_equal(mirror)["accounts"]

    assert (table["rows"], table["pending_changes"]) == (3000, 4)


def run_watching_memory(mirror, *flags):
    process = mirror.verify("--json", *flags)
    peak = 0
    while process.status is None:
        peak = max(peak, process.anonymous_bytes())
    return report_of(process), 0 if process.is_instrumented() else peak


@pytest.mark.soak
def test_single_faults_are_found_among_millions_under_load(mirror):
    mirror.execute(create_accounts(rows=3_000_000))
    mirror.once("--target-file-size", "4MiB")
    tampering.lose(mirror, "accounts", "id = 1000001")
    tampering.double(mirror, "accounts", "id = 2000002")
    tampering.alter(mirror, "accounts", "id = 2999999", balance=1)

    with writing(mirror.database, lambda step: churn("accounts", step)):
        report, peak = run_watching_memory(mirror, "--memory", "32MiB")

    assert differences(report["accounts"]) == [
        *(("missing", "1000001"), ("doubled", "2000002"), ("changed", "2999999", "balance"))
    ]
    assert not report["accounts"]["has_more"]
    assert peak < 32 * MIB


@pytest.mark.parametrize("rows", [60_000, pytest.param(3_000_000, marks=pytest.mark.soak)])
def test_neither_a_wholly_different_table_nor_a_backlog_outgrows_the_memory(mirror, rows):
    mirror.execute(create_accounts(rows=rows), create_accounts("written", rows))
    mirror.once()
    tampering.alter(mirror, "accounts", "id > 0", balance=1)
    mirror.execute("update written set balance = 1")

    report, peak = run_watching_memory(mirror, "--memory", "16MiB")

    assert verdicts(report) == {"accounts": "different", "written": "undecided"}
    assert len(report["accounts"]["differences"]) == 100
    assert report["accounts"]["has_more"]
    assert "--memory" in report["written"]["hint"]
    assert peak < 32 * MIB


def test_a_damaged_file_leaves_only_its_table_undecided(mirror):
    mirror.execute(create_accounts(), create_accounts("intact"))
    mirror.once()
    (file,) = mirror.lake.table("accounts").folder.rglob("*.parquet")
    content = bytearray(file.read_bytes())
    content[60] ^= 1
    file.write_bytes(content)

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "undecided", "intact": "equal"}
    assert file.name in report["accounts"]["reason"]


def test_a_signal_ends_a_wait_and_leaves_no_slot(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    with mirror.database.connect() as open_transaction:
        open_transaction.execute("begin; update accounts set balance = 1")
        process = mirror.verify()
        process.wait_until(lambda: len(mirror.database.slots()) == 3, "the temporary slots")

        process.send(signal.SIGTERM)

        assert (process.wait(), process.stdout) == (1, "")
        mirror.database.wait_for_idle_slots()


@pytest.mark.variant
def test_too_few_slots_are_an_error_and_none_is_left(new_mirror):
    mirror = new_mirror(settings={"max_replication_slots": 2})
    mirror.execute(create_accounts())
    mirror.once()

    mirror.verify().expect_failure(1, "slot", "max_replication_slots")

    mirror.database.wait_for_idle_slots()
    assert len(mirror.database.slots()) == 1
