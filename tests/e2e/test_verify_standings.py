"""walberg verify says how a table stands, where that keeps it from being compared or equal."""

import contextlib
import json
import shutil
import signal

import pytest

from testbed import tampering
from testbed.failing import FAILING, HEALTHY, Scene
from testbed.servers import other_versions_in_soak
from testbed.standby import SLOT, Standby, create_standby_slot
from testbed.verdicts import assert_all_equal, differences, report_of, verdicts, verify
from testbed.workloads import churn, create_accounts, writing

pytestmark = pytest.mark.sanitize


@pytest.mark.parametrize(
    ("flags", "statement", "reason"),
    [
        (("--copy", "only"), "select", "--copy only"),
        ((), "select pg_drop_replication_slot('{slot}')", "is gone"),
        ((), "select pg_replication_slot_advance('{slot}', pg_current_wal_lsn())", "is ahead"),
        ((), "drop publication walberg_changes", "was dropped"),
    ],
    ids=["copied", "no slot", "moved slot", "no publication"],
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
    mirror.execute(*(f"create table {name} as values (1), (2)" for name in ("log", "short")))
    mirror.once()
    mirror.execute(create_accounts(rows=2))
    mirror.once("--copy", "never")
    mirror.execute("delete from log where column1 = 1")
    tampering.lose(mirror, "short", "column1 = 2")

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "undecided", "log": "undecided", "short": "different"}
    assert "--copy never" in report["accounts"]["reason"]
    assert "no key" in report["log"]["reason"]
    assert differences(report["log"], "column1") == [("extra", "1")]


def test_rows_that_the_user_may_not_see_are_not_taken_for_extra(mirror):
    mirror.execute(create_accounts(), "alter table accounts enable row level security")
    mirror.once()
    role = mirror.database.create_role("replication in role pg_read_all_data")

    table = verify(mirror, "--source", mirror.database.url(role))["accounts"]

    assert table["verdict"] == "undecided"
    assert "BYPASSRLS" in table["hint"]


def test_tables_that_are_behind_retired_or_cannot_be_mirrored(mirror):
    mirror.execute(*map(create_accounts, ("bare", "old", "moved")))
    mirror.once()
    mirror.execute(
        "alter table bare drop id, drop balance, drop note",
        "alter table old rename to new",
        "create table void ()",
    )
    mirror.configure({"table-options": {"public.moved": {"target": "public.elsewhere"}}})
    assert mirror.start("--once").wait() != 0
    mirror.execute(churn("moved", 1), churn("new", 1))

    tables = json.loads(mirror.verify("--json").expect_failure(1, "1 missing", "").stdout)

    assert [(table["table"], table["lake_table"], table["verdict"]) for table in tables] == [
        ("public.bare", "public.bare", "undecided"),
        ("public.moved", "public.elsewhere", "equal"),
        ("public.moved", "public.moved", "retired"),
        ("public.new", "public.new", "equal"),
        ("public.old", "public.old", "retired"),
        ("public.void", None, "missing"),
    ]
    for table in (tables[0], tables[-1]):
        assert "no columns" in table["reason"]
        assert "--exclude-tables" in table["hint"]
    assert tables[0]["position"] is None


def test_it_waits_for_a_first_copy_while_sync_is_running(mirror):
    mirror.execute(create_accounts())
    stall = mirror.stall("accounts/data")
    stall.begin()
    sync = mirror.start(environment=stall.environment)
    stall.wait_until_reached(sync)
    process = mirror.verify("--json")
    process.wait_for_log("tried again: its first copy is not finished")

    stall.end()

    assert verdicts(report_of(process)) == {"accounts": "equal"}


def test_a_table_that_could_not_be_marked_as_behind_is_not_different(mirror):
    scene = Scene(mirror)
    process = mirror.start_streaming()
    with scene.blocked("metadata"):
        scene.expect_others_to_go_on(process)
        process.kill()
    mirror.database.wait_for_idle_slots()

    report = verify(mirror)

    assert mirror.lake.table(FAILING).state == "streaming"
    assert verdicts(report) == {FAILING: "undecided", **dict.fromkeys(HEALTHY, "equal")}
    assert report[FAILING]["reason"] == "it is behind"


def test_a_gap_that_is_being_mended_is_no_difference(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    mirror.database.wait_for_idle_slots()
    mirror.execute(churn("accounts", 1))
    mirror.execute(f"select pg_drop_replication_slot('walberg_{mirror.database.name}')")
    before = mirror.lake.table("accounts").folder
    shutil.copytree(before, mirror.folder / "before")
    mirror.once("--on-gap", "copy")
    assert_all_equal(mirror)
    shutil.rmtree(before)
    (mirror.folder / "before").rename(before)

    table = verify(mirror)["accounts"]

    assert (table["verdict"], table["reason"]) == (
        "undecided",
        "it is behind: there was a gap in the log",
    )


def test_another_database_is_compared_but_its_log_is_not_trusted(mirror, new_mirror):
    other = new_mirror()
    for each in (mirror, other):
        each.execute(create_accounts(), create_accounts("alike"))
        each.once()
    other.execute("delete from accounts where id = 7")

    report = verify(mirror, "--source", other.database.url())

    assert verdicts(report) == {"accounts": "undecided", "alike": "equal"}
    assert "not in this source's log" in report["accounts"]["reason"]


@pytest.mark.variant
@pytest.mark.parametrize("postgres_version", [18])
def test_a_promoted_standby_has_the_log_of_its_primary(new_mirror):
    mirror = new_mirror(settings={"synchronized_standby_slots": SLOT})
    primary = mirror.database.server
    mirror.execute(create_accounts())
    create_standby_slot(primary)
    with contextlib.closing(Standby(primary, {"sync_replication_slots": True})) as standby:
        mirror.options["--source"] = standby.url(mirror.database)
        process = mirror.start()
        process.wait_for_log("waits for a standby")
        with writing(mirror.database, lambda step: churn("accounts", step)):
            standby.server.start()
            standby.wait_for_synced_slot()
        mirror.wait_until_equal(process)
        process.stop()
        standby.wait_for_replay()
        primary.stop()
        standby.promote(mirror.database)
        mirror.execute("update accounts set note = 'promoted' where id < 4 and id > 0")

        assert assert_all_equal(mirror)["accounts"]["pending_changes"] == 3

        mirror.close()


def test_columns_that_another_engine_has_altered(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    with tampering.open_for_writing(mirror, "accounts").update_schema() as update:
        update.rename_column("note", "remark")

    table = verify(mirror)["accounts"]

    assert table["verdict"] == "undecided"
    assert "another engine" in table["reason"]


def test_the_options_of_sync_are_taken_from_the_lake(mirror):
    mirror.execute(
        *(create_accounts(), create_accounts("unwanted")),
        "alter table accounts drop constraint accounts_pkey, replica identity full",
    )
    settings = {"key": ["id"], "types": {"balance": "int"}}
    mirror.configure({"table-options": {"public.accounts": settings}})
    flags = ("--slot", f"own_{mirror.database.name}", "--exclude-tables", "*.unwanted")
    mirror.once(*flags)
    mirror.execute("alter table accounts rename balance to cents")
    mirror.once(*flags)
    mirror.execute("update accounts set cents = 1e12 where id = 1")
    tampering.alter(mirror, "accounts", "id = 2", cents=5)
    del mirror.options["--config"]

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "different"}
    assert differences(report["accounts"]) == [("changed", "2", "cents")]
    assert verdicts(verify(mirror, "--exclude-tables", "*.accounts")) == {"unwanted": "missing"}


def test_a_publication_of_the_dba(mirror):
    mirror.execute(*map(create_accounts, ("accounts", "removed", "filtered", "unlisted")))
    mirror.execute("""create publication "DBA's" for table accounts, removed, filtered""")
    mirror.options["--source"] = mirror.database.url(
        mirror.database.create_role("replication in role pg_read_all_data")
    )
    mirror.once("--publication", "DBA's")
    tampering.lose(mirror, "accounts", "id = 99")
    mirror.execute(
        """alter publication "DBA's" set table accounts, filtered where (id < 5)""",
        *(churn(name, 1) for name in ("accounts", "removed", "filtered")),
    )

    report = verify(mirror)

    assert verdicts(report) == {
        "accounts": "different",
        **dict.fromkeys(("removed", "filtered"), "undecided"),
    }
    assert differences(report["accounts"]) == [("missing", "99")]
    assert "out of the publication" in report["removed"]["reason"]
    assert "row filter" in report["filtered"]["reason"]

    mirror.execute("create publication other for table accounts")
    table = verify(mirror, "--publication", "other")["accounts"]
    assert table["verdict"] == "undecided"
    assert "another publication" in table["reason"]


@pytest.mark.variant
@other_versions_in_soak
def test_a_log_that_cannot_be_decoded_is_a_gap(mirror, postgres_version):
    mirror.execute(create_accounts(), create_accounts("idle"))
    mirror.execute("create publication lake for table accounts, idle")
    mirror.once("--publication", "lake")
    mirror.execute(
        "alter publication lake rename to other",
        churn("accounts", 1),
        "alter publication other rename to lake",
    )

    report = verify(mirror)

    assert verdicts(report) == {"accounts": "undecided", "idle": "equal"}
    # Postgres 18 leaves such changes out, where the others fail.
    cause = "publication was altered" if postgres_version >= 18 else '"lake" does not exist'
    assert cause in report["accounts"]["reason"]


@pytest.mark.variant
def test_a_gap_is_told_of_once_even_if_all_is_equal(mirror):
    mirror.execute(create_accounts(), create_accounts("orders"))
    mirror.once()

    assert mirror.verify().expect_success().records("warn") == []
    (warning,) = mirror.verify("--slot", "nope").expect_success().records("warn")
    assert "gap" in warning.message and '"nope"' in warning.message


@pytest.mark.variant
@other_versions_in_soak
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_slot_is_left_waiting_for_an_open_transaction(mirror, number):
    mirror.execute(create_accounts())
    mirror.once()
    slots = mirror.database.slots()

    with mirror.database.connect() as connection:
        connection.execute("begin; update accounts set balance = 1")
        process = mirror.verify()
        process.wait_until(lambda: len(mirror.database.slots()) == 3, "both temporary slots")
        process.send(number)
        mirror.database.wait_for_idle_slots()
        assert mirror.database.slots() == slots

    if number == signal.SIGINT:
        process.expect_failure(1, "^stopped before", "again")
