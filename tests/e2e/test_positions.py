"""Each transaction arrives once, and the slot never runs ahead of the lake."""

import signal

import pytest

from testbed.cloud_lakes import backends, every_backend
from testbed.waiting import wait_until
from testbed.workloads import churn, create_accounts
from tools.cloud import faults

# It has no key, so a row that is applied twice shows.
HISTORY = "create table history (note text)"


@every_backend
@pytest.mark.parametrize(
    "kill_after", ["A writes", "B commits", "B arrives", "A commits", "A arrives"]
)
def test_a_transaction_that_began_before_the_stored_position_arrives(mirror, kill_after):
    mirror.execute(HISTORY)
    process = mirror.start_streaming()
    with mirror.database.connect() as session_a:
        steps = {
            "A writes": lambda: session_a.execute("begin; insert into history values ('A')"),
            "B commits": lambda: mirror.execute("insert into history values ('B')"),
            "B arrives": lambda: mirror.wait_until_equal(process),
            "A commits": lambda: session_a.execute("commit"),
            "A arrives": lambda: mirror.wait_until_equal(process),
        }
        for name, step in steps.items():
            step()
            if name == kill_after:
                process.kill()
                process = mirror.start()
    process.wait_for_log("streaming from")
    process.stop()

    mirror.once()

    assert mirror.rows("history") == [("A",), ("B",)]


def test_once_includes_an_asynchronous_commit(new_mirror):
    mirror = new_mirror(settings={"synchronous_commit": False, "wal_writer_delay": "10s"})
    mirror.execute(HISTORY)
    mirror.once()

    for _ in range(3):
        mirror.execute("insert into history values ('not yet flushed')")
        mirror.catch_up()


def test_a_prepared_transaction_arrives_when_it_commits(new_mirror):
    mirror = new_mirror(settings={"max_prepared_transactions": 2})
    mirror.execute(HISTORY)
    mirror.once()
    for name in ("kept", "undone"):
        mirror.execute(
            f"begin; insert into history values ('{name}'); prepare transaction '{name}'"
        )
    mirror.execute("insert into history values ('plain')")
    mirror.catch_up()

    mirror.execute("commit prepared 'kept'", "rollback prepared 'undone'")

    mirror.catch_up()


@pytest.mark.sanitize
@every_backend
def test_a_slot_that_went_back_replays_without_doubling(mirror):
    """A server that crashes forgets the latest acknowledgements."""
    mirror.execute(HISTORY, create_accounts())
    mirror.once()
    (slot,) = mirror.database.slots()
    mirror.execute(f"select pg_copy_logical_replication_slot('{slot}', 'earlier')")
    mirror.execute("insert into history values ('replayed')", "truncate accounts")
    mirror.execute(churn("accounts", 1))
    mirror.once()
    mirror.database.wait_for_idle_slots()

    mirror.execute(
        f"select pg_drop_replication_slot('{slot}')",
        f"select pg_copy_logical_replication_slot('earlier', '{slot}')",
        "select pg_drop_replication_slot('earlier')",
        "insert into history values ('new')",
    )

    mirror.catch_up()


@pytest.mark.threads
def test_nothing_is_acknowledged_until_every_table_has_it(mirror):
    mirror.execute("create table early (note text)", "create table late (note text)")
    stall = mirror.stall("/late/metadata/")
    process = mirror.start_streaming(environment=stall.environment)
    stall.begin()

    mirror.execute("insert into early values ('x'); insert into late values ('x')")
    written = mirror.database.wal_position()
    stall.wait_until_reached(process)

    assert mirror.database.confirmed_position() < written
    process.kill()
    mirror.catch_up()
    assert mirror.database.confirmed_position() >= written


@backends("rest", soak=["hadoop", "glue"])
def test_a_table_that_keeps_failing_holds_back_the_others_and_the_slot(mirror):
    mirror.execute("create table healthy (note text)", "create table failing (note text)")
    s3 = mirror.proxy("s3")
    process = mirror.start_streaming()
    rule = s3.add(faults.error(503), lambda request: "/failing" in request.path)

    mirror.execute("insert into healthy values ('x'); insert into failing values ('x')")
    written = mirror.database.wal_position()
    process.wait_until(lambda: rule.hits > 3, "some retries")
    mirror.execute("insert into healthy values ('y')")

    assert mirror.rows("healthy") == []
    assert mirror.database.confirmed_position() < written
    assert mirror.lake.system_table("checkpoints").position_of("walberg") < written
    s3.remove(rule)
    mirror.wait_until_equal(process)
    process.wait_until(lambda: mirror.database.confirmed_position() >= written, "the slot")
    process.stop()


@backends(soak=["rest", "glue"])
@pytest.mark.parametrize("state", ["running", "stopped"])
def test_a_catalog_entry_that_is_set_back_is_noticed(mirror, state):
    mirror.execute(create_accounts())
    mirror.once()
    older = mirror.lake.table("accounts")
    older_rows = mirror.rows("accounts")
    mirror.execute(churn("accounts", 1))
    # It looks at a quiet table after 30 intervals, and must not do so in the middle of restore().
    process = mirror.start("--commit-interval", "2s")
    mirror.wait_until_equal(process)
    position = mirror.lake.table("accounts").position
    process.wait_until(lambda: mirror.database.confirmed_position() >= position, "the slot")
    if state == "stopped":
        process.stop()

    mirror.lake.restore(older)
    mirror.execute(churn("accounts", 2))
    if state == "stopped":
        process = mirror.start("--once")

    process.expect_failure(3, "accounts", "--on-gap copy")
    mirror.start("--once").expect_failure(3, "accounts", "--on-gap copy")
    assert mirror.rows("accounts") == older_rows
    mirror.catch_up("--on-gap", "copy")


@backends("rest")
def test_a_stored_position_is_not_set_back_by_a_request_that_comes_late(mirror):
    """An idle commit only sets properties, which no requirement of a REST catalog guards."""

    def is_idle_commit(request):
        return mirror.lake.is_commit(request, "checkpoints") and b"add-snapshot" not in request.body

    mirror.execute(HISTORY, "create schema audit; create table audit.other (n int)")
    flags = ("--exclude-tables", "audit.*")
    proxy = mirror.commit_proxy()
    mirror.once(*flags)
    late = faults.Hold(reset_client=True)
    proxy.add(late, is_idle_commit, times=1)
    process = mirror.start(*flags)
    mirror.execute("insert into audit.other values (1)")
    process.wait_until(lambda: late.held, "an idle commit")
    mirror.execute("insert into audit.other values (2); create table audit.another (n int)")
    process.wait_until(lambda: len(list(filter(is_idle_commit, proxy.requests))) > 1, "its resend")
    process.stop()
    stored = mirror.lake.system_table("checkpoints").position_of("walberg")

    late.release()
    wait_until(lambda: late.replies, "the reply")

    assert mirror.lake.system_table("checkpoints").position_of("walberg") == stored
    mirror.once(*flags)


@every_backend
def test_each_commit_carries_the_position_and_the_owner_twice(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    before = mirror.database.wal_position()
    mirror.execute(churn("accounts", 1))
    written = mirror.database.wal_position()

    mirror.once()

    table = mirror.lake.table("accounts")
    (current,) = (s for s in table.snapshots if s["snapshot-id"] == table.snapshot_ids[-1])
    assert before < written <= table.position
    assert table.properties["walberg.owner"] == "walberg"
    for name in ("owner", "epoch", "position", "source"):
        assert current["summary"][f"walberg.{name}"] == table.properties[f"walberg.{name}"]
    pipeline = mirror.lake.system_table("checkpoints").position_of("walberg")
    assert pipeline >= mirror.database.confirmed_position()


def test_a_round_is_one_snapshot_with_its_rows_and_position_deletes(mirror):
    mirror.execute(create_accounts())
    mirror.once()
    earlier = set(mirror.lake.table("accounts").snapshot_ids)
    mirror.execute(*(churn("accounts", step) for step in range(1, 10)))

    mirror.catch_up("--commit-interval", "1h")

    summaries = [
        snapshot["summary"]
        for snapshot in mirror.lake.table("accounts").snapshots
        if snapshot["snapshot-id"] not in earlier
    ]
    (changed,) = (summary for summary in summaries if int(summary.get("added-records", 0)))
    assert int(changed["added-position-deletes"]) > 0
    assert int(changed.get("total-equality-deletes", 0)) == 0


@pytest.mark.threads
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "SIGINT"])
def test_a_signal_commits_what_has_been_received_and_exits_0(mirror, number):
    mirror.execute(create_accounts())
    mirror.once()
    process = mirror.start_streaming("--commit-interval", "1h")
    mirror.execute(churn("accounts", 1))
    received = """select 1 from pg_stat_replication r join pg_replication_slots s
                  on s.active_pid = r.pid
                  where database = current_database() and write_lsn - '0/0' >= %s"""
    written = mirror.database.wal_position()
    process.wait_until(lambda: mirror.database.rows(received, [written]), "the change to be read")

    process.send(number)

    process.expect_success()
    mirror.assert_equal()
