"""Tables change hands: to a standby of the same pipeline, or by --takeover-from."""

import signal

import pytest

from testbed.cloud_lakes import backends, every_backend
from testbed.waiting import wait_until
from testbed.workloads import churn, create_accounts, writing
from tools.cloud import faults

# It has no key, so a row that is applied twice shows.
HISTORY = "create table history (step int)"
STANDING_BY = "waiting as a standby"


def transaction(step):
    return f"{churn('accounts', step)}; insert into history values ({step})"


def start_another(mirror, name, *flags):
    """As on another machine, which has a cache of its own."""
    return mirror.start("--cache-dir", mirror.folder / f"cache-{name}", *flags)


@pytest.mark.sanitize
@pytest.mark.threads
@every_backend
def test_a_standby_takes_over_when_the_first_dies(mirror):
    mirror.execute(HISTORY, create_accounts())
    first = mirror.start_streaming()
    standbys = [start_another(mirror, name) for name in "ab"]

    with writing(mirror.database, transaction):
        for standby in standbys:
            standby.wait_for_log(STANDING_BY)
        assert not any(standby.said("streaming from") for standby in standbys)
        first.kill()
        (successor,) = wait_until(
            lambda: [standby for standby in standbys if standby.said("streaming from")], "a standby"
        )

    mirror.wait_until_equal(successor)
    (other,) = set(standbys) - {successor}
    assert not other.stop().said("streaming from")
    assert not successor.stop().said("copying")
    assert len(mirror.database.slots()) == 1


@backends("folder", soak=["rest"])
def test_of_processes_that_start_together_one_makes_the_tables(mirror):
    mirror.execute(HISTORY, create_accounts(), "insert into history values (0)")

    processes = [start_another(mirror, name) for name in "abc"]

    for process in processes:
        process.wait_for_log(f"{STANDING_BY}|streaming from")
    (leader,) = wait_until(lambda: [p for p in processes if p.said("streaming from")], "a leader")
    mirror.wait_until_equal(leader)
    for process in set(processes) - {leader}:
        process.stop()
    mirror.execute(transaction(1))
    mirror.wait_until_equal(leader)
    leader.stop()
    assert len(mirror.database.slots()) == 1


@backends("rest", soak=["hadoop", "glue"])
def test_a_process_that_is_paused_in_its_commit_is_fenced_by_the_standby(new_mirror):
    mirror = new_mirror(settings={"wal_sender_timeout": "2s"})
    mirror.execute(HISTORY)
    proxy = mirror.commit_proxy()
    first = mirror.start_streaming()
    standby = start_another(mirror, "standby")
    hold = faults.Hold()
    proxy.add(hold, lambda request: mirror.lake.is_commit(request, "history"), times=1)
    mirror.execute("insert into history values (1)")
    first.wait_until(lambda: hold.held, "a commit")
    first.send(signal.SIGSTOP)
    mirror.execute("insert into history values (2)")
    mirror.wait_until_equal(standby)

    hold.release()
    first.send(signal.SIGCONT)

    # Which comes first, the refusal or word of its lost connection, is a race.
    wait_until(lambda: first.status is not None or first.said(STANDING_BY), "it to give way")
    assert hold.replies[0].status >= 400
    if first.status is not None:
        first.expect_failure(3, "another process")
    mirror.execute("insert into history values (3)")
    mirror.wait_until_equal(standby)
    standby.stop()


def test_a_standby_with_another_lake_leaves_the_slot_alone(mirror):
    mirror.execute(HISTORY)
    first = mirror.start_streaming()
    other = start_another(mirror, "other", "--warehouse", mirror.folder / "other")
    other.wait_for_log(STANDING_BY)

    first.stop()
    mirror.execute("insert into history values (1)")

    other.expect_failure(3, "nothing in this lake", "--name")
    mirror.catch_up()


@backends("glue", soak=["rest"])
def test_a_start_that_forgets_the_catalog_leaves_the_slot_alone(mirror):
    mirror.execute(HISTORY)
    mirror.once()
    mirror.execute("insert into history values (1)")
    options = dict(mirror.options)
    del mirror.options["--catalog"], mirror.options["--catalog-uri"]

    mirror.start().expect_failure(3, "REST or Glue catalog", "--catalog")

    mirror.options = options
    mirror.catch_up()


@backends("hadoop", soak=["rest", "glue"])
def test_a_first_copy_that_outlives_its_process_is_refused(mirror):
    def is_the_copys_commit(request):
        return mirror.lake.is_commit(request, "history") and first.said("^copying")

    mirror.execute(HISTORY, "insert into history values (0)")
    late, upload = faults.Hold(), faults.Hold()
    s3, commits = mirror.proxy("s3"), mirror.commit_proxy()
    first = mirror.start()
    commits.add(late, is_the_copys_commit, times=1)
    first.wait_until(lambda: late.held, "a commit")
    first.kill()
    mirror.execute("insert into history values (1)")
    s3.add(upload, lambda request: request.is_write and "/history/data/" in request.path, times=1)
    second = mirror.start()
    second.wait_until(lambda: upload.held, "another copy")

    late.release()
    wait_until(lambda: late.replies, "the reply")
    upload.release()

    assert late.replies[0].status >= 400
    mirror.wait_until_equal(second)
    second.stop()


@pytest.mark.soak
def test_a_run_that_is_meant_to_end_does_not_stand_by_for_ever(mirror):
    mirror.execute(HISTORY)
    first = mirror.start_streaming()

    start_another(mirror, "once", "--once").expect_failure(1, "standby", "--name")

    mirror.execute("insert into history values (1)")
    mirror.wait_until_equal(first)


@backends("folder", "rest", soak=["hadoop", "glue"])
def test_takeover_moves_the_tables_and_fences_their_running_owner(mirror):
    mirror.execute(HISTORY, create_accounts())
    # The owner commits back to back, and must leave room all the same.
    mirror.options["--commit-interval"] = "10ms"
    old = mirror.start_streaming("--name", "old")
    refused = start_another(mirror, "new", "--name", "new")
    refused.expect_failure(3, 'owned by the pipeline "old"', "--takeover-from old")
    mistyped = start_another(mirror, "new", "--name", "new", "--takeover-from", "odl")
    mistyped.expect_failure(3, 'owned by the pipeline "old"')

    with writing(mirror.database, transaction):
        new = start_another(mirror, "new", "--name", "new", "--takeover-from", "old")
        old.expect_failure(3, "new")

    mirror.wait_until_equal(new)
    assert len(new.stop().said("drop any replication slot", "warn")) == 2
    mirror.start("--name", "old").expect_failure(3, 'owned by the pipeline "new"')
    mirror.execute("insert into history values (0)")
    assert not mirror.catch_up("--name", "new", "--takeover-from", "old").said("copying")


def test_a_takeover_that_is_killed_keeps_the_rows_and_is_finished_by_the_next_start(mirror):
    mirror.execute(HISTORY, "insert into history values (1)")
    mirror.once("--name", "old")
    mirror.execute("insert into history values (2)")
    stall = mirror.stall("/history/data/")
    stall.begin()
    new = mirror.start("--name", "new", "--takeover-from", "old", environment=stall.environment)
    stall.wait_until_reached(new)

    new.kill()

    mirror.start("--name", "new", "--copy", "never").expect_failure(3, "would empty it")
    assert mirror.rows("history") == [(1,)]
    mirror.catch_up("--name", "new")
