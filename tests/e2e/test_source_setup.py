"""What walberg makes in the source is never in the way of the application or of another walberg."""

import signal
import threading

import pytest

from testbed.waiting import wait_until

TABLE = "create table t(id int primary key, v int); insert into t values (1, 1), (2, 2)"
WAITING = "select relation::regclass::text from pg_locks where not granted"


def test_a_process_does_not_drop_a_slot_that_another_has_come_to_rely_on(mirror):
    mirror.execute(TABLE)
    with mirror.database.connect() as holding_up:
        holding_up.execute("begin; select txid_current()")
        first = mirror.start()
        first.wait_until(mirror.database.slots, "the slot to be under way")
        first.send(signal.SIGSTOP)
    mirror.database.wait_for_idle_slots()
    mirror.database.terminate_other_sessions()
    mirror.once()

    first.send(signal.SIGTERM)
    first.send(signal.SIGCONT)
    first.expect_success()

    mirror.execute("delete from t where id = 1")
    assert not mirror.catch_up().said("copying")


def test_of_two_first_starts_at_once_one_waits(mirror):
    mirror.execute(TABLE)

    both = [mirror.start(), mirror.start()]

    wait_until(lambda: any(process.said("copied public.t") for process in both), "a copy")
    mirror.execute("delete from t where id = 1")
    mirror.wait_until_equal(both[0])
    for process in both:
        process.stop()
    mirror.catch_up()


def test_a_second_pipeline_of_the_same_name_is_refused(mirror):
    mirror.execute(TABLE)
    running = mirror.start_streaming()

    other = mirror.start("--once", "--slot", "other", "--warehouse", mirror.folder / "other")

    other.expect_failure(2, "pipeline of this name", "--name")
    mirror.execute("delete from t where id = 1")
    mirror.wait_until_equal(running)


def test_a_table_that_lost_its_key_is_relieved_once_its_lock_is_free(mirror):
    mirror.execute(TABLE)
    mirror.once()
    mirror.execute("alter table t drop constraint t_pkey")

    with mirror.database.connect() as indexing:
        indexing.execute("begin; lock t in share update exclusive mode")
        walberg = mirror.start()
        walberg.wait_for_log("lost its key")

    walberg.wait_for_log("^copied public.t")
    assert mirror.database.execute("update t set v = 0").rowcount == 2


@pytest.mark.variant
def test_a_run_that_gives_up_on_a_locked_table_relieves_it_however_long_that_takes(mirror):
    mirror.execute(TABLE)
    mirror.once()
    mirror.execute("alter table t drop constraint t_pkey")

    with mirror.database.connect() as indexing:
        indexing.execute("begin; lock t in share update exclusive mode")
        walberg = mirror.start("--once")
        waits = "select 1 from pg_locks where waitstart < clock_timestamp() - interval '2.5 s'"
        walberg.wait_until(lambda: mirror.database.rows(waits), "a long wait for the lock")

    walberg.expect_failure(1, "lock timeout")
    assert mirror.database.execute("update t set v = 0").rowcount == 2
    mirror.catch_up()


def test_a_table_that_lost_its_key_is_relieved_even_if_the_options_no_longer_fit(mirror):
    mirror.execute(TABLE, "create table other(id int primary key)")
    mirror.once("--tables", "public.t,public.other")

    mirror.execute("alter table t drop constraint t_pkey")

    walberg = mirror.start("--once", "--tables", "public.t,public.ohter")
    walberg.expect_failure(2, "public.ohter")
    assert mirror.database.execute("update t set v = 0").rowcount == 2
    assert walberg.said("keeps the source's WAL.*pg_drop_replication_slot", "warn")


def test_a_new_table_that_cannot_be_mirrored_does_not_fail_a_reconnect(mirror):
    mirror.execute(TABLE)
    walberg = mirror.start_streaming()

    mirror.execute("create table no_columns(); create table scratch(id int)")
    mirror.database.terminate_other_sessions()

    walberg.wait_for_log("streaming from", count=2)
    mirror.execute("delete from t where id = 1")
    mirror.wait_until_equal(walberg, "t", "scratch")
    assert set(mirror.lake.mirrors()) == {("public", "t"), ("public", "scratch")}


def test_a_commit_that_waits_for_a_standby_does_not_hold_up_a_stop(new_mirror):
    mirror = new_mirror(settings={"synchronous_commit": "local", "synchronous_standby_names": "*"})
    mirror.execute(TABLE)
    walberg = mirror.start_streaming()
    assert walberg.said("synchronous_standby_names", "warn")

    with mirror.database.connect() as application:
        statement = "set synchronous_commit = on; insert into t values (3, 3)"
        waiting = threading.Thread(target=application.execute, args=(statement,))
        waiting.start()
        try:
            walberg.wait_for_log("not yet visible")
            walberg.stop()
        finally:
            application.cancel()
            waiting.join()

    mirror.catch_up()


def start_waiting_for_new_tables(mirror, *held):
    """Each of `held` is a session, and the names of new tables that it locks before walberg can."""
    mirror.execute(TABLE)
    process = mirror.start_streaming()
    process.send(signal.SIGSTOP)
    mirror.execute(*(f"create table {name} (id int primary key)" for name in "abcde"))
    for session, names in held:
        session.execute(f"begin; lock table {', '.join(names)} in share update exclusive mode")
    process.send(signal.SIGCONT)
    process.wait_until(lambda: mirror.database.rows(WAITING), "walberg to wait for a lock")
    return process


def test_it_waits_for_one_table_only_while_it_holds_no_other(mirror):
    """Or else a migration that holds the one and wants the other would be in a deadlock."""
    with mirror.database.connect() as migration:
        process = start_waiting_for_new_tables(mirror, (migration, "c"))
        migration.execute("lock table a, b, d, e nowait; commit")

    mirror.wait_until_equal(process)


def test_a_relief_does_not_wait_for_the_locks_of_other_tables(mirror):
    with mirror.database.connect() as vacuum:
        process = start_waiting_for_new_tables(mirror, (vacuum, "abcde"))
        mirror.execute("alter table t drop constraint t_pkey")

        published = "select from pg_publication_tables where pubname = 'walberg_changes'"
        awaited = set()

        def is_relieved():
            awaited.update(mirror.database.values(WAITING))
            return not mirror.database.rows(published)

        process.wait_until(is_relieved, "the relief")
        assert "e" not in awaited, "the relief came after the turn of each of the five"
        mirror.execute("update t set v = 2")
