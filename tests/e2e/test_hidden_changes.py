"""Changes that leave no trace in the log, and none but a faint one in the catalog."""

import pytest

from testbed.backups import back_up
from testbed.following import copies
from testbed.servers import other_versions_in_soak

TABLE = "create table t(id int primary key, v int); insert into t values (1, 1), (2, 2)"


def assert_stops(mirror, cause):
    before = mirror.lake.table("t").position, mirror.rows("t")
    for _ in range(2):
        mirror.start("--once").expect_failure(3, cause, "resync")
    assert (mirror.lake.table("t").position, mirror.rows("t")) == before


@other_versions_in_soak
def test_the_publication_is_altered_and_put_back(mirror):
    mirror.execute(TABLE)
    mirror.once()

    mirror.execute(
        "alter publication walberg_changes set (publish = 'insert')",
        "delete from t where id = 2",
        "alter publication walberg_changes set (publish = 'insert, update, delete, truncate')",
    )

    assert mirror.catch_up().said("copied again, as the publication was altered")


def test_money_is_copied_again_when_it_may_print_otherwise(mirror):
    mirror.execute(TABLE, "create table prices(p money primary key); insert into prices values (1)")
    mirror.once()

    mirror.execute(f"alter database {mirror.database.name} set lc_monetary = 'POSIX'")

    assert copies(mirror.catch_up()) == {"public.prices": ["whole"]}


def test_a_column_that_prints_names_is_warned_of(mirror):
    mirror.execute(TABLE, "alter table t add tables regclass[], add region text")

    (warning,) = mirror.catch_up().records("warn")

    assert '"tables"' in warning.message
    assert "resync" in warning.message


def test_the_publication_may_get_a_new_owner(mirror):
    mirror.execute(TABLE)
    mirror.once()
    role = mirror.database.create_role("superuser")

    mirror.execute(
        f"alter publication walberg_changes owner to {role}", "delete from t where id = 2"
    )

    assert not mirror.catch_up().said("^copying")


@pytest.mark.parametrize(
    ("lost", "written_instead"),
    [
        ("insert into t values (3, 3)", "insert into t values (4, 4)"),
        ("insert into t values (3, 3)", "select 1"),
        ("select pg_logical_emit_message(true, 'x', repeat('x', 50000))", "delete from t"),
    ],
)
def test_the_source_is_restored_and_its_log_grows_past_the_lake(
    private_mirror, lost, written_instead
):
    mirror = private_mirror
    mirror.execute(TABLE)
    mirror.once()
    restore = back_up(mirror)
    mirror.execute(lost)
    mirror.once()

    restore()
    mirror.execute(
        written_instead,
        "select pg_logical_emit_message(true, 'x', repeat('x', 200000))",
        "insert into t values (5, 5)",
    )

    assert_stops(mirror, "restored")


@other_versions_in_soak
@pytest.mark.sanitize
def test_a_slot_that_only_missed_acknowledgements_is_no_gap(mirror):
    mirror.execute(TABLE)
    mirror.once()
    (slot,) = mirror.database.slots()
    earlier = f"{slot}_earlier"
    mirror.execute(f"select pg_copy_logical_replication_slot('{slot}', '{earlier}')")
    mirror.execute("insert into t values (3, 3)", "insert into t values (4, 4)")
    mirror.once()
    mirror.database.wait_for_idle_slots()

    mirror.execute(
        f"select pg_drop_replication_slot('{slot}')",
        f"select pg_copy_logical_replication_slot('{earlier}', '{slot}')",
        f"select pg_drop_replication_slot('{earlier}')",
        "update t set v = 0 where id = 4",
    )

    mirror.catch_up()
    assert mirror.database.confirmed_position() >= mirror.lake.table("t").position


@pytest.mark.parametrize("postgres_version", ["OLD", 15])
def test_a_table_joins_while_a_transaction_writes_it(mirror):
    mirror.execute(TABLE)
    mirror.once()
    mirror.execute("create table late(id int primary key)")

    with mirror.database.connect() as application:
        application.execute("begin; insert into late values (1)")
        walberg = mirror.start()
        walberg.wait_for_log("streaming from|reconnecting")
        application.execute("insert into late values (2); commit")
    walberg.wait_for_log("copied public.late")
    mirror.execute("insert into late values (3)")

    mirror.wait_until_equal(walberg)


@pytest.mark.parametrize("postgres_version", ["OLD"])
def test_old_values_that_the_server_gets_wrong_never_double_a_row(mirror):
    """This release sends NULL for a column that was added with a default."""
    mirror.execute(
        "create table t(id int); alter table t replica identity full; insert into t values (1)",
        "alter table t add v int default 5",
    )
    mirror.once()

    mirror.execute("update t set id = 3")

    assert mirror.catch_up().said("not in the lake", "warn")
