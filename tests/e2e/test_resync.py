"""`walberg resync` has tables copied again, by a running sync or by itself."""

import itertools
import signal

import pytest

from testbed.cloud_lakes import CATALOGS, backends
from testbed.variants import variant
from testbed.waiting import assert_holds_for
from testbed.workloads import churn, create_accounts, writing

COPY = r"copy\b.*accounts.*to stdout"
ASKING = "asking the process that has the stream"
STANDING_IN = "running the pipeline here"
UNANSWERED_SECONDS = 120

running_or_stopped = pytest.mark.parametrize("state", ["running", "stopped"])


@pytest.fixture(autouse=True)
def tables(mirror):
    mirror.execute(create_accounts(), create_accounts("others"))


def begin(mirror, state, *flags):
    """The sync that is running, or None."""
    if state == "running":
        return mirror.start_streaming(*flags)
    mirror.once(*flags)
    mirror.database.wait_for_idle_slots()
    return None


def copies(mirror):
    records = sorted(mirror.history(), key=lambda record: record["id"])
    return [(r["source_table"], r["detail"]) for r in records if r["kind"] == "table-copied"]


def copied_at(mirror):
    tables = mirror.lake.mirrors().items()
    return {name: table.properties.get("walberg.copied-at") for (_, name), table in tables}


def asked(*names):
    return [(f"public.{name}", "resync asked for it") for name in names]


@backends("folder", soak=CATALOGS)
@pytest.mark.parametrize("state", [pytest.param("running", marks=pytest.mark.sanitize), "stopped"])
def test_a_table_is_copied_again_and_keeps_its_history(mirror, state):
    mirror.execute("alter table accounts add gone int", "alter table accounts add last int")
    sync = begin(mirror, state, "--commit-interval", "1h")
    mirror.execute("alter table accounts drop gone", "update accounts set last = id")
    before, copied_before = mirror.lake.table("accounts"), copied_at(mirror)

    resync = mirror.resync("--table", "public.accounts").expect_success()

    mirror.assert_equal()
    after = mirror.lake.table("accounts")
    assert resync.said(ASKING if sync else STANDING_IN)
    assert (after.state, after.metadata["table-uuid"]) == (
        "streaming",
        before.metadata["table-uuid"],
    )
    assert after.snapshot_ids[: len(before.snapshots)] == before.snapshot_ids
    assert after.schema["fields"] == [f for f in before.schema["fields"] if f["name"] != "gone"]
    assert copies(mirror) == asked("accounts")
    assert copied_at(mirror)["others"] == copied_before["others"]


@pytest.mark.threads
@pytest.mark.parametrize("state", ["running", variant("stopped")])
def test_the_old_rows_stay_until_the_swap_and_the_others_stay_current(mirror, proxy, state):
    sync = begin(mirror, state)
    old_rows = mirror.rows("accounts")
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(proxy.is_holding, "the copy")
    snapshots = mirror.lake.table("accounts").snapshot_ids

    mirror.execute(churn("accounts", 1) + ";" + churn("others", 1))

    mirror.wait_until_equal(resync, "others")
    assert mirror.rows("accounts") == old_rows
    resync.assert_running()
    proxy.release()
    resync.expect_success()
    mirror.assert_equal()
    assert len(mirror.lake.table("accounts").snapshot_ids) == len(snapshots) + 1
    if sync:
        sync.stop()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--all", "accounts others third"),
        variant("--table public.accounts --table public.third", "accounts third"),
        ("--table public.third,raw.others,public.third", "others third"),
    ],
)
def test_several_tables_by_either_name(mirror, flags, expected):
    mirror.execute(create_accounts("third"))
    mirror.once("--namespace", "raw")

    mirror.resync(*flags.split()).expect_success()

    assert sorted(copies(mirror)) == asked(*expected.split())


@pytest.mark.variant
@running_or_stopped
def test_odd_names_stay_text(mirror, state):
    name = '"it\'s, a.b; ""é"" \\ ${env:HOME}"'
    mirror.execute(create_accounts(name))
    if state == "running":
        mirror.wait_until_equal(mirror.start())
    else:
        mirror.once()

    mirror.resync("--table", "public." + name.replace("$", "$$")).expect_success()

    assert copies(mirror) == asked('it\'s, a.b; "é" \\ ${env:HOME}')


@pytest.mark.parametrize(
    "then", ["nothing", variant("a new sync"), variant("a standby"), variant("a clean stop")]
)
def test_sync_dies_during_the_copy(mirror, proxy, then):
    sync = mirror.start_streaming()
    if then == "a standby":
        mirror.start().wait_for_log("waiting as a standby")
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(proxy.is_holding, "the copy")
    mirror.execute(churn("accounts", 1))

    sync.stop() if then == "a clean stop" else sync.kill()
    proxy.release()
    if then == "a new sync":
        mirror.start()

    resync.expect_success()
    mirror.assert_equal()
    assert copies(mirror) == asked("accounts")


@pytest.mark.variant
def test_a_sync_that_starts_meanwhile_stands_by_and_takes_over(mirror, proxy):
    mirror.once()
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(proxy.is_holding, "the copy")
    sync = mirror.start()
    sync.wait_for_log("waiting as a standby")

    proxy.release()

    resync.expect_success()
    mirror.execute(churn("accounts", 1))
    mirror.wait_until_equal(sync)
    assert copies(mirror) == asked("accounts")


@pytest.mark.variant
def test_options_that_change_meanwhile_are_the_ones_that_count(mirror, proxy):
    sync = mirror.start("--tables", "public.accounts")
    mirror.wait_until_equal(sync, "accounts")
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(proxy.is_holding, "the copy")
    sync.kill()
    sync = mirror.start("--copy-jobs", "8")
    mirror.wait_until_equal(sync, "others")

    sync.kill()
    proxy.release()

    resync.expect_success()
    assert {table.state for table in mirror.lake.mirrors().values()} == {"streaming"}


@pytest.mark.variant
@running_or_stopped
def test_lost_connections_are_outlasted(mirror, proxy, state):
    begin(mirror, state)
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(proxy.is_holding, "the copy")

    proxy.cut()
    proxy.release()

    resync.expect_success()
    assert copies(mirror) == asked("accounts")


@pytest.mark.variant
@running_or_stopped
def test_sync_finishes_what_a_stopped_resync_has_begun(mirror, proxy, state):
    sync = begin(mirror, state)
    proxy.hold(COPY)
    resync = mirror.resync("--table", "public.accounts")
    resync.wait_until(lambda: mirror.lake.table("accounts").state == "behind", "the mark")

    resync.send(signal.SIGTERM)

    resync.expect_failure(1, "stopped before public.accounts was copied")
    proxy.release()
    sync = sync or mirror.start()
    sync.wait_until(lambda: copies(mirror) == asked("accounts"), "the copy")


@pytest.mark.variant
@running_or_stopped
def test_several_at_once_under_writes(mirror, state):
    begin(mirror, state)

    with writing(mirror.database, lambda n: churn("accounts", n) + ";" + churn("others", n)):
        flags = ["--all", "--table=public.accounts", "--table=public.others"]
        for resync in [mirror.resync(flag) for flag in flags]:
            resync.expect_success()

    assert set(copies(mirror)) == set(asked("accounts", "others"))
    if state == "stopped":
        mirror.catch_up()
    else:
        mirror.wait_until_equal(mirror.start())


@pytest.mark.parametrize("state", [variant("running"), "stopped"])
def test_under_copy_never_it_copies_just_that_table(mirror, state):
    begin(mirror, state, "--copy", "never")

    mirror.resync("--table", "public.accounts").expect_success()

    mirror.assert_equal("accounts")
    assert mirror.lake.table("accounts").state == "streaming"
    assert (mirror.lake.table("others").state, mirror.rows("others")) == ("partial", [])


@pytest.mark.variant
@running_or_stopped
def test_it_is_the_cure_for_a_table_that_copy_never_has_left_behind(mirror, state):
    mirror.once()
    mirror.execute("alter table accounts add flag int default 7")
    sync = mirror.start("--copy", "never", *["--once"] * (state == "stopped"))
    sync.wait_for_log("walberg resync --table public.accounts")
    if state == "stopped":
        sync.wait()

    mirror.resync("--table", "public.accounts").expect_success()

    mirror.assert_equal()


@pytest.mark.sanitize
def test_it_goes_by_the_options_that_sync_had(mirror):
    mirror.execute(create_accounts("left_out"))
    types = {"balance": "string"}
    settings = {
        "exclude-tables": "public.${env:LEFT}",
        "namespace": "raw_{schema}",
        "slot": "chosen",
        "table-property": {"plain": "$${env:LEFT}"},
        "table-options": {"public.others": {"target": "finance.ledger", "types": types}},
    }
    mirror.configure(settings)
    mirror.once(environment={"LEFT": "left_out"})
    del mirror.options["--config"]
    before = mirror.lake.table("others")
    mirror.execute(create_accounts("newer"))

    mirror.resync("--table", "public.accounts").expect_success()

    assert mirror.lake.table("others").metadata == before.metadata
    assert set(copied_at(mirror)) == {"accounts", "others", "newer"}
    assert mirror.lake.table("newer").namespace == ("raw_public",)
    assert mirror.lake.table("newer").properties["plain"] == "${env:LEFT}"
    assert mirror.database.slots() == ["chosen"]

    other = mirror.resync("--table", "public.accounts", "--tables", "public.accounts")
    other.expect_failure(2, "tables is not as sync last had it", "leave it out")
    mirror.configure(settings)
    mirror.resync("--all", environment={"LEFT": "left_out"}).expect_success()


@pytest.mark.variant
@running_or_stopped
def test_it_goes_by_the_publication_and_the_name_that_sync_had(mirror, state):
    mirror.execute("create publication lake for all tables")
    mirror.options["--name"] = "night-ly"
    begin(mirror, state, "--publication", "lake")

    mirror.resync("--table", "public.accounts").expect_success()

    assert copies(mirror) == asked("accounts")
    assert mirror.database.publications() == ["lake"]


@pytest.mark.parametrize("state", ["running", variant("stopped")])
def test_a_copy_that_fails_gives_its_cause(mirror, state):
    mirror.execute("create table days (day date primary key)")
    role = mirror.database.create_role("replication")
    mirror.execute(
        f"grant create on database {mirror.database.name} to {role}",
        *(f"alter table {name} owner to {role}" for name in ("accounts", "others", "days")),
    )
    mirror.options["--source"] = mirror.database.url(role)
    sync = begin(mirror, state, "--commit-interval", "1h")
    old_rows = mirror.rows("accounts")
    mirror.execute(f"revoke select on accounts from {role}")

    mirror.resync("--all").expect_failure(1, "public.accounts was not copied.*permission denied")

    assert mirror.rows("accounts") == old_rows
    assert sorted(copies(mirror)) == asked("days", "others")
    mirror.execute(f"grant select on accounts to {role}")
    mirror.resync("--table", "public.accounts").expect_success()
    if sync:
        sync.stop()


@pytest.mark.variant
@running_or_stopped
@pytest.mark.parametrize("part", ["data", "key"])
def test_a_table_that_cannot_be_written_gives_its_cause(mirror, state, part):
    mirror.execute("create table days (day date primary key)", "insert into days values (now())")
    begin(mirror, state)
    if part == "key":
        mirror.execute("insert into days values ('infinity')")
    else:
        folder = mirror.lake.table("days").folder / "data"
        folder.rename(mirror.folder / "aside")
        folder.touch()

    resync = mirror.resync("--table", "public.days")

    resync.expect_failure(*{"data": (1, "days.*directory"), "key": (3, "days.*key", "types")}[part])


def test_what_cannot_be_copied_is_a_usage_error(mirror):
    mirror.resync("--all").expect_failure(1, "does not exist", "--warehouse")
    mirror.once()
    files = mirror.lake.files()

    for flags, cause in [
        ("--table public.accounts,public.absent", "no mirror of public.absent"),
        ("--table public.Accounts", "no mirror of public.Accounts"),
        ("--table _walberg.checkpoints", "walberg's own tables"),
        ("--all --name other", 'no record of .* "other"'),
    ]:
        mirror.resync(*flags.split()).expect_failure(2, cause)

    assert mirror.lake.files() == files


@pytest.mark.variant
@running_or_stopped
def test_a_retired_table_stays_as_it_is(mirror, state):
    begin(mirror, state)
    old_rows = mirror.rows("others")
    mirror.execute("drop table others")

    mirror.resync("--table", "public.others").expect_failure(2, "retired")
    mirror.resync("--table", "public.others").expect_failure(2, "retired|not among")
    mirror.resync("--all").expect_success()

    assert (mirror.lake.table("others").state, mirror.rows("others")) == ("retired", old_rows)
    assert copies(mirror) == asked("accounts")


@pytest.mark.parametrize("state", [variant("running"), "stopped", variant("--copy never")])
def test_all_mends_a_gap_in_the_log(mirror, state):
    sync = begin(mirror, state, *(state.split() if state == "--copy never" else []))
    (slot,) = mirror.database.slots()
    if sync:
        mirror.execute("drop publication walberg_changes")
    else:
        mirror.execute(f"select pg_drop_replication_slot('{slot}')")
    mirror.execute(churn("accounts", 1), churn("others", 1))
    before = mirror.lake.table("accounts").snapshot_ids

    if not sync:
        mirror.resync("--table", "public.accounts").expect_failure(3, "gap", "resync --all")
    mirror.resync("--all").expect_success()

    mirror.assert_equal()
    assert mirror.lake.table("accounts").snapshot_ids[: len(before)] == before
    mirror.execute(churn("accounts", 2))
    assert not mirror.catch_up().said("copying")


@pytest.mark.variant
def test_another_database_is_no_source_for_a_table(mirror, new_mirror):
    mirror.once()
    stranger = new_mirror()
    stranger.execute(create_accounts("unrelated"))
    files = mirror.lake.files()

    resync = mirror.resync("--table", "public.accounts", "--source", stranger.database.url())

    resync.expect_failure(3, "another source", "check --source")
    assert mirror.lake.files() == files
    stranger.assert_source_untouched()


@pytest.mark.variant
@running_or_stopped
@pytest.mark.parametrize("damage", ["missing", "corrupt"])
def test_it_is_the_cure_for_a_lost_data_file(mirror, state, damage):
    begin(mirror, "stopped")
    (file,) = mirror.lake.table("accounts").folder.glob("data/*.parquet")
    file.unlink() if damage == "missing" else file.write_bytes(b"rubbish")
    mirror.delete_cache()
    mirror.execute(churn("accounts", 1))
    sync = mirror.start(*["--once"] * (state == "stopped"))
    sync.wait_for_log("walberg resync --table public.accounts")
    if state == "stopped":
        sync.wait()

    mirror.resync("--table", "public.accounts").expect_success()

    mirror.assert_equal()


@pytest.mark.variant
def test_only_a_request_for_this_lake_is_served_and_only_once(mirror):
    sync = mirror.start_streaming()
    with mirror.database.connect() as listener:
        listener.execute("listen walberg_requests")
        mirror.resync("--table", "public.accounts").expect_success()
        request = next(listener.notifies()).payload
    sync.stop()
    sync = mirror.start_streaming("--log-level", "debug")

    for message in (request, request.replace("accounts", "others"), "hello"):
        mirror.database.execute("select pg_notify('walberg_requests', %s)", [message])

    sync.wait_for_log("no request for this lake", count=2)
    assert_holds_for(1, lambda: not sync.said("copying"), "nothing is copied")


@pytest.mark.soak
def test_it_does_not_wait_for_ever_for_a_sync_that_writes_elsewhere(mirror):
    mirror.once()
    mirror.start("--warehouse", mirror.folder / "another").wait_for_log("streaming from")

    resync = mirror.resync("--all")

    resync.wait(2 * UNANSWERED_SECONDS)
    resync.expect_failure(1, "has not answered", "another lake")


@pytest.mark.soak
@pytest.mark.timeout(1800)
def test_a_kill_at_each_store_call_leaves_the_old_rows_or_the_new(new_mirror):
    for call in itertools.count(1):
        mirror = new_mirror()
        mirror.execute(create_accounts(), create_accounts("others"))
        mirror.once()
        old_rows = mirror.rows("accounts")
        mirror.execute(churn("accounts", 1), churn("others", 1))
        fault = {"STORE_FAULT": f"kill:{call}"}

        status = mirror.resync("--table", "public.accounts", environment=fault).wait()

        if mirror.rows("accounts") != old_rows:
            mirror.assert_equal("accounts")
        mirror.catch_up()
        assert copies(mirror) in ([], asked("accounts"))
        mirror.close(logs_shown=0)
        if status == 0:
            break
        assert status == -signal.SIGKILL


@pytest.mark.variant
def test_neither_resync_nor_verify_succeeds_with_no_table(mirror):
    mirror.once()
    mirror.execute("drop table accounts, others")

    mirror.resync("--all").expect_failure(2, "no table was copied", "--source")

    mirror.verify().expect_failure(1, "no table was compared", "--source")
    assert "retired" in mirror.verify("--table", "public.accounts").expect_success().stdout
