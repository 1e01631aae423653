"""A promoted standby carries on with no copy, unless it lacks the slot or commits of the lake's."""

import contextlib

import pytest

from testbed.proxy import Proxy
from testbed.standby import SLOT, Standby, create_standby_slot
from testbed.workloads import churn, create_accounts, writing

with_slot_sync = pytest.mark.parametrize("postgres_version", [18])
SYNCING = {"sync_replication_slots": True}
PROTECTED = {"synchronized_standby_slots": SLOT}


@pytest.fixture
def new_standby():
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(contextlib.closing(Standby(*arguments)))


@pytest.fixture
def new_pair(new_mirror, new_standby):
    """Makes a mirror whose --source names both servers, and the standby, which is not started."""

    def make(primary_settings, standby_settings):
        mirror = new_mirror(settings=primary_settings)
        mirror.execute(create_accounts(), create_accounts("quiet"), "create table events (n int)")
        create_standby_slot(mirror.database.server)
        standby = new_standby(mirror.database.server, standby_settings)
        mirror.options["--source"] = standby.url(mirror.database)
        return mirror, standby

    return make


def work(step):
    """A replay would double the rows of `events`, which has no key."""
    return f"""update accounts set balance = balance + 1 where id = {step % 100 + 1};
               insert into events values ({step})"""


def sync_slot(mirror, standby):
    with writing(mirror.database, work):
        standby.server.start()
        standby.wait_for_synced_slot()


def crash_under_load(mirror, walberg):
    load = mirror.folder / "load.sql"
    load.write_text(work(1))
    before = mirror.lake.table("events").position
    pgbench = mirror.database.pgbench("--no-vacuum", f"--file={load}", "--rate=500", "--time=100")
    walberg.wait_until(lambda: mirror.lake.table("events").position != before, "a commit")
    mirror.database.server.stop("immediate")
    pgbench.wait()


def assert_is_a_gap(mirror, cause):
    before = mirror.rows("accounts")
    mirror.execute(churn("accounts", 1))
    mirror.start("--once").expect_failure(3, cause)
    assert mirror.rows("accounts") == before
    mirror.catch_up("--on-gap", "copy")
    mirror.execute(churn("accounts", 2))
    assert not mirror.catch_up().said("^copying")


@with_slot_sync
def test_a_failover_under_load_ends_equal_with_no_copy(new_pair):
    mirror, standby = new_pair(PROTECTED, SYNCING)
    walberg = mirror.start()
    walberg.wait_for_log("waits for a standby")
    sync_slot(mirror, standby)
    mirror.wait_until_equal(walberg)
    copies = len(walberg.said("^copying"))

    crash_under_load(mirror, walberg)
    walberg.wait_for_log("point --source at the primary")
    standby.promote(mirror.database)
    with writing(mirror.database, work):
        walberg.wait_for_log("streaming from", count=2)

    mirror.wait_until_equal(walberg)
    walberg.stop()
    assert len(walberg.said("^copying")) == copies
    (warning,) = walberg.said("failover")
    assert warning.message.startswith("public.events has no key")
    assert not mirror.once().said("before the failover|^copying")
    # The quiet table still has a position of the old timeline.
    mirror.execute(churn("quiet", 1))
    assert not mirror.catch_up().said("^copying")


@pytest.mark.soak
@with_slot_sync
def test_two_switchovers_while_walberg_is_stopped(new_pair, new_standby):
    mirror, first = new_pair({}, SYNCING)
    walberg = mirror.start_streaming()
    sync_slot(mirror, first)
    walberg.stop()
    # The copy of the slot stays behind from here on.
    first.server.psql("alter system set sync_replication_slots = off; select pg_reload_conf()")
    mirror.execute(work(1))
    assert mirror.catch_up().said(f"synchronized_standby_slots does not name {SLOT}", "warn")
    acknowledged = mirror.database.confirmed_position()
    mirror.execute(work(2))
    first.primary.stop()
    first.promote(mirror.database)
    assert mirror.database.confirmed_position() < acknowledged
    mirror.execute(work(3))
    assert not mirror.catch_up().said("^copying")

    first.server.psql("alter system reset sync_replication_slots")
    create_standby_slot(first.server)
    second = new_standby(first.server, SYNCING)
    walberg = mirror.start_streaming()
    sync_slot(mirror, second)
    walberg.kill()
    first.server.stop()
    second.promote(mirror.database)
    mirror.options["--source"] = second.url(mirror.database)
    mirror.execute(work(4), churn("quiet", 1))
    assert not mirror.catch_up().said("^copying")


@pytest.mark.soak
@with_slot_sync
def test_a_standby_that_lacks_commits_of_the_lake_is_a_gap(new_pair):
    mirror, standby = new_pair({}, SYNCING)
    walberg = mirror.start_streaming()
    sync_slot(mirror, standby)
    standby.server.stop()
    mirror.execute("update accounts set note = 'lost'")
    mirror.wait_until_equal(walberg)

    standby.primary.stop("immediate")
    standby.server.start()
    standby.promote(mirror.database)
    # The new log must not be told from the old by its length alone.
    mirror.execute("select pg_switch_wal()", work(1))

    walberg.expect_failure(3, "failover that lost commits")
    assert_is_a_gap(mirror, "failover that lost commits")


@pytest.mark.soak
@pytest.mark.parametrize("postgres_version", [15, 18])
def test_a_standby_without_a_lasting_slot_is_a_gap(new_pair, postgres_version):
    """Before Postgres 17 it has none. Later, its copy is temporary until the original moves on."""
    mirror, standby = new_pair({}, SYNCING if postgres_version >= 17 else {})
    mirror.once()
    mirror.execute(work(1), "select pg_switch_wal()", "checkpoint")
    standby.server.start()
    standby.wait_for_replay()
    standby.primary.stop()
    standby.promote(mirror.database)

    assert_is_a_gap(mirror, "slot .* is gone.* standby was promoted")


@pytest.mark.soak
@with_slot_sync
def test_a_synchronized_slot_that_was_invalidated_is_a_gap(new_pair):
    mirror, standby = new_pair({}, SYNCING)
    walberg = mirror.start_streaming()
    sync_slot(mirror, standby)
    walberg.stop()
    standby.server.psql(
        """alter system set sync_replication_slots = off;
           alter system set max_slot_wal_keep_size = 0; select pg_reload_conf()"""
    )
    for step in range(1, 4):
        mirror.execute(work(step), "select pg_switch_wal()", "checkpoint")
        standby.wait_for_replay()
        standby.server.psql("checkpoint")
    mirror.once()
    standby.primary.stop()
    standby.promote(mirror.database)

    assert_is_a_gap(mirror, r"invalidated .*\(wal_removed\)")


@pytest.mark.soak
@with_slot_sync
def test_a_shutdown_while_the_stream_waits_for_a_standby_is_no_gap(new_pair):
    mirror, standby = new_pair(PROTECTED, SYNCING)
    walberg = mirror.start()
    sync_slot(mirror, standby)
    mirror.wait_until_equal(walberg)
    standby.server.stop()
    mirror.execute(work(1))

    mirror.database.disconnect()
    standby.primary.restart()
    standby.server.start()

    mirror.wait_until_equal(walberg)
    walberg.stop()


@pytest.mark.soak
@with_slot_sync
def test_a_slot_that_cannot_fail_over_is_reported_and_a_standby_refused(new_pair):
    mirror, standby = new_pair(PROTECTED, {})
    standby.server.start()
    mirror.execute("select pg_create_logical_replication_slot('plain', 'pgoutput')")

    assert mirror.catch_up("--slot", "plain").said("not a failover slot", "warn")

    alone = mirror.database.url(port=standby.server.port)
    for address in alone, f"{alone}?target_session_attrs=any":
        mirror.start("--once", "--source", address).expect_failure(1, "standby", "primary")


@pytest.mark.soak
def test_a_session_never_spans_two_servers(new_pair):
    mirror, standby = new_pair({}, {})
    standby.server.start()
    standby.server.psql("select pg_promote()")

    with contextlib.closing(Proxy(standby.primary.port)) as proxy:
        proxy.hold("pg_try_advisory_lock")
        walberg = mirror.start("--once", "--source", mirror.database.url(port=proxy.port))
        walberg.wait_until(proxy.is_holding, "the first connection")
        proxy.redirect(standby.server.port)
        proxy.release()

        walberg.expect_failure(1, "leads to another server")
    mirror.assert_source_untouched()
