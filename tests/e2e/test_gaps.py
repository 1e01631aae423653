"""A gap is never skipped: walberg stops with exit 3 and says why, or copies under --on-gap copy."""

import itertools
import json
import shutil
import signal

import pytest

from testbed.backups import back_up
from testbed.following import field_ids
from testbed.query_server import serve
from testbed.servers import other_versions_in_soak
from testbed.variants import variant
from testbed.workloads import churn, create_accounts, writing

MEND = ("--on-gap", "copy")


def synced(mirror):
    """Sync once, then write a change that the lake lacks. Return the slot's name."""
    mirror.execute(create_accounts())
    mirror.once()
    mirror.execute(churn("accounts", 1))
    mirror.database.wait_for_idle_slots()
    (slot,) = mirror.database.slots()
    return slot


def drop_slot(slot):
    return f"select pg_drop_replication_slot('{slot}')"


def create_slot(slot):
    return f"select pg_create_logical_replication_slot('{slot}', 'pgoutput')"


def copied(process):
    return {record.message.split()[1] for record in process.said("^copying ")}


def assert_stops_until_mended(mirror, cause):
    """Return the run that mended it."""
    before, rows = mirror.lake.table("accounts"), mirror.rows("accounts")
    mirror.execute(churn("accounts", 10))

    # A first refusal must not mend the evidence, so that a second start goes through.
    for _ in range(2):
        mirror.start("--once").expect_failure(3, cause, "resync.*--on-gap copy")
        assert mirror.lake.table("accounts").position == before.position
    assert mirror.rows("accounts") == rows

    mending = mirror.catch_up(*MEND)
    after = mirror.lake.table("accounts")
    assert mending.said(cause, "warn")
    assert after.metadata["table-uuid"] == before.metadata["table-uuid"]
    assert set(before.snapshot_ids) < set(after.snapshot_ids)
    mirror.execute(churn("accounts", 11))
    assert not copied(mirror.catch_up())
    return mending


@pytest.mark.sanitize
def test_the_slot_is_dropped(mirror):
    mirror.execute(drop_slot(synced(mirror)))

    assert_stops_until_mended(mirror, "slot")


@other_versions_in_soak
def test_the_slot_is_dropped_and_made_again(mirror):
    slot = synced(mirror)

    mirror.execute(drop_slot(slot), create_slot(slot))

    assert_stops_until_mended(mirror, "slot")


@pytest.mark.variant
def test_someone_advances_the_slot(mirror):
    mirror.execute(f"select pg_replication_slot_advance('{synced(mirror)}', pg_current_wal_lsn())")

    assert_stops_until_mended(mirror, "slot")


@pytest.mark.parametrize("postgres_version", [variant(14), 18])
def test_the_slot_is_invalidated(new_mirror):
    mirror = new_mirror(settings={"max_slot_wal_keep_size": "16MB"})
    synced(mirror)

    for step in range(2, 7):
        mirror.execute(churn("accounts", step), "select pg_switch_wal()", "checkpoint")
    assert mirror.database.slot_field("wal_status") == "lost"

    assert_stops_until_mended(mirror, "invalidated")


def replace_slot_while_cut_off(mirror, proxy):
    proxy.hold(".")
    proxy.cut()
    mirror.database.wait_for_idle_slots()
    (slot,) = mirror.database.slots()
    mirror.execute(drop_slot(slot), churn("accounts", 1), create_slot(slot), churn("accounts", 2))
    proxy.release()


@pytest.mark.sanitize
def test_the_slot_is_replaced_while_walberg_is_cut_off(mirror, proxy):
    mirror.execute(create_accounts())
    process = mirror.start_streaming()
    before = mirror.rows("accounts")

    replace_slot_while_cut_off(mirror, proxy)

    process.expect_failure(3, "slot")
    assert mirror.rows("accounts") == before


@pytest.mark.sanitize
@pytest.mark.threads
def test_a_running_walberg_mends_one_gap_after_another(mirror, proxy):
    mirror.execute(create_accounts(), "create table events (n int)")
    process = mirror.start_streaming(*MEND)

    with writing(mirror.database, lambda step: f"insert into events values ({step})"):
        replace_slot_while_cut_off(mirror, proxy)
        process.wait_for_log("^copied public.events", count=2)
        mirror.execute("drop publication walberg_changes, walberg_inserts", churn("accounts", 3))
        process.wait_for_log("^copied public.events", count=3)

    mirror.wait_until_equal(process)
    process.stop()


def test_readers_have_the_old_rows_until_the_copy_is_in(mirror, proxy):
    mirror.execute(drop_slot(synced(mirror)))
    before = mirror.rows("accounts")
    proxy.hold(r"copy \(select")

    process = mirror.start(*MEND)
    process.wait_until(proxy.is_holding, "the copy to begin")

    assert mirror.lake.table("accounts").state == "behind"
    assert "slot" in mirror.lake.table("accounts").properties["walberg.cause"]
    assert mirror.rows("accounts") == before
    proxy.release()
    mirror.wait_until_equal(process)


@pytest.mark.variant
def test_resync_mends_a_gap(mirror):
    mirror.execute(drop_slot(synced(mirror)))

    mirror.resync("--all").expect_success()

    mirror.assert_equal()
    mirror.execute(churn("accounts", 2))
    assert not copied(mirror.catch_up())


@pytest.mark.variant
def test_copy_never_cannot_mend_a_gap(mirror):
    mirror.start("--once", "--copy", "never", *MEND).expect_failure(2, "--copy never")


def test_the_source_is_another_cluster(mirror, private_mirror):
    mirror.execute(create_accounts())
    mirror.once()
    before = mirror.rows("accounts")
    private_mirror.execute(create_accounts(rows=3))
    other = ("--source", private_mirror.database.url())

    mirror.start("--once", *other).expect_failure(3, "another source", "check --source")

    private_mirror.assert_source_untouched()
    assert mirror.rows("accounts") == before
    mirror.once(*other, *MEND)
    private_mirror.execute("delete from accounts where id = 2")
    assert not copied(mirror.once(*other))
    assert [row[0] for row in mirror.rows("accounts")] == [1, 3]


@pytest.mark.variant
def test_columns_of_another_cluster_go_by_name_even_if_the_oid_is_the_same(new_mirror):
    mirror, other = new_mirror(settings={}), new_mirror(settings={})
    mirror.execute("create table t (id int primary key, a text, b text)")
    other.execute("create table t (id int primary key, b text, a text)")
    oids = {each.database.value("select 't'::regclass::oid") for each in (mirror, other)}
    assert len(oids) == 1
    mirror.once()
    before = field_ids(mirror.lake.table("t"))

    mirror.resync("--all", "--source", other.database.url()).expect_success()

    assert field_ids(mirror.lake.table("t")) == before


def test_the_source_is_another_database_of_the_cluster(mirror, new_mirror):
    mirror.execute(create_accounts())
    mirror.once()
    other = new_mirror()
    other.execute(create_accounts(rows=3))

    mirror.start("--once", "--source", other.database.url()).expect_failure(3, "database|source")

    other.assert_source_untouched()
    mirror.catch_up()


def restore_after(mirror, lost_work):
    """Let the lake have the work, and then put the source's disk back as it was before."""
    restore = back_up(mirror)
    mirror.execute(*lost_work)
    mirror.once()
    restore()


def test_the_positions_of_a_restored_source_go_backwards(private_mirror):
    mirror = private_mirror
    mirror.execute("create table odd (id int primary key, amount numeric(9,2))")
    synced(mirror)
    lost = "update accounts set note = 'lost'; insert into odd values (1, 'NaN')"
    restore_after(mirror, ["select pg_switch_wal()", "alter table odd add lost int", lost])
    highest = mirror.lake.table("accounts").position

    assert_stops_until_mended(mirror, "restored")

    mirror.execute("alter table odd add kept int", "insert into odd values (2, 'NaN')")
    mirror.catch_up()
    assert mirror.lake.table("accounts").position < highest
    assert {json.loads(record["key"])["id"] for record in mirror.quarantine()} == {"1", "2"}
    history = mirror.reader.read(mirror.lake.system_table("schema_changes")).rows
    assert "kept" in str(history)
    with serve(mirror).connect() as connection:
        assert connection.execute("select id from odd").fetchall() == [(2,)]


@pytest.mark.variant
def test_a_restored_source_has_written_past_the_lake(private_mirror):
    synced(private_mirror)
    restore_after(private_mirror, ["update accounts set note = 'lost'"])
    private_mirror.execute("select pg_switch_wal()")

    assert_stops_until_mended(private_mirror, "restored")


@pytest.mark.variant
def test_only_a_resync_of_all_mends_a_restore_that_shows_in_the_stream(private_mirror):
    mirror = private_mirror
    mirror.execute(create_accounts("other"))
    synced(mirror)
    restore_after(mirror, ["update accounts set note = 'lost'", "update other set note = 'lost'"])
    mirror.execute("select pg_switch_wal()")
    before = mirror.rows("other")

    mirror.resync("--table", "public.other").expect_failure(3, "restored", "resync --all")
    assert mirror.rows("other") == before

    mirror.resync("--all").expect_success()
    mirror.assert_equal()


@pytest.mark.variant
def test_a_backup_from_before_a_gap_is_never_built_on_though_its_position_is_higher(private_mirror):
    mirror = private_mirror
    synced(mirror)
    restore_after(mirror, ["select pg_switch_wal()", "update accounts set note = 'lost'"])
    table = mirror.lake.table("accounts")
    shutil.copytree(table.folder, mirror.folder / "backup")
    mirror.catch_up(*MEND)
    assert mirror.lake.table("accounts").position < table.position

    shutil.rmtree(table.folder)
    (mirror.folder / "backup").rename(table.folder)

    assert copied(mirror.catch_up()) == {"public.accounts"}


@pytest.mark.variant
def test_what_happened_to_the_tables_in_a_gap_is_followed_and_recorded(mirror):
    mirror.execute(create_accounts("dropped"))
    slot = synced(mirror)
    before = field_ids(mirror.lake.table("accounts"))
    mirror.execute(drop_slot(slot), "drop table dropped", create_accounts("made"))
    mirror.execute("alter table accounts rename note to remark")

    mirror.catch_up(*MEND)

    assert field_ids(mirror.lake.table("accounts"))["remark"] == before["note"]
    assert mirror.lake.table("dropped").state == "retired"
    records = mirror.reader.read(mirror.lake.system_table("schema_changes")).records()
    details = {(record["table_name"], record["kind"]): record["detail"] for record in records}
    assert set(details) == {
        ("accounts", "column-renamed"),
        ("accounts", "table-copied"),
        ("dropped", "table-retired"),
        ("made", "table-added"),
    }
    assert slot in details["accounts", "table-copied"]


@pytest.mark.variant
@pytest.mark.parametrize("backend", ["rest", "glue"])
def test_a_gap_is_mended_through_a_catalog(mirror):
    mirror.execute(drop_slot(synced(mirror)))

    assert_stops_until_mended(mirror, "slot")


def test_a_lake_table_that_is_restored_from_a_backup_is_copied_alone(mirror):
    mirror.execute(create_accounts("other"))
    synced(mirror)
    folder = mirror.lake.table("accounts").folder
    shutil.copytree(folder, mirror.folder / "backup")
    mirror.once()

    shutil.rmtree(folder)
    (mirror.folder / "backup").rename(folder)

    assert copied(assert_stops_until_mended(mirror, "rolled back")) == {"public.accounts"}


def roll_back(table):
    """Commit what an engine's rollback to the first snapshot does."""
    first = table.snapshot_ids[0]
    metadata = table.metadata | {
        "current-snapshot-id": first,
        "refs": {"main": {"snapshot-id": first, "type": "branch"}},
    }
    draft = table.metadata_file.with_name("draft")
    draft.write_text(json.dumps(metadata))
    draft.rename(draft.with_name(f"v{table.version + 1}.metadata.json"))


@pytest.mark.parametrize("cure", ["running", variant("stopped"), variant("resync")])
def test_a_lake_table_that_is_rolled_back_is_copied_alone(mirror, cure):
    mirror.execute(create_accounts(), create_accounts("other"))
    mirror.once()
    process = mirror.start_streaming(*MEND)
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(process)
    if cure != "running":
        process.stop()

    roll_back(mirror.lake.table("accounts"))

    if cure == "running":
        mirror.execute(churn("accounts", 2), churn("other", 1))
        mirror.wait_until_equal(process)
    elif cure == "stopped":
        process = assert_stops_until_mended(mirror, "rolled back")
    else:
        process = mirror.resync("--table", "public.accounts").expect_success()
        mirror.catch_up()
    assert copied(process) == {"public.accounts"}


@pytest.mark.parametrize("put_back", [variant(False), True])
def test_a_table_that_is_taken_out_of_the_publication_is_copied(mirror, put_back):
    synced(mirror)
    mirror.once()

    mirror.execute("alter publication walberg_changes drop table accounts", churn("accounts", 2))
    if put_back:
        mirror.execute("alter publication walberg_changes add table accounts")

    mirror.catch_up()


@pytest.mark.parametrize("postgres_version", [15, variant(18)])
@pytest.mark.parametrize(
    "change",
    [
        "drop publication walberg_changes",
        variant("alter publication walberg_changes set (publish = 'insert')"),
    ],
)
def test_a_publication_is_dropped_or_altered(mirror, change):
    synced(mirror)

    mirror.execute(change)

    assert_stops_until_mended(mirror, "publication")


def test_a_table_left_out_of_one_run_never_misses_changes(mirror):
    mirror.execute(create_accounts("other"))
    synced(mirror)
    mirror.once("--tables", "public.other")
    mirror.execute(churn("accounts", 2), churn("other", 1))
    mirror.once("--tables", "public.other")

    assert copied(mirror.catch_up()) == {"public.accounts"}


@pytest.mark.variant
def test_a_table_left_out_while_a_gap_is_mended_is_copied_later(mirror):
    mirror.execute(create_accounts("other"))
    mirror.execute(drop_slot(synced(mirror)))

    mirror.once("--tables", "public.other", *MEND)

    assert copied(mirror.catch_up()) == {"public.accounts"}


def test_a_quiet_table_is_not_mistaken_for_a_gap(mirror):
    mirror.execute(create_accounts("quiet"), create_accounts("busy"))
    for step in range(1, 4):
        mirror.execute(churn("busy", step))
        mirror.once()
    mirror.delete_cache()

    mirror.execute(churn("quiet", 1))

    assert not copied(mirror.catch_up())


@pytest.mark.soak
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("gap", "stride"), [("slot", 1), ("restore", 5)])
def test_a_kill_at_any_step_of_the_mending_is_safe(private_mirror, gap, stride):
    mirror = private_mirror
    mirror.execute(create_accounts("other"), "create table events (n int)")
    slot = synced(mirror)

    for call in itertools.count(1, stride):
        # In a lake that grew, the calls would outrun the count.
        shutil.rmtree(mirror.lake.folder)
        mirror.once()
        mirror.database.wait_for_idle_slots()
        if gap == "slot":
            mirror.execute(drop_slot(slot))
        else:
            lost = "update accounts set note = 'lost'; insert into events values (0)"
            restore_after(mirror, ["select pg_switch_wal()", lost])
        mirror.execute(f"insert into events values ({call})")
        mirror.execute(*(f"update {name} set balance = {call}" for name in ("accounts", "other")))
        status = mirror.start("--once", *MEND, environment={"STORE_FAULT": f"kill:{call}"}).wait()
        assert status in (0, -signal.SIGKILL)

        # A start that may not mend either still sees the gap, or finishes the work.
        if mirror.start("--once").wait() == 3:
            mirror.once(*MEND)
        mirror.assert_equal()
        if status == 0:
            break


@pytest.mark.parametrize("command", ["resync", variant("sync")])
def test_a_source_with_none_of_the_tables_does_not_retire_the_lake(mirror, new_mirror, command):
    synced(mirror)
    stranger = new_mirror()
    stranger.execute(create_accounts("unrelated"))
    files = mirror.lake.files()
    flags = ("--all",) if command == "resync" else ("--once", *MEND)

    process = mirror.start(*flags, "--source", stranger.database.url(), command=command)

    process.expect_failure(3, "none of its tables.*public.accounts", "check --source")
    assert not process.said("will be copied")
    assert mirror.lake.files() == files
    stranger.assert_source_untouched()


@pytest.mark.variant
def test_another_database_is_taken_only_once_the_slot_of_the_lake_is_idle(mirror, new_mirror):
    slot = synced(mirror)
    twin = new_mirror()
    twin.execute(create_accounts(rows=3))
    flags = ("--all", "--source", twin.database.url())
    running = mirror.start_streaming()

    mirror.resync(*flags).expect_failure(3, f"another database.*{slot}", "--source")

    twin.assert_source_untouched()
    mirror.execute(churn("accounts", 2))
    mirror.wait_until_equal(running)
    running.stop()
    mirror.database.wait_for_idle_slots()
    assert mirror.resync(*flags).expect_success().said(f'"{slot}", drop it', "warn")
    assert len(mirror.rows("accounts")) == 3


@pytest.mark.parametrize("publication", ["own", variant("given")])
def test_a_mistyped_slot_is_no_gap(mirror, publication):
    mirror.execute(create_accounts())
    if publication == "given":
        mirror.execute("create publication lake for table accounts")
        mirror.options["--publication"] = "lake"
    mirror.once()
    (slot,) = mirror.database.slots()
    files = mirror.lake.files()

    mirror.start("--once", *MEND, "--slot", "typo").expect_failure(2, slot, f"--slot {slot}")

    assert mirror.lake.files() == files
    assert mirror.database.slots() == [slot]


@pytest.mark.variant
@pytest.mark.parametrize("whose", ["another pipeline's", "a person's"])
def test_a_start_that_is_refused_has_not_begun_an_era(mirror, whose):
    slot = synced(mirror)
    mirror.execute(f"select pg_drop_replication_slot('{slot}')")
    if whose == "a person's":
        mirror.execute("drop publication walberg_changes; create publication walberg_changes")
    else:
        mirror.once("--slot", f"{slot}_other", "--warehouse", mirror.folder / "other")
    files = mirror.lake.files()

    mirror.start("--once", *MEND).expect_failure(2, "publication", "--name")

    assert mirror.lake.files() == files


def test_the_slot_is_followed_when_the_database_is_renamed(mirror):
    slot = synced(mirror)
    database = mirror.database
    database.disconnect()
    database.server.psql(f"alter database {database.name} rename to {database.name}_renamed")
    database.name += "_renamed"
    mirror.options["--source"] = database.url()

    assert "not yet in the lake" in mirror.verify().expect_success().stdout
    assert not copied(mirror.catch_up())
    running = mirror.start_streaming()
    assert mirror.resync("--all").expect_success().said("asking the process")
    running.stop()

    mirror.assert_equal()
    assert database.slots() == [slot]
