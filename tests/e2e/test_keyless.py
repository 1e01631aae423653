"""Tables without a usable key: multisets under FULL identity, and otherwise inserts only."""

import psycopg
import pytest

from testbed.following import copies, settle
from testbed.servers import other_versions_in_soak
from testbed.variants import variant
from testbed.waiting import wait_until

WITHOUT_IDENTITY = {
    "no key": "create table t (id int, v text)",
    "a unique index only": "create table t (id int not null unique, v text)",
    "a deferrable key": "create table t (id int primary key deferrable, v text)",
    "identity nothing": "create table t (id int primary key, v text);"
    "alter table t replica identity nothing",
}


def delete_one(condition):
    return f"delete from t where ctid = (select min(ctid) from t where {condition})"


@pytest.fixture
def multiset(mirror):
    mirror.execute("create table t (id int, v text)", "alter table t replica identity full")


@other_versions_in_soak
@pytest.mark.usefixtures("multiset")
def test_a_delete_removes_one_of_two_identical_rows(mirror):
    mirror.execute("insert into t values (1, null), (1, null), (1, '')")
    mirror.once()

    mirror.execute(delete_one("v is null"))

    mirror.catch_up()
    assert sorted(mirror.rows("t"), key=str) == [(1, ""), (1, None)]


@pytest.mark.usefixtures("multiset")
@pytest.mark.sanitize
def test_identical_rows_spread_over_files_go_one_at_a_time(mirror):
    for _ in range(3):
        mirror.execute("insert into t values (1, 'x'), (1, 'x')")
        mirror.once()

    mirror.execute("insert into t values (1, 'x')", delete_one("true"), delete_one("true"))
    mirror.catch_up()
    mirror.delete_cache()
    mirror.execute(delete_one("true"), delete_one("true"))
    mirror.catch_up()
    mirror.execute("update t set v = v", "update t set v = 'y'", delete_one("true"))
    mirror.catch_up()

    assert mirror.rows("t") == [(1, "y"), (1, "y")]


@pytest.mark.usefixtures("multiset")
def test_many_copies_of_one_row(mirror):
    mirror.execute("insert into t select 1, 'x' from generate_series(1, 50000)")
    mirror.once()

    mirror.execute("delete from t where ctid in (select ctid from t limit 49990)")

    mirror.catch_up()


@pytest.mark.parametrize("definition", WITHOUT_IDENTITY.values(), ids=WITHOUT_IDENTITY)
def test_without_an_identity_inserts_and_truncates_arrive(mirror, definition):
    mirror.execute(definition, "insert into t values (1, 'a')")
    mirror.catch_up()

    mirror.execute("insert into t values (2, 'b')")
    mirror.catch_up()

    mirror.execute("truncate t; insert into t values (3, 'c')")
    mirror.catch_up()


@pytest.mark.parametrize("definition", WITHOUT_IDENTITY.values(), ids=WITHOUT_IDENTITY)
def test_without_an_identity_updates_succeed_and_converge_with_a_warning(mirror, definition):
    mirror.execute(definition, "insert into t values (1, 'a'), (2, 'b')")
    process = mirror.start_streaming()

    assert mirror.database.execute("update t set v = 'c' where id = 1").rowcount == 1
    assert mirror.database.execute("delete from t where id = 2").rowcount == 1
    mirror.database.disconnect()  # A session reports its statistics when it ends.

    cure = r"(?is)public\.t.*replica identity"
    process.wait_until(lambda: process.said(cure, "warn"), "a warning")
    mirror.wait_until_equal(process)
    process.stop()


def test_without_an_identity_updates_converge_at_the_next_start(mirror):
    mirror.execute(WITHOUT_IDENTITY["no key"], "insert into t values (1, 'a'), (2, 'b')")
    mirror.once()

    mirror.execute("update t set v = 'c' where id = 1")
    mirror.database.disconnect()
    counted = "select 1 from pg_stat_user_tables where n_tup_upd > 0"
    wait_until(lambda: mirror.database.rows(counted), "the statistics")

    assert copies(mirror.catch_up()) == {"public.t": ["whole"]}
    assert copies(mirror.catch_up()) == {}


def test_the_cure_for_a_table_without_an_identity_works(mirror):
    mirror.execute("create table t (id int, v text)", "insert into t values (1, 'a'), (2, 'b')")
    mirror.once()
    mirror.execute("update t set v = 'missed' where id = 1")

    mirror.execute("alter table t replica identity full")
    mirror.catch_up()

    mirror.execute("update t set v = 'seen' where id = 2")
    mirror.catch_up()


@pytest.mark.parametrize("state", ["running", "stopped"])
@pytest.mark.parametrize(
    "change", ["alter table t drop constraint t_pkey", "alter table t replica identity nothing"]
)
def test_losing_its_key_does_not_leave_a_tables_updates_refused(mirror, change, state):
    mirror.execute("create table t (id int primary key, v int)", "insert into t values (1, 0)")
    process = mirror.start_streaming()
    if state == "stopped":
        process.stop()

    mirror.execute(change)
    if state == "stopped":
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState):
            mirror.execute("update t set v = 1")
        mirror.once()
    else:
        settle(mirror, process)

    assert mirror.database.execute("update t set v = 2").rowcount == 1


@pytest.mark.parametrize("loss", ["reset", variant("crash")])
def test_an_update_is_found_although_its_count_was_lost(private_mirror, loss):
    mirror = private_mirror
    mirror.execute("create table t (id int, v text)", "insert into t values (1, 'a')")
    mirror.once()
    mirror.database.disconnect()
    mirror.database.server.stop()
    mirror.database.server.start()
    assert copies(mirror.once()) == {}

    mirror.execute("update t set v = 'b'; select pg_stat_force_next_flush()")
    if loss == "reset":
        mirror.execute("select pg_stat_reset()")
    else:
        mirror.database.disconnect()
        mirror.database.server.stop("immediate")
        mirror.database.server.start()

    mirror.catch_up()
